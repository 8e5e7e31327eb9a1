"""What the app needs of ``Results`` beyond their public members."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

from segviz.io.datasets.inputs import CaseKey
from segviz.results.results import Results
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
