"""Noticing that the files of a case are no longer those that were scored."""

from segviz.io.datasets.inputs import CaseInputs
from segviz.io.file import locate
from segviz.io.fingerprints import KnownFiles
from segviz.io.sources import FileSource, MaskSource, get_folder
from segviz.runs.records import CaseResult


def find_changed_roles(inputs: CaseInputs, result: CaseResult, known: KnownFiles) -> list[str]:
    """Name the inputs that are no longer what was scored."""
    if not result.fingerprints:
        return []
    sources, changed = inputs.scored_sources, []
    for role in {**sources, **result.fingerprints}:
        source = sources.get(role)
        if source is None or (
            _can_change(source)
            and refresh_source(source).compute_fingerprint(known) != result.fingerprints.get(role)
        ):
            changed.append(role)
    return changed


def refresh_source(source: MaskSource) -> MaskSource:
    """A folder of structures may have gained or lost files since it was listed."""
    if (folder := get_folder(source)) and folder.path and folder.path.is_dir():
        return FileSource(locate(folder.path))
    return source


def _can_change(source: MaskSource) -> bool:
    """An upload cannot, and neither can the copy that the results keep of an array."""
    if isinstance(source, FileSource):
        return source.path is not None
    return source.is_kept and not source.is_in_memory
