"""Whether a plan's masks belong in a saved run, beside the models that the run has already."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from segviz.io.datasets.inputs import CaseInputs
from segviz.io.fingerprints import KnownFiles
from segviz.io.sources import FileSource, MaskSource

_Sources = Mapping[str, MaskSource]
_Cases = Sequence[CaseInputs]


def find_clash_with_own(saved: _Cases, new: _Cases, known: KnownFiles) -> str | None:
    """Say why a model's new cases may not replace its saved ones. Arrays may always change."""
    for role in ("reference", "prediction"):
        before, now = _select(saved, role), _select(new, role)
        has_files = any(isinstance(each, FileSource) for each in before.values())
        if has_files and _differ(before, now, known):
            if role == "reference":
                return _word_other_source(role, before)
            return (
                f"has a model called {saved[0].model} already, from {_describe(before)}. Give the "
                "new predictions another name, by renaming their folder or with a dict of models "
                "in Python, or choose another folder for the run."
            )
    return None


def find_clash_with_other(saved: _Cases, new: _Cases, known: KnownFiles) -> str | None:
    """Say why a model's new cases cannot be compared with another model's saved ones."""
    for role in ("reference", "roi"):
        before, now = _select(saved, role), _select(new, role)
        if bool(before) != bool(now) or _differ(before, now, known):
            return _word_other_source(role, before)
    return None


def list_folders(inputs: _Cases, role: str) -> set[Path]:
    folders = {each.path.parent for each in _select(inputs, role).values() if each.path}
    return {folder.resolve() for folder in folders}


def _select(inputs: _Cases, role: str) -> _Sources:
    return {each.case: source for each in inputs if (source := each.sources.get(role))}


def _differ(before: _Sources, now: _Sources, known: KnownFiles) -> bool:
    """Files that have moved, been copied, changed or been added to are still the same source."""
    there = {case: each for case, each in before.items() if each.is_kept and not each.is_gone}
    if not (there and now):
        return False
    pairs = [(there[case], now[case]) for case in there if case in now]
    if not pairs:
        return not before.keys() & now.keys()
    if any(
        x.path and y.path and x.path.parent.resolve() == y.path.parent.resolve() for x, y in pairs
    ):
        return False
    return any(x.compute_fingerprint(known) != y.compute_fingerprint(known) for x, y in pairs)


def _describe(sources: _Sources) -> str:
    first = next(iter(sources.values()))
    if first.path is None:
        return "arrays"
    return str(first.path.parent if len(sources) > 1 else first.path)


def _word_other_source(role: str, before: _Sources) -> str:
    used = f"with another {role} ({_describe(before)})" if before else f"without a {role}"
    return (
        f"was scored {used}. All models of a run share their {role}. "
        "To score with this one, choose another folder for the run."
    )
