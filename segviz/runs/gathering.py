"""Which verdicts of one run were given on the files of another."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from segviz.io.datasets.inputs import CaseInputs, CaseKey
from segviz.io.file import File
from segviz.io.fingerprints import KnownFiles
from segviz.io.sources import FileSource, MaskSource
from segviz.runs.records import Verdict
from segviz.runs.review import shorten_fingerprint


class _Place(NamedTuple):
    path: Path
    member: str


_Places = tuple[_Place | None, _Place | None]
"""Of the reference and the prediction."""


class RunFiles:
    """Where the masks of a run really are, whatever its models are called."""

    def __init__(self, inputs: Iterable[CaseInputs], known: KnownFiles) -> None:
        self._inputs, self._known = {each.key: each for each in inputs}, known
        self.places: dict[CaseKey, _Places] = {}
        self.by_reference: dict[_Place | None, list[CaseKey]] = defaultdict(list)
        self.by_case: dict[str, list[CaseKey]] = defaultdict(list)
        self.model_folders: dict[str, set[Path]] = defaultdict(set)
        self.folders: set[Path] = set()
        for key, each in self._inputs.items():
            reference, prediction = places = _locate(each.reference), _locate(each.prediction)
            self.places[key] = places
            self.folders |= _list_folders(places)
            self.model_folders[each.model] |= _list_folders((None, prediction))
            if reference:
                self.by_reference[reference].append(key)
                self.by_case[each.case].append(key)

    def hash_masks(self, key: CaseKey) -> tuple[str, ...]:
        sources = self._inputs[key].reference, self._inputs[key].prediction
        return tuple(
            shorten_fingerprint(each.compute_fingerprint(self._known)) if each else ""
            for each in sources
        )


def carry_verdicts(
    verdicts: Iterable[Verdict], theirs: RunFiles, ours: RunFiles
) -> Iterator[Verdict]:
    """Yield those of their verdicts that concern our files, under our names."""
    for verdict in verdicts if theirs.folders & ours.folders else ():
        keys = _find_same_files((verdict.model, verdict.case), theirs, ours)
        if not verdict.time:
            keys = _correct_format_1(verdict, keys, theirs, ours)
        # One file may serve several cases, as a blank mask does.
        for model, case in [key for key in keys if key[1] == verdict.case] or keys:
            yield verdict._replace(model=model, case=case)


def _find_same_files(key: CaseKey, theirs: RunFiles, ours: RunFiles) -> list[CaseKey]:
    reference, prediction = theirs.places.get(key, (None, None))

    def is_same(own: CaseKey) -> bool:
        if prediction and ours.places[own][1]:
            return ours.places[own][1] == prediction
        # Where the prediction is missing, only the model's other files tell which model it is.
        return bool(theirs.model_folders[key[0]] & ours.model_folders[own[0]])

    return list(filter(is_same, ours.by_reference.get(reference, ())))


def _correct_format_1(
    verdict: Verdict, keys: list[CaseKey], theirs: RunFiles, ours: RunFiles
) -> list[CaseKey]:
    """Format 1 had one run for a set of folders, whichever of them was the reference.

    Its paths are those of the last visit, so only the hashes show how a verdict was meant.
    """
    judged = verdict.reference, verdict.prediction
    listed = theirs.places.get((verdict.model, verdict.case))

    def is_from_another_visit(key: CaseKey) -> bool:
        places = ours.places[key]
        if judged[0] == judged[1]:  # equal masks do not show which was the reference
            is_possible = listed is None and key[0] == verdict.model
        else:
            is_possible = listed is None or listed[0] != places[0]
        is_in_run = _list_folders(places) <= theirs.folders
        return is_possible and is_in_run and ours.hash_masks(key) == judged

    def had_another_reference(key: CaseKey) -> bool:
        """Then its reference is one of the predictions in that run now."""
        others = theirs.by_case.get(verdict.case, ())
        is_ours = ours.hash_masks(key)[0] == judged[0]
        return not is_ours and any(theirs.hash_masks(each)[1] == judged[0] for each in others)

    earlier = filter(is_from_another_visit, ours.by_case.get(verdict.case, ()))
    return [*(key for key in keys if not had_another_reference(key)), *earlier]


def _locate(source: MaskSource | None) -> _Place | None:
    if not (isinstance(source, FileSource) and source.path):
        return None
    member = source.file.member if isinstance(source.file, File) else ""
    return _Place(source.path.resolve(), member)


def _list_folders(places: _Places) -> set[Path]:
    return {place.path.parent for place in places if place}
