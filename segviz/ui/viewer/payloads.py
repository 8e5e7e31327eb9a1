"""The arrays behind a scene, packed for the browser."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from segviz.core import boxes
from segviz.core.case import Image
from segviz.core.pair import RegionPair
from segviz.core.segmentation import Segmentation
from segviz.metrics.boundary import SurfaceDice
from segviz.metrics.topology import ClDice
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz import overlays
from segviz.viz.headlines import describe_surfaces
from segviz.viz.palette import Code
from segviz.viz.pictures import Picture
from segviz.viz.tau_stops import list_tau_stops


def image_slab(image: Image, space: Space, index: int) -> Payload:
    values = space.array(image.values[space.slab(index)])
    if values.dtype.name not in ("uint8", "int16", "uint16"):
        values = values.astype(np.float32)
    # Deflating a scan takes longer than sending it.
    return pack({}, deflate=False, values=values)


def label_slab(mask: Segmentation, labels: Sequence[int], space: Space, index: int) -> Payload:
    """Each voxel's place in ``labels``, from 1. Where labels overlap the smaller shows."""
    box = space.slab(index)
    stored = np.zeros(
        [boxes.shape(box)[axis] for axis in space.order], np.min_scalar_type(len(labels))
    )
    places = stored.transpose(np.argsort(space.order))
    regions = {place: mask.region(label) for place, label in enumerate(labels, 1) if label}
    for place, region in sorted(regions.items(), key=lambda entry: -entry[1].size):
        shared = boxes.intersect(box, region.box)
        if not boxes.is_empty(shared):
            inside = region.crop[boxes.relative_to(shared, region.box)] == region.value
            np.copyto(places[boxes.relative_to(shared, box)], place, where=inside)
    return pack({}, values=stored)


def overlap(pair: RegionPair, space: Space) -> Payload:
    box = boxes.enclose(pair.box, pair.ignored.box)
    codes = overlays.encode_overlap(pair, box)
    errors = overlays.count_errors_by_slice(pair, codes, box)
    worst = [overlays.find_worst_slice(pair, each, axis) for axis, each in enumerate(errors)]
    facts = {
        **space.extent(box),
        "threshold": round(pair.threshold, 12),
        "structure": space.extent(pair.box),
        "worst": space.each(worst, 0),
        "errors": space.each([each.tolist() for each in errors], []),
    }
    return pack(facts, codes=space.array(codes))


def pictures(drawn: Sequence[Picture], space: Space) -> Payload:
    """They cover one box, and travel one after the other."""
    box, broken = (
        drawn[0].box or boxes.whole(space.grid.shape),
        np.nonzero(drawn[-1].codes == Code.BROKEN),
    )
    worst = [
        side.start + int(np.bincount(each).argmax())
        for side, each in zip(box, broken, strict=True)
        if len(each)
    ]
    facts = {**space.extent(box), "worst": space.each(worst, 0) if worst else None}
    return pack(facts, codes=np.stack([space.array(each.codes) for each in drawn]))


def skeleton(pair: RegionPair, metric: ClDice, space: Space) -> Payload:
    marks = overlays.mark_skeletons(pair, metric)
    return pack({}, points=space.points(marks.points), codes=marks.codes)


def surface(pair: RegionPair, space: Space) -> Payload:
    """Elements with their distances, which the browser compares with tau as it is dragged."""
    marks = overlays.mark_surfaces(pair.surfaces, 0)
    return pack(
        {"referenceCount": len(pair.surfaces.reference.areas)},
        points=space.points(marks.points),
        slices=space.points(marks.slices),
        areas=marks.weights.astype(np.float32),
        distances=np.concatenate([each.distances for each in pair.surfaces]),
    )


def ladder(pair: RegionPair, metric: SurfaceDice) -> Payload:
    """The third panel at every stop of the tau slider, so that the browser computes no score."""
    stops = [
        {
            "tau": tau,
            "score": replace(metric, tau=tau)(pair).value,
            "headline": asdict(describe_surfaces(pair, replace(metric, tau=tau))),
            "totals": overlays.total_surfaces(pair.surfaces, tau),
        }
        for tau in list_tau_stops(pair)
    ]
    return pack({"stops": stops})
