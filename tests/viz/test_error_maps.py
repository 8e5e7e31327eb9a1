"""Error maps, as nibabel, SimpleITK and Pillow read them."""

import json

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.spatial.transform import Rotation

import segviz as sv
from tests.support import blobs, folders, lps_nrrd, nifti, picture, random_pair

OBLIQUE = np.eye(4)
OBLIQUE[:3, :3] = Rotation.from_euler("xz", [10, 100], degrees=True).as_matrix() * [0.7, -0.9, 2.5]
OBLIQUE[:3, 3] = [12, -30, 7]


def make_masks(shape=(9, 8, 7)):
    rng = np.random.default_rng(0)
    return (blobs(rng, shape).astype(np.uint8) for _ in range(2))


def save(folder, reference, prediction, name="errors.nii.gz", *, all_labels=False, **options):
    pair = sv.Pair(reference, prediction, **options)
    sv.save_error_map(pair, folder / name, all_labels=all_labels)
    return folder / name


def assert_lies_on(path, reference, affine=OBLIQUE):
    image = nibabel.load(path)
    assert image.affine == pytest.approx(affine, abs=1e-4)
    assert np.array_equal(np.isin(image.dataobj, [1, 2]), reference)


@pytest.mark.parametrize("seed", range(4))
def test_the_values_add_up_to_the_counts(tmp_path, seed):
    reference, prediction, spacing = random_pair(seed)
    pair = sv.Pair(reference, prediction, spacing=spacing, largest_component="prediction")
    sv.save_error_map(pair, tmp_path / "errors.nii")
    image, counts = nibabel.load(tmp_path / "errors.nii"), pair.counts
    values = np.asarray(image.dataobj)
    assert np.bincount(values.ravel()).tolist() == [counts.tn, counts.tp, counts.fn, counts.fp]
    assert np.array_equal(np.isin(values, [1, 2]), reference)
    assert image.header.get_zooms() == pytest.approx(spacing)


@pytest.mark.parametrize("shape", [(9, 8, 7), (9, 1, 7), (9, 8, 1)])
@pytest.mark.parametrize(("name", "write"), [("a.nii.gz", nifti), ("a.nrrd", lps_nrrd)])
@pytest.mark.parametrize("options", [{}, {"spacing": 3}])
def test_it_lies_on_the_reference_however_the_prediction_is_stored(
    tmp_path, shape, name, write, options
):
    reference, prediction = make_masks(shape)
    path = write(tmp_path / name, reference, OBLIQUE)
    turned = nibabel.Nifti1Image(prediction, OBLIQUE).as_reoriented([[2, -1], [0, 1], [1, -1]])
    saved = save(tmp_path, path, turned, **options)
    assert_lies_on(saved, reference)
    assert np.array_equal(np.isin(nibabel.load(saved).dataobj, [1, 3]), prediction)


def test_both_forms_of_a_nifti_header_are_kept_and_its_text_is_not(tmp_path):
    reference, prediction = make_masks()
    image = nibabel.Nifti1Image(reference, OBLIQUE)
    image.set_qform(np.diag([0.7, 0.9, 2.5, 1]), "scanner")
    image.header["descrip"] = image.header["aux_file"] = "Jane Doe"
    image.to_filename(tmp_path / "reference.nii")
    roi = nifti(tmp_path / "roi.nii", np.ones_like(reference), OBLIQUE)
    saved = save(
        tmp_path,
        tmp_path / "reference.nii",
        prediction,
        "errors.nii",
        roi=roi,
        fill_holes="prediction",
    )
    assert_lies_on(saved, reference)
    header = nibabel.load(saved).header
    assert header.get_sform() == pytest.approx(image.get_sform())
    assert header.get_qform() == pytest.approx(image.get_qform())
    assert header["descrip"].item().endswith(b"4 wrong label, 5 ignored")
    facts = json.loads(header.extensions[0].content)
    assert facts["reference"] == "reference.nii"
    assert facts["settings"] == {"roi": True, "fill_holes": "prediction"}
    assert b"Jane" not in saved.read_bytes()
    assert tmp_path.name.encode() not in saved.read_bytes()


def test_a_stack_without_an_orientation_lies_where_itk_puts_it(tmp_path):
    reference, prediction = make_masks()
    tifffile.imwrite(tmp_path / "stack.tif", reference, photometric="minisblack")
    other = nifti(tmp_path / "other.nii", prediction.T, OBLIQUE)
    assert_lies_on(
        save(tmp_path, tmp_path / "stack.tif", other), reference.T, np.diag([-1, -1, 1, 1])
    )


