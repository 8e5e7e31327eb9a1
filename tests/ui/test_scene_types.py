"""Real scenes and payloads against the JSDoc types in ``static/types.js``."""

import json
import re
import zlib
from dataclasses import dataclass, replace
from importlib import resources

import msgspec
import nibabel
import numpy as np
import pytest

import segviz as sv
from segviz.io.options import ReadOptions
from segviz.metrics.tolerance import Tolerances
from segviz.runs.open_case import OpenCase
from segviz.ui.viewer import records
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.records import Drawing
from segviz.ui.viewer.scene import SceneBuilder
from segviz.ui.viewer.wire import encode_json
from segviz.viz.pictures import draw_overlap
from tests.support import boxed

SOURCE = (resources.files("segviz.ui.viewer") / "static" / "types.js").read_text("utf-8")
BROWSER_ONLY = {"Values", "Volume", "Patch", "Section"}
PRIMITIVES = {"string": (str,), "number": (int, float), "boolean": (bool,)}
PANEL_PAYLOADS = {
    "skeletons": "Skeleton",
    "surfaces": "Surface",
    "objects": "Objects",
    "paths": "Path",
}


@dataclass
class TypedArray:
    dtype: str


class Types:
    """As much of JSDoc as the file uses. ``seen`` holds the types that some value has had."""

    def __init__(self, source):
        self.definitions, self.seen = {}, set()
        for block in " ".join(re.sub(r"(?m)^ \*", "", source).split()).split("@typedef ")[1:]:
            head, *properties = block.split("@property ")
            kind, name = re.match(r"\{(.*)\} (\w+)", head).groups()
            fields = [re.match(r"\{(.*)\} (\w+)", each).groups() for each in properties]
            listed = ", ".join(f"{key}: {field}" for field, key in fields)
            self.definitions[name] = f"{{{listed}}}" if kind == "object" else kind

    def list_fields(self, kind):
        if kind in self.definitions:
            self.seen.add(kind)
            return self.list_fields(self.definitions[kind])
        if " & " in kind:
            base, more = kind.split(" & ")
            return self.list_fields(base) | self.list_fields(more)
        return dict(field.split(": ") for field in re.split(r", (?=\w+:)", kind[1:-1]))

    def check(self, value, kind, path=""):
        if kind.startswith("?"):
            if value is not None:
                self.check(value, kind[1:], path)
        elif kind in PRIMITIVES:
            assert type(value) in PRIMITIVES[kind], path
        elif kind in self.definitions:
            self.seen.add(kind)
            self.check(value, self.definitions[kind], path)
        elif kind.startswith('"'):
            assert f'"{value}"' in kind.split(" | "), path
        elif kind.endswith("Array"):
            assert value == TypedArray(kind.removesuffix("Array").lower()), path
        elif kind.endswith("[]"):
            assert type(value) is list, path
            for item in value:
                self.check(item, kind.removesuffix("[]").strip("()"), f"{path}[]")
        elif kind.startswith("["):
            for item, own in zip(value, kind[1:-1].split(", "), strict=True):
                self.check(item, own, f"{path}[]")
        elif record := re.fullmatch(r"Record<\w+, (.*)>", kind):
            for key, item in value.items():
                self.check(item, record[1], f"{path}.{key}")
        else:
            fields = self.list_fields(kind)
            assert set(value) == set(fields), path
            for key, field in fields.items():
                self.check(value[key], field, f"{path}.{key}")


def fetch(routes, url, piece=0):
    body = zlib.decompress(routes.take(url.rpartition("/")[2], piece).body)
    header = json.loads(body[4 : 4 + int.from_bytes(body[:4], "little")])
    arrays = {name: TypedArray(array["type"]) for name, array in header["arrays"].items()}
    return header["facts"] | arrays


