"""Masks of instances as people save them, and counts in cohorts that have empty pictures."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import segviz as sv
from segviz.core.errors import AmbiguityError
from tests.metrics.test_objects import COUNTS, numbered, score

# Three cells of 6 × 6. The prediction has the first two exactly, and one elsewhere.
PLACES = [np.s_[y : y + 6, x : x + 6] for y, x in ((2, 2), (2, 20), (20, 2), (30, 30))]
REFERENCE = numbered((40, 40), *PLACES[:3])
PREDICTION = numbered((40, 40), PLACES[3], *PLACES[:2])
EXPECTED = [2, 1, 1, pytest.approx(2 * 72 / (108 + 108))]


def count(*masks, **options):
    row = score(*masks, **options)
    return [row[name] for name in (*COUNTS, "dice")]


@pytest.fixture
def save(tmp_path):
    def write(name, array):
        path = tmp_path / f"{name}.png"
        path.parent.mkdir(exist_ok=True)
        Image.fromarray(np.asarray(array, np.uint8)).save(path)
        return path

    return write


def paint_on(background):
    return lambda labels: np.array([background, (200, 0, 0), (0, 200, 0), (0, 0, 200)])[labels]


def test_matplotlibs_purple_is_no_object(save):
    paint = paint_on((68, 1, 84))
    assert count(save("a", paint(REFERENCE)), save("b", paint(PREDICTION))) == EXPECTED
    assert count(REFERENCE, save("blank", paint(0 * PREDICTION))) == [0, 3, 0, 0]


@pytest.mark.parametrize(
    ("paint", "answer"),
    [
        (paint_on((255, 255, 255)), "255"),
        (paint_on((0, 0, 127)), "127"),
        (lambda labels: labels + 1, "1"),
        (lambda labels: np.where(labels, 0, 255), "255"),
    ],
)
def test_another_background_is_asked_about_and_then_is_no_object(save, paint, answer):
    reference, prediction = save("a", paint(REFERENCE)), save("b", paint(PREDICTION))
    with pytest.raises(AmbiguityError, match=f"background='{answer}'"):
        score(reference, prediction)
    assert count(reference, prediction, background=answer) == EXPECTED
    assert count(reference, PREDICTION, background=f"reference={answer}") == EXPECTED
    assert count(reference, save("blank", paint(0 * PREDICTION)), background=answer) == [0, 3, 0, 0]


def test_a_background_for_both_sides_spares_numbers_on_black():
    assert count(REFERENCE + 1, PREDICTION, background=1) == EXPECTED


def test_the_background_may_be_called_an_object():
    assert count(REFERENCE + 1, REFERENCE + 1, background=0) == [4, 0, 0, 1]


def test_the_advice_on_an_inverted_prediction_works(save):
    on_white, on_black = (save(f"{x}", np.where(REFERENCE, 255 - x, x)) for x in (255, 0))
    for reference, prediction, given, advice in (
        (REFERENCE, on_white, None, "prediction=1"),
        (on_white, on_black, 255, "reference=255,prediction=0"),
    ):
        assert f"background='{advice}'" in score(reference, prediction, background=given)["notes"]
        assert count(reference, prediction, background=advice) == [3, 0, 0, 1]


def test_two_grey_pixels_do_not_turn_binary_masks_into_one_object_each(save):
    binary = np.where(PREDICTION, 255, 0)
    stray = binary.copy()
    stray[3, 3:5] = 254
    predictions = {"a": save("model/a", binary), "b": save("model/b", stray)}
    table = sv.evaluate({"a": REFERENCE, "b": REFERENCE}, predictions, instances=True, jobs=1).table
    assert table[[*COUNTS, "dice"]].to_numpy().tolist() == [EXPECTED, EXPECTED]


def test_a_number_that_is_used_twice_gets_a_note(save):
    twice = np.where(PREDICTION == 1, 2, PREDICTION)
    for prediction in (twice, save("b", paint_on((0, 0, 0))(twice))):
        row = score(REFERENCE, prediction, values="prediction=labels")
        assert "separate pieces under 1 of" in row["notes"]
    assert not score(REFERENCE, PREDICTION)["notes"]


@pytest.mark.parametrize("cycle", [10, 256])
def test_numbers_that_start_again_are_asked_about(cycle):
    numbers = np.arange(1, 290).reshape(17, 17)
    reference, prediction = (np.kron(x, np.pad(np.ones((3, 3), int), 1)) for x in (numbers,) * 2)
    prediction %= cycle
    with pytest.raises(sv.InputError, match="several objects each"):
        score(reference, prediction)
    assert "separate pieces" in score(reference, prediction, values="prediction=labels")["notes"]


def test_stacks_of_objects_of_unequal_length_are_pointed_to_their_axes():
    reference, prediction = (
        np.stack([x == number for number in numbers])
        for x, numbers in ((REFERENCE, (1, 2, 3)), (PREDICTION, (2, 3)))
    )
    with pytest.raises(sv.InputError, match="axes='CHW'"):
        score(reference, prediction)
    assert count(reference, prediction, axes="CHW")[:3] == [2, 1, 0]


@pytest.mark.parametrize("average", ["rows", "cases", "labels", "pooled"])
def test_the_mean_of_a_count_includes_the_empty_pictures(average):
    blank = 0 * REFERENCE
    models = {"clean": [PREDICTION, blank], "noisy": [PREDICTION, PREDICTION]}
    results = sv.evaluate([REFERENCE, blank], models, instances=True, jobs=1)
    means = results.summary(average=average)[COUNTS].to_numpy().tolist()
    assert means == [[2 / 2, 1 / 2, 1 / 2], [2 / 2, 1 / 2, (1 + 3) / 2]]


def test_a_cohort_ends_with_one_question_about_its_background():
    with pytest.raises(AmbiguityError, match="background='1'"):
        sv.evaluate([REFERENCE + 1] * 2, [PREDICTION] * 2, instances=True, jobs=1)


def test_a_black_object_on_a_coloured_background_is_an_object(save):
    colours = np.array([(0, 0, 127), (0, 0, 0), (0, 200, 0), (200, 0, 0)])
    prediction = save("b", colours[PREDICTION])
    with pytest.raises(AmbiguityError, match="#00007f"):
        score(REFERENCE, prediction)
    assert count(REFERENCE, prediction, background=127) == EXPECTED


def test_the_file_of_objects_marks_those_whose_mask_is_gone(save, tmp_path, command):
    for case in "ab":
        save(f"labels/{case}", REFERENCE), save(f"unet/{case}", PREDICTION)
    table = tmp_path / "cases.csv"
    table.write_text(
        "case,reference,prediction\na,labels/a.png,unet/a.png\nb,labels/b.png,unet/b.png"
    )
    words = "score", "--manifest", table, "--instances", "--out", tmp_path / "run", "--jobs", "1"
    command(*words)
    (tmp_path / "unet/b.png").unlink()
    command(*words, "--objects", tmp_path / "objects.csv")
    marks = pd.read_csv(tmp_path / "objects.csv")[["case", "inputs changed"]].drop_duplicates()
    assert marks.to_numpy().tolist() == [["a", False], ["b", True]]


def test_one_number_on_two_objects_far_apart_is_asked_about():
    reference = np.zeros((8, 40), int)
    reference[2:6, 2:6], reference[2:6, 8:12], reference[2:6, 30:34] = 1, 2, 3
    twice = np.where(reference == 3, 1, reference)
    with pytest.raises(AmbiguityError, match="far apart under 1 of its 2 numbers"):
        score(reference, twice)
    assert score(reference, twice, values="prediction=labels")["objects_found"] == 1
    hidden = np.where(reference == 3, 0, reference)
    hidden[2:6, 14:18] = 1  # on the other side of object 2
    assert score(hidden, hidden)["objects_found"] == 2
