"""How a saved run finds its inputs again."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from segviz.core.consensus import Consensus
from segviz.core.notes import Note
from segviz.io import arrays
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.file import File, locate
from segviz.io.fingerprints import MISSING
from segviz.io.raster import Raster
from segviz.io.sources import FileSource, MaskSource, SavedArraySource
from segviz.runs.origins import Origin

_ARRAYS = "arrays"


@dataclass(frozen=True)
class SavedSource:
    """A file has ``paths`` to try in turn. An array has its fingerprint, if the run holds it."""

    name: str
    paths: tuple[str, ...] = ()
    array: str = ""
    may_be_absent: bool = False


@dataclass(frozen=True)
class SavedInputs:
    model: str
    case: str
    sources: Mapping[str, SavedSource]
    columns: Mapping[str, str]
    notes: tuple[Note, ...] = ()
    is_observer: bool = False
    consensus: Consensus | None = None


def save_inputs(inputs: CaseInputs, run: Path) -> SavedInputs:
    """A mask in memory is written into the run. An image is not, since runs get passed around."""
    scored = inputs.scored_sources
    sources = {
        role: save_source(scored.get(role, source), run)
        for role, source in inputs.sources.items()
        if role in scored or source.path
    }
    return SavedInputs(
        inputs.model,
        inputs.case,
        sources,
        inputs.columns,
        inputs.notes,
        inputs.is_observer,
        inputs.consensus,
    )


def find_inputs(saved: SavedInputs, run: Path) -> CaseInputs:
    found = {role: _find_source(source, run) for role, source in saved.sources.items()}
    return CaseInputs(
        saved.model,
        saved.case,
        found.get("reference"),
        found.get("prediction"),
        found.get("image"),
        found.get("roi"),
        saved.columns,
        saved.notes,
        saved.is_observer,
        saved.consensus,
    )


def save_origin(origin: Origin, run: Path) -> dict[str, list[str]]:
    return {role: _list_routes(Path(path), run) for role, path in origin.items()}


def find_origin(saved: Mapping[str, Sequence[str]], run: Path) -> Origin:
    return {role: _choose_route(routes, run) for role, routes in saved.items()}


def save_source(source: MaskSource, run: Path) -> SavedSource:
    if isinstance(source, FileSource):
        may_be_absent = isinstance(source.file, File) and source.file.may_be_absent
        return SavedSource(source.name, _list_paths(source, run), may_be_absent=may_be_absent)
    if isinstance(source, SavedArraySource) and source.file and source.is_gone:
        return SavedSource(source.name, array=source.file.stem)  # this run may have its own copy
    fingerprint = source.compute_fingerprint({})
    path = _locate_array(fingerprint, run)
    if not path.exists() and fingerprint != MISSING:
        content = source.read()
        if isinstance(content, Raster):
            path.parent.mkdir(exist_ok=True)
            draft = path.with_name(f".{path.name}.{os.getpid()}")
            arrays.save_raster(content, draft)
            draft.replace(path)
    return SavedSource(source.name, array=fingerprint if path.exists() else "")


def _list_paths(source: FileSource, run: Path) -> tuple[str, ...]:
    paths = _list_routes(source.path, run) if source.path else []
    if isinstance(source.file, File) and source.file.member:
        return tuple(f"{path}:{source.file.member}" for path in paths)
    return tuple(paths)


def _find_source(saved: SavedSource, run: Path) -> MaskSource:
    if not saved.paths:
        file = _locate_array(saved.array, run) if saved.array else None
        return SavedArraySource(saved.name, "", file)
    path = _choose_route(saved.paths, run)
    if saved.may_be_absent:
        return FileSource(replace(File.at(path), may_be_absent=True))
    return FileSource(locate(path))


def _list_routes(path: Path, run: Path) -> list[str]:
    """The relative path serves if the project moves, and the absolute if the run moves alone."""
    routes = [os.path.abspath(path)]  # noqa: PTH100
    with suppress(ValueError):  # on another drive
        # A link to a file stays a link, since its folder is what tells one model from another.
        real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        routes.insert(0, Path(os.path.relpath(real, run)).as_posix())
    return routes


def _choose_route(routes: Sequence[str], run: Path) -> str:
    """Of a file that is gone, choose the place whose folder is still there."""
    paths = [os.path.normpath(run / route) for route in routes]
    for path in paths:
        if (file := File.at(path).path) and file.exists():
            return path
    return next((path for path in paths if Path(path).parent.exists()), paths[-1])


def _locate_array(fingerprint: str, run: Path) -> Path:
    return run / _ARRAYS / f"{fingerprint}.npz"
