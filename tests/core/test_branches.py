"""The skeleton as branches: their number, length and calibre."""

import math
from itertools import permutations

import numpy as np
import pytest

import segviz as sv
from segviz.core import tree as tree_module
from tests.support import SAMPLES, blobs, boxed, nifti


def find_branches(mask, **options):
    return sv.Pair(mask, mask, **options).tree().branches


def test_a_cross_has_four_branches_in_the_grids_unit():
    cross = boxed((21, 31), np.s_[10, :], np.s_[:, 15])
    branches = find_branches(cross, spacing=(2, 0.5))
    # From the junction's centre to the far side of the last pixel.
    assert sorted(branches.lengths) == pytest.approx([7.75, 7.75, 21, 21])
    assert branches.calibres[np.argsort(branches.lengths)] == pytest.approx([2, 2, 0.5, 0.5], 0.1)


def test_three_rods_through_one_voxel_are_six_branches():
    rods = boxed((15,) * 3, np.s_[:, 7, 7], np.s_[7, :, 7], np.s_[7, 7, :])
    lengths = find_branches(rods, spacing=(1, 2, 3)).lengths
    assert sorted(lengths) == pytest.approx([7.5, 7.5, 15, 15, 22.5, 22.5], abs=1.5)


def test_rings_dots_and_separate_lines_are_one_branch_each():
    ring = abs(np.hypot(*(np.indices((70, 70)) - 30)) - 25) < 2
    branches = find_branches(ring | boxed((70, 70), (30, 30), np.s_[66, 5:25]).astype(bool))
    assert sorted(branches.lengths) == pytest.approx([1, 20, 2 * math.pi * 25], rel=0.02)


def test_a_loop_on_a_stem_is_a_branch():
    lasso = boxed((30, 30), np.s_[2:14, 2:14], np.s_[14:28, 8]) - boxed((30, 30), np.s_[3:13, 3:13])
    assert find_branches(lasso).count == 2


@pytest.mark.parametrize(
    ("width", "twig", "count"), [(1, 3, 1), (1, 8, 3), (15, 4, 1), (15, 20, 3)]
)
def test_a_spur_neither_counts_nor_splits(width, twig, count):
    tube = boxed((50, 90), np.s_[5 : 5 + width, 5:85], np.s_[5 : 5 + width + twig, 45])
    assert find_branches(tube).count == count


def test_a_thick_oblique_crossing_is_one_junction():
    y, x = np.indices((121, 121)) - 60
    strokes = (abs(y - 0.8 * x) < 6) | (abs(y + 0.8 * x) < 6)
    assert find_branches(strokes & (np.hypot(y, x) < 55)).count == 4


def test_a_pinhole_does_not_split_a_tube():
    assert find_branches(boxed((7, 40), np.s_[2:5, 2:38]) - boxed((7, 40), (3, 20))).count == 1


@pytest.mark.parametrize("seed", range(8))
def test_an_oblique_tube_has_its_true_length_and_calibre(seed):
    rng, ndim = np.random.default_rng(seed), 2 + seed % 2
    spacing, axis = rng.uniform(0.8, 1.3, ndim), rng.standard_normal(ndim)
    axis /= np.linalg.norm(axis)
    places = (np.moveaxis(np.indices((76,) * ndim), 0, -1) - 37.5) * spacing
    tube = np.linalg.norm(places - np.clip(places @ axis, -25, 25)[..., None] * axis, axis=-1) < 3
    branches = find_branches(tube, spacing=tuple(spacing))
    span = np.ptp(branches.points * spacing @ axis) + 1
    assert branches.lengths == pytest.approx([span], rel=0.04)
    assert branches.calibres == pytest.approx([6], rel=0.12)


def test_lengths_follow_a_sheared_grid(tmp_path):
    shear = [[1, 0, 3, 0], [0, 1, 0, 0], [0, 0, 4, 0], [0, 0, 0, 1]]
    diagonal = np.zeros((12, 3, 12), np.uint8)
    diagonal[range(1, 11), 1, range(1, 11)] = 1
    branches = find_branches(nifti(tmp_path / "tilted.nii", diagonal, shear))
    assert branches.lengths == pytest.approx([10 * math.hypot(4, 4)])


@pytest.mark.parametrize("seed", range(10))
def test_every_component_has_a_branch_and_no_length_is_made_up(seed):
    rng = np.random.default_rng(seed)
    mask = blobs(rng, (60, 60) if seed % 2 else (20, 20, 20), sigma=rng.uniform(0.3, 2))
    pair = sv.Pair(mask, mask)
    tree = pair.tree()
    components = tree.graph.number_components()
    assert len(set(components[tree.branch_numbers >= 0])) == pair.betti_numbers.reference[0]
    assert (tree.branches.lengths > 0).all()
    assert tree.branches.lengths.sum() <= 1.01 * tree.voxel_lengths.sum()


def test_the_order_and_direction_of_a_files_axes_do_not_matter(tmp_path):
    masks = sv.Pair(
        *(SAMPLES / "airways" / f"{each}.nii.gz" for each in ("reference", "prediction"))
    ).masks
    grid, outcomes = sv.Grid(masks[0].shape, (1, 1.5, 2), "mm", np.diag([1, 1.5, 2, 1])), []
    for order, flipped in zip(list(permutations(range(3)))[::2], [(), (0,), (1, 2)], strict=True):
        affine = grid.reorient(order, flipped).affine
        paths = [
            nifti(
                tmp_path / f"{role}.nii",
                np.flip(mask.transpose(order), flipped) * np.uint8(1),
                affine,
            )
            for role, mask in masks._asdict().items()
        ]
        pair = sv.Pair(*paths)
        explanation = sv.explain(pair)
        table = explanation.branches()[["length", "calibre", "covered"]].to_numpy()
        cutoffs = [region.cutoff.length for region in explanation.regions if region.cutoff]
        outcomes.append([sv.TreeLength()(pair).value, *np.sort(table, axis=0).ravel(), *cutoffs])
    assert outcomes[1] == pytest.approx(outcomes[0])
    assert outcomes[2] == pytest.approx(outcomes[0])


def test_the_references_branches_are_found_once_for_all_models(monkeypatch):
    calls, split = [], tree_module.split_branches
    monkeypatch.setattr(
        tree_module, "split_branches", lambda *given: calls.append(1) or split(*given)
    )
    line = boxed((5, 20), np.s_[2, :])
    models = {"whole": [line], "half": [boxed((5, 20), np.s_[2, :10])]}
    results = sv.evaluate([line], models, "branch_recall", jobs=1)
    assert (results.table["branch_recall"].tolist(), len(calls)) == ([1, 0], 1)
