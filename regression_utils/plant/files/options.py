"""What the user asked of the reader, and the account that it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from regression_utils.plant.errors import InputError
from regression_utils.plant.files.headers import find_headers
from regression_utils.plant.files.wording import listed, quoted


@dataclass(frozen=True)
class Options:
    """The options of `read_plant`, each in one form."""

    sheets: Sequence[str] = ()
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    time: str | None = None
    year: int | None = None
    header: Sequence[str] = ()
    conflicts: str | None = None
    where: Mapping[str, object] = field(default_factory=dict)
    rename: Mapping[str, str] = field(default_factory=dict)
    targets: Sequence[str] = ()
    #: The targets and the inputs.
    keep: Sequence[str] = ()
    ignore: Sequence[str] = ()


@dataclass
class Account:
    """What was changed, dropped or assumed."""

    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    #: Which of several sources the notes are about.
    prefix: str = ""
    #: For each category, the label that has no column of its own.
    base_labels: dict[str, str] = field(default_factory=dict)

    def note(self, *sentences: str) -> None:
        """Add notes."""
        self.notes += [self.prefix + sentence for sentence in sentences]

    def about(self, source: str) -> "Account":
        """Return a view of this account whose notes name their source."""
        return Account(self.notes, self.left_out, f"In {source}: " if source else "")


def matching(tables: list[list[str]], name: str, option: str = "") -> set[str]:
    """Return the headers that a name means. For an option, one a table is required."""
    known = list(dict.fromkeys(h for headers in tables for h in headers if h))
    found = {known[c] for c in find_headers(known, name)}
    if option and max(len(found & set(headers)) for headers in tables) != 1:
        raise InputError(
            f"No single column is called {quoted(name)}; give --{option} (in Python, "
            f"{option}=) one of {listed(known, 40)}."
        )
    return found
