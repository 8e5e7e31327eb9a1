"""A compressed file is checked to its end, so damage never passes for a mask."""

import numpy as np
import pytest
import tifffile
from PIL import Image

import segviz as sv
from segviz.io import formats
from segviz.io.file import File
from tests.io import writers
from tests.support import lps_nrrd, nifti, picture

# Mostly empty, as masks are. Zeros in place of its compressed data then decode to long runs.
VOLUME = (((np.indices((90, 80, 40)).T - (40, 40, 20)) ** 2).sum(-1) < 15**2).T.astype(np.uint8)
SLICE = 255 * np.kron(VOLUME[..., 20], np.ones((6, 6), np.uint8))


def write_tiff(path, array, **options):
    tifffile.imwrite(path, array, **options)
    return path


WITH_CHECKSUM = {
    "a.nii.gz": lambda path: nifti(path, VOLUME),
    "gzip.nrrd": lambda path: lps_nrrd(path, VOLUME),
    "bzip2.nrrd": lambda path: lps_nrrd(path, VOLUME, encoding="bzip2"),
    "a.mha": lambda path: writers.metaimage(path, VOLUME, np.eye(4), packed=True),
    "a.npz": lambda path: writers.npz(path, VOLUME),
    "a.png": lambda path: picture(path, SLICE),
    "deflate.tif": lambda path: write_tiff(path, SLICE, compression="zlib"),
}
WITHOUT_CHECKSUM = {
    "a.gif": lambda path: picture(path, SLICE),
    "a.jpg": lambda path: picture(path, SLICE),
    "lzw.tif": lambda path: write_tiff(path, SLICE, compression="lzw"),
    "jpeg.tif": lambda path: write_tiff(path, SLICE, compression="jpeg"),
    # libtiff puts the table of strips last.
    "strips.tif": lambda path: picture(path, SLICE, compression="tiff_adobe_deflate"),
}


def read(name, content):
    return formats.read(File(name, content=content)).array


def assert_refused_or_unharmed(name, content, damage):
    sound = read(name, content)
    for at in {*range(len(content) // 3, len(content), 3), *range(len(content))[-60:]}:
        try:
            array = read(name, damage(at))
        except sv.InputError:
            continue
        assert np.array_equal(array, sound), at


@pytest.mark.parametrize("name", WITH_CHECKSUM | WITHOUT_CHECKSUM)
def test_a_zeroed_tail_is_never_read_as_another_mask(tmp_path, name):
    content = (WITH_CHECKSUM | WITHOUT_CHECKSUM)[name](tmp_path / name).read_bytes()
    assert_refused_or_unharmed(name, content, lambda at: content[:at].ljust(len(content), b"\0"))


@pytest.mark.parametrize("name", WITH_CHECKSUM)
def test_a_flipped_bit_is_never_read_as_another_mask(tmp_path, name):
    content = WITH_CHECKSUM[name](tmp_path / name).read_bytes()
    assert_refused_or_unharmed(
        name, content, lambda at: content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :]
    )


@pytest.mark.parametrize("name", ["a.nii.gz", "gzip.nrrd", "bzip2.nrrd", "a.mha"])
def test_a_file_that_lost_its_checksum_is_refused(tmp_path, name):
    content = WITH_CHECKSUM[name](tmp_path / name).read_bytes()
    assert np.array_equal(read(name, content).squeeze(), VOLUME)
    with pytest.raises(sv.InputError, match="cut short, damaged"):
        read(name, content[:-4])


def test_damage_that_shrinks_an_archived_array_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", np.ascontiguousarray(VOLUME))
    content = (tmp_path / "a.npz").read_bytes().replace(b"(90, 80, 40)", b"(50, 80, 40)")
    with pytest.raises(sv.InputError, match="CRC"):
        read("a.npz", content)


def test_a_stack_whose_later_pages_are_zeroed_is_refused(tmp_path):
    first, *rest = map(Image.fromarray, VOLUME.T[15:19].copy())
    path = tmp_path / "a.tif"
    first.save(path, save_all=True, append_images=rest, compression="tiff_adobe_deflate")
    content = path.read_bytes()
    with tifffile.TiffFile(path) as tiff:
        starts = [page.dataoffsets[0] for page in tiff.pages]
    for start in starts:
        with pytest.raises(sv.InputError, match="cut short, damaged"):
            read("a.tif", content[:start].ljust(len(content), b"\0"))
