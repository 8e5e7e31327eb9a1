"""Lesions as the BraTS challenge pairs them: each with every predicted object that touches it."""

from dataclasses import replace

import numpy as np
import scipy

from segviz.core import boxes
from segviz.core.arrays import Mask
from segviz.core.both import Both
from segviz.core.connectivity import Connectivity
from segviz.core.matching import Matching, ObjectPair
from segviz.core.objects import Objects
from segviz.core.region import Region, split_labels


def match_lesions(
    pair: ObjectPair, connectivity: Connectivity, dilation: int, largest_dropped: float
) -> Matching:
    """Reference objects are one lesion if they meet when grown by ``dilation`` voxels.

    A prediction touches a lesion if it reaches into that grown form. Lesions of at most
    ``largest_dropped`` voxels are left out, and so is what touches only them.
    """
    (lesions, predicted), is_excused = pair.objects, pair.is_excused.reference
    touches = pair.overlaps
    if dilation and not is_excused.all():
        kept = lesions.select(np.flatnonzero(~is_excused)).unite()
        lesions, surroundings = _join_neighbours(kept, lesions, connectivity, dilation)
        touches = surroundings.overlap(predicted)
        by_number = np.argsort(lesions.numbers)
        touches = touches._replace(ours=by_number[surroundings.numbers[touches.ours] - 1])
        lesions = replace(lesions, numbers=np.arange(1, len(lesions) + 1))
        is_excused = np.zeros(len(lesions), bool)
    is_excused = is_excused | (lesions.sizes <= largest_dropped)
    is_near: Mask = np.isin(np.arange(len(predicted)), touches.theirs)
    excused = Both(is_excused, pair.is_excused.prediction | is_near)
    joined = ObjectPair(Both(lesions, predicted), lesions.overlap(predicted), excused)
    ours, theirs = (each[~is_excused[touches.ours]] for each in touches[:2])
    ious = dict(zip(zip(*joined.overlaps[:2], strict=True), joined.ious, strict=True))
    own = [ious.get(couple, 0.0) for couple in zip(ours, theirs, strict=True)]
    return Matching(joined, ours, theirs, np.array(own))


def _join_neighbours(
    region: Region, like: Objects, connectivity: Connectivity, dilation: int
) -> tuple[Objects, Objects]:
    """Give the lesions and their grown forms, under the same numbers."""
    box = boxes.intersect(boxes.grow(region.box, dilation), boxes.whole(like.shape))
    mask, origin = region.mask(box), boxes.origin(box)
    # The challenge grows through faces and edges, which in a picture are all eight neighbours.
    grown = scipy.ndimage.binary_dilation(
        mask, Connectivity.EDGES.make_footprint(mask.ndim), dilation
    )
    numbers = scipy.ndimage.label(grown, connectivity.make_footprint(mask.ndim))[0]
    lesions, surroundings = (
        Objects.of_instances(split_labels(each, origin), like.shape, like.order)
        for each in (numbers * mask, numbers)
    )
    return lesions, surroundings
