"""Findings on instances: which objects are missed, spurious, split, merged or poorly outlined."""

from collections.abc import Iterator

import numpy as np

from segviz.core.arrays import Array, Mask
from segviz.core.matching import Matching, Outcome
from segviz.findings.kinds import FindingKind
from segviz.findings.rules import Finding
from segviz.formatting.numbers import format_count


def find_object_findings(matching: Matching) -> list[Finding]:
    """The finding that concerns most objects comes first."""
    pair = matching.pair
    (reference, prediction), found = pair.objects, []
    for kind, text, added, removed in _list_errors(matching):
        if added.any() or removed.any():
            kept = prediction.select(np.flatnonzero(~removed))
            repaired = kept.join(reference.select(np.flatnonzero(added)))
            counts = {
                "ours": format_count(int(added.sum()), "object"),
                "theirs": format_count(int(removed.sum()), "object"),
            }
            finding = Finding(kind, text.format(**counts), corrected_objects=repaired)
            found.append((int(added.sum() + removed.sum()), finding))
    return [finding for _, finding in sorted(found, key=lambda entry: -entry[0])]


def _list_errors(matching: Matching) -> Iterator[tuple[FindingKind, str, Mask, Mask]]:
    """Each kind with the reference's objects that its repair adds, and those that it removes."""
    pair = matching.pair
    ours, theirs = pair.overlaps.ours[pair.is_link], pair.overlaps.theirs[pair.is_link]

    def mark(side: int, indices: Array) -> Mask:
        return np.isin(np.arange(len(pair.objects[side])), indices)

    def add_partners(added: Mask, removed: Mask) -> Mask:
        """A repair must not leave an object with two copies."""
        return removed | mark(1, matching.theirs[added[matching.ours]])

    joined, pieces = mark(0, ours[pair.is_merged[theirs]]), mark(1, theirs[pair.is_split[ours]])
    yield (
        FindingKind.OBJECTS_MERGED,
        "the prediction joins {ours} of the reference into "
        + format_count(int(pair.is_merged.sum()), "object")
        + ".",
        joined,
        add_partners(joined, pair.is_merged),
    )
    # A piece that is the match of another object is no part of this repair.
    belongs_elsewhere = mark(1, matching.theirs[~pair.is_split[matching.ours]])
    yield (
        FindingKind.OBJECT_SPLIT,
        "the prediction breaks {ours} of the reference into "
        + format_count(int(pieces.sum()), "piece")
        + ".",
        pair.is_split,
        pieces & ~belongs_elsewhere,
    )
    missed = (matching.outcomes.reference == Outcome.MISSED) & ~joined & ~pair.is_split
    spurious = (matching.outcomes.prediction == Outcome.SPURIOUS) & ~pieces & ~pair.is_merged
    is_close = missed[ours] & spurious[theirs]
    outlined, outlines = mark(0, ours[is_close]), mark(1, theirs[is_close])
    yield (
        FindingKind.POOR_OUTLINE,
        "the prediction marks {ours} of the reference, but with too little overlap for a match.",
        outlined,
        outlines,
    )
    yield (
        FindingKind.OBJECT_MISSED,
        "the prediction lacks {ours} of the reference.",
        missed & ~outlined,
        np.zeros_like(spurious),
    )
    yield (
        FindingKind.OBJECT_SPURIOUS,
        "the prediction has {theirs} where the reference has none.",
        np.zeros_like(missed),
        spurious & ~outlines,
    )
