"""Connectivity, the largest component and filled holes."""

from itertools import permutations

import numpy as np
import pytest
from scipy import ndimage

import segviz as sv
from segviz.core import boxes
from segviz.core.cleaning import Cleaning
from segviz.core.components import Components, count_betti_numbers
from segviz.core.connectivity import Connectivity
from segviz.core.region import Region
from segviz.io.options import ReadOptions
from segviz.runs.open_case import OpenCase
from segviz.scoring.settings import ScoreSettings
from segviz.viz import object_codes
from segviz.viz.palette import Code
from tests.support import blobs, boxed, by_label, random_pair, row

RANKS = {"faces": 1, "edges": 2, "corners": 3}
CLEANED = {"largest_component": "prediction", "fill_holes": "prediction", "connectivity": "faces"}


def voxels(*points, shape=(4, 4, 4)):
    return boxed(shape, *points)


def clean_with_scipy(mask, rank):
    numbers, _ = ndimage.label(mask, ndimage.generate_binary_structure(mask.ndim, rank))
    sizes = np.bincount(numbers[mask], minlength=1)
    return ndimage.binary_fill_holes(mask & (sizes[numbers] == sizes.max()))


@pytest.mark.parametrize(
    ("connectivity", "pieces"), [("faces", 3), (6, 3), ("18", 2), ("Edges", 2), (26, 1), (None, 1)]
)
def test_objects_follow_the_connectivity(connectivity, pieces):
    chain = voxels((0, 0, 0), (0, 1, 1), (1, 2, 2))
    metrics = ["object_f1", "betti_error"]
    scores = row(chain, voxels((0, 0, 0)), metrics, connectivity=connectivity, axes="DHW")
    assert (scores["object_f1"], scores["betti_error"]) == (2 / (pieces + 1), pieces - 1)


def test_edges_join_diagonal_pixels_and_a_note_says_so():
    scores = row(np.eye(3), np.eye(3), "object_f1", connectivity="edges")
    assert "1 found" in scores["notes"]
    assert "connectivity='faces'" in scores["notes"]
    assert "3 found" in row(np.eye(3), np.eye(3), "object_f1", connectivity=4)["notes"]


DIAMOND = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
NOTCHED_RING = np.array([[0, 1, 1], [1, 0, 1], [1, 1, 1]])
NOTCHED_SHELL = 1 - voxels((1, 1, 1), (0, 0, 0), shape=(3, 3, 3))
# A loop of faces, but for one step across a corner.
LOOP = boxed((5, 5, 5), np.s_[0, 0, :3], np.s_[:, 0, 0], np.s_[4, :4, 0], np.s_[4, 3, :4])
LOOP |= boxed((5, 5, 5), np.s_[1:, 3, 3], np.s_[1, 1:4, 3])


@pytest.mark.parametrize(
    ("mask", "by_faces", "by_edges", "by_corners"),
    [
        (DIAMOND, (4, 0), (1, 1), (1, 1)),
        (NOTCHED_RING, (1, 0), (1, 1), (1, 1)),
        (DIAMOND[None], (4, 0, 0), (1, 1, 0), (1, 1, 0)),
        (NOTCHED_SHELL, (1, 0, 0), (1, 0, 1), (1, 0, 1)),
        (LOOP, (1, 0, 0), (1, 0, 0), (1, 1, 0)),
    ],
)
def test_betti_numbers_take_the_dual_for_the_background(mask, by_faces, by_edges, by_corners):
    found = [count_betti_numbers(Region.of_mask(mask > 0), each) for each in Connectivity]
    assert found == [by_faces, by_edges, by_corners]


@pytest.mark.parametrize("seed", range(6))
def test_a_mask_and_its_complement_have_the_same_loops(seed):
    """This is Alexander duality, which holds only for dual connectivities."""
    mask = np.pad(np.random.default_rng(seed).random((6, 6, 6)) < 0.45, 2)
    pieces, loops, cavities = count_betti_numbers(Region.of_mask(mask), Connectivity.FACES)
    assert count_betti_numbers(Region.of_mask(~mask)) == (cavities + 1, loops, pieces)


