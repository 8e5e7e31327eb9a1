"""What the values in a file mean."""

import re

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

import segviz as sv
from segviz.core.messages import Option
from tests.support import SAMPLES, blobs, boxed, by_label, nifti, npy, picture, row

LEFT, RIGHT = boxed((6, 6), np.s_[2:4, 1:3]), boxed((6, 6), np.s_[2:4, 2:4])
DISC = (np.hypot(*(np.indices((96, 96)) - 47.5)) < 30).astype(np.uint8)
CLASSES = boxed((20, 20), np.s_[2:8]) + boxed((20, 20), np.s_[10:16], value=2)
COLOURS = np.array([[0, 0, 0], [128, 0, 0], [0, 128, 0]], np.uint8)


def channels(*planes):
    return np.stack(np.broadcast_arrays(*planes), axis=-1).astype(np.uint8)


BINARY_FORMS = {
    "bool": lambda _, m: m == 1,
    "Pillow's bool": lambda _, m: (255 * m).view(bool),
    "0/255": lambda _, m: 255 * m,
    "float": lambda _, m: m.astype(float),
    "float 0/255": lambda _, m: 255.0 * m,
    "nested lists": lambda _, m: m.tolist(),
    "1-bit": lambda p, m: picture(p / "m.png", 255 * m, "1"),
    "16-bit white": lambda p, m: picture(p / "m.png", 65535 * m.astype(np.uint16)),
    "grey as RGB": lambda p, m: picture(p / "m.png", 255 * m, "RGB"),
    "0/1 as RGB": lambda p, m: picture(p / "m.png", m, "RGB"),
    "palette": lambda p, m: picture(p / "m.png", m, palette=[0] * 3 + [255] * 3),
    "white-first palette": lambda p, m: picture(p / "m.png", 1 - m, palette=[255] * 3 + [0] * 3),
    "opaque RGBA": lambda p, m: picture(p / "m.png", 255 * m, "RGBA"),
    "black in alpha": lambda p, m: picture(p / "m.png", channels(0, 0, 0, 255 * m)),
    "red in half alpha": lambda p, m: picture(p / "m.png", channels(255, 0, 0, 128 * m)),
    "grey and alpha": lambda p, m: picture(p / "m.png", channels(255, 255 * m)),
    "red on black": lambda p, m: picture(p / "m.png", channels(255 * m, 0, 0)),
    "RGB array": lambda _, m: channels(*[255 * m] * 3),
    "red GIF": lambda p, m: picture(p / "m.gif", channels(255 * m, 0, 0)),
    "web palette": lambda p, m: picture(p / "m.png", channels(*[255 * m] * 3), "P"),
    "red on white": lambda p, m: picture(p / "m.png", channels(255, 255 - 255 * m, 255 - 255 * m)),
    "float RGB": lambda _, m: np.stack([m * 1.0] * 3, -1),
    "GIF": lambda p, m: picture(p / "m.gif", 255 * m),
    "0/1 GIF": lambda p, m: picture(p / "m.gif", m),
    "BMP": lambda p, m: picture(p / "m.bmp", 255 * m),
    "PPM": lambda p, m: picture(p / "m.ppm", 255 * m, "RGB"),
    "PBM": lambda p, m: picture(p / "m.pbm", 255 * m, "1"),
    "1-bit TIFF": lambda p, m: picture(p / "m.tif", 255 * m, "1"),
    "odd name": lambda p, m: picture(p / "Größe 肝 1.PNG", m),
    "batch and channel": lambda _, m: m[None, None],
    "trailing channel": lambda _, m: m[..., None],
    "one-hot first": lambda _, m: np.stack([1 - m, m]),
    "one-hot last": lambda _, m: np.stack([1 - m, m], -1),
    "one-hot in a batch": lambda _, m: np.stack([1 - m, m])[None].astype(np.float32),
}


@pytest.mark.parametrize("form", BINARY_FORMS)
def test_every_form_of_a_binary_mask_is_label_one(tmp_path, form):
    written = BINARY_FORMS[form](tmp_path, LEFT)
    for other in (RIGHT, 255 * RIGHT):
        assert by_label(written, other) == by_label(other, written) == {1: 0.5}


def test_any_other_lone_value_keeps_its_number():
    table = sv.score(15 * LEFT, 7 * LEFT).table
    assert dict(zip(table["label"], table["status"], strict=True)) == {7: "spurious", 15: "missed"}


@pytest.mark.parametrize("quality", [30, 75, 95])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_jpeg_mask_is_cut_at_half(tmp_path, quality, mode):
    for mask in (DISC, sv.load(SAMPLES / "vessels/reference.png").mask().astype(np.uint8)):
        path = picture(tmp_path / "m.jpg", 255 * mask, mode, quality=quality)
        for pair in [(path, mask), (mask, path)]:
            scores = row(*pair)
            assert scores["dice"] > 0.99
            assert re.search("cut at half|above the threshold 0.5", scores["notes"])


