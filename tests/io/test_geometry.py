"""Spacing, orientation and position."""

from itertools import permutations

import nibabel
import numpy as np
import pytest
import tifffile
from scipy.spatial.transform import Rotation

import segviz as sv
from segviz.io.options import ReadOptions
from segviz.runs.open_case import OpenCase
from tests.io import writers
from tests.support import blobs, boxed, by_label, lps_nrrd, nifti, picture, row

MASK = np.pad(blobs(np.random.default_rng(0), (7, 9, 6), 1, 0.4), 1).astype(np.uint8)
AFFINE = np.array([[0.7, 0, 0, -20], [0, 1.1, 0, 13], [0, 0, 2.5, 100], [0, 0, 0, 1]])
CUBE = boxed((12, 11, 10), np.s_[2:8, 2:8, 2:8])


def restored(array, affine, order, flipped):
    """The same object with its axes stored otherwise, according to nibabel."""
    turn = [(place, -1 if axis in flipped else 1) for axis, place in enumerate(order)]
    image = nibabel.Nifti1Image(array, affine).as_reoriented(turn)
    return np.ascontiguousarray(image.dataobj), image.affine


@pytest.mark.parametrize("name", writers.ORIENTED)
@pytest.mark.parametrize("is_oblique", [False, True])
def test_one_object_scores_one_however_a_format_stores_it(tmp_path, name, is_oblique):
    affine = AFFINE.copy()
    if is_oblique:
        affine[:3] = Rotation.from_euler("xz", [0.3, 0.4]).as_matrix() @ affine[:3]
    plain = nifti(tmp_path / "plain.nii", MASK, affine)
    for order, flipped in zip(
        permutations(range(3)), [(0,), (), (1, 2), (2,), (0, 1, 2), (1,)], strict=True
    ):
        other = writers.ORIENTED[name](tmp_path / name, *restored(MASK, affine, order, flipped))
        for pair in [(plain, other), (other, plain)]:
            scores = row(*pair, ["dice", "hd"])
            assert (scores["dice"], scores["hd"], scores["unit"]) == (1, 0, "mm")
            assert "reoriented" in scores["notes"] or name == "a.dcm"


@pytest.mark.parametrize("name", [*writers.ORIENTED, "imagej", "ome"])
def test_one_step_along_the_thick_axis_is_three_millimetres(tmp_path, name):
    paths = []
    for side, mask in enumerate([CUBE, np.roll(CUBE, 1, 0)]):
        (folder := tmp_path / str(side)).mkdir()
        if name in writers.ORIENTED:
            paths.append(writers.ORIENTED[name](folder / name, mask, np.diag([3.0, 1, 1, 1])))
        else:
            paths.append(getattr(writers, name)(folder / "a.tif", mask, (3, 1, 1)))
    assert row(*paths, "hd95")["hd95"] == pytest.approx(3)


def test_headers_may_differ_by_rounding(tmp_path):
    wide = boxed((512, 4, 3), np.s_[400:500])
    exact, rounded = np.diag([0.9765625, 1, 1, 1]), np.diag([0.977, 1, 1, 1])
    rounded[:3, 3] = 0.004
    assert by_label(
        nifti(tmp_path / "a.nii", wide, exact), lps_nrrd(tmp_path / "b.nrrd", wide, rounded)
    ) == {1: 1}


def shifted(affine, voxels):
    return affine @ nibabel.affines.from_matvec(np.eye(3), voxels)


@pytest.mark.parametrize(
    ("array", "affine"),
    [
        (MASK[1:], shifted(AFFINE, [1, 0, 0])),
        (np.roll(MASK, -1, 1), shifted(AFFINE, [0, 1, 0])),
        (MASK, shifted(AFFINE, [0, 0, 0.3])),
        (MASK.repeat(3, 2), shifted(AFFINE @ np.diag([1, 1, 1 / 3, 1]), [0, 0, -1])),
    ],
)
def test_another_grid_is_refused_until_resampled(tmp_path, array, affine):
    paths = nifti(tmp_path / "a.nii", MASK, AFFINE), nifti(tmp_path / "b.nii", array, affine)
    with pytest.raises(sv.InputError, match=r"a\.nii is 9×11×8 .*b\.nii is .*resample="):
        sv.score(*paths)
    scores = row(*paths, resample=True)
    assert (scores["dice"], "resampled" in scores["notes"]) == (1, True)


def test_pictures_of_two_sizes_are_resampled_over_one_view():
    small = MASK[..., 3] * np.arange(11, dtype=np.uint8)
    large = np.kron(small, np.ones((2, 3), np.uint8))
    for pair in [(small, large), (large, small)]:
        assert set(by_label(*pair, resample=True).values()) == {1}


def test_a_wrong_header_can_be_set_aside(tmp_path):
    paths = nifti(tmp_path / "a.nii", MASK, AFFINE), nifti(tmp_path / "b.nii", MASK)
    with pytest.raises(sv.InputError, match="axes='stored'"):
        sv.score(*paths, spacing=1)
    with pytest.raises(sv.InputError, match="no labelled voxel left"):
        sv.score(*paths, resample=True)
    assert sv.Pair(*paths, axes="stored").grid.spacing == pytest.approx((0.7, 1.1, 2.5))


@pytest.mark.parametrize(
    ("stored", "unit", "per_mm"), [("meter", "m", 1e-3), ("micron", "µm", 1e3)]
)
def test_other_units_are_kept_and_converted(tmp_path, stored, unit, per_mm):
    reference = nifti(tmp_path / "a.nii", CUBE, np.array([3, 1, 1]) * per_mm, stored)
    prediction = nifti(tmp_path / "b.nii", np.roll(CUBE, 1, 0), (3, 1, 1))
    scores = row(reference, prediction, ["hd", "surface_dice"], tau=3 * per_mm)
    assert (scores["unit"], scores["hd"], scores["surface_dice"]) == (
        unit,
        pytest.approx(3 * per_mm),
        1,
    )


