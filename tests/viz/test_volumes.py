"""Thumbnails and figures of whole volumes."""

import io
import re
from itertools import permutations, product

import nibabel
import numpy as np
import pytest
from PIL import Image

import segviz as sv
from segviz.metrics.registry import METRICS
from segviz.viz import figure_3d
from segviz.viz.palette import CATEGORIES, Code
from segviz.viz.thumbnail import draw_change_thumbnail, draw_thumbnail
from tests.support import boxed, random_pair

# In RAS: a trunk, a missed branch high on the patient's right, and a spurious one low on the left.
SHAPE, SPACING = (60, 20, 40), (1, 1.5, 2)
TRUNK, RIGHT, LEFT = np.s_[29:31, 9:11, :], np.s_[31:60, 10, 34], np.s_[0:29, 10, 5]
REFERENCE, PREDICTION = boxed(SHAPE, TRUNK, RIGHT), boxed(SHAPE, TRUNK, LEFT)
STORAGES = list(product(permutations(range(3)), [(1, 1, 1), (-1, 1, 1), (-1, -1, 1), (1, 1, -1)]))


def store(order, signs):
    images = (nibabel.Nifti1Image(x, np.diag([*SPACING, 1])) for x in (REFERENCE, PREDICTION))
    return sv.Pair(*(image.as_reoriented(np.c_[order, signs]) for image in images))


def find(png, code):
    """The rows and columns of a category's pixels, in any light."""
    pixels = np.asarray(Image.open(io.BytesIO(png)), float)
    colour = np.array(CATEGORIES[code].rgb, float)
    light = pixels @ colour / (colour @ colour)
    return np.argwhere((abs(pixels - light[..., None] * colour).max(axis=2) < 3) & (light > 0.3))


def get_points(trace):
    return np.c_[trace.x, trace.y, trace.z].astype(float)


def get_triangles(trace):
    if trace.type != "mesh3d":
        return np.zeros((0, 3, 3))
    return get_points(trace)[np.c_[trace.i, trace.j, trace.k]]


def measure_volume(trace):
    """Positive only for a closed mesh whose triangles face outwards."""
    return np.linalg.det(get_triangles(trace)).sum() / 6


def measure_area(trace):
    a, b, c = get_triangles(trace).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize(("order", "signs"), STORAGES)
def test_a_thumbnail_has_the_patients_right_on_its_left_at_true_aspect(order, signs):
    png = draw_thumbnail(store(order, signs), None)
    agreed, missed, spurious = (find(png, x) for x in (Code.AGREED, Code.MISSED, Code.SPURIOUS))
    assert (missed.mean(0) < agreed.mean(0) - 40).all()
    assert (spurious.mean(0) > agreed.mean(0) + 40).all()
    height, width = np.ptp(np.r_[agreed, missed, spurious], axis=0) + 1
    assert width / height == pytest.approx(60 / 80, abs=0.01)
    assert max(Image.open(io.BytesIO(png)).size) == 300


@pytest.mark.parametrize("normal", range(3))
def test_a_flat_tree_is_seen_from_the_side_that_shows_it(normal):
    comb = boxed((3, 60, 60), np.s_[1, 0], np.s_[1, :, ::6])
    volumes = (np.moveaxis(x, 0, normal) for x in (comb, boxed(comb.shape, np.s_[1, 0])))
    png = draw_thumbnail(sv.Pair(*(nibabel.Nifti1Image(x, np.eye(4)) for x in volumes)), None)
    assert (np.ptp(find(png, Code.MISSED), axis=0) > 240).all()


@pytest.mark.parametrize("row", range(400, 404))
def test_a_missed_twig_thinner_than_a_pixel_is_drawn_unbroken(row):
    trunk = boxed((4, 1100, 200), np.s_[:, :, :4])
    twig = boxed(trunk.shape, np.s_[2, row, 4:])
    columns = np.unique(find(draw_thumbnail(sv.Pair(trunk | twig, trunk), None), Code.MISSED)[:, 1])
    assert len(columns) == np.ptp(columns) + 1 >= 196 / 4


def test_the_nearer_of_two_branches_covers_the_other():
    front, back = (boxed((80, 9, 80), np.s_[:, y, 0], np.s_[0, y, :]) for y in (8, 0))
    images = [nibabel.Nifti1Image(x, np.eye(4)) for x in (front, back)]
    png = draw_thumbnail(sv.Pair(*images), None)
    assert len(find(png, Code.MISSED)) > len(find(png, Code.SPURIOUS)) == 0


def test_a_blob_is_drawn_at_its_worst_slice_which_shows_the_inside():
    cube = boxed((20, 20, 20), np.s_[4:16, 4:16, 4:16])
    png = draw_thumbnail(sv.Pair(cube, cube ^ boxed(cube.shape, np.s_[9, 8:12, 8:12])), None)
    assert len(find(png, Code.MISSED)) == (4 * 15) ** 2


def test_the_change_on_a_tree_shows_the_fixed_and_the_broken_branch():
    first, second = (
        sv.Pair(*(nibabel.Nifti1Image(x, np.eye(4)) for x in (REFERENCE, prediction)))
        for prediction in (boxed(SHAPE, TRUNK), boxed(SHAPE, TRUNK, RIGHT, LEFT))
    )
    png = draw_change_thumbnail(first, second, None)
    fixed, agreed, broken = (find(png, x)[:, 1] for x in (Code.FIXED, Code.AGREED, Code.BROKEN))
    assert fixed.mean() < agreed.mean() < broken.mean()


