"""The folders or the manifest from which a run's cases were listed, so as to list them again."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from segviz.io.datasets.collections import is_path
from segviz.io.datasets.inputs import CaseInputs, CaseKey
from segviz.io.datasets.listing import list_inputs
from segviz.io.datasets.roles import assign_roles, list_observers
from segviz.io.options import ReadOptions
from segviz.io.sources import MaskLike
from segviz.runs.changes import is_same_place, refresh_source

Origin = Mapping[str, str]
"""One model's absolute paths, of: reference, prediction, image, roi and manifest."""


def find_origins(
    inputs: Sequence[CaseInputs], predictions: MaskLike, **shared: MaskLike
) -> dict[str, Origin]:
    """Give each model its origin, unless something came as masks or as a list of cases."""
    models = list(dict.fromkeys(each.model for each in inputs))
    given = {role: each for role, each in shared.items() if each is not None}
    if "reference" not in given:
        origins = dict.fromkeys(models, given)
    else:
        if not isinstance(predictions, Mapping):
            listed = predictions if isinstance(predictions, list | tuple) else [predictions]
            predictions = dict(zip(models, listed, strict=False))
        if list(map(str, predictions)) != models:
            return {}
        origins = {str(model): given | {"prediction": predictions[model]} for model in predictions}
    has_arrays = any(source.is_in_memory for each in inputs for source in each.sources.values())
    if has_arrays or not all(is_path(x) for origin in origins.values() for x in origin.values()):
        return {}
    return {
        model: {role: str(Path(path).expanduser().absolute()) for role, path in origin.items()}
        for model, origin in origins.items()
    }


def list_again(
    inputs: Sequence[CaseInputs], origins: Mapping[str, Origin], options: ReadOptions
) -> tuple[list[CaseInputs], dict[str, Origin]]:
    """List the cases as they are now. One whose mask is gone stays, and so keeps its scores."""
    models = list(dict.fromkeys(each.model for each in inputs))
    found = {each.key: _refresh(each) for each in inputs if each.model not in origins}
    renewed = dict(origins)
    for origin, listed in _list_origins(origins, options):
        for each in listed:
            if each.model not in models:  # a manifest has gained a model
                models.append(each.model)
                renewed[each.model] = origin
            if renewed.get(each.model) == origin:
                found[each.key] = each
    for old in inputs:
        new = found.get(old.key)
        is_whole = new and new.reference and new.prediction
        if not is_whole and old.reference and has_lost_files(replace(old, observers={})):
            found[old.key] = old
    ordered = sorted(found.values(), key=lambda each: models.index(each.model))
    if observers := list_observers(inputs):
        ordered = assign_roles(ordered, observers, inputs[0].consensus)
    return ordered, renewed


def find_edited(
    inputs: Sequence[CaseInputs], origins: Mapping[str, Origin], options: ReadOptions
) -> set[CaseKey]:
    """Name the cases to which a manifest now gives other masks or columns, or no row."""
    listed = {each.key: each for each in list_again(inputs, origins, options)[0]}

    def is_edited(old: CaseInputs, new: CaseInputs | None) -> bool:
        if "reference" in origins[old.model]:  # the manifest only adds columns to folders
            return new is not None and new.columns != old.columns
        if new is None or new.columns != old.columns:
            return True
        before, now = old.scored_sources, new.scored_sources
        return before.keys() != now.keys() or not all(is_same_place(before[x], now[x]) for x in now)

    return {x.key for x in inputs if x.model in origins and is_edited(x, listed.get(x.key))}


def has_lost_files(inputs: CaseInputs) -> bool:
    return any(source.is_gone for source in inputs.scored_sources.values())


def stamp_origins(origins: Mapping[str, Origin]) -> object:
    """Make a value that changes with the folders' files or the manifest, without pairing names."""
    paths = sorted({Path(path) for origin in origins.values() for path in origin.values()})
    return [_stamp(path) for path in paths]


def _stamp(path: Path) -> object:
    if path.is_dir():
        with os.scandir(path) as entries:  # a case's folder may still have been empty
            return {each.name: each.is_dir() and each.stat().st_mtime_ns for each in entries}
    return path.exists() and (path.stat().st_mtime_ns, path.stat().st_size)


def _list_origins(
    origins: Mapping[str, Origin], options: ReadOptions
) -> Iterator[tuple[Origin, list[CaseInputs]]]:
    done = []
    for model, origin in origins.items():
        if "reference" in origin or origin not in done:  # all models of a manifest come at once
            done.append(origin)
            listed = list_inputs(
                origin.get("reference"),
                {model: origin["prediction"]} if "prediction" in origin else None,
                origin.get("image"),
                origin.get("manifest"),
                replace(options, roi=origin.get("roi")),
            )
            yield origin, listed


def _refresh(inputs: CaseInputs) -> CaseInputs:
    return replace(
        inputs,
        reference=inputs.reference and refresh_source(inputs.reference),
        prediction=inputs.prediction and refresh_source(inputs.prediction),
    )
