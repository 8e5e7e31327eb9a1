"""Files that are odd, whether valid or not, give a result or one true line."""

import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

import segviz as sv
from tests.io import writers
from tests.support import picture

SQUARE = np.zeros((8, 10), np.uint8)
SQUARE[2:5, 2:6] = 255
SIDE = 32000


def write_tiny_pictures_that_claim_to_be_huge(folder):
    def pack_chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = b"IHDR" + struct.pack(">II5B", SIDE, SIDE, 8, 0, 0, 0, 0)
    chunks = header, b"IDAT" + zlib.compress(bytes(SIDE + 1)), b"IEND"
    (folder / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(pack_chunk, chunks)))
    gif = picture(folder / "a.gif", SQUARE, disposal=2).read_bytes()
    size, claim = struct.pack("<HH", 10, 8), struct.pack("<HH", SIDE, SIDE)
    (folder / "a.gif").write_bytes(gif.replace(size, claim, 1))
    (folder / "frame.gif").write_bytes(gif.replace(size, claim))
    jpeg = picture(folder / "a.jpg", SQUARE).read_bytes()
    claim = struct.pack(">BHH", 8, SIDE, SIDE)
    (folder / "a.jpg").write_bytes(jpeg.replace(struct.pack(">BHH", 8, 8, 10), claim))
    return sorted(folder.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_a_tiny_picture_that_claims_to_be_huge_takes_no_memory(tmp_path):
    script = """
import sys, segviz
for path in sys.argv[1:]:
    try:
        segviz.load(path)
    except segviz.InputError as error:
        print(error)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    paths = write_tiny_pictures_that_claim_to_be_huge(tmp_path)
    output = subprocess.check_output([sys.executable, "-c", script, *paths], text=True)
    *lines, kilobytes = output.splitlines()
    assert ["is cut short: too small" in line for line in lines] == [True] * 4
    assert int(kilobytes) < 300_000


@pytest.mark.parametrize(
    ("name", "mode"), [("a.png", "1"), ("a.png", "RGBA"), ("a.gif", "L"), ("a.jpg", "RGB")]
)
def test_a_blank_picture_is_not_too_small_for_its_size(tmp_path, name, mode):
    path = picture(tmp_path / name, np.zeros((3000, 3000), np.uint8), mode, optimize=True)
    assert sv.load(path).grid.shape == (3000, 3000)


def test_labels_end_below_two_to_the_63():
    ones = (SQUARE > 0).astype(np.uint64)
    largest = ones * np.uint64(2**63 - 1)
    assert sv.score(largest, largest, "dice").table["label"].tolist() == [2**63 - 1]
    for label in (2**63, 2**64 - 1):
        with pytest.raises(sv.InputError, match=f"the prediction holds the label {label}"):
            sv.score(ones, ones * np.uint64(label))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf8_is_refused_in_a_printable_line(tmp_path):
    sound = picture(tmp_path / "a.png", SQUARE)
    (tmp_path / os.fsdecode(b"r\xe9sum\xe9.txt")).touch()
    assert sv.evaluate(tmp_path, tmp_path, metrics="dice").table["dice"].tolist() == [1]
    path = picture(tmp_path / os.fsdecode(b"caf\xe9.png"), SQUARE)
    for call in (
        lambda: sv.score(path, sound),
        lambda: sv.evaluate(tmp_path, tmp_path),
        lambda: sv.score(tmp_path, tmp_path, structures=True),
    ):
        with pytest.raises(sv.InputError, match=r"caf\\xe9\.png is not UTF-8"):
            call()


def test_a_metaimage_header_may_hold_latin_1(tmp_path):
    volume = np.stack([SQUARE] * 3)
    path = writers.metaimage(tmp_path / "a.mha", volume, np.eye(4))
    path.write_bytes("Comment = Müller\n".encode("latin-1") + path.read_bytes())
    assert np.array_equal(sv.load(path).mask(1), volume > 0)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_metaimage_header_may_name_its_data_in_latin_1(tmp_path):
    path = writers.metaimage(tmp_path / "a.mhd", np.stack([SQUARE] * 3), np.eye(4))
    path.write_bytes(path.read_bytes().replace(b"a.raw", b"\xfc.raw"))
    path.with_suffix(".raw").rename(tmp_path / os.fsdecode(b"\xfc.raw"))
    results = sv.evaluate(tmp_path, tmp_path, metrics="dice", out=tmp_path / ".run")
    assert results.table["dice"].tolist() == [1]


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize(
    ("unit", "expected"), [("pixel", "px"), ("pixels", "px"), ("microns", "µm")]
)
def test_fijis_nrrd_without_calibration_has_no_spacing(tmp_path, depth, unit, expected):
    stack = np.stack([SQUARE] * depth).squeeze()
    fields = {
        "sizes": map(str, stack.shape[::-1]),
        "space directions": ["(1.0,0,0)", "(0,1.0,0)", "(0,0,1.0)"][: stack.ndim],
        "space units": [f'"{unit}"'] * stack.ndim,
    }
    header = "NRRD0004\ntype: uint8\nencoding: raw\nendian: big\n"
    header += f"dimension: {stack.ndim}\nspace dimension: {stack.ndim}\n"
    header += "".join(f"{key}: {' '.join(words)}\n" for key, words in fields.items())
    (tmp_path / "a.nrrd").write_bytes(f"{header}\n".encode() + stack.tobytes())
    tiff = writers.pages(tmp_path / "a.tif", stack.reshape(depth, 8, 10).T)
    row = sv.score(tmp_path / "a.nrrd", tiff, "dice").table.iloc[0]
    assert (row["dice"], row["unit"]) == (1, expected)
