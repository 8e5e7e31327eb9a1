"""Fitting a table's cells into the width of a page, without cutting any of them."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.cells import cell_len, chop_cells

WIDTH = 100

_GAP = "  "
_WIDEST_KEYS = 56  # which leaves room for a score with its interval
_KEYS = (
    "model", "observer", "first", "second", "case", "subgroup", "labels", "label", "name",
    "metric", "source", "choice",
)  # fmt: skip
"""These say which row it is, so every block repeats them."""
_REMARKS = ("note", "failing")
_WORDS = {*_KEYS, *_REMARKS, "status", "unit", "ahead", "outcome"} - {"label"}
_INTERVAL_ENDS = (" low", " high")


@dataclass(frozen=True)
class Block:
    """As many of a table's columns as fit side by side."""

    header: str
    lines: list[str]


@dataclass(frozen=True)
class _Column:
    name: str
    cells: Sequence[str]
    heading: str
    width: int

    @classmethod
    def of(cls, name: str, cells: Sequence[str]) -> "_Column":
        # An interval always stands beside its score, so it need not repeat the score's name.
        heading = name.rpartition(" ")[2] if name.endswith(_INTERVAL_ENDS) else name
        return cls(name, cells, heading, max(map(cell_len, {heading, *cells})))

    def pad(self) -> list[str]:
        """Give the heading and the cells, with words to the left and numbers to the right."""
        texts = [self.heading, *self.cells]
        gaps = (" " * (self.width - cell_len(text)) for text in texts)
        is_left = self.name in _WORDS
        return [x + gap if is_left else gap + x for x, gap in zip(texts, gaps, strict=True)]


def wrap(text: str, indent: str = "") -> list[str]:
    """Break at spaces. Only a word that is longer than a line is broken within."""
    room = WIDTH - len(indent)
    lines = textwrap.wrap(text, room, break_on_hyphens=False)
    return [indent + part for line in lines for part in chop_cells(line, room)]


def fit_table(cells: Mapping[str, Sequence[str]]) -> list[Block]:
    """Lay out the columns in one block if they fit, and otherwise in as few as possible.

    In a table that is too wide, remarks go under their rows and long names go above their rows.
    """
    columns = [_Column.of(name, texts) for name, texts in cells.items()]
    if _measure(columns) <= WIDTH:
        return [_write_block(columns, [], [])]
    remarks = [each for each in columns if each.name in _REMARKS]
    columns = [each for each in columns if each.name not in _REMARKS]
    captions = _choose_captions(columns)
    blocks = _split([each for each in columns if each not in captions])
    return [_write_block(x, captions, remarks if x is blocks[0] else []) for x in blocks]


def _measure(columns: Sequence[_Column]) -> int:
    return sum(each.width + len(_GAP) for each in columns) - len(_GAP)


def _choose_captions(columns: list[_Column]) -> list[_Column]:
    """Choose the keys that get a line of their own above their rows."""
    others = [each for each in columns if each.name != "case"]
    kept = others if len(_split(others)) < len(_split(columns)) else list(columns)
    while _measure(keys := [each for each in kept if each.name in _KEYS]) > _WIDEST_KEYS:
        kept.remove(max(keys, key=lambda each: each.width))
    return [each for each in columns if each not in kept]


def _split(columns: list[_Column]) -> list[list[_Column]]:
    if _measure(columns) <= WIDTH:
        return [columns]
    keys = [each for each in columns if each.name in _KEYS]
    blocks: list[list[_Column]] = [[]]
    for group in _group_intervals([each for each in columns if each.name not in _KEYS]):
        if blocks[-1] and _measure([*keys, *blocks[-1], *group]) > WIDTH:
            blocks.append([])
        blocks[-1] += group
    return [[*keys, *block] for block in blocks]


def _group_intervals(columns: list[_Column]) -> Iterator[list[_Column]]:
    def name_score(column: _Column) -> str:
        return column.name.removesuffix(" low").removesuffix(" high")

    return (list(group) for _, group in groupby(columns, name_score))


def _write_block(columns: list[_Column], captions: list[_Column], remarks: list[_Column]) -> Block:
    padded = zip(*(each.pad() for each in columns), strict=True)
    header, *rows = [_GAP.join(row).rstrip() for row in padded] or [""]
    lines, previous = [], ""
    for index, row in enumerate(rows):
        caption = ", ".join(f"{each.name} {each.cells[index]}" for each in captions)
        if caption != previous:
            lines += wrap(f"{caption}:")
            previous = caption
        lines.append(row)
        for each in remarks:
            if each.cells[index]:
                lines += wrap(f"{each.name}: {each.cells[index]}", indent="    ")
    return Block(header, lines)
