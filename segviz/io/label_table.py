"""Label names from nnU-Net's dataset.json, ITK-SNAP's and Slicer's tables, or a CSV."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import UNSET, UnsetType

from segviz.core.errors import InputError
from segviz.core.label_names import normalise_name, refuse_repeated_keys
from segviz.io import tables
from segviz.io.class_list import YAML_SUFFIXES, read_class_list
from segviz.io.file import DATASET, File
from segviz.io.raster import format_colour
from segviz.io.read_errors import report_unreadable

_RGB = r"(?P<r>\d+)\s+(?P<g>\d+)\s+(?P<b>\d+)"
_ITK_SNAP = re.compile(rf'\s*(?P<label>\d+)\s+{_RGB}\s+[\d.]+\s+\d\s+\d\s+"(?P<name>.*)"\s*')
_SLICER = re.compile(rf"\s*(?P<label>\d+)\s+(?P<name>\S+)\s+{_RGB}\s+\d+\s*")
_NUMBER = re.compile(r"(\d+)([.,]0+)?([eE]\+?0+)?")
_NUMBER_HEADINGS = (
    "label value",
    "labelvalue",
    "value",
    "label",
    "label id",
    "id",
    "index",
    "number",
)
_BACKGROUND_WORDS = re.compile(
    r"back ?ground|^bg$|^bkg$|clear label|unknown|unlabell?ed|unannotated|unclassified|undefined"
    r"|void|ignore|^none$|^nothing$|^empty$|^null$|^outside$|^exterior$|no label"
    r"|^\W*$|^0$|^label 0$"
)
_READERS_TO_RAS = ("NibabelIOWithReorient", "SimpleITKIOWithReorient")
_NAME_HEADINGS = ("name", "label name", "class name", "structure", "organ", "class", "label")


@dataclass(frozen=True)
class LabelTable:
    """``unions`` are nnU-Net's regions, and ``ignored`` is its ignore label.

    ``is_ras`` says whether nnU-Net turns the dataset's scans to RAS. Only a dataset.json sets it.
    """

    names: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, str] = field(default_factory=dict)
    unions: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    ignored: tuple[int, ...] = ()
    is_ras: bool | UnsetType = UNSET

    def without_background(self) -> "LabelTable":
        """Drop the name of 0 if it is a word for the background. Any other makes 0 a class."""
        if 0 not in self.names or not _BACKGROUND_WORDS.search(normalise_name(self.names[0])):
            return self
        names = {label: name for label, name in self.names.items() if label}
        return replace(self, names=names)


def read_label_table(
    source: Mapping[Any, Any] | str | os.PathLike[str] | File | LabelTable,
) -> LabelTable:
    """From a file, a mapping, or text such as ``1=liver,2=spleen``."""
    if isinstance(source, LabelTable):
        return source
    if isinstance(source, str) and re.match(r"\d+=", source) and not Path(source).exists():
        source = parse_names(source)
    if isinstance(source, Mapping):
        with report_unreadable("names", "a mapping of labels to names"):
            return _parse_mapping(source).without_background()
    if not isinstance(source, str | os.PathLike | File):
        raise InputError(
            "names takes a file, or a mapping such as {1: 'liver', 2: 'spleen'}. If a list begins "
            "with the name of 0, give dict(enumerate(names))."
        )
    file = source if isinstance(source, File) else File.at(source)
    classes = read_class_list(file) if file.suffix in YAML_SUFFIXES else None
    with report_unreadable(file.name, "a table of label names"):
        if classes is not None:  # YOLO's class 0 is label 1
            table = LabelTable({number + 1: name for number, name in classes.items()})
        elif file.suffix == ".json":
            content = json.loads(tables.read_text(file))
            table = _parse_mapping(content.get("labels", content))
            reader = content.get("overwrite_image_reader_writer")
            if reader or "file_ending" in content or Path(file.name).name == DATASET:
                table = replace(table, is_ras=reader in _READERS_TO_RAS)
        else:
            table = (
                file.suffix != ".xlsx" and _parse_lines(tables.read_text(file))
            ) or _parse_rows(tables.read_rows(file))
        table = table.without_background()
        if not table.names and not table.unions:
            raise InputError("names no label. Each row needs a label's number and its name.")
        return table


def parse_names(text: str) -> dict[str, str]:
    entries = [entry.partition("=") for entry in re.split(r",\s*(?=\d+\s*=)", text)]
    if not all(label.strip().isdecimal() and name.strip() for label, _, name in entries):
        raise InputError(f"names are typed as 1=liver,2=spleen, not {text!r}.")
    names = [(label.strip(), name.strip()) for label, _, name in entries]
    refuse_repeated_keys("names", names)
    return dict(names)


def _parse_mapping(mapping: Mapping[Any, Any]) -> LabelTable:
    """Numbers to names, as in the Decathlon, or names to numbers, as in nnU-Net."""
    if all(str(key).isdecimal() for key in mapping):
        return LabelTable({int(label): str(name) for label, name in mapping.items()})
    members = {
        str(name): tuple(map(int, labels)) if isinstance(labels, list | tuple) else (int(labels),)
        for name, labels in mapping.items()
    }
    ignored = members.pop("ignore", ())
    zero = {labels[0]: name for name, labels in members.items() if labels == (0,)}
    members = {name: labels for name, labels in members.items() if labels != (0,)}
    names = {labels[0]: name for name, labels in members.items() if len(labels) == 1}
    return LabelTable(
        zero | names, unions=members if len(names) < len(members) else {}, ignored=ignored
    )


def _parse_lines(text: str) -> LabelTable | None:
    lines = dict(enumerate(text.splitlines(), 1))
    lines = {
        at: line for at, line in lines.items() if line.strip() and not line.lstrip().startswith("#")
    }
    found = {at: _ITK_SNAP.fullmatch(line) or _SLICER.fullmatch(line) for at, line in lines.items()}
    matches = {at: match for at, match in found.items() if match}
    if not matches:
        return None
    if odd := [at for at in lines if at not in matches and re.search(rf"^\s*\d|{_RGB}", lines[at])]:
        raise InputError(f"line {odd[0]} is not like the table's other lines: {lines[odd[0]]!r}.")
    names = _collect_names(
        {at: (int(match["label"]), match["name"]) for at, match in matches.items()}
    )
    colours = {
        int(each["label"]): format_colour([int(each[key]) for key in "rgb"])
        for each in matches.values()
    }
    return LabelTable(names, colours)


def _parse_rows(all_rows: tables.Rows) -> LabelTable:
    rows = {  # A lone cell of text may be a title, so it has no say in the layout.
        line: row
        for line, row in all_rows.items()
        if len(list(filter(None, row))) > 1 or _NUMBER.fullmatch(row[0])
    }
    data = [line for line, row in rows.items() if any(map(_NUMBER.fullmatch, row))]
    if not data:
        return LabelTable()
    above = [line for line in rows if line < data[0]]
    top = max([line for line in above if _is_heading(rows[line])] or above or [0])
    heading = rows.get(top, [])
    first = rows[data[0]]
    numeric = [column for column, cell in enumerate(first) if _NUMBER.fullmatch(cell)]
    worded = [column for column, cell in enumerate(first) if cell and column not in numeric]
    if not worded:
        return LabelTable()
    number, name = (
        _choose_column(heading, numeric, _NUMBER_HEADINGS),
        _choose_column(heading, worded, _NAME_HEADINGS),
    )
    if not top:  # Titles stand in the first column, and pandas leaves its index without a heading.
        is_index = float(first[number].replace(",", ".")) == 0
        top = max(
            (
                line
                for line, row in all_rows.items()
                if line < data[0]
                and (is_index or (row[0] and (name or len(row) == 1)) or _is_heading(row))
            ),
            default=0,
        )
    entries = {}
    for line, row in all_rows.items():
        cells = dict(enumerate(row))
        label, text = cells.get(number, ""), cells.get(name, "")
        if line <= top or row == heading or not (line in rows or text):
            continue
        if not label:
            raise InputError(
                f"line {line} has no number for {text!r}. Add the number, or delete the line."
            )
        if not (match := _NUMBER.fullmatch(label)):
            raise InputError(f"line {line} has {label!r} where a label's number should be.")
        entries[line] = (int(match[1]), text)
    return LabelTable(_collect_names(entries))


def _is_heading(row: list[str]) -> bool:
    return not {*_NUMBER_HEADINGS, *_NAME_HEADINGS}.isdisjoint(map(normalise_name, row))


def _choose_column(heading: list[str], candidates: list[int], known: tuple[str, ...]) -> int:
    """The candidate with the most telling heading, or else the first."""
    titles = {
        normalise_name(heading[column]): column for column in candidates if column < len(heading)
    }
    return next((titles[title] for title in known if title in titles), candidates[0])


def _collect_names(entries: Mapping[int, tuple[int, str]]) -> dict[int, str]:
    names: dict[int, str] = {}
    for line, (label, name) in entries.items():
        if names.setdefault(label, name) != name:
            raise InputError(
                f"line {line} calls label {label} {name!r}, but it is already {names[label]!r}."
            )
    return {label: name for label, name in names.items() if name}
