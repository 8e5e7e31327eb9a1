"""Is the target present at all? Each case is one yes or no."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from segviz.core.errors import InputError
from segviz.core.pair import Counts
from segviz.core.roc import RankedScores
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.datasets.manifest import BLANKS
from segviz.metrics.overlap import MCC, Dice
from segviz.runs.records import CaseResult
from segviz.stats.coverage import Coverage, select_shared

_PRESENT = ("1", "yes", "y", "true", "positive", "present", "abnormal")
_ABSENT = ("0", "no", "n", "false", "negative", "absent", "normal")


@dataclass
class Diagnoses:
    """One model's calls on one target: per case the truth, a score and the decision."""

    model: str
    label: int | None
    name: str
    source: str
    cases: list[tuple[bool, float, bool]] = field(default_factory=list)
    note: str = ""

    @property
    def ranked_scores(self) -> RankedScores:
        present, absent = (
            np.array([score for truth, score, _ in self.cases if truth == side])
            for side in (True, False)
        )
        return RankedScores.of(present, absent)

    def summarise(self) -> dict[str, Any]:
        outcomes = [(truth, decision) for truth, _, decision in self.cases]
        tp, fp, fn, tn = map(
            outcomes.count, [(True, True), (False, True), (True, False), (False, False)]
        )
        # A class that neither side has gets 0, as in scikit-learn, and weighs nothing.
        present, absent, mcc = np.nan_to_num(
            [
                Dice().score_counts(Counts(tp, fp, fn, tn)),
                Dice().score_counts(Counts(tn, fn, fp, tp)),
                MCC().score_counts(Counts(tp, fp, fn, tn)),
            ]
        ).tolist()
        auc, count = self.ranked_scores.compute_auc(), len(self.cases)
        reason = "No AUC: the cases are all of one class." if math.isnan(auc) else ""
        return {
            "model": self.model,
            "label": self.label,
            "name": self.name,
            "source": self.source,
            "cases": count,
            "present": tp + fn,
            "auc": auc,
            "average_precision": self.ranked_scores.compute_average_precision(),
            "mcc": mcc,
            "f1_present": present,
            "f1_absent": absent,
            "f1_weighted": ((tp + fn) * present + (tn + fp) * absent) / count,
            "accuracy": (tp + tn) / count,
            "note": f"{reason} {self.note}".strip(),
        }


def diagnose_by_masks(results: Sequence[CaseResult]) -> list[Diagnoses]:
    """Present means a mask that is not empty, and the score is the map's peak."""
    found: dict[tuple[str, int], Diagnoses] = {}
    for result in select_shared(results):
        for row in result.labels:
            if row.is_background or result.leaves_out(row.label):
                continue
            blank = Diagnoses(result.model, row.label, row.name, "masks")
            diagnoses = found.setdefault((result.model, row.label), blank)
            is_present, is_called = (
                row.counts.tp + row.counts.fn > 0,
                row.counts.tp + row.counts.fp > 0,
            )
            diagnoses.cases.append(
                (is_present, row.map.peak if row.map else float(is_called), is_called)
            )
            if row.map and row.map.is_relative:
                diagnoses.note = (
                    "Scaled attention always marks something; only the ranking of raw peaks tells."
                )
    if remark := Coverage.of_results(results).describe():
        for each in found.values():
            each.note = f"{each.note} {remark}".strip()
    return list(found.values())


def diagnose_by_columns(
    inputs: Sequence[CaseInputs], label: str, score: str, threshold: float
) -> Iterator[Diagnoses]:
    calls, blanks = {}, defaultdict[str, int](int)
    for each in inputs:
        cells = {name.lower(): cell.lower() for name, cell in each.columns.items()}
        truth, value = (cells.get(name.lower(), "") for name in (label, score))
        if truth in BLANKS or value in BLANKS:
            blanks[each.model] += 1
            continue
        number = _parse_number(value)
        if math.isfinite(written := _parse_number(truth)):
            truth = f"{written:g}"
        if truth not in (*_PRESENT, *_ABSENT) or not math.isfinite(number):
            raise InputError(
                f"The manifest gives the case {each.case} the {label} {truth!r} and the {score} "
                f"{value!r}. A diagnosis needs 1 or 0 (or yes or no), and a number."
            )
        calls[each.key] = truth in _PRESENT, number, number > threshold
    coverage = Coverage.of(calls)
    if calls and not coverage.shared:
        raise InputError(f"No case has a {label} and a {score} for every model in the manifest.")
    for model in coverage.scored:
        own = [calls[model, case] for case in sorted(coverage.shared)]
        note = f"Present is a {score} above {threshold:g}."
        if blanks[model]:
            note = f"Left out for a blank cell: {blanks[model]}. {note}"
        yield Diagnoses(
            model, None, label, "manifest", own, f"{note} {coverage.describe()}".strip()
        )


def _parse_number(text: str) -> float:
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.nan
