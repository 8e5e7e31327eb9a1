"""Whoever follows what segviz offers gets the score of the masks that were meant."""

from itertools import product

import numpy as np
import pytest
from PIL import Image

import segviz as sv
from segviz.io.options import ReadOptions
from segviz.io.protocols import PROTOCOLS
from tests.support import blobs, picture

BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (255, 0, 0)
VOC = [BLACK, (128, 0, 0), (0, 128, 0), (128, 128, 0), (0, 0, 128)]
ISPRS = [WHITE, (0, 0, 255), (0, 255, 255), (0, 255, 0), (255, 255, 0), RED]


def paint(*colours):
    return lambda path, mask: picture(path, np.array(colours, np.uint8)[mask])


def index(*colours):
    return lambda path, mask: picture(path, mask.astype(np.uint8), palette=colours)


def quantise(*colours):
    """The palette has only the colours that the picture uses."""
    return lambda path, mask: Image.open(paint(*colours)(path, mask)).quantize().save(path)


BINARY = {
    "ones": paint(0, 1),
    "white": paint(0, 255),
    "red": paint(BLACK, RED),
    "red on white": paint(WHITE, RED),
    "palette": index(BLACK, RED),
    "palette on white": index(WHITE, RED),
    "black on white": paint(255, 0),
    "quantised on white": quantise(WHITE, RED),
}


def write(folder, writer, masks):
    folder.mkdir()
    for number, mask in enumerate(masks):
        writer(folder / f"{number}.png", mask.astype(int))
    return folder


def follow(options, remedy):
    return options | {remedy.name: getattr(ReadOptions(**options).with_remedy(remedy), remedy.name)}


def evaluate(sides, **options):
    return sv.evaluate(*sides, "dice", jobs=1, **options)


def ask(sides, **options):
    with pytest.raises(sv.InputError) as question:
        evaluate(sides, **options)
    # These masks hold classes, which their user knows.
    return tuple(each for each in question.value.remedies if each.name != "instances")


def find_remedy(results, code):
    return next(note.option for note in results.info.notes if note.code == code)


def list_scores(results):
    return pytest.approx(sorted(results.table["dice"].dropna()))


def compute_dice(references, predictions, labels=(1,), void=-1):
    scores = []
    for (truth, guess), label in product(zip(references, predictions, strict=True), labels):
        ours, theirs = (each[truth != void] == label for each in (truth, guess))
        if total := ours.sum() + theirs.sum():
            scores.append(2 * (ours & theirs).sum() / total)
    return sorted(scores)


def draw_objects(rng):
    """Draw two ordinary cases, a missed one, a spurious one and an empty one."""
    first, second = (np.pad(blobs(rng, (40, 40), 4, 0.3), 4) for _ in range(2))
    empty = np.zeros_like(first)
    moved = [np.roll(each, 1, 0) for each in (first, second)]
    return [first, second, first, empty, empty], [*moved, empty, second, empty]


def draw_scenes(rng, count):
    """Draw stripes of unequal width, and a prediction that is a little off."""
    widths = (4 + 3 * rng.permutation(count) ** 2 for _ in range(2))
    scenes = [np.tile(np.arange(count).repeat(each), (12, 1)) for each in widths]
    return scenes, [np.roll(each, 1, 1) for each in scenes]


@pytest.mark.parametrize(("ours", "theirs"), list(product(BINARY, BINARY)))
def test_binary_masks_in_any_two_forms(tmp_path, ours, theirs):
    masks = draw_objects(np.random.default_rng(len(ours + theirs)))
    sides = (
        write(tmp_path / "a", BINARY[ours], masks[0]),
        write(tmp_path / "b", BINARY[theirs], masks[1]),
    )
    options = follow({}, ask(sides)[0]) if ours == "black on white" else {}
    results = evaluate(sides, **options)
    if theirs == "black on white" != ours:
        results = evaluate(sides, **follow({}, find_remedy(results, "inverted")))
    assert list_scores(results) == compute_dice(*masks)


@pytest.mark.parametrize("ours", ["white", "black on white", "red", "red on white", "palette"])
@pytest.mark.parametrize("theirs", list(BINARY)[:-1])
def test_an_inverted_prediction_is_turned_round(tmp_path, ours, theirs):
    references, predictions = (each[:2] for each in draw_objects(np.random.default_rng(len(ours))))
    is_upright = theirs == "black on white"
    stored = [each if is_upright else ~each for each in predictions]
    sides = (
        write(tmp_path / "a", BINARY[ours], references),
        write(tmp_path / "b", BINARY[theirs], stored),
    )
    options = {}
    if ours == "black on white":
        options = {
            "background": "reference=255"
            if "on white" in theirs and not is_upright
            else "reference=255,prediction=0"
        }
    results = evaluate(sides, **options)
    options = follow(options, find_remedy(results, "inverted"))
    assert list_scores(evaluate(sides, **options)) == compute_dice(references, predictions)


def test_one_background_for_a_white_and_a_black_side(tmp_path):
    masks = draw_objects(np.random.default_rng(0))
    reference = write(tmp_path / "a", BINARY["black on white"], masks[0])
    models = {x: write(tmp_path / x, BINARY[x], masks[1]) for x in ("white", "black on white")}
    sides, expected = (reference, models["white"]), compute_dice(*masks)
    bright, dark = (follow({"background": 255}, each) for each in ask(sides, background=255))
    assert list_scores(evaluate(sides, **bright)) == expected
    turned = follow(dark, find_remedy(evaluate(sides, **dark), "inverted"))
    assert list_scores(evaluate(sides, **turned)) == expected
    both = reference, models
    assert list_scores(evaluate(both, **follow({}, ask(both)[0]))) == sorted(2 * expected)


