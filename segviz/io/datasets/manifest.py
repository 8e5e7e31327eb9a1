"""Cases listed in a CSV or a workbook."""

import os
from dataclasses import replace
from pathlib import Path

from segviz.core.errors import InputError
from segviz.core.label_names import normalise_name
from segviz.io import tables
from segviz.io.datasets.filenames import note_dropped_tags, pair_names
from segviz.io.datasets.inputs import DEFAULT_MODEL, CaseInputs
from segviz.io.file import File, locate
from segviz.io.read_errors import report_unreadable
from segviz.io.sources import FileSource, MaskSource

_HEADINGS = {
    "case": ("case", "case id", "case name"),
    "model": ("model",),
    "reference": ("reference", "ref", "ground truth", "gt"),
    "prediction": ("prediction", "pred"),
    "image": ("image", "scan"),
    "roi": ("roi",),
}
BLANKS = ("", "na", "n/a", "#n/a", "nan", "none", "null", "-")

Cells = dict[str, str]


def read_manifest(path: str | os.PathLike[str]) -> list[CaseInputs]:
    """One row per case, or per case and model. Paths count from the manifest's folder."""
    file = File.at(path)
    with report_unreadable(file.name, "a manifest"):
        listed: dict[tuple[str, str], CaseInputs] = {}
        for line, cells in _read_cells(file, ("reference", "prediction")).items():
            inputs = {
                role: _locate_cell(cells.pop(role, ""), Path(file.name).parent)
                for role in list(_HEADINGS)[2:]
            }
            named = inputs["reference"] or inputs["prediction"]
            if named is None:
                raise InputError(f"line {line} has neither a reference nor a prediction.")
            each = CaseInputs(
                cells.pop("model", "") or DEFAULT_MODEL,
                cells.pop("case", "") or named.stem,
                inputs["reference"],
                inputs["prediction"],
                inputs["image"],
                inputs["roi"],
                columns=cells,
                notes=(),
            )
            if listed.setdefault(each.key, each) is not each:
                raise InputError(
                    f"line {line} repeats the case {each.case!r}. "
                    "Give each row its own case, or add a model column."
                )
        rows = list(listed.values())
    return [each.with_coco_images() for each in rows]


def add_manifest_columns(
    listed: list[CaseInputs], path: str | os.PathLike[str]
) -> list[CaseInputs]:
    """Cases from folders, with the columns of a manifest that lists them by name."""
    file = File.at(path)
    with report_unreadable(file.name, "a manifest"):
        rows: dict[str, Cells] = {}
        for line, cells in _read_cells(file, ("case",)).items():
            columns = {name: cell for name, cell in cells.items() if name not in _HEADINGS}
            if rows.setdefault(cells["case"], columns) != columns:
                raise InputError(
                    f"line {line} repeats the case {cells['case']!r} with other values."
                )
        partners = pair_names(sorted({each.case for each in listed}), list(rows))
        if not partners:
            raise InputError("lists none of the cases in the folders.")
    notes = note_dropped_tags(partners, "manifest row")
    return [
        replace(each, columns=rows[partners[each.case]], notes=each.notes + notes)
        if each.case in partners
        else each
        for each in listed
    ]


def _read_cells(file: File, required: tuple[str, ...]) -> dict[int, Cells]:
    """The rows under the first line that has the required headings."""
    rows = tables.read_rows(file)
    top = next(
        (line for line, row in rows.items() if set(required) <= set(map(_normalise_heading, row))),
        None,
    )
    if top is None:
        raise InputError(f"has no heading line with the columns {' and '.join(required)}.")
    names = [_normalise_heading(cell) for cell in rows[top]]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"has two columns called {twice[0]!r}.")
    body = {line: row for line, row in rows.items() if line > top and row != rows[top]}
    for line, row in body.items():
        if any(row[len(names) :]):
            raise InputError(f"line {line} has more cells than there are headings.")
    if not body:
        raise InputError("lists no cases.")
    return {
        line: {
            name: cell for name, cell in zip(names, row + [""] * len(names), strict=False) if name
        }
        for line, row in body.items()
    }


def _normalise_heading(heading: str) -> str:
    key = normalise_name(heading).removesuffix(" path").removesuffix(" file")
    return next((role for role, spellings in _HEADINGS.items() if key in spellings), heading)


def _locate_cell(cell: str, folder: Path) -> MaskSource | None:
    if cell.lower() in BLANKS:
        return None
    return FileSource(locate(folder / Path(cell.strip('"').replace("\\", "/")).expanduser()))