@pytest.mark.parametrize("connectivity", RANKS)
@pytest.mark.parametrize("seed", range(6))
def test_cleaning_equals_scipys_in_any_order_of_axes(seed, connectivity):
    *masks, _ = random_pair(seed)
    options = {"largest_component": "both", "fill_holes": "both", "connectivity": connectivity}
    for order in permutations(range(masks[0].ndim)):
        pair = sv.Pair(*(np.flip(each.transpose(order)) for each in masks), **options)
        for mask, cleaned in zip(masks, pair.masks, strict=True):
            expected = clean_with_scipy(mask, RANKS[connectivity])
            assert np.array_equal(cleaned, np.flip(expected.transpose(order)))


@pytest.mark.parametrize("connectivity", RANKS)
@pytest.mark.parametrize("shape", [(17, 13), (2, 9), (9, 7, 8), (2, 3, 12)])
def test_cleaning_equals_scipys_on_noise(shape, connectivity):
    rng, cleaning = np.random.default_rng(0), Cleaning(True, True, Connectivity(connectivity))
    for share in np.linspace(0, 1, 21):
        mask = rng.random(shape) <= share
        cleaned, counts = cleaning.apply(Region.of_mask(mask), None)
        expected = clean_with_scipy(mask, RANKS[connectivity])
        assert np.array_equal(cleaned.mask(boxes.whole(shape)), expected)
        assert mask.sum() - counts.removed + counts.filled == expected.sum()


def test_each_side_and_each_label_is_cleaned_by_itself():
    mask = np.array([[1, 1, 0, 1, 0, 2, 2, 2, 0, 2]] * 2)
    assert by_label(mask, mask, "recall", largest_component="prediction") == {1: 2 / 3, 2: 3 / 4}
    assert by_label(mask, mask, "precision", largest_component="reference") == {1: 2 / 3, 2: 3 / 4}
    assert by_label(mask, mask, largest_component="both") == {1: 1, 2: 1}
    union = row(mask, mask, "recall", largest_component="prediction", labels="all=1+2")
    assert union["recall"] == 3 / 7
    assert union["notes"] == (
        "The prediction's all kept the largest of 4 pieces, and left out 8 pixels."
    )


def test_pieces_that_tie_all_stay():
    mask = np.array([[1, 1, 0, 1, 0, 1, 1], [0] * 7])
    scores = row(mask, mask, "recall", largest_component="prediction")
    assert scores["recall"] == 4 / 5
    assert "kept 2 of 3 pieces, which tie for the largest, and left out 1 pixel." in scores["notes"]


def test_a_filled_hole_stays_ignored_and_may_cover_another_label():
    ring = boxed((5, 7), np.s_[1:4, 1:6]) - boxed((5, 7), np.s_[2, 2:5])
    reference = ring + boxed((5, 7), (2, 2), value=9) + boxed((5, 7), (2, 3), value=2)
    results = sv.score(reference, ring, "recall", fill_holes="reference", ignore=9)
    assert results.table["recall"].tolist() == [12 / 14, 0]
    assert results.notes == ("The reference's label 1 had holes of 2 pixels filled.",)


def test_findings_count_pieces_by_the_connectivity():
    blocks = boxed((24, 24), np.s_[2:12, 2:12], np.s_[12:18, 12:18])
    kinds = [
        str(
            sv.explain(sv.Pair(blocks, boxed((24, 24), np.s_[2:12, 2:12]), connectivity=each))
            .findings[0]
            .kind
        )
        for each in ("faces", "corners")
    ]
    assert kinds == ["object missed", "part missed"]


