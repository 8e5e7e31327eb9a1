"""Findings about a prediction that is right as a whole but in the wrong place or label."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array
from segviz.core.case import Case
from segviz.core.grid import Grid
from segviz.core.pair import RegionPair, Status
from segviz.core.region import Region
from segviz.findings.kinds import FindingKind
from segviz.findings.rules import Finding
from segviz.formatting.numbers import format_length
from segviz.formatting.text import format_label

_LEAST_DICE = 0.6
# A mirrored blob also looks shifted, so a shift has to give a clearly better Dice.
_HANDICAPS = {FindingKind.SHIFTED: 0.03}
_ANATOMY = (
    dict.fromkeys("LR", "left–right")
    | dict.fromkeys("AP", "front–back")
    | dict.fromkeys("SI", "head–foot")
)


def find_misplacement(pair: RegionPair, case: Case) -> Finding | None:
    """The one move that best explains a pair, if any does. It makes local findings moot."""
    if pair.status is not Status.OK or not pair.counts.fp or not pair.counts.fn:
        return None
    if case.is_inverted:
        text = "the prediction marks the background. Turned round,"
        candidates = [Finding(FindingKind.INVERTED, text, corrected=case.prediction.region(0))]
    else:
        candidates = [*_try_flips(pair), *_try_swap(pair, case), *_try_shift(pair)]
    dice = {each: _compute_dice(pair, each.corrected) for each in candidates if each.corrected}
    if not dice:
        return None
    best = max(dice, key=lambda finding: dice[finding] - _HANDICAPS.get(finding.kind, 0))
    return replace(best, text=f"{best.text} Dice would be {dice[best]:.3f}.")


def _compute_dice(pair: RegionPair, prediction: Region) -> float:
    overlap = (
        pair.counts.tp if prediction is pair.prediction else pair.reference.overlap(prediction)
    )
    return 2 * overlap / (pair.reference.size + prediction.size)


def _is_explained_by(pair: RegionPair, prediction: Region, share: float) -> bool:
    before, after = _compute_dice(pair, pair.prediction), _compute_dice(pair, prediction)
    return after >= _LEAST_DICE and 1 - after <= (1 - share) * (1 - before)


def _try_swap(pair: RegionPair, case: Case) -> Iterator[Finding]:
    other = case.stand_ins.get(pair.label)
    if other is not None and case.stand_ins.get(other) == pair.label:
        names = (
            format_label(label, case.name(label), is_made_up=case.has_own_numbers)
            for label in sorted((pair.label, other))
        )
        text = f"{' and '.join(names)} lie in each other's place. Exchanged,"
        yield Finding(FindingKind.SWAPPED, text, corrected=case.prediction.region(other))


def _try_flips(pair: RegionPair) -> Iterator[Finding]:
    grid, axes = pair.grid, tuple(range(pair.grid.ndim))
    if _compute_dice(pair, pair.prediction) > 0.9:
        return
    for flipped in (each for count in axes for each in combinations(axes, count + 1)):
        moved = pair.prediction.reorient(axes, flipped, grid.shape)
        if _is_explained_by(pair, moved, 0.6):
            names = " and ".join(_name_axis(grid, axis) for axis in flipped)
            yield Finding(
                FindingKind.MIRRORED,
                f"the prediction is flipped {names}. Flipped back,",
                corrected=moved,
            )


def _name_axis(grid: Grid, axis: int) -> str:
    if grid.orientation:
        return _ANATOMY[grid.orientation[axis]]
    return ("top–bottom", "left–right")[axis] if grid.axes == "yx" else f"along axis {axis}"


def _try_shift(pair: RegionPair) -> Iterator[Finding]:
    sizes = pair.reference.size, pair.prediction.size
    errors = pair.counts.fp, pair.counts.fn
    if min(sizes) < 0.6 * max(sizes) or min(errors) < 0.2 * max(errors):
        return

    step = np.rint(pair.reference.find_centre() - pair.prediction.find_centre()).astype(int)
    if not step.any():
        return
    step = _refine_shift(pair, step)
    share = 0.5 if np.linalg.norm(step) >= 2 else 0.7
    moved = pair.prediction.shift(step, pair.grid.shape)
    if step.any() and _is_explained_by(pair, moved, share):
        distance = format_length(float(np.linalg.norm(step * pair.grid.spacing)), pair.grid)
        steps = ", ".join(f"{-each:+d}" for each in step)
        text = f"the prediction lies {distance} off ({steps} {pair.grid.element}s). Moved back,"
        yield Finding(FindingKind.SHIFTED, text, corrected=moved)


def _refine_shift(pair: RegionPair, step: Array) -> Array:
    """Nudge a shift by one voxel at a time, for as long as that raises Dice."""
    reference, prediction = (each.crop == each.value for each in (pair.reference, pair.prediction))
    corners = np.array([boxes.origin(pair.prediction.box), boxes.end(pair.prediction.box)])

    @cache
    def compute_dice(*trial: int) -> float:
        moved = boxes.between(*(corners + trial))
        kept = boxes.intersect(moved, boxes.whole(pair.grid.shape))
        shared = boxes.intersect(moved, pair.reference.box)
        if boxes.is_empty(shared):
            return 0
        in_both = (
            reference[boxes.relative_to(shared, pair.reference.box)]
            & prediction[boxes.relative_to(shared, moved)]
        )
        size = pair.prediction.size
        if kept != moved:
            size = int(np.count_nonzero(prediction[boxes.relative_to(kept, moved)]))
        return 2 * int(np.count_nonzero(in_both)) / (pair.reference.size + size)

    nudges = np.eye(pair.grid.ndim, dtype=int)
    for _ in range(4):
        trials = [step, *(step + nudges), *(step - nudges)]
        step = max(trials, key=lambda trial: compute_dice(*trial))
    return step
