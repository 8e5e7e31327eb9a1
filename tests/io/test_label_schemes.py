"""What the values of a source mean is decided once, or asked."""

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

import segviz as sv
from segviz.core.messages import Option
from tests.support import SAMPLES, blobs, boxed, by_label, nifti, picture

SHAPE = (60, 60)
SQUARE = boxed(SHAPE, np.s_[10:30, 10:30])
MOVED = np.roll(SQUARE, 5, 0)  # Dice 0.75
APART = boxed(SHAPE, np.s_[35:55, 35:55])
BANDS = np.arange(6, dtype=np.uint8).repeat(10)[:, None].repeat(60, 1)


def answer(call, *masks, **options):
    """Return the remedies of the question that the call asks."""
    with pytest.raises(sv.InputError) as question:
        call(*masks, **options)
    return question.value.remedies


def dice_of(results, model="prediction"):
    table = results.table[results.table["model"] == model]
    return list(table["dice"].fillna(-1))


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_black_objects_on_white_ask(tmp_path, suffix):
    paths = [
        picture(tmp_path / f"{name}.{suffix}", 255 - 255 * mask)
        for name, mask in (("a", SQUARE), ("b", APART))
    ]
    assert Option("background", "255") in answer(sv.score, *paths)
    assert Option("background", "0") in answer(sv.Pair, *paths)
    assert by_label(*paths, background="reference=255,prediction=255") == {1: 0}
    assert by_label(*paths, background=0) == {1: pytest.approx(2800 / 3200, abs=0.005)}


def test_a_background_for_both_skips_a_side_without_that_value():
    assert by_label(255 - 255 * SQUARE, MOVED, background=255) == {1: 0.75}
    assert by_label(255 - 255 * SQUARE, 255 - 255 * MOVED, background=255) == {1: 0.75}
    assert by_label(1 - SQUARE, 1 - APART) == {1: 2800 / 3200}


def test_rim_and_cup_on_white():
    def draw(cup):
        return np.where(boxed(SHAPE, cup), 0, 255 - 127 * SQUARE).astype(np.uint8)

    masks = draw(np.s_[15:25, 15:25]), draw(np.s_[15:25, 15:20])
    assert Option("background", "255") in answer(sv.score, *masks)
    results = sv.score(*masks, "dice", background=255)
    assert list(results.table["label"]) == [0, 128]
    assert dice_of(results) == [100 / 150, 600 / 650]
    assert list(results.summary()["dice"]) == [pytest.approx((100 / 150 + 600 / 650) / 2)]


@pytest.mark.parametrize("white", [1, 255])
def test_an_inverted_prediction_is_scored_as_given_and_found(white):
    masks = white * SQUARE, white * (1 - MOVED)
    results = sv.score(*masks, "dice")
    assert dice_of(results) == [2 * 100 / 3600]
    assert list(results.findings["finding"]) == ["inverted"]
    (remedy,) = results.info.notes[0].remedies
    assert by_label(*masks, **{remedy.name: remedy.value}) == {1: 0.75}


def test_a_0_that_may_be_a_class_has_a_row_and_both_means():
    shifted = np.roll(BANDS, 2, 0) * (BANDS != 1)  # class 1 is all wrong
    results = sv.score(BANDS, shifted, "dice")
    assert results.table["name"][0] == "background or class"
    rows = [2 * 8 / (10 + 18), 0, 0.8, 0.8, 0.8, 0.8]
    assert list(results.summary()["dice"]) == pytest.approx([np.mean(rows[1:]), np.mean(rows)])
    for options in ({"background": "none"}, {"names": {0: "wall", 1: "door"}}):
        summary = sv.score(BANDS, shifted, "dice", **options).summary()
        assert list(summary["dice"]) == pytest.approx([np.mean(rows)])
    assert 0 not in by_label(BANDS, shifted, background=0)


def test_a_missing_prediction_misses_class_0_too():
    results = sv.evaluate([BANDS] * 2, [BANDS, None], "dice", background="none", missing="empty")
    assert dice_of(results) == [1] * 6 + [0] * 6


