"""Which axes of an array are space, channels or a batch."""

import numpy as np
import pytest

import segviz as sv
from tests.support import boxed, by_label, nifti, npy, row

SHAPE = (20, 24)
TRUTH = boxed(SHAPE, np.s_[2:6, 2:6]) + boxed(SHAPE, np.s_[10:14, 10:14], value=2)
GUESS = boxed(SHAPE, np.s_[2:6, 4:8]) + boxed(SHAPE, np.s_[10:14, 11:15], value=2)
DICE = {1: 0.5, 2: 0.75}  # 8 and 12 of 16 pixels agree


def encode(labels, axis=0, kind=np.float32):
    return np.moveaxis(np.eye(3, dtype=kind)[labels], -1, axis)


def list_remedies(*masks, **options):
    with pytest.raises(sv.InputError) as question:
        sv.score(*masks, **options)
    return [{each.name: each.value} for each in question.value.remedies]


def list_scores(*masks, **options):
    table = sv.score(*masks, "dice", **options).table
    return table[["case", "label", "dice"]].to_numpy().tolist()


@pytest.mark.parametrize("axis", [0, -1])
@pytest.mark.parametrize("depth", [(), (1,), (2,), (3,), (6,)])
@pytest.mark.parametrize("kind", [bool, np.uint8, np.float32])
def test_one_hot_on_both_sides_is_read_as_classes(axis, depth, kind):
    truth, guess = (np.broadcast_to(each, depth + SHAPE) for each in (TRUTH, GUESS))
    reference = encode(truth, axis, kind)
    assert by_label(reference, encode(guess, axis, kind)) == DICE
    assert by_label(reference, encode(0 * guess, axis, kind)) == {1: 0, 2: 0}
    assert by_label(reference, np.zeros_like(reference)) == {1: 0, 2: 0}
    assert by_label(encode(0 * truth, axis, kind), reference) == {1: 0, 2: 0}


def test_the_fourth_of_four_classes_is_no_alpha_channel():
    labels = np.full(SHAPE, 3)
    one_hot = np.eye(4, dtype=np.uint8)[labels]
    assert by_label(labels, one_hot)[3] == by_label(one_hot, one_hot)[3] == 1


def test_a_prediction_has_the_channels_of_a_one_hot_reference():
    assert by_label(encode(TRUTH), 8 * encode(GUESS) - 4, values="logits") == DICE
    assert by_label(encode(TRUTH), 0.7 * encode(GUESS) + 0.01) == DICE


def test_channels_that_sum_to_one_in_the_prediction_only_raise_a_question():
    reference = encode(TRUTH)
    reference[:, 16:, ::2] = 0
    assert list_remedies(reference, encode(GUESS)) == [{"axes": "CHW"}, {"axes": "DHW"}]
    assert list_remedies(reference, encode(GUESS), axes="CHW") == [{"values": "independent"}]
    scores = by_label(reference, encode(GUESS), axes="CHW", values="independent")
    assert (scores[2], scores[3]) == (0.5, 0.75)


@pytest.mark.parametrize("axis", [0, -1])
@pytest.mark.parametrize("depth", [2, 3, 4])
@pytest.mark.parametrize("filled", [0, -1])
def test_a_thin_volume_stays_a_volume(axis, depth, filled):
    def stack(plane):
        volume = np.zeros((depth, *SHAPE), np.uint8)
        volume[filled] = plane
        return np.moveaxis(volume, 0, axis)

    empty, square = stack(0), stack(TRUTH == 1)
    for pair in [(stack(TRUTH), stack(GUESS)), (square, square), (square, empty), (empty, square)]:
        assert sv.Pair(*pair, 1).grid.shape == empty.shape


def test_a_sheet_across_a_volume_is_no_one_hot_mask():
    sheet = boxed((12, 12, 12), np.s_[5])
    assert sv.load(sheet).grid.ndim == 3


