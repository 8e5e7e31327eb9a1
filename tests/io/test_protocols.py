"""A protocol gives a benchmark's own numbers, whichever of its numberings each side uses."""

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from segviz.core.messages import Option
from tests.support import by_label, picture

# Void, road, car and sky, ten rows each. The prediction calls two rows of the car road.
ROWS = np.repeat([0, 1, 2, 3], 10)[:, None].repeat(8, 1)
PREDICTED = np.repeat([1, 2, 3], [22, 8, 10])[:, None].repeat(8, 1)
CITYSCAPES = {
    "label_ids": np.array([0, 7, 26, 23], np.uint8),
    "train_ids": np.array([255, 0, 13, 10], np.uint8),
    "colours": np.array([[0, 0, 0], [128, 64, 128], [0, 0, 142], [70, 130, 180]], np.uint8),
}


@pytest.mark.parametrize("ours", CITYSCAPES)
@pytest.mark.parametrize("theirs", CITYSCAPES)
def test_cityscapes_in_every_numbering(tmp_path, ours, theirs):
    reference = picture(tmp_path / "a.png", CITYSCAPES[ours][ROWS])
    prediction = picture(tmp_path / "b.png", CITYSCAPES[theirs][PREDICTED])
    table = sv.score(reference, prediction, "iou", protocol="cityscapes").table
    rows = [[0, "road", 10 / 12], [10, "sky", 1], [13, "car", 0.8]]
    assert table[["label", "name", "iou"]].to_numpy().tolist() == rows


def test_voc_counts_its_background_and_reads_its_colours(tmp_path):
    colours = np.array([[224, 224, 192], [0, 0, 0], [192, 128, 128], [128, 0, 0]], np.uint8)
    reference = picture(tmp_path / "a.png", colours[ROWS])
    prediction = np.array([0, 0, 15, 1])[PREDICTED]
    assert by_label(reference, prediction, "iou", protocol="voc") == {0: 10 / 12, 1: 1, 15: 0.8}
    summary = sv.score(reference, prediction, "iou", protocol="voc").summary()
    assert list(summary["iou"]) == [pytest.approx((10 / 12 + 1.8) / 3)]


def test_files_that_fit_both_numberings_ask():
    with pytest.raises(sv.InputError, match="two numberings") as question:
        sv.score(ROWS + 1, ROWS + 1, protocol="ade20k")
    assert Option("values", "reference=label_ids,prediction=label_ids") in question.value.remedies
    assert list(by_label(ROWS + 1, ROWS + 1, protocol="ade20k", values="label_ids")) == [0, 1, 2, 3]


@pytest.mark.parametrize("references", ["annotations", "reference_trainid"])
def test_ade20k_gives_mmsegmentations_numbers(real_data, references):
    folder = real_data / "ade20k"
    results = sv.evaluate(folder / references, folder / "prediction", "iou", protocol="ade20k")
    expected = pd.read_csv(folder / "expected.csv").dropna(subset="iou")
    assert list(results.summary()["iou"]) == [pytest.approx(0.196131, abs=1e-6)]
    by_class = results.summary(by_label=True).dropna(subset="iou")
    assert list(by_class["label"]) == list(expected["label"])
    assert list(by_class["iou"]) == pytest.approx(list(expected["iou"]))
    assert by_class["name"].iloc[0] == "wall"


def test_ade20ks_two_references_agree_and_ask_without_the_protocol(real_data):
    folders = real_data / "ade20k/reference_trainid", real_data / "ade20k/annotations"
    for pair in (folders, folders[::-1]):
        assert set(sv.evaluate(*pair, "iou", protocol="ade20k").table["iou"].dropna()) == {1}
        with pytest.raises(sv.InputError, match="agree on only"):
            sv.evaluate(*pair, "iou")


def test_the_command_ends_with_the_benchmarks_figure(real_data, command):
    folders = real_data / "ade20k/annotations", real_data / "ade20k/prediction"
    status, text, _ = command("score", *folders, "--protocol", "ade20k", "-m", "iou")
    assert (status, text.splitlines()[-1]) == (0, "ADE20K mIoU of prediction: 0.196131")


def test_other_options_leave_the_numberings_alone():
    masks = CITYSCAPES["label_ids"][ROWS], CITYSCAPES["train_ids"][PREDICTED]
    plain = {0: 10 / 12, 10: 1, 13: 0.8}
    assert by_label(*masks, "iou", protocol="cityscapes", ignore=0) == plain
    masks = masks[0], CITYSCAPES["label_ids"][PREDICTED]
    for moves in ("26=0", "car=road"):
        assert by_label(*masks, "iou", protocol="cityscapes", map=moves) == {0: 0.5, 10: 1, 13: 0}


def test_a_predicted_void_is_no_class():
    masks = CITYSCAPES["label_ids"][PREDICTED], CITYSCAPES["label_ids"][ROWS]
    assert by_label(*masks, "iou", protocol="cityscapes")[0] == 10 / 22
