"""Where the two sides write their classes differently, segviz asks, and its offer works."""

import numpy as np
import pytest

import segviz as sv
from segviz.core.messages import Option
from tests.support import boxed, by_label, folders, picture

BANDS = np.arange(8, dtype=np.uint8).repeat(8)[:, None].repeat(40, 1)


def ask(call, *masks, **options):
    with pytest.raises(sv.InputError) as question:
        call(*masks, **options)
    return {
        remedy.name: remedy.value
        for remedy in question.value.remedies[::-1]
        if remedy.name != "instances"
    }


def test_another_numbering_is_offered_as_a_whole_map(tmp_path):
    other = np.array([0, 4, 6, 1, 7, 2, 3, 5], np.uint8)
    sides = folders(tmp_path, {"a": (BANDS[:40], other[BANDS[:40]]), "b": (BANDS, other[BANDS])})
    offered = ask(sv.evaluate, *sides)["map"]
    assert offered == "1=3,2=5,3=6,4=1,5=7,6=2,7=4"
    assert set(sv.evaluate(*sides, "dice", map=offered).table["dice"].dropna()) == {1}
    assert ask(sv.Pair, BANDS, other[BANDS])["map"] == offered


def test_a_shift_is_offered_for_the_classes_that_the_model_misplaces_too():
    predicted = BANDS.copy()
    predicted[56:, 4:] = 3
    offered = ask(sv.score, BANDS + 1, predicted)["map"]
    assert offered == "0=1,1=2,2=3,3=4,4=5,5=6,6=7,7=8"
    assert by_label(BANDS + 1, predicted, map=offered)[8] == pytest.approx(2 * 4 / 44)


def test_no_map_is_offered_that_would_leave_a_class_to_chance(tmp_path):
    orders = np.array([[0, 4, 6, 1, 7, 2, 3, 5], [0, 2, 1, 4, 3, 6, 7, 5]], np.uint8)
    sides = folders(tmp_path, {str(at): (BANDS, orders[at][BANDS]) for at in (0, 1)})
    assert ask(sv.evaluate, *sides) == {"values": "labels"}


def test_the_protocol_that_fits_is_offered(real_data):
    sides = real_data / "ade20k/annotations", real_data / "ade20k/prediction"
    assert ask(sv.evaluate, *sides, "iou")["protocol"] == "ade20k"


def test_opencvs_order_of_colours_asks(tmp_path):
    colours = np.array([[0, 0, 0], [200, 30, 0], [0, 160, 0]], np.uint8)[BANDS % 3]
    reference, swapped = picture(tmp_path / "a.png", colours), colours[..., ::-1].copy()
    offered = ask(sv.score, reference, swapped)["map"]
    assert by_label(reference, swapped, map=offered) == {0x00A000: 1, 0xC81E00: 1}


@pytest.mark.parametrize("order", [1, -1])
def test_greys_stored_as_a_palette_ask(tmp_path, order):
    indices, levels = (BANDS // 3).T.copy(), np.array([0, 128, 255], np.uint8)
    palette = picture(tmp_path / "a.png", indices, palette=levels.repeat(3))
    masks = (palette, picture(tmp_path / "b.png", levels[indices]))[::order]
    assert ask(sv.score, *masks) == {"values": "colours"}
    assert by_label(*masks, values="colours") == {128: 1, 255: 1}
    assert by_label(*(palette, indices)[::order]) == {1: 1, 2: 1}


def test_a_wide_black_stripe_across_white_asks():
    road = 255 - 255 * boxed((60, 60), np.s_[:, 20:42])
    with pytest.raises(sv.InputError) as question:
        sv.score(road, np.roll(road, 22, 1))
    assert Option("background", "255") in question.value.remedies


def test_one_source_is_never_read_with_two_kinds_of_axes(tmp_path):
    left, right, spot = (boxed((20, 20), box) for box in np.s_[:10, 10:, 12:14])
    full, sparse = np.stack([left, right]), np.stack([left, spot])
    sides = folders(tmp_path, {"a": (full, full), "b": (sparse, sparse)})
    with pytest.raises(sv.InputError, match="seems to be a volume"):
        sv.evaluate(*sides)
    assert list(sv.evaluate(*sides, "dice", axes="CHW").table["label"]) == [1, 2, 1, 2]


@pytest.mark.parametrize("order", [1, -1])
def test_a_palette_of_class_numbers_and_white_asks(tmp_path, order):
    indices, levels = (BANDS // 3).T.copy(), np.array([0, 1, 255], np.uint8)
    palette = picture(tmp_path / "a.png", indices, palette=levels.repeat(3))
    masks = (palette, picture(tmp_path / "b.png", levels[indices]))[::order]
    assert ask(sv.score, *masks) == {"values": "colours"}
    assert by_label(*masks, values="colours") == {1: 1}


@pytest.mark.parametrize("depth", [(), (6,)])
def test_no_benchmark_is_offered_for_shifted_vertebrae(depth):
    spine = np.pad(np.tile(BANDS + 18, (*depth, 1, 1)), 30)
    offers = ask(sv.score, spine, spine + (spine > 0))
    assert "protocol" not in offers
    assert by_label(spine, spine + (spine > 0), map=offers["map"]) == dict.fromkeys(
        range(18, 26), 1
    )


def test_no_benchmark_is_offered_for_a_volume():
    volume = np.stack([BANDS.repeat(3 ** (np.arange(64) // 8 % 4), 0)] * 6)
    assert "protocol" in ask(sv.score, volume[0] + 1, volume[0])
    assert "protocol" not in ask(sv.score, volume + 1, volume)


def test_red_and_blue_in_their_places_do_not_ask():
    colours = np.array([[0, 0, 0], [255, 0, 0], [0, 0, 255]], np.uint8)[BANDS % 3]
    scores = by_label(colours, np.roll(colours, 2, 0))
    assert scores == {0x0000FF: 0.75, 0xFF0000: 0.75}


def test_one_models_map_is_not_offered_for_all(tmp_path):
    other = np.array([0, 4, 6, 1, 7, 2, 3, 5], np.uint8)[BANDS]
    reference, *models = folders(tmp_path, {"a": (BANDS, other, BANDS)})
    assert ask(sv.evaluate, reference, models) == {"values": "reference=labels"}
    table = sv.evaluate(reference, models, "dice", values="reference=labels").table
    assert set(table[table["model"] == "swin"]["dice"]) == {1}
    assert "map" in ask(sv.evaluate, reference, {"unet": models[0], "twin": models[0]})


def test_no_map_is_offered_while_a_reference_value_may_be_void():
    reference = BANDS + 40
    reference[:, :4] = 1
    assert "map" not in ask(sv.score, reference, BANDS)
