"""One colour means one thing."""

import re
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from skimage.color import deltaE_ciede2000, rgb2lab

import segviz as sv
from segviz.viz import charts, comparison_charts, curves, palette
from segviz.viz.palette import CATEGORIES, INK, MISSED, MODEL_COLOURS, SPURIOUS, Code
from tests.support import boxed

# Machado, Oliveira and Fernandes (2009), on linear RGB: protanopia, deuteranopia and tritanopia.
DEFICIENCIES = np.array([
    [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216],
     [-0.003882, -0.048116, 1.051998]],
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413],
     [-0.011820, 0.042940, 0.968881]],
    [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602],
     [0.004733, 0.691367, 0.303900]],
])  # fmt: skip
OUTCOMES = [palette.AGREED, MISSED, SPURIOUS]
CHANGES = [CATEGORIES[code].colour for code in (Code.FIXED, Code.BROKEN, Code.STILL_WRONG)]
SQUARE = boxed((12, 12), np.s_[2:8, 2:8])


def linearise(colour):
    rgb = np.array(palette.parse_colour(colour)) / 255
    return np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def measure_differences(first, second):
    """CIEDE2000 for full colour vision, and the least for any deficiency."""
    seen = np.array([[x, *DEFICIENCIES @ x] for x in map(linearise, (first, second))]).clip(0, 1)
    rgb = np.where(seen <= 0.0031308, 12.92 * seen, 1.055 * seen ** (1 / 2.4) - 0.055)
    differences = deltaE_ciede2000(*rgb2lab(rgb))
    return differences[0], differences[1:].min()


def list_colours(chart):
    chart.layout.template = None
    return set(re.findall(r"#[0-9a-f]{6}", chart.to_json()))


@pytest.fixture(scope="module")
def results():
    models = {f"m{shift}": [np.roll(SQUARE, shift, 0), SQUARE] for shift in range(1, 9)}
    return sv.evaluate([SQUARE, SQUARE], models, "dice")


def test_colours_that_share_a_page_differ_also_for_the_colour_blind():
    for two in (
        *combinations([*MODEL_COLOURS, *OUTCOMES], 2),
        *combinations([*CHANGES, *OUTCOMES, CATEGORIES[Code.IGNORED].colour], 2),
    ):
        normal, deficient = measure_differences(*two)
        assert normal >= 18, two
        assert deficient >= 10, two


def test_no_model_or_change_resembles_another_meaning():
    masks = [palette.REFERENCE, palette.PREDICTION, palette.CONFUSED]
    for two in (*product(MODEL_COLOURS, [*CHANGES[:2], *masks, INK]), *product(CHANGES, masks)):
        assert measure_differences(*two)[0] >= 15, two


@pytest.mark.parametrize("colour", [*MODEL_COLOURS, INK])
@pytest.mark.parametrize("page", ["#ffffff", "#0e1117"])
def test_a_charts_colours_show_in_both_themes(colour, page):
    dark, light = sorted(linearise(x) @ (0.2126, 0.7152, 0.0722) + 0.05 for x in (colour, page))
    assert light / dark >= 2.4


def test_every_model_has_its_own_mark_whichever_others_are_shown(results):
    def list_marks(rows):
        chart = charts.draw_strips(rows, "dice", "Dice", results.info.models)
        return {x.name: (x.marker.color, x.marker.symbol) for x in chart.data if x.name}

    marks = list_marks(results.table)
    assert len(set(marks.values())) == 8
    assert list_marks(results.table.query("model == 'm3'")) == {"m3": marks["m3"]}
    report = sv.report.html(results, models=["m3", "m2"])
    assert dict(re.findall(r'<td>(m\d)<td><svg fill="(#\w+)"', report)) == {
        model: marks[model][0] for model in ("m3", "m2")
    }


def test_what_is_no_model_is_grey(results):
    comparison, lines = results.comparison("m1", "m2"), {x: {0.0: 0.0, 1.0: 1.0} for x in "abc"}
    rows = comparison.pairs("dice").assign(model="m2")
    for chart in (
        comparison_charts.draw_differences(rows, comparison.tabulate(), ""),
        curves.draw_lines("x", "y", lines),
        curves.draw_sweep(lines, dict.fromkeys(lines, (1.0, 1.0)), 0.5),
        curves.draw_roc({"AUC": sv.Pair(SQUARE, SQUARE).ranked_scores}),
    ):
        assert list_colours(chart) == {INK}
    for bar in comparison_charts.draw_ranks(comparison.ranking("dice")).data:
        assert np.ptp(list(map(float, re.findall(r"[\d.]+", bar.marker.color)))) < 16


def test_the_curves_of_one_model_share_its_colour_and_differ_in_their_dashes():
    colours = {
        f"{model}, {x}": MODEL_COLOURS[model] for model in (0, 1) for x in ("Dice", "clDice")
    }
    lines = {name: {0.5: 1.0} for name in colours}
    chart = curves.draw_sweep(lines, dict.fromkeys(lines), 0.5, colours)
    strokes = [(trace.line.color, trace.line.dash) for trace in chart.data]
    assert strokes == list(product(MODEL_COLOURS[:2], ["solid", "dash"]))


@pytest.mark.parametrize(
    ("zero", "cells"),
    [
        ("background", {MISSED: [[1, 0]], SPURIOUS: [[0, 1]], palette.CONFUSED: [[2, 1]]}),
        ("wall", {palette.CONFUSED: [[0, 1], [1, 0], [2, 1]]}),
    ],
)
def test_confusion_has_the_viewers_colours(zero, cells):
    counts = pd.DataFrame([[9, 1, 0], [2, 8, 0], [0, 3, 7]])
    chart = charts.draw_confusion_matrix(counts, [zero, "liver", "spleen"])
    assert {x.colorscale[-1][1]: np.argwhere(x.z > 0).tolist() for x in chart.data} == cells
