from itertools import product

import numpy as np
import pytest
from scipy import ndimage
from skimage.measure import euler_number
from skimage.morphology import skeletonize

import segviz as sv
from tests.support import blobs, boxed, nifti, row

CUBE = np.ones((3, 3, 3))


def skeleton_of(mask, method="thinning"):
    skeleton = np.zeros(mask.shape, bool)
    skeleton[tuple(sv.Pair(mask, mask).skeletons(method).reference.points.T)] = True
    return skeleton


def topology(mask):
    components = ndimage.label(mask, CUBE)[1]
    cavities = ndimage.label(~np.pad(mask, 1))[1] - 1
    return components, components + cavities - euler_number(mask, 3), cavities


def span(skeleton, axis):
    return np.moveaxis(skeleton, axis, 0).any(axis=(1, 2)).sum()


@pytest.mark.parametrize("seed", range(30))
def test_thinning_keeps_components_loops_and_cavities(seed):
    rng = np.random.default_rng(seed)
    mask = blobs(rng, (22, 20, 18), rng.uniform(0.4, 2), rng.uniform(0.1, 0.9))
    skeleton = skeleton_of(mask)
    assert topology(skeleton) == topology(mask)
    assert not (skeleton & ~mask).any()
    assert skeleton.sum() < mask.sum()


@pytest.mark.parametrize("axis", range(3))
def test_every_rod_keeps_its_centreline(axis):
    for height, width in product(range(1, 9), repeat=2):
        skeleton = skeleton_of(np.pad(np.moveaxis(np.ones((24, height, width), bool), 0, axis), 1))
        assert 24 - max(height, width) <= span(skeleton, axis) == skeleton.sum()


@pytest.mark.parametrize("seed", range(40))
def test_a_rod_of_ragged_cross_section_keeps_its_centreline_however_it_lies(seed):
    rng = np.random.default_rng(seed)
    side = rng.integers(2, 9)
    pieces, _ = ndimage.label((rng.random((side, side)) < 0.7) | np.eye(side, dtype=bool))
    rod = np.broadcast_to(ndimage.binary_fill_holes(pieces == 1), (24, side, side))
    for axis, flips in product(range(3), [(), (0,), (1, 2)]):
        assert span(skeleton_of(np.flip(np.moveaxis(rod, 0, axis), flips)), axis) >= 24 - side


@pytest.mark.parametrize(("axis", "is_flipped"), list(product(range(3), [False, True])))
def test_a_branch_on_a_trunk_keeps_its_centreline(axis, is_flipped):
    for height, width in product(range(1, 9), repeat=2):
        branch = np.s_[10:34, 14 : 14 + height, 1 : 1 + width]
        tree = boxed((34, 36, 10), np.s_[:10], branch)[:: -1 if is_flipped else 1]
        skeleton = np.moveaxis(skeleton_of(np.moveaxis(tree, 0, axis)), axis, 0)
        assert span(skeleton[:: -1 if is_flipped else 1][branch], 0) >= 24 - max(height, width)


@pytest.mark.parametrize("direction", [(1, 1, 1), (-1, 1, -1), (-1, 0, 1), (3, 1, 2)])
@pytest.mark.parametrize("radius", [1.2, 2.16, 3.1, 4])
def test_an_oblique_tube_thins_to_one_line_along_its_axis(direction, radius):
    offsets = np.moveaxis(np.indices((48, 48, 48)), 0, -1) - (23.6, 24.2, 23.9)
    unit = np.divide(direction, np.linalg.norm(direction))
    along = offsets @ unit
    across = np.linalg.norm(offsets - along[..., None] * unit, axis=-1)
    skeleton = skeleton_of((across < radius) & (abs(along) < 18))
    assert np.ptp(along[skeleton]) >= 0.85 * (36 - 2 * radius)
    assert across[skeleton].mean() < 1


def count_ends(skeleton):
    return (skeleton & (ndimage.convolve(skeleton * 1, CUBE, mode="constant") == 2)).sum()


def trunk():
    """A tube of radius 6 along the first axis, around the line y = x = 10."""
    y, x = np.indices((22, 30)) - 10
    return np.repeat([y**2 + x**2 <= 36], 60, axis=0)


@pytest.mark.parametrize("seed", range(8))
def test_bumps_on_a_tube_leave_no_spurs(seed):
    tube = trunk()
    is_bump = np.random.default_rng(seed).random(tube.shape) < 0.05
    skeleton = skeleton_of(tube | (ndimage.binary_dilation(tube) & is_bump))
    assert count_ends(skeleton) == 2
    assert span(skeleton, 0) >= 60 - 13


@pytest.mark.parametrize(("width", "length"), [(1, 3), (1, 6), (2, 4), (3, 7)])
def test_a_short_twig_on_a_thick_trunk_is_no_spur(width, length):
    tree = trunk()
    tree[30 : 30 + width, 10 : 10 + width, 10 : 17 + length] = True
    skeleton = skeleton_of(tree)
    assert count_ends(skeleton) == 3
    assert skeleton[..., 17 + length - width :].any()


@pytest.mark.parametrize("seed", range(8))
def test_a_rough_ellipsoid_thins_to_a_line_or_a_fork(seed):
    offsets = np.moveaxis(np.indices((50, 34, 30)), 0, -1) - (25, 17, 15)
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal((50, 34, 30)), 1)
    pieces, _ = ndimage.label(np.linalg.norm(offsets / (20, 12, 10), axis=-1) + 0.4 * noise < 1)
    assert count_ends(skeleton_of(ndimage.binary_fill_holes(pieces == pieces[25, 17, 15]))) <= 3


def test_cldice_does_not_depend_on_how_the_axes_are_stored(tmp_path):
    rng = np.random.default_rng(3)
    masks = [blobs(rng, (14, 15, 16), share=0.4).astype(np.uint8) for _ in range(2)]
    turn = [[0, -1, 0, 13], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1]]
    plain = [nifti(tmp_path / f"{i}.nii", mask) for i, mask in enumerate(masks)]
    turned = [
        nifti(tmp_path / f"t{i}.nii", m[::-1].transpose(2, 0, 1), turn) for i, m in enumerate(masks)
    ]
    assert row(*plain, "cldice")["cldice"] == row(*turned, "cldice")["cldice"]


@pytest.mark.parametrize("shape", [(40, 30), (14, 15, 16)])
@pytest.mark.parametrize("seed", range(5))
def test_the_peeled_skeleton_is_what_openings_remove(seed, shape):
    eroded = mask = blobs(np.random.default_rng(seed), shape, 2.5, 0.5)
    expected, rounds = np.zeros(shape, bool), 0
    while eroded.any():
        thinner = ndimage.binary_erosion(eroded, border_value=1)
        expected |= eroded & ~ndimage.binary_dilation(thinner, np.ones((3,) * len(shape)))
        eroded, rounds = thinner, rounds + 1
    assert (skeleton_of(mask, "peeled") == expected).all()
    assert sv.Pair(mask, mask).skeletons("peeled").reference.erosions == rounds - 1


@pytest.mark.parametrize(("shape", "method"), [((40, 30), "thinning"), ((14, 15, 16), "skimage")])
def test_cropping_does_not_change_scikit_images_skeleton(shape, method):
    mask = np.pad(blobs(np.random.default_rng(0), shape), (0, 5))
    assert (skeleton_of(mask, method) == skeletonize(mask)).all()
