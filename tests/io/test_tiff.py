"""A TIFF is read whole or not at all, whatever tifffile's log says."""

import json
import struct

import numpy as np
import pytest
import tifffile

import segviz as sv
from segviz.io import formats
from segviz.io.file import File

VOLUME = np.random.default_rng(0).integers(0, 4, (5, 18, 20), np.uint8)
LAYOUTS = {
    "plain": {"metadata": None},
    "shaped": {},
    "one page for all slices": {"truncate": True},
    "imagej": {"imagej": True, "metadata": {"axes": "ZYX"}},
    "imagej deflate": {"imagej": True, "metadata": {"axes": "ZYX"}, "compression": "zlib"},
    "ome": {"ome": True, "metadata": {"axes": "ZYX"}},
    "ome deflate": {"ome": True, "metadata": {"axes": "ZYX"}, "compression": "zlib"},
    "lzw strips": {"compression": "lzw", "rowsperstrip": 8},
    "packbits": {"compression": "packbits", "metadata": None},
    "big tiles": {"bigtiff": True, "tile": (16, 16)},
}


def read(content):
    return formats.read(File("a.tif", content=content)).array


def write(folder, **options):
    tifffile.imwrite(folder / "a.tif", VOLUME, **options)
    return (folder / "a.tif").read_bytes()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_cut_file_is_never_read_in_part(tmp_path, caplog, layout):
    content = write(tmp_path, **LAYOUTS[layout])
    assert np.array_equal(read(content), VOLUME)
    for length in [*range(1, len(content), 23), *range(len(content) - 8, len(content))]:
        try:
            array = read(content[:length])
        except sv.InputError:
            continue
        assert np.array_equal(array, VOLUME), length
    assert not caplog.records


@pytest.mark.parametrize(
    ("layout", "true", "false"),
    [
        ("ome", b'SizeZ="5"', b'SizeZ="6"'),
        ("ome deflate", b'SizeZ="5"', b'SizeZ="6"'),
        ("imagej deflate", b"slices=5", b"slices=6"),
        ("lzw strips", b"[5, 18, 20]", b"[6, 18, 20]"),
    ],
)
def test_a_file_with_fewer_pages_than_it_declares_is_refused(tmp_path, layout, true, false):
    content = write(tmp_path, **LAYOUTS[layout])
    with pytest.raises(sv.InputError, match="cut short, damaged"):
        read(content.replace(true, false))


def test_a_cut_in_a_later_jpeg_page_is_refused(tmp_path):
    content = write(tmp_path, compression="jpeg")  # the decoder accepts half a page
    with pytest.raises(sv.InputError, match="end before"):
        read(content[:-40])


def test_a_saved_array_with_four_axes_is_read(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", VOLUME[None])
    assert np.array_equal(sv.load(tmp_path / "a.tif").mask(1), VOLUME == 1)


def test_a_warning_about_a_valid_file_is_neither_shown_nor_held_against_it(tmp_path, caplog):
    content = write(tmp_path, extratags=[("GDAL_NODATA", "s", 0, "missing", False)])
    tifffile.imread(tmp_path / "a.tif")
    assert {record.levelname for record in caplog.records} == {"WARNING"}
    caplog.clear()
    assert np.array_equal(read(content), VOLUME)
    assert not caplog.records


def pack_micro_manager_stack(declared_slices):
    """The volume as Micro-Manager lays it out: a summary, the pages, and an index of them."""
    summary = {"MicroManagerVersion": "2", "Frames": 1, "Slices": declared_slices}
    text = json.dumps(summary).encode().ljust(100)
    slices, height, width = VOLUME.shape
    directory_size = 162  # fixed in this format
    starts = [140 + index * (directory_size + height * width) for index in range(slices + 1)]
    content = b"II*\0" + struct.pack("<3I", starts[0], 54773648, starts[-1])
    content += struct.pack("<6I", 0, 0, 0, 0, 2355492, len(text)) + text
    index_map = struct.pack("<2I", 3453623, slices)
    for index, page in enumerate(VOLUME):
        tags = {256: width, 257: height, 258: 8, 262: 1, 273: starts[index] + directory_size}
        tags |= {279: page.size}
        content += struct.pack("<H", 7)
        content += b"".join(struct.pack("<HHII", code, 4, 1, value) for code, value in tags.items())
        content += struct.pack("<HHII", 51123, 2, len(text), 40)
        content += struct.pack("<I", starts[index + 1] if index + 1 < slices else 0)
        content = content.ljust(starts[index] + directory_size, b"\0") + page.tobytes()
        index_map += struct.pack("<5I", 0, index, 0, 0, starts[index])
    return content + index_map


def test_part_of_a_micro_manager_stack_is_refused():
    assert np.array_equal(read(pack_micro_manager_stack(5)), VOLUME)
    part = pack_micro_manager_stack(9)
    for content in (part, part[:-50]):  # the second has lost its index
        with pytest.raises(sv.InputError, match="fewer pages"):
            read(content)
