"""A matching of objects as category codes."""

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Mask
from segviz.core.both import Both
from segviz.core.matching import Matching, Outcome
from segviz.core.pair import RegionPair
from segviz.io.options import ROLES
from segviz.viz.palette import Code

OBJECT_LABELS = {Code.AGREED: "Found", Code.IGNORED: "Left out"}
_CODES = {
    Outcome.MATCHED: Code.AGREED,
    Outcome.MISSED: Code.MISSED,
    Outcome.SPURIOUS: Code.SPURIOUS,
    Outcome.LEFT_OUT: Code.IGNORED,
}


def name_object(role: str, number: int) -> str:
    """Give the key by which a view or an address holds an object, such as ``reference-12``."""
    return f"{role}-{number}"


def find_object(matching: Matching, key: str) -> tuple[int, int] | None:
    """Give the side and the index of the object that has this key."""
    role, _, number = key.partition("-")
    if role not in ROLES:
        return None
    side = ROLES.index(role)
    found = np.flatnonzero(matching.pair.objects[side].numbers.astype(str) == number)
    return (side, int(found[0])) if len(found) else None


def encode_outcomes(matching: Matching) -> Both[Array]:
    """The code of each object."""
    codes = np.array([_CODES[outcome] for outcome in Outcome], np.uint8)
    return Both(*(codes[each] for each in matching.outcomes))


def encode_links(matching: Matching) -> Both[Array]:
    """``SPLIT`` or ``MERGED`` for each object that is so, whether or not it has a match."""
    pair = matching.pair
    return Both(pair.is_split * np.uint8(Code.SPLIT), pair.is_merged * np.uint8(Code.MERGED))


def encode_objects(pair: RegionPair, matching: Matching) -> Array:
    """Whole objects by their outcome, over the pair's box."""
    return _paint_both(pair, matching, _encode_each(matching))


def number_objects(pair: RegionPair, matching: Matching) -> Array:
    """A number for each object that :func:`encode_objects` shows. A match shares one."""
    count, others = map(len, matching.pair.objects)
    numbers = np.arange(1, count + others + 1, dtype=np.uint32)
    numbers[count + matching.theirs] = numbers[matching.ours]
    return _paint_both(pair, matching, numbers)


def encode_outlines(matching: Matching) -> Both[Array]:
    """The code of each object's outline. A plain match is drawn once, as the reference has it."""
    pair, (reference, prediction) = matching.pair, encode_outcomes(matching)
    is_linked = pair.is_merged.copy()
    is_linked[matching.theirs[pair.is_split[matching.ours]]] = True
    matched = is_linked * np.uint8(Code.PREDICTION_WITHIN)
    return Both(reference, np.where(prediction == Code.AGREED, matched, prediction))


def find_borders(numbers: Array) -> Mask:
    """The pixels of each numbered object that have a side on anything else."""
    padded = np.pad(numbers, 1)
    around = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    return np.asarray((numbers > 0) & np.any([each != numbers for each in around], axis=0))


def _encode_each(matching: Matching) -> Array:
    outcomes, links = (np.concatenate(x(matching)) for x in (encode_outcomes, encode_links))
    return np.where(links, links, outcomes)


def _find_wholes(matching: Matching) -> Array:
    """For each object, the merged or split one that it is a part of, or else itself.

    A part takes the look of its whole. In 3D, its overhang would otherwise hide that whole.
    """
    pair, count = matching.pair, len(matching.pair.objects.reference)
    wholes = np.arange(count + len(pair.objects.prediction))
    ours, theirs = pair.overlaps.ours[pair.is_link], pair.overlaps.theirs[pair.is_link]
    is_split, is_merged = pair.is_split[ours], pair.is_merged[theirs]
    wholes[ours[is_merged & ~is_split]] = count + theirs[is_merged & ~is_split]
    wholes[count + theirs[is_split & ~is_merged]] = ours[is_split & ~is_merged]
    return wholes


def _paint_both(pair: RegionPair, matching: Matching, values: Array) -> Array:
    """Splits and merges cover other errors, which cover found objects. Then the smaller wins."""
    if boxes.is_empty(pair.box):
        return np.zeros(boxes.shape(pair.box), values.dtype)
    codes = _encode_each(matching)
    reference, prediction = matching.pair.objects
    sizes = np.r_[reference.sizes, prediction.sizes]
    from_below = np.lexsort((-sizes, np.minimum(codes, Code.MISSED), codes >= Code.SPLIT))
    heights = np.argsort(from_below).astype(np.uint32) + 1
    on_top = np.maximum(
        reference.paint(heights[: len(reference)], pair.box),
        prediction.paint(heights[len(reference) :], pair.box),
    )
    shown = values[_find_wholes(matching)]
    return np.asarray(np.r_[0, shown[from_below]].astype(values.dtype)[on_top])


def total_objects(matching: Matching, pair: RegionPair) -> dict[Code, float]:
    found, missed, spurious, _ = matching.tally
    totals: dict[Code, float] = {Code.AGREED: found, Code.MISSED: missed, Code.SPURIOUS: spurious}
    splits, merges = int(matching.pair.is_split.sum()), int(matching.pair.is_merged.sum())
    if pair.has_instances or splits or merges:
        totals |= {Code.SPLIT: splits, Code.MERGED: merges}
    if any(each.any() for each in matching.pair.is_excused):
        left_out = sum(int((each == Outcome.LEFT_OUT).sum()) for each in matching.outcomes)
        totals |= {Code.IGNORED: left_out} if left_out else {}
    return totals
