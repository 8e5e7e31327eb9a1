"""Which row each verdict belongs to, and whether it still holds there."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from segviz.core.lazy import lazy
from segviz.io.datasets.inputs import VOTER, CaseKey
from segviz.io.options import ROLES
from segviz.runs.plan import RunPlan
from segviz.runs.records import CaseResult, LabelResult, Verdict
from segviz.runs.structure_keys import map_structure_keys
from segviz.runs.verdicts import REFERENCE_WRONG, make_time_after

FindChanges = Callable[[CaseKey], list[str]]
"""It names the inputs of a case that have changed on disk since they were scored."""


class PlacedVerdict(NamedTuple):
    """A verdict as it is shown. Unless it ``has_row``, its structure is no longer in the table."""

    model: str
    label: int | None
    name: str
    given: Verdict
    is_outdated: bool
    has_row: bool = True


@dataclass(frozen=True)
class ScoredCase:
    """One model on one case, with what identifies its masks and its structures."""

    result: CaseResult
    plan: RunPlan

    @lazy
    def rows(self) -> dict[int, LabelResult]:
        return {row.label: row for row in self.result.labels}

    @lazy
    def labels(self) -> dict[str, int]:
        return map_structure_keys(self.result, self.plan.read_options)

    @lazy
    def hashes(self) -> tuple[str, ...]:
        """Of the reference and the prediction. Outside a saved run, arrays are hashed only now."""
        known = dict(self.result.fingerprints)
        inputs = self.plan.due[self.result.key]
        for role, source in inputs.scored_sources.items():
            if role != "roi" and role not in known and source.is_in_memory:
                known[role] = source.compute_fingerprint({})
        if votes := [known[role] for role in known if role.startswith(VOTER)]:
            # What was judged is the consensus, so it has a hash of its own.
            parts = sorted(map(shorten_fingerprint, [known.get("reference", ""), *votes]))
            known["reference"] = hashlib.sha256(f"{inputs.consensus} {parts}".encode()).hexdigest()
        return tuple(shorten_fingerprint(known.get(role, "")) for role in ROLES)

    def get_key(self, label: int) -> str:
        return next(key for key, own in self.labels.items() if own == label)

    def start_verdict(self, label: int, reviewer: str) -> Verdict:
        return self.confirm(Verdict(*self.result.key, self.get_key(label), reviewer), label)

    def confirm(self, verdict: Verdict, label: int) -> Verdict:
        """Tie a verdict to the masks as they were scored."""
        row, (reference, prediction) = self.rows[label], self.hashes
        tp, fp, fn = row.counts.tp, row.counts.fp, row.counts.fn
        verdict = verdict._replace(reference=reference, prediction=prediction, tp=tp, fp=fp, fn=fn)
        return verdict._replace(label=label, name=row.name)

    def is_outdated(self, verdict: Verdict, label: int, changed: list[str]) -> bool:
        counts = self.rows[label].counts
        if verdict.verdict == REFERENCE_WRONG:
            size = None if verdict.tp is None else verdict.tp + (verdict.fn or 0)
            is_same = verdict.reference == self.hashes[0] and size in (None, counts.tp + counts.fn)
            return not is_same or any(x.startswith(("reference", VOTER)) for x in changed)
        then, now = (verdict.tp, verdict.fp, verdict.fn), (counts.tp, counts.fp, counts.fn)
        is_same = (verdict.reference, verdict.prediction) == self.hashes
        return bool(changed) or not is_same or (verdict.tp is not None and then != now)

    def find_latest(self, verdicts: Iterable[Verdict]) -> dict[tuple[int, str], Verdict]:
        """Find the verdict on each label by each reviewer. A label has several keys."""
        latest: dict[tuple[int, str], Verdict] = {}
        for each in verdicts:
            if each.model == self.result.model and each.structure in self.labels:
                place = self.labels[each.structure], each.reviewer
                if place not in latest or each.time > latest[place].time:
                    latest[place] = each
        return latest


class Review:
    """Sets verdicts beside the scores of a plan, of which some may not have arrived yet."""

    def __init__(self, plan: RunPlan, results: Iterable[CaseResult]) -> None:
        self.plan = plan
        self.models = list(plan.by_model)
        self.cases = {result.key: ScoredCase(result, plan) for result in results}

    def place(self, verdicts: Iterable[Verdict], find_changes: FindChanges) -> list[PlacedVerdict]:
        by_case = defaultdict(list)
        for each in verdicts:
            by_case[each.case].append(each)
        placed = [
            each
            for case, given in by_case.items()
            for model in self.models
            for each in self._place_on((model, case), given, find_changes)
        ]
        order = {key: index for index, key in enumerate(self.cases)}

        def locate(each: PlacedVerdict) -> tuple[int, int, str]:
            index = order.get((each.model, each.given.case), len(order))
            return index, each.label or 0, each.given.reviewer

        return sorted(placed, key=locate)

    def revise(
        self,
        kept: list[Verdict],
        *,
        key: CaseKey,
        label: int,
        reviewer: str,
        verdict: str | None,
        note: str | None,
    ) -> list[Verdict]:
        """Work out what to write when a reviewer changes a verdict, a note or both."""
        case, time = self.cases[key], make_time_after(kept)
        latest = case.find_latest(kept)
        old = latest.get((label, reviewer))
        if old is None:
            old = case.start_verdict(label, reviewer)
            # The unnamed verdict is about to give way, and its note is not to go with it.
            if verdict and (unnamed := latest.get((label, ""))):
                old = old._replace(note=unnamed.note)
        new = old._replace(
            time=time,
            verdict=old.verdict if verdict is None else verdict,
            note=old.note if note is None else note,
        )
        if verdict or (not new.verdict and new.note != old.note):
            new = case.confirm(new, label)
        # What is said of the reference on one model is confirmed or taken back on all.
        shared = [
            each
            for own, each in self._list_shared(case, kept)
            if (own, each.reviewer) == (label, reviewer)
        ]
        if verdict == REFERENCE_WRONG:
            reference, tp, fn = new.reference, new.tp, new.fn
            return [
                new,
                *(x._replace(time=time, reference=reference, tp=tp, fn=fn) for x in shared),
            ]
        if verdict == "" and old.verdict in ("", REFERENCE_WRONG):
            return [new, *(each._replace(verdict="", time=time) for each in shared)]
        return [new]

    def _place_on(
        self, key: CaseKey, verdicts: list[Verdict], find_changes: FindChanges
    ) -> Iterator[PlacedVerdict]:
        model, case = key[0], self.cases.get(key)
        own = [each for each in verdicts if each.model == model and not each.is_blank]
        if case is None:
            if key not in self.plan.due:  # otherwise its scores are still to come
                yield from (_place_aside(each, {}) for each in own)
            return
        shared = sorted(self._list_shared(case, verdicts), key=lambda each: each[1].time)
        if not (own or shared):
            return
        # A run may be read far from its masks. That says nothing against a verdict on its scores.
        sources, latest = self.plan.due[key].scored_sources, case.find_latest(verdicts)
        changed = [x for x in find_changes(key) if not (x in sources and sources[x].is_gone)]

        def place(verdict: Verdict, label: int) -> PlacedVerdict:
            is_outdated = case.is_outdated(verdict, label, changed)
            return PlacedVerdict(model, label, case.rows[label].name, verdict, is_outdated)

        placed = {at: place(each, at[0]) for at, each in latest.items() if not each.is_blank}
        for at, each in {(label, x.reviewer): x for label, x in shared}.items():
            mine, theirs = placed.get(at), place(each, at[0])
            if mine is None:
                placed[at] = theirs
            elif not mine.given.verdict:
                placed[at] = theirs._replace(
                    given=each._replace(note=mine.given.note),
                    is_outdated=theirs.is_outdated or mine.is_outdated,
                )
        yield from placed.values()
        for each in own:
            label = case.labels.get(each.structure)
            if label is None:
                yield _place_aside(each, case.rows)
            elif (newest := latest[label, each.reviewer]) is not each:
                is_replaced = newest.time > each.time and not case.is_outdated(each, label, [])
                if not is_replaced:
                    yield _place_aside(each, case.rows)

    def _list_shared(
        self, case: ScoredCase, verdicts: list[Verdict]
    ) -> Iterator[tuple[int, Verdict]]:
        """Yield each "reference wrong" that another model got on this reference, with its label."""
        for each in verdicts:
            if each.verdict != REFERENCE_WRONG or each.model == case.result.model:
                continue
            label, references = case.labels.get(each.structure), [each.reference]
            if other := self.cases.get((each.model, each.case)):
                references.append(other.hashes[0])
                # Only the label links a structure that the reference lacks to another model's.
                theirs = other.labels.get(each.structure)
                if label is None and theirs in case.rows:
                    label = theirs if case.rows[theirs].name == other.rows[theirs].name else None
            if label is not None and case.hashes[0] in references:
                yield label, each


def shorten_fingerprint(fingerprint: str) -> str:
    digest, colon, member = fingerprint.partition(":")
    return digest[:12] + colon + member


def _place_aside(verdict: Verdict, rows: Mapping[int, LabelResult]) -> PlacedVerdict:
    """The verdict's old number is left out if another structure has that number now."""
    label = None if verdict.label in rows else verdict.label
    return PlacedVerdict(verdict.model, label, verdict.name, verdict, True, has_row=False)
