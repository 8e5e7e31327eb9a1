"""The added path length, and its pictures."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
import skimage.measure

import segviz as sv
from segviz.report.case_figure import draw_cases
from segviz.report.subject import Subject
from segviz.viz.palette import CATEGORIES, Code
from segviz.viz.side_by_side import paint_paths_side_by_side
from tests.support import blobs, boxed, nifti, row

PLATIPY = "apl:convention=platipy"
# Pixels are 3 mm high and 4 mm wide, so a piece that cuts a pixel's corner is 2.5 mm long.
PIXEL = 3, 4
RECTANGLE = boxed((12, 12), np.s_[2:6, 2:8])
PERIMETER = 2 * 3 * 3 + 2 * 5 * 4 + 4 * 2.5
SHORTER = boxed((12, 12), np.s_[2:6, 2:6])


def make_volumes(seed):
    """Two masks in the order z, y, x, whose outlines lie near and far, and a spacing."""
    rng = np.random.default_rng(seed)
    shape = 5, *rng.integers(8, 30, 2)
    reference, prediction = blobs(rng, shape, 1), blobs(rng, shape, 2, [0.02, 0.3][seed % 2])
    prediction[rng.integers(5)] = False
    return reference, prediction, tuple(rng.uniform(0.4, 3, 3).tolist())


def list_pieces(mask):
    """scikit-image's outline of one slice: the two ends of each piece, and the corner it passes."""
    lines = skimage.measure.find_contours(np.pad(mask, 1), 0.5)
    ends = np.array([two for line in lines for two in itertools.pairwise(line)]).reshape(-1, 2, 2)
    return ends, np.floor(ends.mean(axis=1))


@pytest.mark.parametrize(
    ("tau", "expected"),
    [
        # The right side, its two corners, and one straight piece of the top and of the bottom.
        (0, 3 * 3 + 2 * 2.5 + 2 * 4),
        (3.9, 3 * 3 + 2 * 2.5 + 2 * 4),
        (4, 3 * 3 + 2 * 2.5),
        (7.9, 3 * 3 + 2 * 2.5),
        (8, 0),
    ],
)
def test_a_rectangle_that_is_two_columns_short(tau, expected):
    assert row(RECTANGLE, SHORTER, "apl", tau=tau, spacing=PIXEL)["apl"] == pytest.approx(expected)


def test_a_missing_slice_costs_its_outline_however_near_the_next_slice_is():
    reference, prediction = np.stack([RECTANGLE] * 5), np.stack([RECTANGLE] * 5)
    reference[0] = prediction[3:] = 0  # one extra slice, which is free, and two missing ones
    scores = row(reference, prediction, "apl", tau=50, spacing=(1, *PIXEL), axes="zyx")
    assert scores["apl"] == pytest.approx(2 * PERIMETER)


def test_a_filled_hole_must_be_drawn():
    ring = RECTANGLE - boxed((12, 12), np.s_[3:5, 4:5])
    assert row(ring, RECTANGLE, "apl", tau=1, spacing=PIXEL)["apl"] == pytest.approx(2 * 3 + 10)


def test_a_miss_costs_the_whole_outline_and_a_spurious_organ_earns_nothing():
    missed = row(RECTANGLE, 0 * RECTANGLE, "apl", tau=99, spacing=PIXEL)
    assert missed["apl"] == pytest.approx(PERIMETER)
    spurious = row(0 * RECTANGLE, RECTANGLE, "apl", tau=1)
    assert math.isnan(spurious["apl"])
    assert "no outline to redraw" in spurious["notes"]


def test_errors_among_ignored_voxels_cost_nothing():
    scored = boxed((12, 12), np.s_[:, :5])
    assert row(RECTANGLE, SHORTER, "apl", tau=0, roi=scored)["apl"] == 0


