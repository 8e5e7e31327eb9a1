"""Category codes with a heading, to be set side by side."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array, Mask
from segviz.core.boxes import Box
from segviz.core.pair import RegionPair
from segviz.viz import overlays
from segviz.viz.headlines import Headline
from segviz.viz.palette import Code

CHANGE_CODES = (Code.FIXED, Code.BROKEN, Code.STILL_WRONG)


@dataclass(frozen=True, eq=False)
class Picture:
    """``codes`` cover ``box``, or else the whole grid. ``counted`` are the rows of its legend."""

    headline: Headline
    codes: Array
    counted: tuple[Code, ...]
    box: Box | None = None

    @property
    def totals(self) -> dict[Code, int]:
        return {code: int(np.count_nonzero(self.codes == code)) for code in self.counted}


def draw_layers(title: str, layers: dict[Code, Mask]) -> Picture:
    """Later layers cover earlier ones."""
    codes = np.select(list(layers.values())[::-1], list(layers)[::-1]).astype(np.uint8)
    return Picture(Headline(title, "", ""), codes, tuple(layers))


def draw_mask(title: str, mask: Mask, role: str) -> Picture:
    return draw_layers(title, {Code[role.upper()]: mask})


def draw_overlap(title: str, reference: Mask, prediction: Mask) -> Picture:
    masks = reference & prediction, reference & ~prediction, prediction & ~reference
    return draw_layers(title, dict(zip(overlays.OVERLAP_CODES, masks, strict=True)))


def encode_change(before: Array, after: Array) -> Array:
    """From the overlap codes of two models, what the second fixed, broke and left wrong."""
    was_wrong, is_wrong = (codes >= np.uint8(Code.MISSED) for codes in (before, after))
    change = np.zeros_like(before)
    change[was_wrong] = Code.FIXED
    change[is_wrong] = Code.BROKEN
    change[was_wrong & is_wrong] = Code.STILL_WRONG
    return change


def draw_two_models(pairs: Mapping[str, RegionPair], headlines: list[Headline]) -> list[Picture]:
    """Two models on one reference, and what the second fixed and broke."""
    first, second = pairs.values()
    box = boxes.enclose(first.box, second.box)
    before, after = (overlays.encode_overlap(pair, box) for pair in (first, second))
    codes = encode_change(before, after)
    earlier, later = pairs
    change = Headline("What changed", "", f"from {earlier} to {later}")
    return [
        Picture(headlines[0], before, overlays.OVERLAP_CODES, box),
        Picture(headlines[1], after, overlays.OVERLAP_CODES, box),
        Picture(change, codes, CHANGE_CODES, box),
    ]
