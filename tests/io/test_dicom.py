"""DICOM files as other writers leave them."""

from pathlib import Path

import highdicom
import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import get_decoder
from pydicom.sr.codedict import codes

import segviz as sv
from segviz.io.match.images import read_image
from tests.io import writers
from tests.support import nifti, picture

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


PYDICOM_SAMPLES = Path(pydicom.__file__).parent / "data" / "test_files"


@pytest.fixture
def without_optional_decoders(monkeypatch):
    """highdicom brings a JPEG-LS decoder that segviz's users do not have."""
    for syntax in (*uid.JPEGLSTransferSyntaxes, uid.JPEGLosslessSV1):
        for name in ("pyjpegls", "gdcm", "pylibjpeg"):
            monkeypatch.delitem(get_decoder(syntax)._available, name, raising=False)


@pytest.mark.usefixtures("without_optional_decoders")
@pytest.mark.parametrize(
    ("packed", "plain"),
    [("MR_small_jpeg_ls_lossless", "MR_small"), ("SC_rgb_jpeg_gdcm", "SC_rgb_rle")],
)
def test_lossless_jpeg_from_other_encoders_is_read(packed, plain):
    images = [read_image(PYDICOM_SAMPLES / f"{name}.dcm").array for name in (packed, plain)]
    assert np.array_equal(*images)


def write_compressed(path, syntax, frame):
    (dataset,) = writers.dicom_series(np.zeros((40, 30, 1)), AFFINE)
    dataset.update({"PixelRepresentation": 1, "BitsStored": 12, "HighBit": 11})
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.PixelData = encapsulate([frame])
    dataset["PixelData"].VR = "OB"
    dataset.save_as(path, enforce_file_format=True)
    return path


def test_a_signed_ct_in_lossless_jpeg_is_read_whole_or_not_at_all(tmp_path):
    stored = np.arange(-600, 600, dtype=np.int16).reshape(30, 40)
    frame = imagecodecs.jpeg8_encode(stored.view(np.uint16) & 4095, lossless=True, bitspersample=12)
    path = write_compressed(tmp_path / "a.dcm", uid.JPEGLosslessSV1, frame)
    assert np.array_equal(read_image(path).array[..., 0].T, stored - 1024)
    write_compressed(path, uid.JPEGLosslessSV1, frame[:-50].ljust(len(frame), b"\0"))
    with pytest.raises(sv.InputError, match="cut short"):
        read_image(path)


def test_a_compression_without_a_decoder_is_named(tmp_path):
    path = write_compressed(tmp_path / "a.dcm", uid.MPEG2MPML, b"film")
    with pytest.raises(sv.InputError, match=r"compressed as MPEG2.*uncompressed"):
        read_image(path)


def test_a_document_is_not_called_damaged():
    with pytest.raises(sv.InputError, match=r"without pixels \(RT Plan Storage\)"):
        sv.load(PYDICOM_SAMPLES / "rtplan.dcm")


LUNGS = np.zeros((20, 30), np.uint8)
LUNGS[2:12, 3:9], LUNGS[4:15, 20:26] = 1, 2


def write_seg_of_radiograph(path, kind="BINARY"):
    (image,) = writers.dicom_series(LUNGS.T[..., None], AFFINE)
    del image.ImagePositionPatient, image.ImageOrientationPatient, image.FrameOfReferenceUID
    del image.PixelSpacing, image.SliceThickness
    image.SOPClassUID, image.Modality = uid.DigitalXRayImageStorageForPresentation, "DX"
    described = [
        highdicom.seg.SegmentDescription(number, name, codes.SCT.Organ, codes.SCT.Lung, "MANUAL")
        for number, name in enumerate(("right", "left"), 1)
    ]
    identity = highdicom.UID(), 1, highdicom.UID(), 1, *["test"] * 4
    highdicom.seg.Segmentation([image], LUNGS, kind, described, *identity).save_as(path)
    return path


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_a_seg_of_a_radiograph_is_a_picture(tmp_path, kind):
    seg = write_seg_of_radiograph(tmp_path / "a.dcm", kind)
    assert str(sv.load(seg).grid) == "20×30 pixels"
    table = sv.score(seg, picture(tmp_path / "a.png", LUNGS), "dice").table
    assert table[["name", "dice"]].to_numpy().tolist() == [["right", 1], ["left", 1]]


def test_a_seg_of_a_radiograph_keeps_its_spacing(tmp_path):
    dataset = pydicom.dcmread(path := write_seg_of_radiograph(tmp_path / "a.dcm"))
    measures = pydicom.Dataset()
    measures.PixelSpacing = [0.2, 0.1]
    dataset.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence = [measures]
    dataset.save_as(path)
    assert str(sv.load(path).grid) == "20×30 pixels of 0.2×0.1 mm"


def test_frames_of_several_pictures_are_not_merged(tmp_path):
    dataset = pydicom.dcmread(path := write_seg_of_radiograph(tmp_path / "a.dcm"))
    derivation = dataset.PerFrameFunctionalGroupsSequence[1].DerivationImageSequence[0]
    derivation.SourceImageSequence[0].ReferencedFrameNumber = 2
    dataset.save_as(path)
    with pytest.raises(sv.InputError, match="several pictures"):
        sv.load(path)


def test_a_seg_of_a_slide_is_called_that(tmp_path):
    dataset = pydicom.dcmread(path := write_seg_of_radiograph(tmp_path / "a.dcm"))
    dataset.TotalPixelMatrixRows, dataset.TotalPixelMatrixColumns = 20, 30
    dataset.DimensionOrganizationType = "TILED_FULL"
    del dataset.PerFrameFunctionalGroupsSequence
    dataset.save_as(path)
    with pytest.raises(sv.InputError, match=r"microscope slide.*TIFF or PNG"):
        sv.load(path)
