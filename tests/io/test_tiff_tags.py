"""What a TIFF declares: which value is white, what its pages are, and its spacing."""

import json

import numpy as np
import pytest
import tifffile
from PIL import Image

import segviz as sv
from segviz.io.loading import CaseReader
from segviz.io.match.images import place_image, read_image
from segviz.io.options import ReadOptions
from segviz.io.sources import make_source
from tests.support import nifti

SQUARE = np.zeros((20, 24), bool)
SQUARE[2:6, 3:7] = True


@pytest.mark.parametrize(
    ("mode", "compression"), [("1", "group4"), ("1", "group3"), ("1", "raw"), ("L", "tiff_lzw")]
)
@pytest.mark.parametrize("photometric", [0, 1])
def test_the_white_of_a_picture_is_its_object(tmp_path, mode, compression, photometric):
    path = tmp_path / "a.tif"
    picture = Image.fromarray(SQUARE).convert(mode)
    picture.save(path, compression=compression, tiffinfo={262: photometric})
    assert tifffile.imread(path)[0, 0].astype(bool) == (photometric == 0)
    assert np.array_equal(sv.load(path).mask(1), SQUARE)


@pytest.mark.parametrize("options", [{}, {"metadata": None}, {"software": "mine"}, {"ome": True}])
def test_a_boolean_array_of_tifffile_keeps_its_values(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", SQUARE, **options)
    assert np.array_equal(sv.load(tmp_path / "a.tif").mask(1), SQUARE)


def test_a_mask_with_imagejs_inverting_lookup_table_keeps_its_values(tmp_path):
    tifffile.imwrite(
        tmp_path / "a.tif",
        SQUARE * np.uint8(255),
        photometric="miniswhite",
        description="ImageJ=1.54f\n",
        metadata=None,
        software=False,
    )
    assert np.array_equal(sv.load(tmp_path / "a.tif").mask(1), SQUARE)


def write_pages(path, axes, kind, **metadata):
    """Two pages with a square each, of 16 and 4 pixels."""
    pages = np.zeros((2, 20, 24), np.uint8)
    pages[0, 2:6, 3:7] = pages[1, 10:12, 10:12] = 1
    tifffile.imwrite(path, pages, metadata={"axes": axes, **metadata}, **kind)
    return path


KINDS = [{}, {"imagej": True}, {"ome": True}]


@pytest.mark.parametrize("kind", KINDS)
def test_declared_channels_are_classes(tmp_path, kind):
    path = write_pages(tmp_path / "a.tif", "CYX", kind)
    mask = sv.load(path)
    assert mask.grid.shape == (20, 24)
    assert [mask.mask(label).sum() for label in mask.labels] == [16, 4]
    assert sv.score(path, path, "dice").table["label"].tolist() == [1, 2]
    assert sv.load(path, axes="zyx").grid.shape == (2, 20, 24)


def test_channels_keep_the_spacing_of_their_plane(tmp_path):
    path = write_pages(tmp_path / "a.tif", "CYX", {"ome": True}, PhysicalSizeX=2, PhysicalSizeY=3)
    assert str(sv.load(path).grid) == "20×24 pixels of 3×2 µm"


@pytest.mark.parametrize("kind", KINDS)
def test_time_points_are_a_question(tmp_path, kind):
    path = write_pages(tmp_path / "a.tif", "TYX", kind)
    with pytest.raises(sv.InputError, match=r"a\.tif .* 2 time points") as question:
        sv.score(path, path)
    (remedy,) = question.value.remedies
    assert sv.score(path, path, "dice", axes=remedy.value).table["dice"].tolist() == [1]


def test_channels_with_a_step_between_them_are_a_question(tmp_path):
    # tifffile calls the pages channels when it is told no axes.
    volume = np.stack([SQUARE] * 5).astype(np.uint8)
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, volume, imagej=True, metadata={"spacing": 3, "unit": "um"})
    with pytest.raises(sv.InputError, match="5 channels") as question:
        sv.load(path)
    grids = [str(sv.load(path, axes=remedy.value).grid) for remedy in question.value.remedies]
    assert grids == ["5×20×24 voxels of 3×1×1 µm", "20×24 pixels of 1×1 µm"]


def test_a_volume_that_tifffile_called_channels_is_a_question(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.stack([SQUARE] * 9).astype(np.uint8), imagej=True)
    with pytest.raises(sv.InputError, match="9 channels"):
        sv.load(tmp_path / "a.tif")


