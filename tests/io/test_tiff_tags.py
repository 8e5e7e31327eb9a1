"""What a TIFF declares: which value is white, what its pages are, and its spacing."""

import numpy as np
import pytest
import tifffile
from PIL import Image

import segviz as sv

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
