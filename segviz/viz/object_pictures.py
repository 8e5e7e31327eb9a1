"""Small pictures in which each object has its own outline, so that merges and splits show."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segviz.core.arrays import Array, Mask
from segviz.core.both import Both
from segviz.core.case import Image
from segviz.core.errors import InputError
from segviz.core.matching import Matching, Outcome
from segviz.core.pair import RegionPair
from segviz.core.region import Region
from segviz.metrics.base import Metric
from segviz.viz.object_codes import encode_links, encode_outcomes, find_object
from segviz.viz.palette import BACKDROP, CATEGORIES, Code, parse_colour
from segviz.viz.planes import Plane, list_planes
from segviz.viz.section import Section

_FILL = 0.25  # the opacity inside an outline
_FAINT = 0.3  # of the neighbours of the object on show
_FRAME, _LEAST_FRAME = 1.5, 20  # times the objects' extent, and in voxels
_GAP = 6  # pixels between two models
_COLOURS = np.array([CATEGORIES[x].rgb if x in CATEGORIES else (0, 0, 0) for x in Code], np.float32)


def paint_all(pair: RegionPair, matcher: Metric, image: Image | None, side: int) -> Array:
    """Every reference object by its outcome, and the predicted ones that are at fault."""
    matching = matcher.select_objects(pair)
    codes = _encode(matching)
    section = _cut_worst(pair, matching, codes.reference > Code.AGREED, codes.prediction)
    return _paint(section, matching, codes, _hide_matches(codes), image, side, 1)


def paint_models(
    sections: Sequence[Section], matcher: Metric, image: Image | None, side: int
) -> list[Array]:
    """The reference's objects alone, and then each section as :func:`paint_all` draws it."""
    pictures: list[Array] = []
    for section in sections:
        matching = matcher.select_objects(section.pair)
        codes = _encode(matching)
        if not pictures:
            # Among objects, the reference's own colour means a split, so these are pale.
            pale = np.full_like(codes.reference, Code.PREDICTION_COVERED)
            plain = Both(pale, np.zeros_like(codes.prediction))
            pictures.append(_paint(section, matching, plain, _hide_matches(plain), image, side, 2))
        pictures.append(_paint(section, matching, codes, _hide_matches(codes), image, side, 2))
    return pictures


def paint_changes(
    first: RegionPair, second: RegionPair, matcher: Metric, image: Image | None, side: int
) -> Array:
    """The reference objects by whether the second model gained or lost them."""
    before, after = map(matcher.select_objects, (first, second))
    was_found, is_found = (x.outcomes.reference == Outcome.MATCHED for x in (before, after))
    changes = np.array([Code.STILL_WRONG, Code.FIXED, Code.BROKEN, Code.AGREED], np.uint8)
    ours = changes[2 * was_found + is_found]
    ours[after.outcomes.reference == Outcome.LEFT_OUT] = Code.IGNORED
    codes = Both(ours, np.zeros(len(after.pair.objects.prediction), np.uint8))
    section = _cut_worst(second, after, was_found != is_found, codes.prediction)
    strengths = Both(np.ones(len(ours)), np.zeros(len(codes.prediction)))
    return _paint(section, after, codes, strengths, image, side, 1)


def paint_one(
    pairs: Sequence[RegionPair], matcher: Metric, key: str, image: Image | None, side: int
) -> Array:
    """One object and its partners among their faint neighbours, once for each pair."""
    if len({pair.grid.shape for pair in pairs}) > 1:
        raise InputError("The two predictions span different grids, so they cannot be overlaid.")
    matchings = [matcher.select_objects(pair) for pair in pairs]
    if (found := find_object(matchings[0], key)) is None:
        raise InputError(f"This case has no object {key}.")
    role, index = found
    concerned = [_mark_concerned(matching, role, index) for matching in matchings]
    shown = [
        objects.select(np.flatnonzero(marks)).unite()
        for matching, own in zip(matchings, concerned, strict=True)
        for objects, marks in zip(matching.pair.objects, own, strict=True)
    ]
    section = _frame(pairs[0], matchings[0].pair.objects[role].get_region(index), shown)
    pictures = []
    for pair, matching, own in zip(pairs, matchings, concerned, strict=True):
        codes = _encode(matching)
        strengths = Both(
            *(np.where(x, 1, _FAINT * y) for x, y in zip(own, _hide_matches(codes), strict=True))
        )
        picture = _paint(replace(section, pair=pair), matching, codes, strengths, image, side, 3)
        pictures += [picture, np.full((len(picture), _GAP, 3), parse_colour(BACKDROP), np.uint8)]
    return np.hstack(pictures[:-1])