@pytest.mark.parametrize("seed", range(20))
def test_it_is_what_a_search_of_every_slice_finds(seed):
    reference, prediction, spacing = make_volumes(seed)
    tau, expected = [0, 1, 2.5, 9][seed // 2 % 4], 0
    for ours, theirs in zip(reference, prediction, strict=True):
        (ends, corners), (_, targets) = list_pieces(ours), list_pieces(theirs)
        gaps = np.linalg.norm((corners[:, None] - targets) * spacing[1:], axis=2)
        lengths = np.linalg.norm((ends[:, 1] - ends[:, 0]) * spacing[1:], axis=1)
        expected += lengths[gaps.min(axis=1, initial=np.inf) > tau].sum()
    scores = row(reference, prediction, "apl", tau=tau, spacing=spacing, axes="zyx")
    assert scores["apl"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_platipys_count_is_that_of_simpleitks_contours(seed):
    sitk = pytest.importorskip("SimpleITK")
    reference, prediction, spacing = make_volumes(seed)
    tau, step, count = [0, 1, 4][seed % 3], np.mean(spacing[1:]), 0
    for masks in zip(reference, prediction, strict=True):
        ours, theirs = (sitk.LabelContour(sitk.GetImageFromArray(x.astype("u1"))) for x in masks)
        near = sitk.BinaryDilate(theirs, [math.ceil(tau / step)] * 2) if tau else theirs
        count += (sitk.GetArrayFromImage(ours) > sitk.GetArrayFromImage(near)).sum()
    scores = row(reference, prediction, PLATIPY, tau=tau, spacing=spacing, axes="zyx")
    assert scores[PLATIPY] == pytest.approx(count * step)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_slices_are_axial_in_any_order_of_storage(order, tmp_path):
    *masks, spacing = make_volumes(1)
    expected = row(*masks, ["apl", PLATIPY], tau=2, spacing=spacing, axes="zyx")
    affine = np.eye(4)
    affine[:3, :3] = np.diag(spacing)[::-1, order] * [-1, 1, 1]
    paths = [
        nifti(tmp_path / f"{side}.nii", mask.transpose(order)[::-1].astype("u1"), affine)
        for side, mask in enumerate(masks)
    ]
    scores = row(*paths, ["apl", PLATIPY], tau=2)
    assert (scores["apl"], scores[PLATIPY]) == pytest.approx((expected["apl"], expected[PLATIPY]))


def test_a_bare_array_shows_its_slices_by_spacing_or_shape_or_is_refused():
    tower = np.stack([RECTANGLE] * 12, axis=1)
    thick = row(tower, 0 * tower, "apl", tau=5, spacing=(3, 9, 4))
    assert thick["apl"] == pytest.approx(12 * PERIMETER)
    assert thick["notes"] == "apl: no header names the axial axis, so axis 1 was taken."
    short = row(tower[:, :5], 0 * tower[:, :5], "apl", tau=5, spacing=(3, 1, 3))
    assert "axis 1" in short["notes"]
    cube = row(tower, tower, "apl", tau=1)
    assert math.isnan(cube["apl"])
    assert "name the axes" in cube["notes"]


@pytest.mark.parametrize(
    ("spec", "complaint"), [("apl", "no default"), ("apl:tau=1,convention=mim", "or platipy")]
)
def test_a_bad_spec_says_what_is_wrong(spec, complaint):
    with pytest.raises(sv.InputError, match=complaint):
        sv.score(RECTANGLE, SHORTER, spec)


@pytest.mark.parametrize("seed", range(3))
def test_the_lines_that_are_drawn_add_up_to_the_score(seed):
    reference, prediction, spacing = make_volumes(seed)
    pair, drawn = sv.Pair(reference, prediction, spacing=spacing, axes="zyx"), 0
    for index in range(len(reference)):
        figure = sv.plot(pair, "apl", tau=1.5, slice=index)
        (line,) = (x for x in figure.data[1:] if x.name.startswith("Outline to redraw"))
        x, y = np.array(line.x, float), np.array(line.y, float)
        drawn += np.nansum(np.hypot(np.diff(x) * spacing[2], np.diff(y) * spacing[1]))
    assert drawn == pytest.approx(sv.APL(tau=1.5)(pair).value)


def test_the_papers_figure_colours_the_side_that_must_be_redrawn():
    pairs = [sv.Pair(RECTANGLE, prediction, spacing=PIXEL) for prediction in (SHORTER, RECTANGLE)]
    _, short, right = paint_paths_side_by_side(pairs, None, sv.APL(tau=4), 240).pictures
    redrawn = CATEGORIES[Code.REFERENCE_BEYOND].rgb
    columns = np.nonzero((short == redrawn).all(axis=2))[1] / 20  # pixels of the picture per voxel
    assert (columns.min(), columns.max()) == pytest.approx((7.5, 8), abs=0.1)
    assert not (right == redrawn).all(axis=2).any()


def test_the_papers_figure_follows_the_metric_and_the_runs_tau():
    results = sv.score(RECTANGLE, SHORTER, ["reference_volume", "apl"], tau=4, spacing=PIXEL)
    (drawing,) = draw_cases(Subject.of(results, None, None, None))
    picture = drawing.figure.axes[0].images[1].get_array()
    columns = np.nonzero((picture == CATEGORIES[Code.REFERENCE_BEYOND].rgb).all(axis=2))[1]
    assert columns.min() / picture.shape[1] == pytest.approx(7.5 / 12, abs=0.01)


def test_the_methods_do_not_call_a_miss_infinite():
    text = sv.report.methods(sv.score(RECTANGLE, SHORTER, "apl", tau=1))
    assert "whole outline" in text
    assert "infinite" not in text


def test_real_organs_have_platipys_numbers(real_data):
    folder = real_data / "head_neck"
    specs = [f"{PLATIPY},tau={tau}" for tau in (0, 1, 3)] + ["reference_volume", "predicted_volume"]
    for known in pd.read_csv(folder / "platipy.csv").to_dict("records"):
        name = f"{known['case']}/{known['name']}.nrrd"
        scores = row(folder / "oncologist" / name, folder / "radiographer" / name, specs)
        expected = [known[f"apl_{tau}mm"] for tau in (0, 1, 3)]
        expected += [1000 * known["ref_cc"], 1000 * known["pred_cc"]]
        assert [scores[spec] for spec in specs] == pytest.approx(expected)