def test_every_colour_is_a_class_where_none_is_black(tmp_path):
    colours = np.array([[255, 255, 255], [255, 0, 0], [0, 0, 255]], np.uint8)
    paths = [
        picture(tmp_path / f"{shift}.png", colours[np.roll(BANDS // 2, shift, 0)])
        for shift in (0, 5)
    ]
    assert by_label(*paths) == {0xFFFFFF: 0.75, 0xFF0000: 0.75, 0x0000FF: 0.75}


def test_numbers_that_do_not_correspond_ask(tmp_path):
    objects = np.kron(np.arange(1, 10).reshape(3, 3), np.pad(np.ones((4, 4), int), 3))
    renumbered = np.where(objects, objects % 9 + 1, 0)
    for call in (sv.score, sv.Pair):
        assert Option("values", "labels") in answer(call, objects, renumbered)
    answer(sv.evaluate, [objects], [renumbered], out=tmp_path / "run")
    again = sv.evaluate([objects], [renumbered], "dice", out=tmp_path / "run", values="labels")
    assert dice_of(again) == [0] * 9


@pytest.mark.parametrize("stray", [1, 128, 254])
def test_one_stray_pixel_turns_no_white_void(stray):
    references = [255 * SQUARE for _ in range(10)]
    references[3][15, 15] = stray
    expected = [0.75] * 10
    if stray < 128:  # the pixel lay in both masks
        expected[3] = 2 * 299 / 799
    assert dice_of(sv.evaluate(references, [255 * MOVED] * 10, "dice")) == expected


def test_one_plain_map_shows_that_its_folder_holds_maps():
    positive = np.rint(255 * ndimage.gaussian_filter(SQUARE * 1.0, 3)).astype(np.uint8)
    negative = np.rint(8 * ndimage.gaussian_filter(APART * 1.0, 2)).astype(np.uint8)
    references, maps = [positive > 127, 0 * SQUARE, 0 * SQUARE], [positive, negative, negative]
    results = sv.evaluate(references, maps, "dice")
    assert list(results.table["status"]) == ["ok", "absent", "absent"]
    assert results.table["dice"][0] == 1


def test_flat_maps_are_cut_at_half_and_leave_other_models_alone():
    votes = sum(np.roll(SQUARE, shift, 0) for shift in range(-2, 3))
    sure = np.where(SQUARE, 255 - BANDS, BANDS).astype(np.uint8)
    models = {"mean": 51 * votes, "sure": sure, "plain": 255 * MOVED}
    assert list(sv.score(255 * SQUARE, models, "dice").table["dice"]) == [1, 1, 0.75]


def test_three_levels_against_a_binary_reference_ask_unless_the_cohort_tells():
    levels = 128 * SQUARE + 127 * (SQUARE & MOVED)
    assert Option("values", "probability") in answer(sv.score, SQUARE, levels)
    results = sv.evaluate([255 * (SQUARE & MOVED), levels], [levels, levels], "dice")
    assert list(results.table["label"]) == [128, 255] * 2
    assert dice_of(results) == [0, 1, 1, 1]


def test_an_observer_with_void_changes_no_models_score():
    reference = SQUARE + 255 * APART
    results = sv.score(reference, {"model": SQUARE + APART, "observer": reference}, "dice")
    assert list(results.table["dice"]) == [1, 1]


def test_a_mask_divided_by_255_is_still_a_mask():
    assert by_label(SQUARE / 255, MOVED) == by_label(SQUARE, MOVED / 255) == {1: 0.75}
    assert by_label((SQUARE + 2 * APART) / 255, SQUARE + 2 * APART) == {1: 1, 2: 1}
    answer(sv.score, SQUARE * 0.01, SQUARE)


@pytest.mark.parametrize("size", [256, 384, 600, 1000])
@pytest.mark.parametrize("method", ["BILINEAR", "BICUBIC", "LANCZOS"])
def test_resized_vessels_are_a_reference(size, method):
    vessels = 255 * sv.load(SAMPLES / "vessels/reference.png").mask().astype(np.uint8)
    resized = np.asarray(Image.fromarray(vessels).resize((size, size), Image.Resampling[method]))
    assert by_label(resized, resized > 127) == by_label(resized / 255, resized > 127) == {1: 1}


def test_random_classes_and_ordered_bands_are_labels(tmp_path):
    classes = np.random.default_rng(0).integers(0, 150, (64, 64))
    bands = picture(tmp_path / "m.png", np.tile(np.arange(20, dtype=np.uint8), (20, 1)))
    for mask, count in ((classes, 150), (classes.astype(np.uint8), 150), (bands, 20)):
        assert list(by_label(mask, mask).values()) == [1] * count


@pytest.mark.parametrize("first", [[0, 0, 0], [9, 9, 200]])
def test_palettes_in_another_order_are_matched_by_colour(tmp_path, first):
    classes, colours = SQUARE + 2 * APART, np.array([first, [200, 0, 0], [0, 200, 0]])
    reference = picture(tmp_path / "a.png", classes, palette=colours)
    reordered = picture(tmp_path / "b.png", 2 * SQUARE + APART, palette=colours[[0, 2, 1]])
    wrong = picture(tmp_path / "c.png", classes, palette=colours[[0, 2, 1]])
    assert by_label(reference, reordered) == {1: 1, 2: 1}
    assert by_label(reference, wrong) == {1: 0, 2: 0}
    assert by_label(reference, wrong, values="labels") == {1: 1, 2: 1}


def test_one_colour_each_and_not_the_same_asks(tmp_path):
    red, green = (
        picture(tmp_path / f"{index}.png", SQUARE, palette=[0, 0, 0, *colour])
        for index, colour in enumerate([(200, 0, 0), (0, 200, 0)])
    )
    assert Option("values", "colours") in answer(sv.score, red, green)
    assert by_label(red, green, values="labels") == {1: 1}
    assert by_label(red, green, values="colours") == {1: 0, 0x00C800: 0}


def test_a_value_is_mapped_before_it_is_ignored():
    reference = BANDS % 3  # 0 is unlabelled
    prediction = (reference == 2).astype(np.uint8)  # 0 and 1 stand for 1 and 2
    assert by_label(reference, prediction, ignore=0, map="0=1,1=2") == {1: 1, 2: 1}
    assert by_label(5 * SQUARE, 1 - MOVED, map="0=5,1=0") == {5: 0.75}


def test_the_reference_can_be_renumbered():
    reference = 7 * SQUARE + 8 * APART
    assert by_label(reference, MOVED + APART, map_reference="7=1,8=255") == {1: 0.75}


def draw_source(rng, count):
    """Draw masks in one of the ways that people write them."""
    kind = rng.choice(["ones", "white", "void", "greys", "classes"])
    levels = {
        "ones": [0, 1, 1], "white": [0, 255, 255], "void": [0, 1, 255],
        "greys": [0, 128, 255], "classes": [0, 1, 2],
    }[kind]  # fmt: skip

    def draw():
        first, second = (blobs(rng, (48, 48), 3, rng.choice([0.05, 0.15])) for _ in range(2))
        chosen = np.where(second & (rng.random() < 0.7), 2, first & (rng.random() < 0.8))
        return np.array(levels, np.uint8)[chosen]

    return [draw() for _ in range(count)]


def score_or_ask(*masks, **options):
    try:
        return sv.evaluate(*masks, "dice", **options)
    except sv.InputError:
        return None


def list_scores(table):
    return sorted(table["dice"].dropna())


@pytest.mark.parametrize("seed", range(40))
def test_the_neighbours_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    references, other = draw_source(rng, 4), draw_source(rng, 4)
    model = [np.roll(mask, 1, 0) for mask in references] if seed % 2 else draw_source(rng, 4)
    if (results := score_or_ask(references, {"a": model})) is None:
        return
    if both := score_or_ask(references, {"a": model, "b": other}):
        tables = both.table[both.table["model"] == "a"], results.table
        together, apart = (each.dropna(subset="dice")[["case", "label", "dice"]] for each in tables)
        assert together.to_numpy().tolist() == apart.to_numpy().tolist()
    options = {each.name: each.value for each in results.info.read_options["a"]}
    for case, masks in enumerate(zip(references, model, strict=True)):
        alone = sv.score(*masks, "dice", **options).table
        assert list_scores(alone) == list_scores(results.table[results.table["case"] == str(case)])


@pytest.mark.parametrize("seed", range(60))
def test_a_stray_pixel_changes_how_no_other_is_read(seed):
    rng = np.random.default_rng(seed)
    references = draw_source(rng, 4)
    masks = references, [np.roll(mask, 1, 0) for mask in references]
    if (before := score_or_ask(*masks)) is None:
        return
    masks[seed % 2][0][tuple(rng.integers(48, size=2))] = rng.choice([1, 2, 127, 128, 254, 255])
    counts = [
        each.counts.query("label != 0").groupby("case")["tp"].sum()
        for each in (before, sv.evaluate(*masks, "dice"))
    ]
    assert counts[0].sub(counts[1], fill_value=0).abs().sum() <= 1


TWO = SQUARE + 2 * APART
TWO_MOVED = np.roll(TWO, 5, 0)  # Dice 0.75 for each


def paint(classes, *colours):
    return np.array(colours, np.uint8)[classes]


def test_colours_against_a_palette(tmp_path):
    colours = [(0, 0, 0), (128, 0, 0), (0, 128, 0)]
    masks = (
        picture(tmp_path / "a.png", paint(TWO, *colours)),
        picture(tmp_path / "b.png", TWO_MOVED, palette=np.array(colours)),
    )
    assert by_label(*masks) == by_label(*masks[::-1]) == {1: 0.75, 2: 0.75}
    assert Option("values", "labels") in answer(sv.score, masks[0], TWO_MOVED)


def test_a_palette_picture_with_only_its_white_class(tmp_path):
    palette = np.array([(0, 0, 0), (255, 255, 255), (255, 0, 0)])
    both, moved, white = (
        picture(tmp_path / f"{index}.png", mask, palette=palette)
        for index, mask in enumerate([TWO, TWO_MOVED, SQUARE])
    )
    results = sv.evaluate({0: both, 1: both, 2: white}, {0: moved, 1: white, 2: both}, "dice")
    assert dice_of(results) == [0.75, 0.75, 1, 0, 1, 0]


def test_a_palette_whose_void_is_black(tmp_path):
    palette = np.vstack([[(128, 64, 128), (9, 9, 90), (90, 9, 9)], np.zeros((253, 3), int)])
    reference = picture(
        tmp_path / "a.png", TWO + boxed(SHAPE, np.s_[:3], value=255), palette=palette
    )
    prediction = picture(tmp_path / "b.png", TWO_MOVED, palette=palette)
    assert by_label(reference, prediction) == {1: 0.75, 2: 0.75}


def test_a_small_patch_is_a_class_and_scattered_pixels_are_strays():
    white, patch = (
        boxed((400, 400), np.s_[:100], value=255),
        boxed((400, 400), np.s_[150:153, 9:15]),
    )
    assert by_label(white + patch, patch) == {1: 1}
    assert by_label(white + 128 * patch, white) == {128: 0, 255: 1}
    specks = boxed(SHAPE, (40, 3), (50, 9), (55, 30))
    assert by_label(255 * SQUARE + specks, 255 * MOVED) == {1: 0.75}


def test_a_mask_of_255_among_masks_of_1_asks():
    masks = [SQUARE, SQUARE, 255 * APART], [MOVED, MOVED, APART]
    assert Option("ignore", "255") in answer(sv.evaluate, *masks)
    assert dice_of(sv.evaluate(*masks, "dice", ignore=255)) == [0.75, 0.75, -1]
    binary = sv.evaluate(*masks, "dice", values="reference=probability")
    assert dice_of(binary) == [0.75, 0.75, 1]


def test_the_answer_255_is_white_at_any_depth_and_never_ignored():
    masks = [65535 * (1 - mask.astype(np.uint16)) for mask in (SQUARE, MOVED)]
    assert by_label(*masks, background=255) == {1: 0.75}
    answer(sv.score, 1 - SQUARE, 1 - MOVED, background=255)


def test_black_beside_other_classes_on_white_is_class_0():
    assert by_label(paint(TWO, 255, 0, 1), paint(TWO, 255, 1, 0), background=255) == {0: 0, 1: 0}
    colours = (255, 255, 255), (255, 0, 0), (0, 0, 0)
    masks = paint(TWO, *colours), paint(TWO_MOVED, *colours)
    assert by_label(*masks, background=255) == {0: 0.75, 0xFF0000: 0.75}
    discs = paint(TWO, 255, 128, 0), TWO_MOVED
    assert by_label(*discs, map_reference="255=0,128=1,0=2") == {1: 0.75, 2: 0.75}


def test_a_blank_page_misses_a_colour_on_white():
    red_on_white = paint(SQUARE, (255, 255, 255), (255, 0, 0))
    table = sv.score(red_on_white, np.full_like(red_on_white, 255)).table
    assert list(table["status"]) == ["missed"]


def test_an_unknown_word_for_a_large_0_asks():
    names = {0: "Hintergrund", 1: "Leber"}
    assert Option("background", "0") in answer(sv.score, SQUARE, MOVED, names=names)
    assert by_label(SQUARE, MOVED, names=names, background=0) == {1: 0.75}


def test_both_masks_divided_by_255_with_void():
    reference = TWO + boxed(SHAPE, np.s_[:3], value=255)
    assert by_label(reference / 255, TWO_MOVED / 255) == {1: 0.75, 2: 0.75}


def test_a_map_that_fits_no_label_or_stays_grey_asks():
    answer(sv.score, 2 * SQUARE, ndimage.gaussian_filter(SQUARE * 1.0, 3))
    answer(sv.score, SQUARE, 51 * sum(np.roll(SQUARE, shift, 0) for shift in range(4)))


@pytest.mark.parametrize("step", [1, -1])
def test_a_verdict_on_white_follows_it_to_another_label(tmp_path, step):
    binary = {"a": 255 * SQUARE}
    before, after = [binary, binary | {"b": 255 * SQUARE + 128 * APART}][::step]
    first = sv.evaluate(before, before, "dice", out=tmp_path / "run")
    first.set_verdict("a", 1 if step == 1 else 255, "unsure")
    table = sv.evaluate(after, after, "dice", out=tmp_path / "run").with_verdicts()
    assert list(table.loc[table["verdict"] == "unsure", "label"]) == [255 if step == 1 else 1]


@pytest.mark.parametrize("form", ["red", "deep", "soft", "palette", "alpha", "scan"])
def test_binary_references_may_mix_their_forms(tmp_path, form):
    def draw_in_alpha(mask):
        return np.dstack([np.full(SHAPE, 255, np.uint8)] * 3 + [255 * mask])

    blurred = np.rint(255 * ndimage.gaussian_filter(SQUARE * 1.0, 0.5)).astype(np.uint8)
    references = {
        "red": [paint(SQUARE, (0, 0, 0), (255, 0, 0)), 255 * SQUARE],
        "deep": [65535 * SQUARE.astype(np.uint16), 255 * SQUARE],
        "soft": [blurred, 255 * SQUARE],
        "palette": [picture(tmp_path / "a.png", SQUARE, palette=[0, 0, 0, 9, 99, 9]), 255 * SQUARE],
        "alpha": [picture(tmp_path / "b.png", draw_in_alpha(SQUARE))] * 2,
        "scan": [nifti(tmp_path / f"{white}.nii", white * SQUARE) for white in (1, 255)],
    }[form]
    blank = picture(tmp_path / "blank.png", draw_in_alpha(0 * SQUARE))
    predictions = [MOVED, blank if form == "alpha" else MOVED]
    results = sv.evaluate(dict(enumerate(references)), dict(enumerate(predictions)), "dice")
    assert dice_of(results) == [0.75, 0 if form == "alpha" else 0.75]


def test_a_lone_number_that_may_be_a_grey_level_asks():
    masks = 29 * SQUARE + 255 * APART, 29 * MOVED + 255 * APART
    assert Option("ignore", "none") in answer(sv.score, *masks)
    assert by_label(*masks, ignore="none") == {29: 0.75, 255: 1}
    assert by_label(15 * SQUARE + 255 * APART, 15 * MOVED) == {15: 0.75}


def test_a_wrong_colour_in_a_palette_of_its_own_is_never_a_silent_1(tmp_path):
    red, green = (
        picture(tmp_path / f"{index}.png", SQUARE, palette=[0, 0, 0, *colour])
        for index, colour in enumerate([(200, 0, 0), (0, 200, 0)])
    )
    answer(sv.evaluate, {0: red, 1: green}, {0: red, 1: red})
    answer(sv.score, red, paint(SQUARE, (0, 0, 0), (0, 200, 0)))


def test_three_binary_slices_are_not_taken_for_colours(tmp_path):
    volume = 255 * np.stack([SQUARE, MOVED, np.roll(SQUARE, 10, 0)], -1)
    masks = volume, np.roll(volume, 5, 1)
    assert Option("axes", "HWD") in answer(sv.score, *masks)
    assert by_label(*masks, axes="HWD") == {1: 0.75}
    assert set(by_label(*masks, axes="HWC").values()) == {0.75}
    assert by_label(nifti(tmp_path / "a.nii", volume), masks[1]) == {1: 0.75}


def test_a_short_stack_that_tifffile_called_channels_asks(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", np.stack([SQUARE, MOVED, SQUARE]), imagej=True)
    assert Option("axes", "zyx") in answer(sv.score, path, path)


def test_a_missing_prediction_earns_nothing_on_a_0_that_may_be_a_class():
    results = sv.evaluate([BANDS] * 2, [BANDS, None], "dice", missing="empty")
    assert dice_of(results) == [1] * 6 + [0] * 6


def test_an_object_at_palette_index_255_is_not_silently_void(tmp_path):
    palette = np.vstack([np.zeros((255, 3), int), [(200, 0, 0)]])
    paths = [
        picture(tmp_path / f"{index}.png", 255 * mask, palette=palette)
        for index, mask in enumerate([SQUARE, MOVED])
    ]
    assert Option("ignore", "none") in answer(sv.score, *paths)
    assert by_label(*paths, ignore="none") == {255: 0.75}