@pytest.mark.parametrize(
    "colour", [(255, 255, 255), (1, 1, 1), (7, 7, 7), (0, 0, 128), (255, 255, 255, 255)]
)
def test_a_picture_as_opencv_returns_it_has_the_distances_of_its_plane(colour):
    dots = boxed(SHAPE, np.s_[2, 2]), boxed(SHAPE, np.s_[5, 6])
    pictures = [dot[..., None] * np.array(colour, np.uint8) for dot in dots]
    assert row(*pictures, "hd")["hd"] == pytest.approx(row(*dots, "hd")["hd"]) == 5
    assert row(*pictures, "assd")["assd"] == row(*dots, "assd")["assd"]
    assert sv.Pair(pictures[0], 0 * pictures[1]).grid.shape == SHAPE


def test_equal_planes_in_the_reference_only_raise_a_question():
    reference = np.stack([TRUTH == 1] * 3, -1)
    prediction = reference * [True, False, False]
    assert list_remedies(reference, prediction) == [{"axes": "HWC"}, {"axes": "HWD"}]
    assert by_label(reference, prediction, axes="HWD") == {1: 0.5}


@pytest.mark.parametrize("depth", [(), (4,)])
def test_a_batch_with_one_channel_is_that_many_cases(tmp_path, depth):
    truth = np.broadcast_to(TRUTH == 1, (3, 1, *depth, *SHAPE))
    guess = truth.copy()
    guess[1] = 0
    files = npy(tmp_path / "a.npy", truth), npy(tmp_path / "b.npy", guess)
    for pair in [(truth, guess), (truth[:, 0], guess), (truth, guess[:, 0]), files]:
        assert list_scores(*pair) == [["0", 1, 1], ["1", 1, 0], ["2", 1, 1]]
    for read in (lambda: sv.Pair(truth[:, 0], guess), lambda: sv.load(truth)):
        with pytest.raises(sv.InputError, match="batch"):
            read()
    with pytest.raises(sv.InputError, match="3 references but 2"):
        sv.score(truth, guess[:2])


@pytest.mark.parametrize("count", [2, 3])
def test_classes_on_the_second_axis_show_a_batch(count):
    truth, guess = np.stack([TRUTH] * count), np.stack([GUESS] * count)
    expected = [[str(case), *scores] for case in range(count) for scores in DICE.items()]
    for reference in (truth, truth[:, None], encode(truth, 1)):
        assert list_scores(reference, encode(guess, 1)) == expected


def test_logits_with_as_many_cases_as_classes_raise_a_question():
    truth = np.stack([TRUTH] * 3)
    remedies = list_remedies(truth, 8 * encode(truth, 1) - 4, values="logits")
    assert remedies == [{"axes": "NCHW"}, {"axes": "CDHW"}]


def test_slices_with_one_channel_against_a_scan_are_a_volume(tmp_path):
    scan = nifti(tmp_path / "a.nii", np.stack([TRUTH] * 5))
    assert by_label(scan, np.stack([GUESS] * 5)[:, None]) == DICE


@pytest.mark.parametrize("sureness", [1, 0.7])
@pytest.mark.parametrize("flaw", ["zero", "half", "thin padding", "wide padding", "one side"])
def test_a_flaw_in_a_softmax_leaves_its_classes_unchanged(sureness, flaw):
    margin = {"thin padding": (2, 2), "wide padding": (20, 20), "one side": (0, 9)}.get(
        flaw, (0, 0)
    )
    shares = np.pad(sureness * encode(GUESS) + (1 - sureness) / 3, [(0, 0), margin, margin])
    shares[:, 0, 0] *= {"zero": 0, "half": 0.5}.get(flaw, 1)
    assert by_label(np.pad(TRUTH, margin), shares) == DICE
    assert by_label(np.pad(encode(TRUTH), [(0, 0), margin, margin]), shares) == DICE


def test_a_softmax_may_be_zero_outside_a_round_field_of_view():
    is_seen = np.hypot(*(np.indices(SHAPE) - 8)) < 10
    assert by_label(TRUTH, (0.7 * encode(GUESS) + 0.1) * is_seen) == DICE


def test_channels_without_a_background_are_not_taken_for_a_padded_softmax():
    assert by_label(TRUTH, encode(GUESS)[1:]) == DICE
    assert by_label(TRUTH, encode(GUESS * (GUESS == 1))[1:]) == {1: 0.5, 2: 0}