@pytest.mark.parametrize("size", [48, 70, 192, 384])
@pytest.mark.parametrize("method", ["BOX", "BILINEAR", "BICUBIC", "LANCZOS"])
def test_a_resized_mask_is_cut_at_half(tmp_path, size, method):
    resized = np.asarray(Image.fromarray(255 * DISC).resize((size, size), Image.Resampling[method]))
    assert by_label(picture(tmp_path / "m.png", resized), resized > 127) == {1: 1}


def test_palette_indices_are_labels_and_255_is_void(tmp_path):
    palette = np.vstack([COLOURS, np.full((253, 3), 224)])
    reference = picture(
        tmp_path / "a.png", CLASSES + boxed((20, 20), np.s_[8:10], value=255), palette=palette
    )
    prediction = picture(
        tmp_path / "b.png", CLASSES + boxed((20, 20), np.s_[8:10]), palette=palette
    )
    assert by_label(reference, prediction) == by_label(reference, reference) == {1: 1, 2: 1}
    assert by_label(reference, picture(tmp_path / "c.png", COLOURS[CLASSES])) == {1: 1, 2: 1}


def test_255_among_small_numbers_in_the_reference_only_is_void(tmp_path):
    rows = {"a.png": [0, 1, 1, 255], "b.png": [0, 1, 1, 1]}
    paths = [
        picture(tmp_path / name, np.array([values], np.uint8)) for name, values in rows.items()
    ]
    scores = row(*paths, "iou")
    assert (scores["iou"], "void" in scores["notes"]) == (1, True)
    assert by_label(*map(sv.load, paths), "iou") == {1: 1}
    assert by_label(*paths, "iou", ignore="none") == {1: 2 / 3, 255: 0}


@pytest.mark.parametrize("suffix", ["png", "gif"])
@pytest.mark.parametrize(("kept", "expected"), [(128, {128: 1, 255: 0}), (255, {128: 0, 255: 1})])
def test_255_among_grey_levels_is_a_class(tmp_path, suffix, kept, expected):
    greys = np.array([0, 128, 255], np.uint8)[CLASSES]
    paths = (
        picture(tmp_path / f"a.{suffix}", greys),
        picture(tmp_path / f"b.{suffix}", greys * (greys == kept)),
    )
    assert by_label(*paths) == expected


def test_a_thin_grey_rim_is_a_class(tmp_path):
    rimmed = 127 * DISC + 128 * ndimage.binary_dilation(DISC).astype(np.uint8)
    assert sv.load(picture(tmp_path / "m.png", rimmed)).labels == (128, 255)


@pytest.mark.parametrize("option", ["ignore", "roi"])
def test_ignored_voxels_are_in_no_count_and_their_edge_is_the_pictures(option):
    rng = np.random.default_rng(0)
    reference, prediction = (blobs(rng, (30, 30)).astype(np.uint8) for _ in range(2))
    inside = boxed((30, 30), np.s_[:20])
    settings = {"tau": 1, "include_background": True}
    metrics = ["dice", "mcc", "cldice", "surface_dice", "hd95"]
    cropped = sv.score(reference[:20], prediction[:20], metrics, **settings).table
    if option == "ignore":
        reference, settings["ignore"] = np.where(inside, reference, 9), 9
    else:
        settings["roi"] = inside
    assert (
        sv.score(reference, prediction, metrics, **settings).table[metrics].equals(cropped[metrics])
    )


def test_a_prediction_cannot_excuse_itself_with_the_ignored_value():
    assert by_label(LEFT, LEFT + 8 * (LEFT & RIGHT), ignore=9) == {1: 2 / 3}


def test_each_colour_is_one_label_in_both_masks(tmp_path):
    reference = picture(tmp_path / "a.png", COLOURS[CLASSES])
    prediction = picture(tmp_path / "b.png", COLOURS[CLASSES * (CLASSES == 2)])
    assert by_label(reference, prediction) == {0x008000: 1, 0x800000: 0}
    assert by_label(reference, CLASSES, map="1=#800000,2=#008000") == {0x008000: 1, 0x800000: 1}


def test_white_is_the_same_colour_in_a_mask_that_has_no_other(tmp_path):
    reference = picture(
        tmp_path / "a.png", np.array([[0] * 3, [255] * 3, [0, 0, 255]], np.uint8)[CLASSES]
    )
    prediction = picture(tmp_path / "b.png", 255 * (CLASSES == 1).astype(np.uint8), "RGB")
    assert by_label(reference, prediction) == {0x0000FF: 0, 0xFFFFFF: 1}


