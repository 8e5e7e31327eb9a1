"""The arrays behind a scene, packed for the browser."""

from collections.abc import Sequence

import numpy as np

from segviz.core import boxes
from segviz.core.arrays import Array
from segviz.core.boxes import Box
from segviz.core.case import Image
from segviz.core.matching import Matching, Outcome
from segviz.core.pair import RegionPair
from segviz.metrics.base import Metric
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz import overlays
from segviz.viz.headlines import describe_metric
from segviz.viz.legends import make_legend
from segviz.viz.palette import Code
from segviz.viz.pictures import Picture
from segviz.viz.tau_stops import list_tau_stops


def pack_image_slab(image: Image, space: Space, index: int) -> Payload:
    values = space.arrange_array(image.values[space.locate_slab(index)])
    if values.dtype.name not in ("uint8", "int16", "uint16"):
        values = values.astype(np.float32)
    # Deflating a scan takes longer than sending it.
    return pack({}, deflate=False, values=values)


def pack_overlap(pair: RegionPair, space: Space, matcher: Metric | None) -> Payload:
    """With a metric of objects, a volume opens on the largest object that is wrong."""
    box = boxes.enclose(pair.box, pair.ignored.box)
    codes = overlays.encode_overlap(pair, box)
    errors = overlays.count_errors_by_slice(pair.grid, codes, box)
    if pair.awaits_compiler:  # the telling slice needs the surfaces
        opening = list(map(overlays.find_worst_slice, errors, pair.box))
    else:
        opening = [overlays.find_telling_slice(pair, x, axis) for axis, x in enumerate(errors)]
    if matcher and pair.grid.ndim == 3:
        opening = _locate_wrong_object(matcher.select_objects(pair)) or opening
    facts = {
        **describe_errors(errors, box, pair.box, space),
        "threshold": round(pair.threshold, 12),
        "opening": space.arrange(opening, 0),
    }
    return pack(facts, codes=space.arrange_array(codes))


def _locate_wrong_object(matching: Matching) -> list[int] | None:
    for objects, outcomes in zip(matching.pair.objects, matching.outcomes, strict=True):
        for index in np.flatnonzero(np.isin(outcomes, [Outcome.MISSED, Outcome.SPURIOUS])):
            points = objects.get_region(int(index)).points()
            return list(points[len(points) // 2].tolist())
    return None


def describe_errors(
    errors: list[Array], box: Box, structure: Box, space: Space
) -> dict[str, object]:
    """Where a coded picture lies, and its errors on each slice."""
    return {
        **space.describe_extent(box),
        "structure": space.describe_extent(structure),
        "worst": space.arrange(list(map(overlays.find_worst_slice, errors, structure)), 0),
        "errors": space.arrange([each.tolist() for each in errors], []),
    }


def pack_pictures(pictures: Sequence[Picture], space: Space) -> Payload:
    """They cover one box, and travel one after the other. The worst slice has most broken."""
    box = pictures[0].box or boxes.whole(space.grid.shape)
    broken = np.nonzero(pictures[-1].codes == Code.BROKEN)
    worst = [
        side.start + int(np.bincount(indices).argmax())
        for side, indices in zip(box, broken, strict=True)
        if len(indices)
    ]
    facts = {**space.describe_extent(box), "worst": space.arrange(worst, 0) if worst else None}
    return pack(facts, codes=np.stack([space.arrange_array(each.codes) for each in pictures]))


def pack_rims(pair: RegionPair, metric: Metric, space: Space) -> Payload:
    codes = overlays.encode_overlap(metric.select_rims(pair), pair.box)
    return pack(space.describe_extent(pair.box), codes=space.arrange_array(codes))


def pack_skeletons(pair: RegionPair, metric: Metric, space: Space) -> Payload:
    marks = overlays.mark_skeletons(pair, metric)
    return pack({}, points=space.arrange_points(marks.points), codes=marks.codes)


def pack_surfaces(pair: RegionPair, metric: Metric, space: Space) -> Payload:
    """Elements with their distances, which the browser compares with tau as it is dragged."""
    surfaces = metric.select_surfaces(pair)
    marks = overlays.mark_surfaces(surfaces, 0)
    return pack(
        {"referenceCount": len(surfaces.reference.areas), "areVoxels": metric.counts_voxels},
        points=space.arrange_points(marks.points),
        slices=space.arrange_points(marks.slices),
        areas=marks.weights.astype(np.float32),
        distances=np.concatenate([surface.distances for surface in surfaces]),
    )


def pack_path(pair: RegionPair, metric: Metric, space: Space) -> Payload:
    """The pieces pass as a surface of voxels, so that the 3D view can draw them as one."""
    path = metric.select_path(pair)
    order = np.argsort(-path.distances, kind="stable")  # a voxel shows its first piece in 3D
    voxels = space.arrange_points(path.voxels[order])
    return pack(
        {
            "referenceCount": len(voxels),
            "areVoxels": True,
            "arePixels": path.are_pixels,
            "normal": 0 if path.normal is None else space.order.index(path.normal),
        },
        points=voxels,
        slices=voxels,
        ends=space.arrange_places(path.ends[order]),
        areas=path.lengths[order].astype(np.float32),
        distances=path.distances[order],
    )


def pack_tau_stops(pair: RegionPair, metric: Metric) -> Payload:
    """A panel at every stop of the tau slider, so that the browser computes no score."""
    stops = [
        {
            "tau": at_stop.tau,
            "score": at_stop(pair).value,
            "headline": describe_metric(pair, at_stop),
            "totals": make_legend(pair, at_stop).totals,
        }
        for at_stop in map(metric.with_tau, list_tau_stops(pair))
    ]
    return pack({"stops": stops})