@pytest.mark.parametrize("form", ["red on white", "palette on white"])
def test_a_blank_page_reads_the_same_alone(tmp_path, form):
    masks = draw_objects(np.random.default_rng(0))
    sides = (
        write(tmp_path / "a", BINARY[form], masks[0]),
        write(tmp_path / "b", BINARY["white"], masks[1]),
    )
    (shown,) = [*evaluate(sides).info.read_options.values()] or [()]
    options = {each.name: each.value for each in shown}
    tables = (sv.score(*(x / f"{case}.png" for x in sides), **options).table for case in range(5))
    assert [each["status"].item() for each in tables] == [
        "ok",
        "ok",
        "missed",
        "spurious",
        "absent",
    ]


def test_a_background_that_only_a_grey_prediction_has():
    truth, ramp = np.arange(64) < 4, np.minimum(30 * np.arange(64), 255).astype(np.uint8)
    sides = [np.tile(truth, (64, 1))], [np.tile(ramp, (64, 1))]
    _, dark = ask(sides, background=255)
    assert list_scores(evaluate(sides, **follow({}, dark))) == [2 * 4 / (4 + 5)]


def test_a_typed_map_is_turned_round_too(tmp_path):
    references, predictions = (each[:2] for each in draw_objects(np.random.default_rng(0)))
    sides = (
        write(tmp_path / "a", paint(0, 1), references),
        write(tmp_path / "b", paint(7, 0), predictions),
    )
    options = follow({"map": "7=1"}, find_remedy(evaluate(sides, map="7=1"), "inverted"))
    assert list_scores(evaluate(sides, **options)) == compute_dice(references, predictions)


def number_cityscapes(rng, count):
    """Give each numbering's values for void and for some classes, of which road is the first."""
    protocol = PROTOCOLS["cityscapes"]
    classes = [0, *rng.choice(np.arange(1, 19), count - 2, replace=False)]
    label_ids = {number: value for value, number in protocol.label_ids.items()}
    return {
        "label ids": [rng.integers(7), *(label_ids[each] for each in classes)],
        "train ids": [255, *classes],
        "colours": [BLACK, *(tuple(protocol.colours[each].to_bytes(3)) for each in classes)],
    }


@pytest.mark.parametrize("seed", range(24))
def test_every_offer_for_two_numberings_of_cityscapes(tmp_path, seed):
    rng = np.random.default_rng(seed)
    references, predictions = draw_scenes(rng, 8)
    predictions = [np.maximum(each, 1) for each in predictions]  # a model predicts no void
    values = number_cityscapes(rng, 8)
    ours, theirs = [("label ids", "train ids"), ("colours", "train ids"), ("colours", "label ids")][
        seed % 3
    ]
    sides = (
        write(tmp_path / "a", paint(*values[ours]), references),
        write(tmp_path / "b", paint(*values[theirs]), predictions),
    )
    expected = compute_dice(references, predictions, range(1, 8), void=0)
    *offers, _ = ask(sides)
    assert offers
    for offer in offers:
        assert list_scores(evaluate(sides, **follow({}, offer))) == expected


@pytest.mark.parametrize("seed", range(12))
def test_every_offer_for_a_shift_with_one_weak_class(tmp_path, seed):
    rng = np.random.default_rng(seed)
    references, predictions = draw_scenes(rng, 8)
    weak = seed % 3
    for each in (*references, *predictions):  # the weak class is too small to spoil the others
        each[each == weak], each[:, :6] = 7, weak
    for each in predictions:
        lost = (each == weak) & (rng.random(each.shape) < 0.7)
        each[lost] = rng.integers(3, 8, lost.sum())
    sides = (
        write(tmp_path / "a", paint(*range(1, 9)), references),
        write(tmp_path / "b", paint(*range(8)), predictions),
    )
    *offers, _ = ask(sides)
    assert offers
    for offer in offers:
        scores = list_scores(evaluate(sides, **follow({}, offer)))
        assert scores == compute_dice(references, predictions, range(8))


@pytest.mark.parametrize("seed", range(16))
def test_the_offer_for_red_and_blue_exchanged(tmp_path, seed):
    colours, options = [(VOC, {}), (ISPRS, {}), (VOC, {"protocol": "voc"}), (VOC[:4], {})][seed % 4]
    masks = draw_scenes(np.random.default_rng(seed), len(colours))
    exchanged = paint(*(each[::-1] for each in colours))
    writers = [(paint(*colours), exchanged), (index(*colours), exchanged)][seed // 4 % 2]
    if seed >= 12:
        writers = writers[::-1]
    sides = [write(tmp_path / x, *each) for x, *each in zip("ab", writers, masks, strict=True)]
    options = follow(options, ask(sides, **options)[0])
    has_zero = "protocol" in options or (colours is ISPRS and seed // 4 % 2 == 0)
    expected = compute_dice(*masks, range(0 if has_zero else 1, len(colours)))
    table = evaluate(sides, **options).table
    assert sorted(table["dice"][table["name"] != "background or class"]) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(8))
def test_swapped_classes_are_paired_in_the_files_own_numbers(tmp_path, seed):
    rng = np.random.default_rng(seed)
    references, predictions = ([np.maximum(x, 1) for x in side] for side in draw_scenes(rng, 8))
    values = number_cityscapes(rng, 8)
    stored, other = values["label ids"], 2 + seed % 6
    stored[1], stored[other] = stored[other], stored[1]
    sides = (
        write(tmp_path / "a", paint(*values["colours"]), references),
        write(tmp_path / "b", paint(*stored), predictions),
    )
    options = {"protocol": "cityscapes"}
    options = follow(options, find_remedy(evaluate(sides, **options), "labels_swapped"))
    assert list_scores(evaluate(sides, **options)) == compute_dice(
        references, predictions, range(1, 8)
    )
