"""The one error that blames the user's file or options, and not the program."""


class InputError(ValueError):
    """A file or an option cannot be used. The message says why, and what to do.

    The command line prints the message alone. Any other error is a fault of the
    program, and keeps its traceback.
    """


class NoTargetError(InputError):
    """No column is known to be a result, and the user named none."""

    def __init__(self, message: str, example: str = "") -> None:
        super().__init__(message)
        #: A header that could be the target, for a command that can be pasted.
        self.example = example
