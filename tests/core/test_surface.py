import numpy as np
import pytest
import surface_distance as oracle
from scipy.spatial.distance import cdist
from surface_distance import lookup_tables

import segviz as sv
from segviz.core import surface_2d
from segviz.core.surface_areas import tabulate_areas
from tests.support import boxed, nifti, random_pair, row


@pytest.mark.parametrize("spacing", [(1, 1, 1), (2.5, 0.8, 0.3), (1, 1), (0.4, 3)])
def test_areas_equal_deepminds_tables(spacing):
    if len(spacing) == 3:
        theirs = lookup_tables.create_table_neighbour_code_to_surface_area(spacing)
    else:
        theirs = lookup_tables.create_table_neighbour_code_to_contour_length(spacing)
    bits = 2 ** len(spacing)
    their_codes = [int(f"{code:0{bits}b}"[::-1], 2) for code in range(2**bits)]
    assert tabulate_areas(spacing) == pytest.approx(theirs[their_codes], abs=1e-12)


@pytest.mark.parametrize("seed", range(60))
def test_random_shapes_agree_with_surface_distance(seed, monkeypatch):
    monkeypatch.setattr(surface_2d, "_BAND_PIXELS", 1 + seed**2)
    reference, prediction, spacing = random_pair(seed)
    tau = 0.5 + seed / 17
    found = oracle.compute_surface_distances(reference, prediction, spacing)
    areas = np.r_[found["surfel_areas_gt"], found["surfel_areas_pred"]]
    distances = np.r_[found["distances_gt_to_pred"], found["distances_pred_to_gt"]]
    expected = {
        "surface_dice": oracle.compute_surface_dice_at_tolerance(found, tau),
        "hd": oracle.compute_robust_hausdorff(found, 100),
        "hd95": oracle.compute_robust_hausdorff(found, 95),
        "hd:percentile=70": oracle.compute_robust_hausdorff(found, 70),
        "assd": np.average(distances, weights=areas),
    }
    scores = row(reference, prediction, list(expected), tau=tau, spacing=spacing)
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-9)


def test_a_distance_equal_to_tau_is_within_it_despite_a_float32_header(tmp_path):
    reference = boxed((12, 12, 12), np.s_[3:8, 3:8, 3:8])
    masks = {"a.nii": reference, "b.nii": np.roll(reference, 1, 0)}
    paths = [nifti(tmp_path / name, mask, (0.8, 0.8, 0.8)) for name, mask in masks.items()]
    assert row(*paths, "surface_dice", tau=0.8)["surface_dice"] == 1
    assert row(*paths, "surface_dice", tau=0.799)["surface_dice"] < 1


def test_the_boundary_of_a_full_picture_is_its_frame():
    surface = sv.Pair(np.ones((4, 6)), np.ones((4, 6))).surfaces.reference
    assert surface.area == pytest.approx(2 * 3 + 2 * 5 + 4 * np.sqrt(0.5))


def test_moving_tau_measures_no_distance_again(monkeypatch):
    pair = sv.Pair(*random_pair(1)[:2])
    strict = sv.SurfaceDice(tau=0)(pair).value
    monkeypatch.setattr("segviz.core.pair.measure_surfaces", None)
    assert strict < sv.SurfaceDice(tau=100)(pair).value == 1


@pytest.mark.parametrize("seed", range(24))
def test_distances_equal_brute_force_however_far_sparse_or_stored(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(surface_2d, "_BAND_POINTS", 30)
        monkeypatch.setattr(surface_2d, "_MOST_ROWS", 9)
    rng = np.random.default_rng(seed)
    shape = [(150, 70), (14, 90, 30), (60, 5, 40)][seed % 3]
    spacing = rng.choice([0.1, 0.8, 1, 5], len(shape))
    masks = [rng.random(shape) < share for share in rng.choice([2e-4, 2e-3, 1e-2], 2)]
    masks[0][(0,) * len(shape)] = masks[1][(-1,) * len(shape)] = True
    masks[1][: shape[0] // 2 * (seed % 2)] = False
    stored = [[each, np.asfortranarray(each)][rng.integers(2)] for each in masks]
    pair = sv.Pair(*stored, spacing=spacing)
    for ours, theirs in (pair.surfaces, pair.surfaces[::-1], pair.rinds):
        expected = cdist(ours.corners * spacing, theirs.corners * spacing).min(axis=1)
        assert ours.distances == pytest.approx(expected, abs=1e-9)
    plain = sv.Pair(*masks, spacing=spacing)
    assert sv.ASSD()(pair).value == pytest.approx(sv.ASSD()(plain).value)


@pytest.mark.parametrize("order", ["C", "F"])
def test_overlap_of_large_regions_by_their_runs(order):
    first, second = (
        np.asarray(each, order=order)
        for each in np.random.default_rng(0).random((2, 70, 60, 80)) < 0.6
    )
    assert sv.Pair(first, second).counts.tp == (first & second).sum()


@pytest.mark.parametrize("spacing", [(1, 1, 1), (9, 9, 0.1), (0.1, 0.1, 9)])
def test_distances_along_a_row_across_the_reach_of_the_search_by_bits(spacing):
    """A rod beside one voxel, so that every distance up to 70 columns occurs on both sides."""
    rod, voxel = np.ones((2, 2, 141), bool), np.zeros((2, 2, 141), bool)
    voxel[0, 0, 70] = True
    ours, theirs = sv.Pair(rod, voxel, spacing=spacing, axes="zyx").surfaces
    expected = cdist(ours.corners * spacing, theirs.corners * spacing).min(axis=1)
    assert ours.distances == pytest.approx(expected, abs=1e-9)


def test_summing_by_distance_keeps_each_area_when_slots_clash():
    rng = np.random.default_rng(0)
    steps, areas = rng.integers(0, 9000, 30_000), rng.random(30_000)
    distances, sums = surface_2d.sum_by_distance(steps / 8, areas)
    assert np.bincount((distances * 8).astype(int), sums) == pytest.approx(
        np.bincount(steps, areas)
    )
