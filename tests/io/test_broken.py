"""Damaged, hostile and oversized files."""

import gzip
import struct
import subprocess
import sys
import zlib

import nibabel
import numpy as np
import pytest
import tifffile

import segviz as sv
from segviz.io.file import File
from tests.io import writers
from tests.support import SAMPLES, blobs, picture

VOLUME = blobs(np.random.default_rng(0), (24, 20, 12), 1).astype(np.uint8)


def data_file(path):
    """Where a written mask keeps its voxels."""
    return max(path.parent.iterdir(), key=lambda each: each != path)


@pytest.mark.parametrize("name", writers.EVERY_FORMAT)
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = writers.write(tmp_path, name, VOLUME)
    assert sv.load(path).labels == (1,)
    content = data_file(path).read_bytes()
    for share in (0, 0.05, 0.3, 0.5, 0.7):
        data_file(path).write_bytes(content[: int(share * len(content))])
        with pytest.raises(sv.InputError, match=name) as refusal:
            sv.load(path)
        assert "\n" not in str(refusal.value)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", writers.EVERY_FORMAT)
def test_corruption_gives_an_input_error_or_a_valid_score(tmp_path, name):
    path = writers.write(tmp_path, name, VOLUME)
    sound, content, rng = sv.load(path), path.read_bytes(), np.random.default_rng(1)
    for trial in range(40):
        damaged = np.frombuffer(content, np.uint8).copy()
        places = rng.integers(
            0, min(len(content), 400) if trial % 2 else len(content), rng.integers(1, 5)
        )
        damaged[places] = rng.integers(0, 256, len(places))
        path.write_bytes(damaged.tobytes())
        try:
            dice = sv.score(path, sound, "dice").table["dice"].dropna()
        except sv.InputError:
            continue
        assert dice.between(0, 1).all()


def huge_files(folder):
    header = nibabel.Nifti1Header()
    header.set_data_offset(352)
    for name, shape in {"past.nii.gz": (30000,) * 3, "short.nii.gz": (1000,) * 3}.items():
        header.set_data_shape(shape)
        (folder / name).write_bytes(gzip.compress(header.binaryblock + bytes(100)))
    (folder / "a.nrrd").write_text(
        "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 9000 9000 9000\nencoding: gzip\n\nx"
    )
    (folder / "a.mha").write_text(
        "DimSize = 9000 9000 9000\nElementType = MET_UCHAR\nElementDataFile = LOCAL\nx"
    )
    with (folder / "a.npy").open("wb") as stream:
        np.lib.format.write_array_header_1_0(
            stream, {"descr": "<f8", "fortran_order": False, "shape": (1000,) * 3}
        )
    png = bytearray(picture(folder / "a.png", VOLUME[0]).read_bytes())
    png[16:24] = struct.pack(">II", 90000, 90000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (folder / "a.png").write_bytes(png)
    with tifffile.TiffFile(picture(folder / "a.tif", VOLUME[0]), mode="r+") as tiff:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            tiff.pages[0].tags[tag].overwrite(60000)
    return sorted(folder.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_a_header_that_claims_a_huge_volume_is_refused_within_two_gigabytes(tmp_path):
    script = """
import resource, sys, segviz
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
for path in sys.argv[1:]:
    try:
        segviz.load(path)
    except segviz.InputError as error:
        print(error)
"""
    paths = huge_files(tmp_path)
    lines = subprocess.check_output([sys.executable, "-c", script, *paths], text=True).splitlines()
    assert len(lines) == len(paths)
    assert all("past the limit" in line or "is cut short" in line for line in lines)


def test_pickles_are_never_opened(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"mask": VOLUME}]))
    np.savez(tmp_path / "a.npz", np.array([{"mask": VOLUME}]))
    for path in tmp_path.iterdir():
        with pytest.raises(sv.InputError, match="pickled"):
            sv.load(path)


def test_an_archive_of_several_masks_asks_which(tmp_path):
    np.savez(tmp_path / "a.npz", imgs=9 * VOLUME, gts=VOLUME)
    with pytest.raises(sv.InputError, match=r"imgs, gts.*a\.npz:"):
        sv.load(tmp_path / "a.npz")
    assert sv.load(f"{tmp_path / 'a.npz'}:gts").labels == (1,)


@pytest.mark.parametrize("name", ["a.nhdr", "a.mhd"])
def test_an_uploaded_header_may_not_point_at_a_file(tmp_path, name):
    path = writers.write(tmp_path, name, VOLUME)
    data = data_file(path)
    content = path.read_bytes().replace(data.name.encode(), bytes(data))
    with pytest.raises(sv.InputError, match="points at another file"):
        sv.load(File(name, content=content))


@pytest.mark.parametrize(
    "name", [name for name in writers.EVERY_FORMAT if not name.endswith(("hdr", "mhd"))]
)
def test_an_upload_reads_like_its_file(tmp_path, name):
    path = writers.write(tmp_path, name, VOLUME)
    assert (
        sv.load(File(name.upper(), content=path.read_bytes())).mask() == sv.load(path).mask()
    ).all()


@pytest.mark.parametrize(
    "name", ["a.nii", "a.nii.gz", "a.nrrd", "a.npy", "a.npz", "a.tif", "a.mha", "a.dcm", "a.docx"]
)
def test_a_mislabelled_file(tmp_path, name):
    picture(tmp_path / name, VOLUME[0], format="PNG")
    with pytest.raises(sv.InputError, match=name):
        sv.load(tmp_path / name)


@pytest.mark.parametrize("image", ["vessels/image.jpg", "cells/image.jpg", "abdomen/image.nii.gz"])
def test_an_image_given_as_the_reference(image):
    with pytest.raises(sv.InputError, match="image="):
        sv.load(SAMPLES / image)


def test_a_missing_extra_gives_its_install_line(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pydicom", None)
    monkeypatch.delitem(sys.modules, "segviz.io.formats.dicom", raising=False)
    with pytest.raises(sv.InputError, match=r'pip install "\.\[dicom\]"'):
        sv.load(File("a.dcm", content=b"x"))
