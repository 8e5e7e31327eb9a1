"""What tables of tolerances and of limits share: a row per organ, and numbers with units."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal

from segviz.core.errors import InputError
from segviz.io.raster import parse_length_unit
from segviz.io.tables import Rows

ANY_ORGAN = "*"
NUMBER = r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,3})?"
UNIT = r"%|[^\W\d_]+[23]?"
CUBIC_MILLIMETRES_PER = {"mm3": 1, "mm³": 1, "ml": 1000, "cc": 1000, "cm3": 1000, "cm³": 1000}
TAU_WORDS = frozenset({"tau", "τ", "tolerance", "tolerances", "tol"})
NUMBERING_WORDS = frozenset({"id", "no", "nr", "number", "index"})
_AMOUNT = re.compile(rf"({NUMBER})\s*({UNIT})?")
_ORGAN_WORDS = ("name", "organ", "organs", "structure", "structures", "oar", "roi", "class")
_DEFAULT = re.compile(r"\*|\(?(default|all|(all |any )?others?)( (organ|structure|label)s?)?\)?")
_OTHER_UNITS = ("%", "px", "pixel", "pixels", *CUBIC_MILLIMETRES_PER)
_BLANKS = ("", "-", "–", "—", "n/a", "na")

Row = Sequence[str]


@dataclass(frozen=True)
class Amount:
    """``unit`` is a length as segviz spells it, ``%``, any other word as it was typed, or empty."""

    number: Decimal
    unit: str = ""

    @classmethod
    def of(cls, text: str, unit: str = "") -> "Amount":
        """The text's own unit wins over the one that is given."""
        parts = _AMOUNT.fullmatch(text.strip())
        if parts is None:
            raise InputError(f"{text!r} is not a number.")
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", parts[1]):
            readings = " or ".join(parts[1].replace(",", mark) for mark in (".", ""))
            raise InputError(f"{parts[1]} may be {readings}. Write one of those.")
        word = parts[2] or unit
        word = "px" if word.lower() in ("pixel", "pixels") else parse_length_unit(word) or word
        return cls(Decimal(parts[1].replace(",", ".").replace("−", "-")), word)


@dataclass(frozen=True)
class OrganTable:
    """``heading`` is empty if the table has none. All rows are equally long."""

    heading: Row
    rows: Rows

    @classmethod
    def of(cls, rows: Rows, is_title: Callable[[str], bool]) -> "OrganTable":
        """``is_title`` knows the titles of the columns of numbers. Lines above them are skipped."""
        top = _find_heading(rows, is_title)
        heading = rows.get(top, [])
        start = top + 1 if top else min(x for x, row in rows.items() if _measure_width(row) > 1)
        body = {line: row for line, row in rows.items() if line >= start and row != heading}
        if not body:
            raise InputError("has no row under its heading.")
        width = max(map(_measure_width, [heading, *body.values()]))
        if heading:
            for line, row in body.items():
                if _measure_width(row) > len(heading):
                    with name_line(line):
                        raise InputError(
                            "it has more cells than the heading. Write decimals with a point, "
                            "and put quotes around a name with a comma."
                        )
        padded = {line: [*row, *[""] * width][:width] for line, row in body.items()}
        return cls([*heading, *[""] * width][:width] if heading else [], padded)

    @property
    def columns(self) -> range:
        return range(len(next(iter(self.rows.values()), ())))

    def get_title(self, column: int) -> str:
        return self.heading[column] if self.heading else ""

    def find_columns(self, words: frozenset[str]) -> list[int]:
        """Find the columns that have one of these words in their title."""
        return [x for x in self.columns if words.intersection(list_words(self.get_title(x)))]

    def has_numbers(self, column: int) -> bool:
        return any(has_number(row[column]) for row in self.rows.values())

    def find_organ_column(self) -> int:
        """A name wins over a number, which may merely count the rows."""
        filled = [x for x in self.columns if any(row[x] for row in self.rows.values())]
        titled = [
            x
            for x in self.find_columns(frozenset([*_ORGAN_WORDS, "label"]))
            if x in filled and not {"metric", *TAU_WORDS} & set(list_words(self.get_title(x)))
        ]
        # Without a known title, words that follow all numbers are a comment.
        last = max(filter(self.has_numbers, filled), default=0)
        candidates = titled or [x for x in filled if x < last]
        candidates = candidates or filled
        worded = [x for x in candidates if any(_is_name(row[x]) for row in self.rows.values())]
        return (worded or candidates)[0]

    def find_unit(self, column: int, row: Row) -> str:
        """Give the unit that a column of units or the column's own title states."""
        own = [row[x] for x in self.columns if self.get_title(x).lower() in ("unit", "units")]
        return next((x for x in own if not is_blank(x)), split_unit(self.get_title(column))[1])


def read_organ(cell: str) -> str:
    if not cell:
        raise InputError("it names no organ. Write default for all that have no row.")
    if _DEFAULT.fullmatch(cell.lower()):
        return ANY_ORGAN
    name = " ".join(cell.split())
    return re.sub(r"^(\d+)[.,]0+$", r"\1", name)  # a spreadsheet's spelling of a label's number


def split_unit(title: str) -> tuple[str, str]:
    """Take the unit from a title such as ``HD95 (mm)``, ``tau_mm`` or ``Dice in %``."""
    for word in re.finditer(rf"(?:\bin\s+)?(?<![^\W_])({UNIT})(?![^\W_])", title):
        if parse_length_unit(word[1]) or word[1].lower() in _OTHER_UNITS:
            return title[: word.start()] + title[word.end() :], word[1]
    return title, ""


def list_words(title: str) -> list[str]:
    return re.findall(r"[^\W_]+", title.lower())


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANKS


def has_number(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell.lstrip("<>=≤≥± ")))


@contextmanager
def name_line(line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot be used. In line {line}, ", *error.message) from None


def _is_name(cell: str) -> bool:
    return bool(cell) and not re.fullmatch(NUMBER, cell)


def _measure_width(row: Row) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell), default=0)


def _find_heading(rows: Rows, is_title: Callable[[str], bool]) -> int:
    """Give the line of the heading, or 0 if there is none."""
    wide = {line: row for line, row in rows.items() if _measure_width(row) > 1}
    numbered = [x for x, row in wide.items() if any(has_number(y) and not is_title(y) for y in row)]
    if not numbered:
        raise InputError("has no row with an organ and a number in separate cells.")
    above = [line for line in wide if line < numbered[0]]
    # A title's own row, such as "Year, 2024", may look like an organ's.
    named = [x for x, row in wide.items() if any(cell.lower() in _ORGAN_WORDS for cell in row)]
    titled = [line for line in above if any(map(is_title, wide[line]))]
    if found := [line for line in (*named, *reversed(titled)) if line not in numbered]:
        return found[0]
    # A heading in another language has no digit. A mistyped number has.
    if above and not re.search(r"\d", "".join(wide[above[-1]])):
        return above[-1]
    return 0