def _encode(matching: Matching) -> Both[Array]:
    """Being split or merged says more than the outcome."""
    sides = zip(encode_links(matching), encode_outcomes(matching), strict=True)
    return Both(*(np.where(links, links, outcomes) for links, outcomes in sides))


def _hide_matches(codes: Both[Array]) -> Both[Array]:
    """A predicted match would only double its partner's outline."""
    return Both(np.ones(len(codes.reference)), (codes.prediction > Code.AGREED).astype(float))


def _mark_concerned(matching: Matching, role: int, index: int) -> Both[Mask]:
    """Mark an object, its matches, and all that it shares a split, merge or poor outline with."""
    pair = matching.pair
    marks = Both(*(np.zeros(len(each), bool) for each in pair.objects))
    marks[role][index] = True
    links = [each[pair.is_link] for each in pair.overlaps[:2]]
    for couples in (links, (matching.ours, matching.theirs)):
        marks[1 - role][couples[1 - role][couples[role] == index]] = True
    marks[role][links[role][marks[1 - role][links[1 - role]]]] = True
    return marks


def _find_widest_slice(region: Region, plane: Plane) -> int:
    if plane.normal is None or not region.size:
        return 0
    areas = region.mask(region.box).sum(axis=(plane.down, plane.right))
    return int(region.box[plane.normal].start + areas.argmax())


def _cut_worst(pair: RegionPair, matching: Matching, is_wrong: Mask, predicted: Array) -> Section:
    """Cut a volume where the wrong objects are widest."""
    plane = list_planes(pair.grid)[0]
    if plane.normal is None:
        return Section.of(pair, plane)
    sides = zip(matching.pair.objects, (is_wrong, predicted > Code.AGREED), strict=True)
    wrong = Region.union([own.select(np.flatnonzero(marks)).unite() for own, marks in sides])
    return Section.of(
        pair, plane, _find_widest_slice(wrong if wrong.size else pair.reference, plane)
    )


def _frame(pair: RegionPair, own: Region, shown: Sequence[Region]) -> Section:
    """Cut a square around the ``shown`` regions, in the slice where the ``own`` one is widest."""
    plane, spacing = list_planes(pair.grid)[0], pair.grid.spacing
    box, axes = list(Region.union(shown).box), (plane.down, plane.right)
    extent = max(
        max(_FRAME * (box[x].stop - box[x].start), _LEAST_FRAME) * spacing[x] for x in axes
    )
    for axis in axes:
        length = min(round(extent / spacing[axis]), pair.grid.shape[axis])
        start = (box[axis].start + box[axis].stop - length) // 2
        start = min(max(start, 0), pair.grid.shape[axis] - length)
        box[axis] = slice(start, start + length)
    index = _find_widest_slice(own, plane)
    if plane.normal is not None:
        box[plane.normal] = slice(index, index + 1)
    return Section(pair, plane, index, tuple(box))


def _paint(
    section: Section,
    matching: Matching,
    codes: Both[Array],
    strengths: Both[Array],
    image: Image | None,
    side: int,
    width: int,
) -> Array:
    """Where two outlines coincide, the predicted one moves inwards, so that both show."""
    pixels = section.sample(side)
    rgb = section.paint_backdrop(image)[pixels].astype(np.float32)
    indices = [section.cut_indices(objects)[pixels] for objects in matching.pair.objects]
    outlines = [_find_rim(each, width) for each in indices]
    outlines[1] |= _find_rim(indices[1], 2 * width) & _widen(outlines[0] & outlines[1], width)
    layers = [(1, _FILL), (0, _FILL), (1, outlines[1]), (0, outlines[0])]
    for role, cover in layers:
        colours = _COLOURS[np.r_[0, codes[role]]][indices[role]]
        opacity = np.r_[0, strengths[role]][indices[role]] * cover
        rgb += opacity[..., None] * (colours - rgb)
    return section.orient(np.rint(rgb).astype(np.uint8))


def _list_shifts(picture: Array, reach: int) -> list[Array]:
    padded, (height, width) = np.pad(picture, reach, "edge"), picture.shape
    starts = [(0, reach), (2 * reach, reach), (reach, 0), (reach, 2 * reach)]
    return [padded[row : row + height, column : column + width] for row, column in starts]


def _find_rim(indices: Array, width: int) -> Mask:
    return np.asarray((indices > 0) & np.any(_list_shifts(indices, width) != indices, axis=0))


def _widen(mask: Mask, width: int) -> Mask:
    return np.asarray(np.any(_list_shifts(mask, width), axis=0))
