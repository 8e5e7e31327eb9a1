"""What the app needs of ``Results`` beyond their public members."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import astuple, replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from segviz.core.messages import FrontEnd
from segviz.io.datasets.inputs import CaseKey
from segviz.results.results import Results
from segviz.runs.data_folder import choose_store_by_content, gather_verdicts
from segviz.runs.plan import RunPlan
from segviz.runs.records import CaseResult
from segviz.runs.store import Store
from segviz.runs.verdicts import Verdicts

_stamps: "WeakKeyDictionary[Results, dict[CaseKey, str]]" = WeakKeyDictionary()


def stamp_cases(results: Results) -> dict[CaseKey, str]:
    """Give each scored case a short text that differs as soon as its masks do."""
    if results not in _stamps:
        facts = {
            key: (sorted(each.fingerprints.items()), [(x.label, x.counts) for x in each.labels])
            for key, each in results._scored.items()
            if not each.error
        }
        _stamps[results] = {
            key: hashlib.sha256(repr(own).encode()).hexdigest()[:12] for key, own in facts.items()
        }
    return _stamps[results]


def count_scored_voxels(results: Results, key: CaseKey) -> int:
    """Tell the size of a case without reading it. Ignored voxels are not counted."""
    return max((sum(astuple(each.counts)) for each in results._scored[key].labels), default=0)


class Handover(NamedTuple):
    """Saved results for another process, with the images in memory that their run lacks."""

    plan: RunPlan
    scored: list[CaseResult]
    versions: Mapping[str, str]
    run: Path

    def open(self) -> Results:
        verdicts = Verdicts(Store(self.run))
        return Results(self.plan, self.scored, self.versions, verdicts, FrontEnd.APP)


def hand_over(results: Results) -> Handover:
    """Save the results if they are not, so that both processes keep their verdicts in one run."""
    whole = results._run
    if (store := whole._verdicts.store) is None:
        store = choose_store_by_content(whole._plan, stamp_cases(whole))
        whole.save(store.folder)
        gather_verdicts(store, whole._plan)
        print(f"The results and their verdicts are saved in {store.folder}")
    whole._verdicts.app_stores.append(store)
    scored = [whole._scored[key] for key in results._scored]
    plan = whole._plan.with_inputs([x for x in whole._plan.inputs if x.key in results._scored])
    plan = whole._plan if results is whole else plan
    return Handover(plan, scored, whole.versions, store.folder.resolve())


def add_cohorts_verdicts(shown: Results, cohort: Results) -> Results:
    """Give the scores of one open case the verdicts that it has in its cohort just now."""
    ((key, result),) = shown._scored.items()
    scored, verdicts = cohort._scored[key], Verdicts()
    verdicts.merge(each for each in cohort._verdicts.load_all() if each.case == result.case)
    result = replace(result, fingerprints=scored.fingerprints, interpretation=scored.interpretation)
    return Results(shown._plan, [result], None, verdicts, shown._front_end, cohort._known_files)


def gather_held_verdicts(results: Results, others: Iterable[Verdicts]) -> None:
    """Take the verdicts that were given on these very masks, in other sets of uploads."""
    cases = results._review.cases
    results._verdicts.merge(
        each
        for other in others
        for each in other.load_all()
        if (case := cases.get((each.model, each.case)))
        and case.hashes == (each.reference, each.prediction)
    )