def list_messages(prediction):
    """Yield all that the browser gets about a case with two labels, each with its type."""
    reference = boxed((8, 30, 30), np.s_[1:7, 2:12, 2:12], np.s_[1:7, 18:28, 18:28])
    reference[2:5, 20:25, 2:8] = 2
    open_case = OpenCase.open(reference, prediction, reference * 9.5, ReadOptions())
    metrics = (*PanelMetrics.of().metrics, sv.ObjectF1(), sv.AUC(), sv.BettiError(), sv.APL())
    routes = PayloadRoutes()
    builder = SceneBuilder(open_case, 1, PanelMetrics(metrics), Tolerances(2), routes)
    sides = builder.offer_sides([draw_overlap("Both", reference == 1, reference == 2)])
    scene = msgspec.structs.replace(
        builder.build(),
        metric_choices=[records.MetricChoice("dice", "Dice", [0])],
        sides=sides,
        mode="sides",
        lesson="answer",
        sketch=Drawing(1, 0),
    )
    yield json.loads(encode_json(scene)), "ViewerScene"
    yield fetch(routes, scene.masks.url), "Overlap"
    yield fetch(routes, scene.labels.overview_url), "Overview"
    yield fetch(routes, sides.url), "SideCodes"
    yield fetch(routes, scene.explanation_url), "Explanation"
    yield fetch(routes, scene.explanation_url, 1), "RepairEffect"
    if scene.map:
        yield fetch(routes, scene.map.stops_url), "ThresholdStops"
    for url in scene.pending_urls:
        yield fetch(routes, url), "LateSentence" if url == scene.pending_urls[-1] else "LatePanel"
    for panel in scene.panels:
        if panel.url:
            yield fetch(routes, panel.url), PANEL_PAYLOADS[panel.evidence]
        if panel.tau_stops_url:
            yield fetch(routes, panel.tau_stops_url), "TauStops"


@pytest.fixture(scope="module")
def messages():
    mask = boxed((8, 30, 30), np.s_[1:7, 2:12, 2:12])
    softmax = np.stack([0.8 - 0.7 * mask, 0.1 + 0.7 * mask, np.full(mask.shape, 0.1)])
    found = list(list_messages(mask))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("segviz.ui.viewer.scene._SLOW_VOXELS", 0)
        found += list_messages(softmax)
    tree = boxed((30, 60), np.s_[2:4, 2:58], np.s_[2:28, 29:31])
    open_case = OpenCase.open(tree, tree & boxed((30, 60), np.s_[:9]), None, ReadOptions())
    builder = SceneBuilder(open_case, 1, PanelMetrics.of(), Tolerances(2), PayloadRoutes())
    found.append((fetch(builder.routes, builder.build().explanation_url), "Explanation"))
    metrics = replace(PanelMetrics.of(), metrics=(sv.ObjectF1(),))
    builder = SceneBuilder(open_case, 1, metrics, Tolerances(2), PayloadRoutes(), "reference-1")
    found.append((json.loads(encode_json(builder.build())), "ViewerScene"))
    observed = sv.score(tree, {"r2": tree}, "dice", observers="r2").open_case("case")
    builder = SceneBuilder(observed, 1, PanelMetrics.of(), Tolerances(2), PayloadRoutes())
    found.append((fetch(builder.routes, builder.build().votes_url), "Votes"))
    scans = [nibabel.Nifti1Image(each, np.eye(4)) for each in (mask, np.roll(mask, 1, 2))]
    open_case = OpenCase.open(*scans, None, ReadOptions())
    builder = SceneBuilder(open_case, 1, PanelMetrics.of(), Tolerances(2), PayloadRoutes())
    found.append((fetch(builder.routes, builder.build().explanation_url), "Explanation"))
    drawn = replace(open_case.case.reference, outlines={1: (np.eye(3),)})
    builder = replace(
        builder, open_case=replace(open_case, case=replace(open_case.case, reference=drawn))
    )
    found.append((fetch(builder.routes, builder.build().outlines_url), "Outlines"))
    given = records.GivenVerdict("AB", "2026-01-01", "unsure", "", False, "")
    row = records.QueueRow("id", ("unet", "a", 1), "a", verdicts=[given])
    desk = records.ReviewDesk("cohort", "AB", ("unsure",), True, False, 0.5)
    queue = records.Queue([row], 0, 0, 1, False, 0, desk)
    return [*found, (json.loads(encode_json(queue)), "Queue")]


def test_python_sends_exactly_what_the_types_declare(messages):
    types = Types(SOURCE)
    for value, kind in messages:
        types.check(value, kind, kind)
    assert set(types.definitions) - types.seen == BROWSER_ONLY


@pytest.mark.parametrize(
    ("declared", "changed"),
    [
        (" * @property {string} caseName\n", ""),
        ("{boolean} usesTau", "{boolean} usesTau\n * @property {number} extra"),
        ("flipDown: boolean, ", ""),
        ("slack: number", "slack: number, extra: ?string"),
        ("areas: Float32Array", "areas: Float64Array"),
    ],
)
def test_a_difference_on_either_side_is_noticed(messages, declared, changed):
    types = Types(SOURCE.replace(declared, changed))
    with pytest.raises(AssertionError):
        [types.check(value, kind) for value, kind in messages]
