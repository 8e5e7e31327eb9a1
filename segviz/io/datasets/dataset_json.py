"""The dataset.json that nnU-Net keeps beside the references."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import UNSET

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.file import DATASET, File, find_first_file
from segviz.io.label_table import LabelTable, read_label_table
from segviz.io.options import ReadOptions
from segviz.io.protocols import PROTOCOLS
from segviz.io.sources import MaskSource


def apply_dataset(
    inputs: Sequence[CaseInputs], options: ReadOptions
) -> tuple[Sequence[CaseInputs], ReadOptions]:
    """Complete the options of a run, and note a dataset.json that was found."""
    completed = add_dataset_names(inputs, options)
    if completed is not options:
        note = Note(NoteCode.FOUND_DATASET, {}, Option("names"))
        if completed.names is options.names:
            facts = {"value": str(completed.ignore)}
            note = Note(NoteCode.FOUND_IGNORE_LABEL, facts, Option("ignore", "none"))
        inputs = [replace(each, notes=(*each.notes, note)) for each in inputs]
    table = completed.label_table
    paths = (each.prediction.path for each in inputs if each.prediction)
    if table.is_ras is False and not any(path and path.suffix.lower() == ".npz" for path in paths):
        # It matters only to archives, and saved runs that lack it must still resume.
        completed = replace(completed, names=replace(table, is_ras=UNSET))
    return inputs, completed


def add_dataset_names(inputs: Sequence[CaseInputs], options: ReadOptions) -> ReadOptions:
    """Take the ``names`` from beside the references, whose reading no model may decide.

    Without nnU-Net's protocol, only their ignore label is taken.
    """
    if options.names is not None or options.get_protocol() is not PROTOCOLS["nnunet"]:
        return _add_ignore_label(inputs, options)
    if tables := _read_datasets(each.reference for each in inputs):
        (first, table), *others = tables.items()
        for name, other in others:
            if other != table:
                raise InputError(
                    f"The references have two descriptions, {first} and {name}. "
                    "Score each dataset by itself, or choose one with ",
                    Option("names"),
                    ".",
                )
        return replace(options, names=table)
    for name, table in _read_datasets(each.prediction for each in inputs).items():
        if table.unions or table.ignored:  # without which the scores would not be nnU-Net's
            raise InputError(
                f"{name} has regions or an ignore label, but it belongs to a model, and the "
                f"references have no {DATASET}. If it describes them too, give ",
                Option("names", name),
                ". Otherwise give theirs.",
            )
    return options


def _add_ignore_label(inputs: Sequence[CaseInputs], options: ReadOptions) -> ReadOptions:
    if options.parse_ignore() is not None:
        return options
    found: dict[str, str] = {}
    for file in _find_datasets(each.reference for each in inputs):
        with suppress(InputError):  # other tools write files of this name too
            found[",".join(map(str, read_label_table(file).ignored))] = file.name
    if len(found) > 1:
        first, second, *_ = found.values()
        raise InputError(
            f"The references have two descriptions, {first} and {second}, which differ in their "
            "ignore label. Score each dataset by itself, or give one label for all with ",
            Option("ignore"),
            ".",
        )
    return replace(options, ignore=min(found)) if any(found) else options


def _read_datasets(sources: Iterable[MaskSource | None]) -> dict[str, LabelTable]:
    return {file.name: read_label_table(file) for file in _find_datasets(sources)}


def _find_datasets(sources: Iterable[MaskSource | None]) -> Iterator[File]:
    """nnU-Net keeps the file beside labelsTr, in the predictions, and above fold_0/validation."""
    paths = (source.path for source in sources if source and source.path)
    # The folder above "." is "." again.
    for folder in sorted({path.parent if len(path.parts) > 1 else Path.cwd() for path in paths}):
        above = folder.parent.parent if folder.name == "validation" else folder.parent
        if file := find_first_file(folder / DATASET, above / DATASET):
            yield file
