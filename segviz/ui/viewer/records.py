"""What the viewer is told about one label. ``static/types.js`` has a type for each record."""

from typing import Literal

import msgspec

from segviz.viz.backdrop import Window
from segviz.viz.headlines import Headline
from segviz.viz.palette import Code

Totals = dict[Code, float]


class Record(msgspec.Struct, rename="camel"):
    """JavaScript reads the fields in camel case."""


class PlaneLayout(Record):
    name: str
    normal: int
    down: int
    right: int
    flip_down: bool
    flip_right: bool
    letters: str


class SpaceLayout(Record):
    shape: list[int]
    spacing: list[float]
    array_axes: list[int]
    unit: str
    slab_depth: int
    is_volume: bool
    planes: list[PlaneLayout]
    world_steps: list[list[float]]


class CategoryStyle(Record):
    code: Code
    label: str
    colour: str
    opacity: float


class ImageLayer(Record):
    url: str
    channels: int
    windows: dict[str, Window]
    opening: str


class LabelEntry(Record):
    label: int
    name: str
    colour: str


class LabelLayers(Record):
    entries: list[LabelEntry]
    urls: list[str]
    overview_url: str
    file_stem: str


class MaskLayers(Record):
    """The overlap of the two masks, on which every view draws."""

    url: str
    totals: Totals
    counted_in: str


class MapLayer(Record):
    url: str
    stops_url: str
    threshold: float
    colours: tuple[str, ...]
    is_attention: bool
    is_softmax: bool
    soft: Headline
    hit: Headline


class MetricPanel(Record):
    """One metric over its evidence. A panel that follows tau is split wherever the slider is."""

    evidence: str | None
    headline: Headline
    totals: Totals
    counted_in: str
    labels: dict[Code, str]
    split: float | None
    uses_tau: bool
    follows_tau: bool
    band: str | None
    url: str | None = None
    tau_stops_url: str | None = None


class MetricChoice(Record):
    """A metric that a panel can be changed to. ``panels`` are those that show it now."""

    spec: str
    title: str
    panels: list[int]


class ChosenObject(Record):
    key: str
    index: int
    title: str


class TauSetting(Record):
    value: float | None
    is_shared: bool
    slack: float


class SidePanel(Record):
    headline: Headline
    counted: list[str]
    totals: dict[Code, int]


class Sides(Record):
    url: str
    panels: list[SidePanel]


class Drawing(Record):
    """Which mask the brush changes, and the last stroke that has been applied."""

    side: int
    applied: int


class ViewerScene(Record):
    """The fields with defaults are for the page to set."""

    id: str
    label: int
    is_background: bool
    is_elongated: bool | None
    case_name: str
    label_name: str
    caption: list[str]
    file_stem: str
    space: SpaceLayout
    backdrop: str
    categories: dict[str, CategoryStyle]
    image: ImageLayer | None
    labels: LabelLayers | None
    masks: MaskLayers
    map: MapLayer | None
    panels: list[MetricPanel]
    tau: TauSetting
    sentence: str
    pending_urls: list[str]
    explanation_url: str | None
    votes_url: str | None
    outlines_url: str | None
    chosen_object: ChosenObject | None = None
    can_choose_object: bool = False
    metric_choices: list[MetricChoice] = []
    sides: Sides | None = None
    mode: Literal["metrics", "map", "sides", "labels"] | None = None
    lesson: Literal["question", "answer"] | None = None
    sketch: Drawing | None = None
    is_tau_fixed: bool = False
    is_threshold_fixed: bool = False
    fits_whole: bool = False
    view_key: str = ""
    row: str = ""
    last_step: int = 0
    ahead_url: str | None = None


class GivenVerdict(Record):
    """``given_for`` names another model, on whose row the reference was called wrong."""

    reviewer: str
    time: str
    verdict: str
    note: str
    is_outdated: bool
    given_for: str


class QueueRow(Record):
    """``stamp`` identifies the masks that were scored. An ``obstacle`` bars a verdict."""

    id: str
    place: tuple[str, str, int]
    title: str
    stamp: str = ""
    obstacle: str = ""
    verdicts: list[GivenVerdict] = []


class ReviewDesk(Record):
    """Who gives verdicts. ``read_at`` is the server's time when the rows' own were read."""

    cohort: str
    reviewer: str
    choices: tuple[str, ...]
    is_saved: bool
    is_sample: bool
    read_at: float


class Queue(Record):
    """``rows`` are those of the queue from ``start`` on. ``last_step`` is the last move taken."""

    rows: list[QueueRow]
    start: int
    position: int
    length: int
    is_growing: bool
    last_step: int
    desk: ReviewDesk | None
