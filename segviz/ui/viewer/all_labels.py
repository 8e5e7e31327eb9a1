"""All labels of a case at once: both label maps, and every label's errors in one picture."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from segviz.core import boxes
from segviz.core.case import Case
from segviz.core.segmentation import Segmentation
from segviz.formatting.numbers import format_count, format_percent, format_score
from segviz.metrics.overlap import Dice
from segviz.runs.open_case import OpenCase
from segviz.ui.viewer.caption import make_file_stem
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.payloads import describe_errors
from segviz.ui.viewer.records import LabelEntry, LabelLayers
from segviz.ui.viewer.space import Space
from segviz.ui.viewer.wire import Payload, pack
from segviz.viz import overlays
from segviz.viz.headlines import Headline
from segviz.viz.palette import LABEL_COLOURS, Code

_ERRORS = (Code.MISSED, Code.SPURIOUS, Code.CONFUSED)


def offer_labels(
    open_case: OpenCase, smooth: float, space: Space, routes: PayloadRoutes
) -> LabelLayers | None:
    case = open_case.case
    if len(case.classes) < 2:
        return None
    colours = {**case.prediction.colours, **case.reference.colours}
    entries = [
        LabelEntry(
            label,
            case.describe(label),
            colours.get(label, LABEL_COLOURS[place % len(LABEL_COLOURS)]),
        )
        for place, label in enumerate(case.classes)
    ]
    prefix = routes.begin_edition(open_case.edition)
    urls = [
        routes.offer(prefix + role, partial(_pack_label_slab, mask, case.classes, space))
        for role, mask in (("reference", case.reference), ("prediction", case.prediction))
    ]
    overview_url = routes.offer(
        f"{prefix}overview-{smooth}", lambda _: _pack_overview(open_case, smooth, space)
    )
    file_stem = make_file_stem(*open_case.inputs.key[::-1], "all labels")
    return LabelLayers(entries, urls, overview_url, file_stem)


def _pack_label_slab(
    mask: Segmentation, labels: Sequence[int], space: Space, index: int
) -> Payload:
    """Each voxel's place in ``labels``, from 1. Where labels overlap the smaller shows."""
    box = space.locate_slab(index)
    stored = np.zeros(
        [boxes.shape(box)[axis] for axis in space.order], np.min_scalar_type(len(labels))
    )
    places = stored.transpose(np.argsort(space.order))
    regions = {place: mask.region(label) for place, label in enumerate(labels, 1)}
    for place, region in sorted(regions.items(), key=lambda entry: -entry[1].size):
        shared = boxes.intersect(box, region.box)
        if not boxes.is_empty(shared):
            inside = region.crop[boxes.relative_to(shared, region.box)] == region.value
            np.copyto(places[boxes.relative_to(shared, box)], place, where=inside)
    return pack({}, values=stored)


def _pack_overview(open_case: OpenCase, smooth: float, space: Space) -> Payload:
    case = open_case.case
    pairs = [open_case.pair(label) for label in case.classes]
    structure = boxes.enclose(*(pair.box for pair in pairs))
    box = boxes.enclose(structure, pairs[0].ignored.box)
    codes = overlays.encode_all_labels(case, box)
    errors = overlays.count_errors_by_slice(case.grid, codes, box, _ERRORS)
    totals = dict(zip(_ERRORS, errors[0].sum(axis=1).tolist(), strict=True))
    totals[Code.AGREED] = int(np.count_nonzero(codes == np.uint8(Code.AGREED)))
    headlines = _describe_panels(case, totals)
    if pairs[0].ignored.size:
        totals[Code.IGNORED] = pairs[0].ignored.size
    scores = [Dice(smooth=smooth)(pair).value for pair in pairs]
    ranked = sorted((score, place) for place, score in enumerate(scores) if not math.isnan(score))
    facts = {
        **describe_errors(errors, box, structure, space),
        "totals": totals,
        "headlines": headlines,
        "ranking": [{"place": place, "dice": format_score(score)} for score, place in ranked],
    }
    return pack(facts, codes=space.arrange_array(codes))


def _describe_panels(case: Case, totals: dict[Code, int]) -> list[Headline]:
    ours, theirs = (
        {label for label in case.classes if mask.region(label).size}
        for mask in (case.reference, case.prediction)
    )

    def describe_mask(title: str, own: set[int], other: set[int], other_role: str) -> Headline:
        alone = f"{len(own - other):,} not in the {other_role}" if own - other else ""
        return Headline(title, "", format_count(len(own), "label"), alone)

    labelled = sum(totals.values())
    wrong = labelled - totals[Code.AGREED]
    return [
        describe_mask("Reference", ours, theirs, "prediction"),
        describe_mask("Prediction", theirs, ours, "reference"),
        Headline(
            "Wrong",
            format_percent(wrong / labelled) if labelled else "",
            f"{wrong:,} / {labelled:,} {case.grid.element}s that either mask labels",
            "Click any structure to open its label.",
        ),
    ]