@pytest.mark.parametrize("axes", ["CYX", "TYX"])
def test_the_pages_of_an_image_behind_a_volume_are_its_slices(tmp_path, axes):
    path = write_pages(tmp_path / "a.tif", axes, {"imagej": True})
    volume = tifffile.imread(path)
    case = CaseReader(make_source(volume, "a"), None, ReadOptions()).read(None)
    assert np.array_equal(place_image(read_image(path), case, ReadOptions()).values, volume)


def write_like_nnunet(path, start=2, spacing=(3, 1, 1), width=14):
    volume = np.zeros((12, 13, width), np.uint8)
    volume[start : start + 6, 2:8, 1:7] = 1
    path.parent.mkdir(exist_ok=True)
    tifffile.imwrite(path, volume, compression="zlib")
    path.with_suffix(".json").write_text(json.dumps({"spacing": spacing}))
    return path


def test_nnunets_spacing_file_gives_distances_in_its_unit(tmp_path):
    reference = write_like_nnunet(tmp_path / "a.tif")
    prediction = write_like_nnunet(tmp_path / "b.tiff", start=3)
    row = sv.score(reference, prediction, "hd95").table.iloc[0]
    assert (row["hd95"], row["unit"]) == (3, "mm")


def test_a_spacing_file_shows_that_a_short_last_axis_is_space(tmp_path):
    path = write_like_nnunet(tmp_path / "a.tif", width=3)
    assert str(sv.load(path).grid) == "12×13×3 voxels of 3×1×1 mm"


@pytest.mark.parametrize("text", ['{"spacing": [1, 1, 1]}', '{"shapes": []}', "[1, 2]"])
def test_a_json_file_that_states_no_spacing_changes_nothing(tmp_path, text):
    path = write_like_nnunet(tmp_path / "a.tif")
    path.with_suffix(".json").write_text(text)
    assert sv.load(path).grid.unit == "px"


@pytest.mark.parametrize("text", ['{"spacing": [3, 1', '{"spacing": [3, 1]}', '{"spacing": "3"}'])
def test_a_broken_spacing_file_is_named(tmp_path, text):
    path = write_like_nnunet(tmp_path / "a.tif")
    path.with_suffix(".json").write_text(text)
    with pytest.raises(sv.InputError, match=r"a\.json"):
        sv.load(path)


def test_a_resumed_run_sees_a_changed_spacing_file(tmp_path):
    for step in (3, 5):
        write_like_nnunet(tmp_path / "truth/a.tif", spacing=(step, 1, 1))
        write_like_nnunet(tmp_path / "model/a.tif", start=3, spacing=(step, 1, 1))
        results = sv.evaluate(
            tmp_path / "truth", tmp_path / "model", metrics="hd95", out=tmp_path / "run"
        )
        assert results.table["hd95"].tolist() == [step]


@pytest.mark.parametrize("option", ["structures", "roi"])
def test_time_points_are_a_question_in_structures_and_rois(tmp_path, option):
    path = write_pages(tmp_path / "a.tif", "TYX", {"imagej": True})
    if option == "structures":
        masks, options = (tmp_path, tmp_path), {"structures": True}
    else:
        full = nifti(tmp_path / "full.nii", np.ones((24, 20, 2), np.uint8))
        masks, options = (full, full), {"roi": path}
    with pytest.raises(sv.InputError, match=r"a\.tif .* 2 time points") as question:
        sv.score(*masks, **options)
    (remedy,) = question.value.remedies
    assert sv.Pair(*masks, axes=remedy.value, **options).counts.tp == 16 + 4


@pytest.mark.parametrize(("label", "kind"), [(3, np.uint8), (3, np.float32), (60, np.uint8)])
def test_channels_that_hold_label_numbers_may_be_slices(tmp_path, label, kind):
    pages = np.zeros((2, 20, 24), kind)
    pages[0, 2:6, 3:7], pages[1, 10:12, 10:12] = 1, label
    tifffile.imwrite(path := tmp_path / "a.tif", pages, imagej=True)
    with pytest.raises(sv.InputError, match="2 channels") as question:
        sv.load(path)
    assert question.value.remedies[0].value == "zyx"
    assert sv.load(path, axes="zyx").labels == (1, label)
