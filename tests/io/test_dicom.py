"""DICOM files as other writers leave them."""

import numpy as np
import pydicom
import pytest

import segviz as sv
from segviz.io.match.images import read_image
from tests.io import writers
from tests.support import nifti

AFFINE = np.diag([1.0, 1, 3, 1])


def write_seg_without_step(folder, slices, thickness):
    volume = np.zeros((8, 8, 12), np.uint8)
    volume[2:6, 2:6, slices] = 1
    path = writers.dicom_seg(folder / "a.dcm", volume, AFFINE)
    dataset = pydicom.dcmread(path)
    measures = dataset.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0]
    measures.pop("SpacingBetweenSlices", None)
    measures.SliceThickness = thickness
    dataset.save_as(path)
    return path, nifti(folder / "a.nii", volume, AFFINE)


@pytest.mark.parametrize(
    ("slices", "thickness"),
    [
        ([2, 3, 4, 5], 1),
        ([2, 3, 4, 5], 1.5),
        ([2, 3, 4, 5], 5),
        ([2, 3], 1),
        ([1, 2, 7, 8], 1),
        ([1, 3, 6], 3),  # no two frames are neighbours
        ([4], 3),
    ],
)
def test_a_seg_without_a_step_takes_that_of_its_frames(tmp_path, slices, thickness):
    seg, volume = write_seg_without_step(tmp_path, slices, thickness)
    assert sv.score(volume, seg, "dice").table["dice"].tolist() == [1]
    if len(slices) > 1:
        mask = sv.load(seg)
        assert mask.grid.spacing == pytest.approx((1, 1, 3))
        assert any("3 mm" in note.word() for note in mask.reading_notes) == (thickness != 3)


def test_a_long_series_keeps_a_step_with_three_decimals(tmp_path):
    series = writers.dicom_series(np.zeros((2, 2, 200)), np.diag([1, 1, 0.625, 1]))
    for index, dataset in enumerate(series):
        dataset.SliceThickness = 1.25
        dataset.save_as(tmp_path / f"{index}.dcm", enforce_file_format=True)
    assert read_image(tmp_path).spacing == pytest.approx((1, 1, 0.625))
