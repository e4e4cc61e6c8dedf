"""The one error that blames the user's file or options, and not the program."""


class InputError(ValueError):
    """A file or an option cannot be used. The message says why, and what to do.

    The command line prints the message alone. Any other error is a fault of the
    program, and keeps its traceback.
    """