@pytest.mark.parametrize("seed", range(4))
def test_every_threshold_of_a_map_is_cleaned_alike(seed):
    rng = np.random.default_rng(seed)
    reference = blobs(rng, (14, 15, 9)[: 2 + seed % 2])
    heat = 0.3 * reference + 0.7 * rng.random(reference.shape)
    stops, metrics = [0.7, 0.3, 0.45, 0.5, 0.6], ["dice", "hd"]
    curves = sv.sweep(sv.Pair(reference, heat, **CLEANED), metrics, thresholds=stops)
    saved = sv.score(reference, heat, "dice", **CLEANED).sweep().set_index("threshold")["dice"]
    opened = OpenCase.open(reference, heat, None, ReadOptions(**CLEANED))
    for stop in stops:
        expected = row(reference, clean_with_scipy(heat > stop, 1), metrics)
        direct = sv.score(reference, heat, metrics, threshold=stop, **CLEANED)
        swept = curves.set_index("threshold").loc[stop]
        assert [expected[x] for x in metrics] == list(direct.table.loc[0, metrics]) == list(swept)
        assert saved[stop] == pytest.approx(expected["dice"])
        opened.pair(1)
        opened = opened.cut(stop)  # as the app's slider does
        assert sv.Dice()(opened.pair(1)).value == expected["dice"]
        assert opened.case.pair(1).counts == opened.pair(1).counts
        notes = opened.list_notes(ScoreSettings.of())
        assert {note.word() for note in notes} <= set(direct.notes)


def test_a_saved_run_keeps_the_options_and_the_methods_name_them(tmp_path):
    mask = np.array([[1, 1, 0, 1]] * 2)
    sv.evaluate(
        [mask], [mask], "recall", out=tmp_path, largest_component="prediction", connectivity=4
    )
    sv.evaluate(
        [mask], [mask], "recall", out=tmp_path, largest_component="Prediction", connectivity="faces"
    )
    results = sv.Results.load(tmp_path)
    assert results.open_case("0").pair(1).counts.fn == 2
    assert "kept the largest of 2 pieces" in results.notes[0]
    assert (
        "In the prediction, only the largest connected component of each label was kept. "
        "Components were 4-connected in 2D."
    ) in sv.report.methods(results)
    with pytest.raises(sv.InputError, match=r"largest.component"):
        sv.evaluate([mask], [mask], "recall", out=tmp_path, connectivity=4)


@pytest.mark.parametrize(
    "option", [{"connectivity": 2}, {"largest_component": True}, {"fill_holes": "model"}]
)
def test_other_values_are_refused(option):
    with pytest.raises(sv.InputError, match=f"{next(iter(option))} must be"):
        sv.score(np.eye(2), np.eye(2), **option)


def test_the_picture_of_objects_follows_the_connectivity():
    pair = sv.Pair(np.eye(2), [[1, 0], [0, 0]], connectivity="faces")
    codes = object_codes.encode_objects(pair, sv.ObjectF1().select_objects(pair))
    assert codes.diagonal().tolist() == [Code.AGREED, Code.MISSED]


@pytest.mark.parametrize("seed", range(12))
def test_components_are_scipys_in_either_storage_order(seed):
    rng, name = np.random.default_rng(seed), list(RANKS)[seed % 3]
    mask = rng.random((70, 80) if seed % 2 else (14, 15, 16)) < rng.uniform(0.05, 0.4)
    expected, count = ndimage.label(mask, ndimage.generate_binary_structure(mask.ndim, RANKS[name]))
    stored = np.asfortranarray(mask) if seed < 6 else mask
    components = Components.of(Region.of_mask(stored), Connectivity.of(name))
    numbers = components.crop(boxes.whole(mask.shape))
    assert ((numbers > 0) == mask).all()
    assert components.count == count == len(set(zip(numbers[mask], expected[mask], strict=True)))
    assert (components.sizes[numbers[mask]] == np.bincount(expected[mask])[expected[mask]]).all()
    around = np.argwhere(np.pad(mask, 3) | True) - 3
    assert (components.at(around) == np.pad(numbers, 3).ravel()).all()
