"""Which structures the files of a case or a cohort list, and which of them pair."""

from dataclasses import dataclass
from typing import NamedTuple

from segviz.core.errors import AmbiguityError
from segviz.core.messages import Option

_MOST_NAMES = 24


class Listed(NamedTuple):
    """One structure of one file.

    ``name`` is the file's own, and ``title`` is what the table of aliases makes of it. Structures
    that pair have one ``key``. ``row`` counts the pairs of files.
    """

    role: str
    row: int
    name: str
    title: str
    key: str


Roster = tuple[Listed, ...]


def has_both_sides(roster: Roster) -> bool:
    """A binary mask has no name, so there is nothing to pair by hand."""
    return len({each.role for each in roster}) > 1


class StructureError(AmbiguityError):
    """A question about the names of structures. The app asks it with a table of the ``roster``.

    The table shows the names and the answers, so it needs only the message's first part.
    """

    def __init__(self, *message: str | Option, roster: Roster = ()) -> None:
        super().__init__(*message)
        self.roster, self.reason = roster, str(message[0]).strip()


@dataclass(frozen=True)
class StructureCount:
    """How many structures are scored, and the names of those that the files list besides."""

    scored: int
    left_out: tuple[str, ...]

    def __str__(self) -> str:
        listed = self.scored + len(self.left_out)
        return f"{self.scored:,} of {listed:,} structure{'' if listed == 1 else 's'}"

    def describe(self) -> str:
        """Give the line with which every summary leads."""
        return f"{self} scored. {self.describe_left_out()}".strip()

    def describe_left_out(self) -> str:
        names, more = self.left_out[:_MOST_NAMES], len(self.left_out) - _MOST_NAMES
        rest = f" and {more} more" if more > 0 else ""
        return f"Left out: {', '.join(names)}{rest}." if names else ""
