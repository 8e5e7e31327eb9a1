"""Noticing that the files of a case are no longer those that were scored."""

from pathlib import Path

from segviz.io.datasets.inputs import CaseInputs
from segviz.io.file import File, locate
from segviz.io.fingerprints import KnownFiles, drop_sidecars
from segviz.io.sources import FileSource, MaskSource, get_folder
from segviz.runs.records import CaseResult


def find_changed_roles(inputs: CaseInputs, result: CaseResult, known: KnownFiles) -> list[str]:
    """Name the inputs that are no longer what was scored."""
    if not result.fingerprints:
        return []
    sources, changed = inputs.scored_sources, []
    if inputs.image and "image" in result.fingerprints:  # also once the contours are gone
        sources["image"] = inputs.image.as_grid()
    for role in {**sources, **result.fingerprints}:
        source = sources.get(role)
        if source is None or (
            _can_change(source)
            and not is_as_scored(refresh_source(source).compute_fingerprint(known), result, role)
        ):
            changed.append(role)
    return changed


def is_as_scored(fingerprint: str, result: CaseResult, role: str) -> bool:
    if result.versions.get("format") == "1":  # which hashed the masks alone
        fingerprint = drop_sidecars(fingerprint)
    return fingerprint == result.fingerprints.get(role)


def resolve_path(source: MaskSource) -> Path | None:
    return source.path.resolve() if source.path else None


def is_same_place(first: MaskSource, second: MaskSource) -> bool:
    """Tell whether two sources are one file, and the same array if that is an archive."""
    if not (first.path and second.path) or _get_member(first) != _get_member(second):
        return False
    return first.path == second.path or resolve_path(first) == resolve_path(second)


def _get_member(source: MaskSource) -> str:
    if isinstance(source, FileSource) and isinstance(source.file, File):
        return source.file.member
    return ""


def refresh_source(source: MaskSource) -> MaskSource:
    """A folder of structures may have gained or lost files since it was listed."""
    folder = get_folder(source)
    if isinstance(source, FileSource) and folder and folder.path and folder.path.is_dir():
        return type(source)(locate(folder.path))
    return source


def _can_change(source: MaskSource) -> bool:
    """An upload cannot, and neither can the copy that the results keep of an array."""
    if isinstance(source, FileSource):
        return source.path is not None
    return source.is_kept and not source.is_in_memory
