import base64
import io
import re
import sys
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import PIL.Image
import pytest

import segviz as sv
from segviz.report import figure_style, score_figure
from segviz.report.subject import Subject
from segviz.stats.examples import choose_examples
from segviz.viz.palette import MISSED, MODEL_COLOURS, parse_colour
from segviz.viz.side_by_side import paint_side_by_side
from tests.support import boxed

SQUARE = boxed((30, 30), np.s_[5:15, 5:15])


def evaluate(shifts, **options):
    """A shift of k gives Dice 1 − k/10 and HD k. None is a miss."""
    models = {
        model: {f"c{i}": np.roll(SQUARE, k or 0, 0) * (k is not None) for i, k in enumerate(own)}
        for model, own in shifts.items()
    }
    reference = dict.fromkeys(next(iter(models.values())), SQUARE)
    return sv.evaluate(reference, models, ["dice", "hd"], **options)


def list_texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_text_is_text_and_stays_as_typed():
    results = evaluate({"_a $x$": [1, 2], "<b> & c_1": [3, None]}, names={1: r"$\beta$_cell"})
    with mpl.rc_context({"text.usetex": True, "pdf.fonttype": 3}):
        svg, pdf = (sv.report.figures(results, format=each) for each in ("svg", "pdf"))
        assert mpl.rcParams["pdf.fonttype"] == 3
    assert {"_a $x$", "<b> & c_1", r"$\beta$_cell"} <= set(list_texts(svg["scores.svg"]))
    expected = {"_a $x$", r"Rank 2: c1, $\beta$_cell", "0.900", "0.700", "0.800", "missed"}
    assert expected <= set(list_texts(svg["cases.svg"]))
    for name in ("scores", "cases"):
        assert b"/FontFile2" in pdf[f"{name}.pdf"]
        assert b"/Type3" not in pdf[f"{name}.pdf"]
        assert ElementTree.fromstring(svg[f"{name}.svg"]).get("width") == "237.6pt"  # 3.3 inches
    pictures = re.findall(rb'base64,([^"]*)', svg["cases.svg"])
    pixels = [np.array(PIL.Image.open(io.BytesIO(base64.b64decode(x)))) for x in pictures]
    is_missed = [np.abs(x[..., :3].astype(int) - parse_colour(MISSED)).max(2) < 25 for x in pixels]
    areas = np.array([each.sum() for each in is_missed])
    assert areas / areas[-1] == pytest.approx([0, 0.1, 0.3, 0, 0.2, 1], abs=0.02)


def test_every_case_is_a_point_and_a_miss_stands_apart():
    results = evaluate({"unet": [1, 2, 2, 7], "swin": [3, None, None, 4]})
    with figure_style.use_style():
        (drawing,) = score_figure.draw_scores(Subject.of(results, None, ["swin", "unet"], "hd"))
        svg = drawing.save("svg", "")
    axes = drawing.figure.axes[0]
    points = [line for line in axes.lines if line.get_marker() == "o"]
    assert {line.get_color(): sorted(line.get_xdata()) for line in points} == {
        MODEL_COLOURS[0]: [1, 2, 2, 7],
        MODEL_COLOURS[1]: [3, 4],
    }
    ticks = {each.get_text(): each.get_position()[0] for each in axes.get_xticklabels()}
    misses = [x for line in axes.lines if line.get_marker() == "X" for x in line.get_xdata()]
    assert misses == [ticks["∞"]] * 2
    assert 7 < ticks["∞"] < axes.get_xlim()[1]
    assert "2 / 0" in list_texts(svg)


def choose(results, column, models=None):
    rows = Subject.of(results, None, models, column).shared_rows
    return [each.case for each in choose_examples(rows, column, results.info.metrics[column])]


def test_the_cases_span_best_to_worst():
    results = evaluate({"a": [8, 0, 1, 2, 3, 4, 5, 6, None], "b": [8, 0, 1, 2, 3, 4, 5, 6, 0]})
    assert choose(results, "dice") == choose(results, "hd") == ["c1", "c3", "c5", "c7", "c8"]


def test_the_choice_of_cases_favours_no_model():
    shifts = np.random.default_rng(0).integers(0, 9, (3, 12)).tolist()
    results = evaluate(dict(zip("abc", shifts, strict=True)))
    assert choose(results, "dice", ["a", "b", "c"]) == choose(results, "dice", ["c", "a", "b"])


def test_all_models_are_cut_at_the_slice_with_most_errors_in_sum():
    cube = boxed((20, 20, 20), np.s_[4:16, 4:16, 4:16])
    first, second = cube.copy(), cube.copy()
    first[5:10, 5:10, 5:10], second[10:14, 10:14, 10:14] = 0, 0
    first[10:14, 10:14, 10:14] *= np.indices((4, 4, 4)).min(0) != 0
    pairs = [sv.Pair(cube, each) for each in (first, second)]
    # Slice 10 has 16 + 16 errors, and slices 5 to 9 have 25 + 0.
    for order in (pairs, pairs[::-1]):
        view = paint_side_by_side(order, None, sv.ObjectF1(), 100)
        assert (view.place, len({each.shape for each in view.pictures})) == ("slice 10", 1)


def test_the_command_writes_a_folder_and_replaces_nothing(command, tmp_path):
    evaluate({"unet": [1, 2]}).save(tmp_path)
    words = "report", tmp_path, "--format", "svg"
    assert [command(*words)[0] for _ in range(2)] == [0, 0]
    before = {path.name: path.read_bytes() for path in (tmp_path / "figures").iterdir()}
    assert before == sv.report.figures(sv.Results.load(tmp_path), format="svg")
    assert command(*words, "-m", "hd")[0] == command(*words, "--out", tmp_path / "a.svg")[0] == 2
    assert before == {path.name: path.read_bytes() for path in (tmp_path / "figures").iterdir()}


def test_without_matplotlib_the_install_line_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(sv.InputError, match=re.escape('pip install ".[figures]"')):
        sv.report.figures(sv.score(SQUARE, SQUARE))
