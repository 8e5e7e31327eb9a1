"""A probability map that is high on the background."""

import numpy as np
import pytest

import segviz as sv
from tests.support import boxed, picture, row

REFERENCE = boxed((64, 64), np.s_[:, :4])
# 0, 30, … 240 and then 255 along each row, so the first five columns are below half.
INVERTED = np.tile(np.minimum(30 * np.arange(64), 255), (64, 1)).astype(np.uint8)


@pytest.mark.parametrize("form", ["png", "8 bits", "floats", "softmax"])
def test_an_inverted_map_is_found_and_can_be_turned_round(tmp_path, form):
    prediction = {
        "png": picture(tmp_path / "map.png", INVERTED),
        "8 bits": INVERTED,
        "floats": INVERTED / 255,
        "softmax": np.stack([1 - INVERTED / 255, INVERTED / 255]),
    }[form]
    results = sv.score(REFERENCE, prediction, "dice")
    assert results.table["dice"].tolist() == [0]
    assert results.findings["finding"].tolist() == ["inverted"]
    (remedy,) = (note.option for note in results.info.notes if note.code == "inverted")
    turned = {remedy.name: remedy.value}
    assert row(REFERENCE, prediction, **turned)["dice"] == pytest.approx(2 * 4 / (4 + 5))
    # It is still a map: 255, 225 and 195 lie above 0.7.
    cut = row(REFERENCE, prediction, threshold=0.7, **turned)
    assert cut["dice"] == pytest.approx(2 * 3 / (4 + 3))
