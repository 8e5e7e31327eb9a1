import base64
import io

import numpy as np
import pytest
from PIL import Image

import segviz as sv
from segviz.metrics.registry import METRICS
from tests.support import boxed, random_pair

REFERENCE, PREDICTION = boxed((8, 8), np.s_[2:4, 2:4]), boxed((8, 8), np.s_[2:4, 3:5])


def test_the_overlap_figure_has_one_colour_per_category():
    figure = sv.plot(sv.Pair(REFERENCE, PREDICTION), sv.Dice())
    pixels = np.asarray(
        Image.open(io.BytesIO(base64.b64decode(figure.data[0].source.split(",")[1])))
    )
    assert sorted(np.unique(pixels.reshape(-1, 3), axis=0, return_counts=True)[1]) == [2, 2, 2, 58]
    assert figure.layout.title.text == "Dice 0.500"
    assert [trace.name for trace in figure.data[1:]] == [
        f"{name}: 2 pixels" for name in ("Intersection", "Missed", "Spurious")
    ]


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("kept", [(1, 1), (1, 0), (0, 0)])
def test_every_metric_draws_also_on_empty_masks(name, kept):
    reference, prediction, spacing = random_pair(1)
    pair = sv.Pair(reference * kept[0], prediction * kept[1], spacing=spacing)
    figure = sv.plot(
        pair, "surface_dice:tau=1" if name == "surface_dice" else name, image=reference * 9.5
    )
    assert figure.layout.title.text.startswith(METRICS[name].title)
    assert "nan" not in figure.layout.title.text
    assert figure.layout.yaxis.scaleratio == pytest.approx(spacing[1] / spacing[2])


def test_a_label_name_is_text_in_a_figure():
    figure = sv.plot(sv.Pair(REFERENCE, PREDICTION, names={1: "<a href='x'>"}))
    assert "<a" not in figure.layout.title.subtitle.text


def test_an_unknown_plane_lists_the_known_ones():
    with pytest.raises(sv.InputError, match="axis 0, axis 1, axis 2"):
        sv.plot(sv.Pair(*random_pair(1)[:2]), plane="axial")
