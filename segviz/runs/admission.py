"""Whether a plan's masks belong in a saved run, beside the models that the run has already."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from segviz.core.lazy import lazy
from segviz.formatting.text import list_first
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.fingerprints import MISSING, KnownFiles
from segviz.io.options import ROLES
from segviz.io.sources import FileSource, MaskSource
from segviz.runs.changes import is_as_scored, is_same_place, resolve_path
from segviz.runs.origins import Origin, has_lost_files
from segviz.runs.records import CaseResult

SHARED_ROLES = ("reference", "roi")
_Sources = Mapping[str, MaskSource]
_Cases = Sequence[CaseInputs]


@dataclass(frozen=True, eq=False)
class SavedModel:
    """What a run holds of one model. ``results`` are by case, and may be failures."""

    name: str
    inputs: _Cases
    origin: Origin
    results: Mapping[str, CaseResult]
    known: KnownFiles

    @lazy
    def scored(self) -> list[CaseInputs]:
        return [x for x in self.inputs if x.case in self.results and not self.results[x.case].error]

    def find_clash_with_own(self, new: _Cases, origin: Origin) -> str | None:
        """Say why the model's new cases may not replace these. Arrays may always change."""
        if self._is_other_source("reference", new, origin):
            return self._word_other_source("reference")
        if self._is_other_source("prediction", new, origin):
            return (
                f"has a model called {self.name} already, from {self._describe('prediction')}. "
                "Give the new predictions another name, by renaming their folder, in the model "
                "column of a manifest or with a dict of models in Python, or choose another "
                "folder for the run."
            )
        return None

    def find_clash_with_other(self, new: _Cases) -> str | None:
        """Say why another model's cases cannot be compared with these."""
        for role in SHARED_ROLES:
            before, now = _select(self.inputs, role), _select(new, role)
            if bool(before) != bool(now) or _lie_apart(before, now):
                return self._word_other_source(role)
        return self.find_clash_in_shared_cases(new)

    def find_clash_of_votes(self) -> str | None:
        """Say why a command may not leave this model out."""
        if not any(each.is_observer and each.consensus for each in self.inputs):
            return None
        return (
            f"was scored against a consensus in which {self.name} votes. Give all its observers "
            "again, or choose another folder for the run."
        )

    def find_clash_in_shared_cases(self, new: _Cases) -> str | None:
        for role in SHARED_ROLES:
            before, now = _select(self.inputs, role), _select(new, role)
            for case in before.keys() & now.keys():
                is_same = is_same_place(before[case], now[case])
                if not is_same and self._has_content(role, before[case], now[case], case) is False:
                    return self._word_other_source(role)
        return None

    def find_clash_of_versions(self, versions: Mapping[str, str], is_current: bool) -> str | None:
        """Scores of other versions have to be taken again, which only the installed one can do."""
        older = [each for each in self.scored if self.results[each.case].versions != versions]
        lost = [
            each.case
            for each in older
            if has_lost_files(each) or not all(x.is_kept for x in each.scored_sources.values())
        ]
        start = (
            f"has scores of {self.name} from another version of segviz or its libraries. All "
            "models of a run are scored by one version"
        )
        if older and not is_current:
            return f"{start}. Score the masks into the run, or choose another folder."
        if lost:
            return (
                f"{start}, but masks of {list_first(lost)} are gone. Put them back, score "
                f"{self.name} from its new place in the same command, or choose another folder."
            )
        return None

    def tell_replaced(self, new: _Cases, origin: Origin) -> Iterator[str]:
        """Name the scores that give way to those of other files or arrays."""
        for role in ROLES:
            if cases := self._sort_cases(role, new, origin)[0]:
                yield (
                    f"The run had another {role} of {list_first(cases)} for the model "
                    f"{self.name}. The new scores replace the saved ones."
                )

    def tell_dropped(self, new: _Cases) -> Iterator[str]:
        """A case that lacks one mask is reported as unpaired. These would go without a word."""
        listed = {each.case for each in new}
        if cases := [each.case for each in self.inputs if each.case not in listed]:
            yield (
                f"The run no longer lists {list_first(cases)} for {self.name}. Their scores and "
                "verdicts stay saved, and return if their files do."
            )

    def has_predictions(self, new: _Cases) -> bool:
        """Tell whether these are the model's own files, whatever they are called now."""
        before, now = _select(self.inputs, "prediction"), _select(new, "prediction")
        shared = before.keys() & now.keys()
        return bool(shared) and all(is_same_place(before[x], now[x]) for x in shared)

    def _is_other_source(self, role: str, new: _Cases, origin: Origin) -> bool:
        """A source stays the same while at least half of its files do."""
        before, now = _select(self.inputs, role), _select(new, role)
        if not any(isinstance(each, FileSource) for each in before.values()):
            return False
        if self._has_origin(role, origin):
            return False
        replaced, kept = self._sort_cases(role, new, origin)
        # Even the only row of a manifest may be corrected.
        allowed = max(len(kept), self._has_origin("manifest", origin))
        return _lie_apart(before, now) or len(replaced) > allowed

    def _sort_cases(self, role: str, new: _Cases, origin: Origin) -> tuple[list[str], list[str]]:
        """Name the cases that get other masks, and those which show that the source is the same."""
        before, now = _select(self.inputs, role), _select(new, role)
        replaced, kept = [], []
        for case in () if self._has_origin(role, origin) else filter(now.__contains__, before):
            old = before[case]
            if old.path and resolve_path(old) == resolve_path(now[case]):
                kept.append(case)
            elif (has_content := self._has_content(role, old, now[case], case)) is False:
                replaced.append(case)
            # Two models may well agree on a blank mask, and a copy may have gone its own way.
            elif has_content and old.is_gone and not self._is_blank(role, case):
                kept.append(case)
        return replaced, kept

    def _has_content(self, role: str, old: MaskSource, new: MaskSource, case: str) -> bool | None:
        """Compare with the old mask as it is and as it was scored. Both may be unknown."""
        fingerprint, result = new.compute_fingerprint(self.known), self.results.get(case)
        answers = []
        if (present := old.compute_fingerprint(self.known)) != MISSING:
            answers.append(fingerprint == present)
        if result and result.fingerprints.get(role, MISSING) != MISSING:
            answers.append(is_as_scored(fingerprint, result, role))
        return any(answers) if answers else None

    def _is_blank(self, role: str, case: str) -> bool:
        rows = self.results[case].labels if case in self.results else ()
        counts = (row.counts for row in rows if not row.is_background)
        return not any(x.tp + (x.fn if role == "reference" else x.fp) for x in counts)

    def _has_origin(self, role: str, origin: Origin) -> bool:
        paths = [Path(each[role]).resolve() for each in (self.origin, origin) if role in each]
        return len(paths) == 2 and paths[0] == paths[1]

    def _describe(self, role: str) -> str:
        sources = _select(self.inputs, role).values()
        paths = [each.path for each in sources if each.path]
        if len({path.parent for path in paths}) == 1 < len(paths):
            return f"{paths[0].parent}, with files such as {paths[0].name}"
        return list_first(list(map(str, paths)), 1) if paths else "arrays"

    def _word_other_source(self, role: str) -> str:
        has_one = _select(self.inputs, role)
        used = f"with another {role} ({self._describe(role)})" if has_one else f"without a {role}"
        return (
            f"was scored {used}. All models of a run share their {role}. "
            "To score with this one, choose another folder for the run."
        )


def list_folders(inputs: _Cases, role: str) -> set[Path]:
    folders = {each.path.parent for each in _select(inputs, role).values() if each.path}
    return {folder.resolve() for folder in folders}


def _select(inputs: _Cases, role: str) -> _Sources:
    return {each.case: source for each in inputs if (source := each.sources.get(role))}


def _lie_apart(before: _Sources, now: _Sources) -> bool:
    """Without a case in common, only the folders can show that two sources are one."""

    def list_homes(sources: _Sources) -> set[Path]:
        paths = [x.path.parent.resolve() / x.path.name for x in sources.values() if x.path]
        # Either one folder has all cases, or each case has a folder with the same names in it.
        return {home for x in paths for home in (x.parent, x.parent.parent / "*" / x.name)}

    if not (now and any(x.is_kept for x in before.values())) or before.keys() & now.keys():
        return False
    return not list_homes(before) & list_homes(now)
