import base64
import io

import numpy as np
import pytest
from PIL import Image

import segviz as sv
from segviz.metrics.registry import METRICS
from segviz.viz.palette import BACKDROP, CATEGORIES, Code, parse_colour
from tests.support import boxed, random_pair

REFERENCE, PREDICTION = boxed((8, 8), np.s_[2:4, 2:4]), boxed((8, 8), np.s_[2:4, 3:5])


def read_pixels(figure):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(figure.data[0].source.split(",")[1]))))


def find_pixels(figure, code):
    category, under = CATEGORIES[code], np.array(parse_colour(BACKDROP))
    colour = under + category.opacity * (category.rgb - under)
    return (abs(read_pixels(figure) - colour) < 1).all(axis=2)


def find_filled(figure, code):
    """Objects are enlarged for their outlines, and filled at half strength."""
    category, under = CATEGORIES[code], np.array(parse_colour(BACKDROP))
    scale = round(1 / figure.data[0].dx)
    middles = read_pixels(figure)[scale // 2 :: scale, scale // 2 :: scale]
    return (abs(middles - under - category.opacity / 2 * (category.rgb - under)) < 2).all(axis=2)


def list_legend(figure):
    return [trace.name for trace in figure.data if trace.name]


def test_the_overlap_figure_has_one_colour_per_category():
    figure = sv.plot(sv.Pair(REFERENCE, PREDICTION), sv.Dice())
    pixels = read_pixels(figure)
    assert sorted(np.unique(pixels.reshape(-1, 3), axis=0, return_counts=True)[1]) == [2, 2, 2, 58]
    assert figure.layout.title.text == "Dice 0.500"
    assert [trace.name for trace in figure.data[1:]] == [
        f"{name}: 2 pixels" for name in ("Intersection", "Missed", "Spurious")
    ]


@pytest.mark.parametrize("name", [name for name in METRICS if name != "betti_error"])
@pytest.mark.parametrize("kept", [(1, 1), (1, 0), (0, 0)])
def test_every_metric_draws_also_on_empty_masks(name, kept):
    reference, prediction, spacing = random_pair(1)
    pair = sv.Pair(reference * kept[0], prediction * kept[1], spacing=spacing, axes="zyx")
    figure = sv.plot(pair, name, tau=1, image=reference * 9.5)
    assert figure.layout.title.text.startswith(METRICS[name].title)
    assert "nan" not in figure.layout.title.text
    assert figure.layout.yaxis.scaleratio == pytest.approx(spacing[1] / spacing[2])


def test_objects_are_drawn_whole_and_a_speck_is_not_taken_for_the_partner():
    organ, lesion = np.s_[2:8, 2:8], np.s_[10:12, 2:4]
    speck, partner = (2, 2), np.s_[4:8, 4:10]
    pair = sv.Pair(boxed((14, 14), organ, lesion), boxed((14, 14), speck, partner))
    figure = sv.plot(pair, "object_f1")
    assert list_legend(figure) == ["Found: 1 object", "Missed: 1 object", "Spurious: 1 object"]
    assert (find_filled(figure, Code.MISSED) == boxed((14, 14), lesion)).all()
    assert (find_filled(figure, Code.SPURIOUS) == boxed((14, 14), speck)).all()
    assert find_filled(figure, Code.AGREED).sum() == 36 + 8 - 1

    # The organ and its partner have an IoU of 16 / 44.
    strict = sv.plot(pair, "object_f1:iou=0.5")
    assert list_legend(strict) == ["Found: 0 objects", "Missed: 2 objects", "Spurious: 2 objects"]


def test_a_missed_object_shows_inside_a_spurious_one():
    pair = sv.Pair(boxed((8, 8), (3, 3)), boxed((8, 8), np.s_[1:7, 1:7]))
    assert find_filled(sv.plot(pair, "object_f1:iou=0.5"), Code.MISSED).sum() == 1


def test_a_volume_opens_where_objects_are_missed():
    reference = boxed((9, 12, 12), np.s_[1, 1:11, 1:11], (6, 5, 5))
    pair = sv.Pair(reference, boxed((9, 12, 12), np.s_[1, 1:3, 1:3]))
    assert sv.plot(pair, "object_f1").layout.title.subtitle.text.endswith("slice 6")
    assert sv.plot(pair, "dice").layout.title.subtitle.text.endswith("slice 1")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("iou", [0, 0.3])
def test_the_objects_that_are_drawn_are_those_that_were_counted(seed, iou):
    rng = np.random.default_rng(seed)
    pair, metric = sv.Pair(*rng.random((2, 30, 30)) < 0.25), sv.ObjectF1(iou)
    counts = sv.ObjectsFound, sv.ObjectsMissed, sv.ObjectsSpurious
    drawn = [int(name.split()[1]) for name in list_legend(sv.plot(pair, metric))]
    assert drawn[:3] == [kind(iou)(pair).value for kind in counts]


def test_a_map_is_drawn_everywhere_with_the_outline_of_the_reference():
    probabilities = np.zeros((40, 40))
    probabilities[2, 3], probabilities[39, 39] = 1, 0.25
    figure = sv.plot(sv.Pair(boxed((40, 40), (2, 3)), probabilities), "soft_dice")
    brightness = read_pixels(figure).sum(axis=2)
    assert brightness[2, 3] > brightness[39, 39] > brightness[0, 0] == sum(parse_colour(BACKDROP))
    assert list_legend(figure) == ["Reference outline"]
    corners = {(x, y) for x, y in zip(figure.data[1].x, figure.data[1].y, strict=True) if x > 0}
    assert corners == {(2.5, 1.5), (3.5, 1.5), (2.5, 2.5), (3.5, 2.5)}


@pytest.mark.parametrize("metric", ["betti_error", sv.BettiError(), lambda pair: 1.0])
def test_a_metric_without_evidence_has_no_picture(metric):
    with pytest.raises(sv.InputError, match="There is no picture for"):
        sv.plot(sv.Pair(REFERENCE, PREDICTION), metric)


@pytest.mark.parametrize(
    ("declared", "first_row"),
    [
        ("overlap", "Intersection: 2 pixels"),
        ("skeletons", "Reference skeleton, covered"),
        ("surfaces", "Reference boundary, within Seven"),
        ("objects", "Found: 1 object"),
        ("map", "Reference outline"),
    ],
)
def test_a_users_metric_is_drawn_by_the_evidence_that_it_declares(declared, first_row):
    class Seven(sv.Metric):
        title, evidence, is_length = "Seven", declared, True

        def measure(self, pair):
            return 7

    figure = sv.plot(sv.Pair(REFERENCE, PREDICTION), Seven())
    assert figure.layout.title.text == "Seven 7.000 px"
    assert list_legend(figure)[0].startswith(first_row)


def test_a_label_name_is_text_in_a_figure():
    figure = sv.plot(sv.Pair(REFERENCE, PREDICTION, names={1: "<a href='x'>"}))
    assert "<a" not in figure.layout.title.subtitle.text


def test_an_unknown_plane_lists_the_known_ones():
    with pytest.raises(sv.InputError, match="axis 0, axis 1, axis 2"):
        sv.plot(sv.Pair(*random_pair(1)[:2]), plane="axial")


def test_tau_can_be_given_as_the_message_advises():
    pair = sv.Pair(boxed((8, 8), np.s_[1:4, 1:4]), boxed((8, 8), np.s_[2:5, 1:4]))
    title = sv.plot(pair, "surface_dice", tau=1).layout.title.text
    assert title == "Surface Dice 1.000 at tau 1 px"


def test_a_slice_shows_one_band_under_the_other_boundary():
    reference = np.pad(np.ones((20, 20), bool), 15)
    prediction = reference.copy()
    prediction[24:26, 35:48] = True
    figure = sv.plot(sv.Pair(reference, prediction), "surface_dice", tau=2)
    shown = {x.name.split(":")[0] for x in figure.data[1:] if x.visible is True}
    assert shown == {
        "Reference’s tau-band",
        "Predicted boundary, within tau",
        "Predicted boundary, beyond",
    }