def test_tiff_states_microns_and_dpi_is_no_spacing(tmp_path):
    for path in (
        writers.imagej(tmp_path / "a.tif", CUBE, (0.5, 0.25, 2), "micron"),
        writers.ome(tmp_path / "b.tif", CUBE, (0.5, 0.25, 2), "µm"),
    ):
        assert (sv.load(path).grid.spacing, sv.load(path).grid.unit) == ((2, 0.25, 0.5), "µm")
    assert sv.load(picture(tmp_path / "c.tif", CUBE[4], dpi=(300, 300))).grid.unit == "px"
    assert sv.load(CUBE, spacing="0.07um").grid.unit == "µm"


def test_the_only_geometry_is_used(tmp_path):
    path, moved = nifti(tmp_path / "a.nii", CUBE, (3, 1, 1)), np.roll(CUBE, 1, 0)
    for pair in [(path, moved), (moved, path)]:
        scores = row(*pair, "hd")
        assert (scores["hd"], "has no spacing" in scores["notes"]) == (3, True)


@pytest.mark.parametrize("mask", [MASK, MASK[:8, :8, :8], MASK[:, :, 2:5]])
def test_a_tiff_stack_is_matched_by_axis_name(tmp_path, mask):
    tifffile.imwrite(
        tmp_path / "a.tif",
        mask.T,
        photometric="rgb" if mask.shape[2] == 3 else "minisblack",
        planarconfig="separate" if mask.shape[2] == 3 else None,
    )
    scores = row(nifti(tmp_path / "b.nii", mask, AFFINE), tmp_path / "a.tif")
    assert (scores["dice"], "no orientation" in scores["notes"]) == (1, True)


def test_a_reversed_array_gets_the_option_that_settles_it(tmp_path):
    path = nifti(tmp_path / "a.nii", MASK, AFFINE)
    with pytest.raises(sv.InputError, match="axes='zyx'"):
        sv.score(path, MASK.T)
    assert by_label(path, MASK.T, axes="zyx") == {1: 1}


def test_one_slice_is_scored_as_2d(tmp_path):
    square = CUBE[:, :, 4]
    paths = [
        nifti(tmp_path / f"{i}.nii", np.roll(square, i, 0)[:, None], (2, 5, 1)) for i in (0, 1)
    ]
    metrics = ["cldice", "hd95", "assd"]
    flat = row(square, np.roll(square, 1, 0), metrics, spacing=(2, 1))
    for options in ({}, {"spacing": (2, 9, 1)}, {"spacing": (2, 1)}):
        assert [row(*paths, metrics, **options)[name] for name in metrics] == [
            flat[name] for name in metrics
        ]


def test_nifti_without_form_codes_has_spacing_but_no_invented_place(tmp_path):
    image = nibabel.Nifti1Image(MASK[..., None], None)
    image.header.set_zooms((0.7, 1.1, 2.5, 1))
    image.to_filename(tmp_path / "a.nii")
    assert by_label(tmp_path / "a.nii", nifti(tmp_path / "b.nii", MASK, AFFINE)) == {1: 1}


def test_a_header_with_two_spacings_asks(tmp_path):
    image = nibabel.Nifti1Image(MASK, AFFINE)
    image.header.set_zooms((2, 2, 2))
    image.to_filename(path := tmp_path / "a.nii")
    with pytest.raises(sv.InputError, match=r"two spacings.*spacing="):
        sv.score(path, path)
    assert by_label(path, path, spacing=2) == {1: 1}


def test_a_cropped_slicer_file_is_placed_on_the_other_grid(tmp_path):
    crop = writers.slicer(tmp_path / "a.seg.nrrd", CUBE[2:8, 2:8, 2:8], shifted(AFFINE, [2, 2, 2]))
    pair = sv.Pair(crop, nifti(tmp_path / "b.nii", np.roll(CUBE, 1, 0), AFFINE))
    assert (pair.grid.shape, pair.counts.tp, pair.counts.fp) == (CUBE.shape, 180, 36)


def test_the_image_follows_the_masks_from_any_format(tmp_path):
    scan = (np.arange(MASK.size).reshape(MASK.shape) - 500).astype(np.int16)
    mask, turned = (
        nifti(tmp_path / "m.nii", MASK, AFFINE),
        restored(scan, AFFINE, (1, 0, 2), (0, 2)),
    )
    (series := tmp_path / "series").mkdir()
    (series / "README").write_text("not DICOM")
    for dataset in writers.dicom_series(*turned):
        dataset.save_as(series / dataset.SOPInstanceUID, enforce_file_format=True)
    larger = nifti(tmp_path / "large.nii", np.pad(scan, 2), shifted(AFFINE, [-2, -2, -2]))
    for image in (lps_nrrd(tmp_path / "ct.nrrd", *turned), series, larger):
        assert (OpenCase.open(mask, mask, image, ReadOptions(spacing=1)).image.values == scan).all()


def test_a_reversed_bare_reference_is_offered_its_axes_first(tmp_path):
    volume = boxed((4, 6, 8), np.s_[1:3, 1:3, 2:7])
    masks = volume, nifti(tmp_path / "a.nii", volume.T)
    with pytest.raises(sv.InputError, match="grids differ") as refusal:
        sv.score(*masks)
    assert sv.score(*masks, "dice", axes=refusal.value.remedies[0].value).table["dice"][0] == 1