@pytest.mark.parametrize("name", ["m.png", "m.tif", "m.pgm"])
def test_sixteen_bits_are_kept_exactly(tmp_path, name):
    labels = np.array([0, 300, 26002], np.uint16)[CLASSES]
    assert by_label(picture(tmp_path / name, labels), labels) == {300: 1, 26002: 1}


def test_a_pgm_with_a_small_maximum_keeps_its_numbers(tmp_path):
    (tmp_path / "m.pgm").write_bytes(b"P5 20 20 2\n" + CLASSES.tobytes())
    assert by_label(tmp_path / "m.pgm", CLASSES) == {1: 1, 2: 1}


def test_flat_regions_are_labels_however_many(tmp_path):
    tiles = np.kron(
        np.random.default_rng(0).permutation(225).reshape(15, 15), np.ones((4, 4))
    ).astype(np.uint8)
    assert len(by_label(*[picture(tmp_path / "m.png", tiles)] * 2)) == 225


@pytest.mark.parametrize(("white", "dtype"), [(255, np.uint8), (65535, np.uint16), (1, np.float32)])
def test_a_smooth_picture_is_a_probability_map_or_else_refused(tmp_path, white, dtype):
    smooth = (white * ndimage.gaussian_filter(DISC.astype(float), 12)).astype(dtype)
    tifffile.imwrite(path := tmp_path / "p.tif", smooth)
    assert by_label(smooth > white / 2, path) == {1: 1}
    with pytest.raises(sv.InputError, match=r"p\.tif .*probably an image") as refusal:
        sv.score(path, DISC)
    assert Option("values", "reference=probability") in refusal.value.remedies
    assert by_label(path, smooth > white / 2, values="reference=probability") == {1: 1}


@pytest.mark.parametrize("sigma", [0.7, 1, 2, 5])
def test_a_bare_array_of_bytes_may_be_a_probability_map(sigma):
    smooth = (255 * ndimage.gaussian_filter(DISC.astype(float), sigma)).astype(np.uint8)
    assert by_label(smooth > 127, smooth) == {1: 1}


@pytest.mark.parametrize("quality", [80, 90, 95, 98])
def test_jpeg_noise_outlives_its_file(tmp_path, quality):
    with Image.open(picture(tmp_path / "m.jpg", 255 * DISC, quality=quality)) as noisy:
        assert by_label(np.asarray(noisy), DISC) == {1: 1}


def test_a_grey_ramp_palette_is_grey_and_void_outlasts_another_ignore(tmp_path):
    path = picture(tmp_path / "a.png", np.array([0, 128, 255], np.uint8)[CLASSES], "P")
    assert by_label(path, path) == {128: 1, 255: 1}
    assert by_label([[0, 1, 2, 255]], [[0, 1, 1, 1]], ignore=2) == {1: 1}


def test_values_overrules_the_guess(tmp_path):
    levels = np.array([0, 100, 200], np.uint8)[CLASSES]
    assert by_label(CLASSES == 2, levels, values="probability") == {1: 1}
    ramp = picture(tmp_path / "m.png", np.tile(np.arange(40, dtype=np.uint8), (9, 1)))
    assert len(by_label(ramp, ramp, values="labels")) == 40


def test_float_labels_are_rounded(tmp_path):
    assert by_label(
        nifti(tmp_path / "m.nii", np.array([0, 0.996, 2.0000001])[CLASSES]), CLASSES
    ) == {1: 1, 2: 1}


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-1, "negative"), (np.inf, "inf")])
def test_nan_and_negatives_are_refused_unless_ignored(tmp_path, value, word):
    path = npy(tmp_path / "m.npy", np.where(CLASSES == 2, value, CLASSES.astype(int)))
    with pytest.raises(sv.InputError, match=rf"m\.npy holds {word}") as refusal:
        sv.score(path, CLASSES)
    assert (
        by_label(path, CLASSES, **{each.name: each.value for each in refusal.value.remedies})[1]
        == 1
    )


def test_channels_without_a_background_may_overlap():
    assert by_label(np.stack([LEFT, RIGHT]), np.stack([LEFT, LEFT]), axes="CHW") == {1: 1, 2: 0.5}


@pytest.mark.parametrize(("codes", "advice"), [([0, 7, 2], "7=1"), ([0, 2, 1], "1=2,2=1")])
def test_mixed_up_codes_are_scored_as_given_with_advice(codes, advice):
    prediction = np.array(codes)[CLASSES]
    results = sv.score(CLASSES, prediction)
    assert results.table["dice"][0] == 0
    assert f"map={advice!r}" in results.table["notes"][0]
    assert by_label(CLASSES, prediction, map=advice) == {1: 1, 2: 1}


def test_a_tensor_is_read_without_importing_torch():
    class Tensor:
        dtype = "torch.float32"
        detach = cpu = lambda self: self

        def numpy(self):
            return LEFT[None, None].astype(np.float32)

    assert by_label(Tensor(), RIGHT) == {1: 0.5}
