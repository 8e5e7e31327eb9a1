"""How many observers marked each voxel, and the colours in which that is drawn."""

from dataclasses import dataclass

import numpy as np
from plotly.colors import sample_colorscale, unlabel_rgb

from segviz.core import boxes
from segviz.core.arrays import Array
from segviz.core.boxes import Box
from segviz.core.case import Case
from segviz.core.consensus import count_votes
from segviz.io.match.panel import Panel
from segviz.viz.palette import VOTES


@dataclass(frozen=True, eq=False)
class Votes:
    """``counts`` covers ``box``. ``totals`` and ``colours`` are for 1 vote, 2 votes and so on."""

    observers: list[str]
    box: Box
    counts: Array
    totals: list[int]
    colours: list[str]


def draw_votes(panel: Panel, case: Case, label: int) -> Votes:
    """The votes lie on the grid of ``case``, whichever model or observer that belongs to."""
    votes = panel.place_votes(label, case.stored_grid)
    regions = list(votes.values())
    box = boxes.enclose(case.pair(label).box, *(region.box for region in regions))
    counts = count_votes(regions, box)
    totals = np.bincount(counts.ravel(), minlength=len(regions) + 1)[1:]
    shades = sample_colorscale(list(VOTES), np.linspace(0, 1, len(regions)).tolist())
    colours = ["#" + bytes(map(round, unlabel_rgb(each))).hex() for each in shades]
    return Votes(list(votes), box, counts, totals.tolist(), colours)