def test_the_change_on_a_blob_is_drawn_where_the_models_differ():
    cube = boxed((20, 20, 20), np.s_[4:16, 4:16, 4:16])
    both = cube ^ boxed(cube.shape, np.s_[4], np.s_[9, 4, 4])
    first, second = (
        sv.Pair(cube, both ^ boxed(cube.shape, x)) for x in (np.s_[9, 8:10, 8], np.s_[9, 0, :3])
    )
    png = draw_change_thumbnail(first, second, None)
    counts = [len(find(png, x)) / 15**2 for x in (Code.FIXED, Code.BROKEN, Code.STILL_WRONG)]
    assert counts == [2, 3, 1]


@pytest.mark.parametrize(("order", "signs"), STORAGES)
def test_a_figure_stands_in_the_patients_space_and_is_seen_from_the_front(order, signs):
    figure = sv.plot(store(order, signs), plane="3d")
    _, missed, spurious = map(get_points, figure.data)
    assert [missed.min(0).tolist(), missed.max(0).tolist()] == [
        [30.5, 14.25, 67],
        [59.5, 15.75, 69],
    ]
    assert [measure_volume(x) for x in figure.data] == pytest.approx([480, 87, 87])
    scene = figure.layout.scene
    eye, up = ([each[axis] for axis in "xyz"] for each in (scene.camera.eye, scene.camera.up))
    assert (missed.mean(0) - spurious.mean(0)) @ np.cross(up, eye) < 0
    assert scene.xaxis.title.text == "To the right (mm)"
    scales = [np.diff(scene[f"{x}axis"].range)[0] / scene.aspectratio[x] for x in "xyz"]
    assert scales == pytest.approx([max(scales)] * 3)


@pytest.mark.parametrize("seed", [1, 3, 5, 7])
def test_the_meshes_enclose_the_voxels_that_were_counted(seed):
    reference, prediction, spacing = random_pair(seed)
    figure = sv.plot(sv.Pair(reference, prediction, spacing=spacing), plane="3d")
    masks = reference & prediction, reference & ~prediction, prediction & ~reference
    volumes = [abs(measure_volume(trace)) / np.prod(spacing) for trace in figure.data]
    assert volumes == pytest.approx([mask.sum() for mask in masks], rel=1e-4)


def test_a_surface_is_coloured_by_its_elements():
    short, long = (boxed((20, 8, 8), np.s_[2:end, 2:6, 2:6]) for end in (8, 14))
    figure = sv.plot(sv.Pair(long, short), "surface_dice", tau=2, plane="3d")
    # Beyond tau are the far end and the sides from 2.5 voxels on. The short box's end is within.
    beyond = 16 + 16 * 3.5
    assert list(map(measure_area, figure.data)) == pytest.approx(
        [224 - beyond, beyond, 128, 0], 1e-4
    )


@pytest.mark.parametrize("name", [name for name in METRICS if name != "betti_error"])
@pytest.mark.parametrize("kept", [(1, 1), (1, 0), (0, 0)])
def test_the_legend_is_that_of_a_slice(name, kept):
    reference, prediction, spacing = random_pair(1)
    pair = sv.Pair(reference * kept[0], prediction * kept[1], spacing=spacing)
    flat, solid = (sv.plot(pair, name, tau=1, plane=plane) for plane in (None, "3d"))

    def list_totals(figure):
        counted = [trace for trace in figure.data if ":" in (trace.name or "")]
        return [
            (re.sub(r" \(.* here\)", "", x.name), x.color if x.type == "mesh3d" else x.marker.color)
            for x in counted
        ]

    assert list_totals(solid) == list_totals(flat)
    assert solid.layout.title.text == flat.layout.title.text
    assert all(trace.showlegend or trace.type == "scatter3d" for trace in solid.data)


def test_skeletons_are_drawn_voxel_by_voxel():
    line, half = (boxed((5, 5, 12), np.s_[2, 3, 1:end]) for end in (11, 7))
    covered, missed, *_ = sv.plot(sv.Pair(line, half), "cldice", plane="3d").data
    assert get_points(missed).tolist() == [[x, 2, 3] for x in range(7, 11)]
    assert len(covered.x) == 6


def test_a_map_is_drawn_as_nested_shells():
    ramp = np.broadcast_to(np.float32([0.1, 0.3, 0.6, 0.8, 0.9]), (6, 6, 5))
    figure = sv.plot(sv.Pair(ramp > 0.7, ramp, axes="DHW"), "soft_dice", plane="3d")
    assert [abs(measure_volume(x)) / 36 for x in figure.data] == pytest.approx([4, 3, 2, 2])


@pytest.mark.parametrize("metric", ["dice", "surface_dice:tau=1", "hd95:convention=monai"])
def test_a_large_volume_is_drawn_in_blocks_that_keep_its_twigs(metric, monkeypatch):
    pair = store(*STORAGES[0])
    exact = sv.plot(pair, metric, plane="3d")
    monkeypatch.setattr(figure_3d, "MOST_FACES", 400)
    coarse = sv.plot(pair, metric, plane="3d")
    assert "blocks of" in coarse.layout.title.subtitle.text
    assert "blocks of" not in exact.layout.title.subtitle.text
    assert [trace.name for trace in coarse.data] == [trace.name for trace in exact.data]
    assert sum(len(get_triangles(trace)) for trace in coarse.data) <= 800
    assert max(coarse.data[1].x) >= 59


def test_a_figure_in_3d_needs_a_volume_and_no_slice():
    with pytest.raises(sv.InputError, match="needs a volume, but these masks are 2D"):
        sv.plot(sv.Pair(REFERENCE[30], PREDICTION[30]), plane="3d")
    for options in ({"slice": 0}, {"image": REFERENCE}):
        with pytest.raises(sv.InputError, match="no slice and no image"):
            sv.plot(sv.Pair(REFERENCE, PREDICTION), plane="3d", **options)