@pytest.mark.parametrize("shape", [(9, 8, 7), (9, 1, 7), (9, 8)])
@pytest.mark.parametrize("suffix", [".nii", ".nrrd", ".mha", ""])
def test_simpleitk_finds_it_on_the_reference(tmp_path, shape, suffix):
    import SimpleITK as sitk  # noqa: N813

    reference, _ = make_masks(shape)
    image, ndim = sitk.GetImageFromArray(reference), len(shape)
    image.SetSpacing((0.7, 0.9, 2.5)[:ndim])
    image.SetOrigin((12, -30, 7)[:ndim])
    turn = Rotation.from_euler("z", 100, degrees=True).as_matrix()
    image.SetDirection(turn[:ndim, :ndim].ravel())
    source = tmp_path / f"reference{suffix}" if suffix else image
    if suffix:
        sitk.WriteImage(image, source)
    errors = sitk.ReadImage(save(tmp_path, source, source))
    for aspect in ("GetSize", "GetSpacing", "GetOrigin", "GetDirection"):
        assert getattr(errors, aspect)() == pytest.approx(getattr(image, aspect)(), abs=1e-4)
    assert np.array_equal(sitk.GetArrayFromImage(errors), reference)


def test_a_folder_of_structures(tmp_path):
    reference, prediction = make_masks()
    for side, mask in (("reference", reference), ("model", prediction)):
        (tmp_path / side).mkdir()
        nifti(tmp_path / side / "liver.nii", mask, OBLIQUE)
    saved = save(tmp_path, tmp_path / "reference", tmp_path / "model", structures=True)
    assert_lies_on(saved, reference)


def test_a_picture_of_all_labels(tmp_path):
    reference = picture(tmp_path / "a.png", np.uint8([[1, 1, 2, 0, 9, 0]] * 2))
    prediction = np.array([[1, 0, 1, 2, 1, 0]] * 2)
    with Image.open(save(tmp_path, reference, prediction, "one.png", label=1, ignore=9)) as one:
        assert np.asarray(one)[0].tolist() == [1, 2, 3, 0, 5, 0]
    saved = save(tmp_path, reference, prediction, "all.png", all_labels=True, label=1, ignore=9)
    with Image.open(saved) as image:
        assert np.asarray(image)[0].tolist() == [1, 2, 4, 3, 5, 0]
        assert image.convert("RGB").getpixel((1, 0)) == (0xD5, 0x5E, 0x00)
        assert json.loads(image.text["Comment"])["labels"] == {"1": "", "2": ""}


def test_an_error_on_one_of_two_nested_labels_shows(tmp_path):
    masks = [[1, 2, 2]] * 2, [[1, 1, 2]] * 2
    saved = save(tmp_path, *masks, "a.png", all_labels=True, label=2, labels="1+2,2")
    with Image.open(saved) as image:
        assert np.asarray(image)[0].tolist() == [1, 2, 1]


def test_no_file_is_replaced_and_other_formats_are_refused(tmp_path):
    reference, prediction = make_masks()
    path = nifti(tmp_path / "reference.nii", reference)
    before = path.read_bytes()
    for name, reason in (
        ("reference.nii", "replaces no file"),
        ("a.png", "cannot hold a volume"),
        ("a.jpg", "must end in"),
        ("nowhere/a.nii", "cannot be written"),
    ):
        with pytest.raises(sv.InputError, match=reason):
            save(tmp_path, path, prediction, name)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_a_cohort_from_the_command_line(tmp_path, command):
    reference, prediction = make_masks()
    cases = {"a": (reference, prediction, reference), "b": (reference, prediction, None)}
    paths, out = folders(tmp_path, cases, ".nii"), tmp_path / "errors"
    status, _, errors = command("score", *paths, "-m", "dice", "--error-maps", out, "--jobs", 1)
    assert (status, "Wrote 3 error maps" in errors) == (0, True)
    assert_lies_on(out / "unet" / "b.nii.gz", reference, np.eye(4))
    assert np.array_equal(nibabel.load(out / "swin" / "a.nii.gz").dataobj, reference)
    for taken in (out, paths[0]):
        status, _, errors = command("score", *paths, "--error-maps", taken)
        assert (status, "not an empty folder" in errors) == (2, True)
    both = tmp_path / "both"
    status, _, errors = command("score", *paths, "--error-maps", both, "--out", both)
    assert (status, "cannot lie in" in errors, both.exists()) == (2, True, False)


def test_changed_masks_get_no_maps(tmp_path):
    paths = folders(tmp_path, {"a": (np.eye(3), np.eye(3)), "b": (np.eye(3), np.eye(3))})
    results = sv.evaluate(*paths, "dice", jobs=1)
    np.save(paths[1] / "b.npy", np.ones((3, 3)))
    with pytest.raises(sv.InputError, match="b have changed"):
        sv.save_error_maps(results, tmp_path / "errors")
    assert not (tmp_path / "errors").exists()


def test_each_name_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    cases = dict.fromkeys(["site/1", "site:1", ".."], np.eye(2))
    written = sv.save_error_maps(sv.evaluate(cases, {"../u": cases}, "dice"), tmp_path)
    assert {path.parent.parent for path in written} == {tmp_path}
    assert sorted(path.name for path in written) == ["_.png", "site_1-2.png", "site_1.png"]
