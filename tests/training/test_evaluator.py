import gc
import math
import pickle
import tracemalloc

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import ndimage, special

import segviz as sv
from segviz.results.for_app import hand_over
from segviz.runs import stream
from segviz.viz.palette import CATEGORIES, Code

METRICS = ["dice", "hd95"]
SQUARE = np.pad(np.ones((4, 4), int), 4)


def make_batch(count=6, classes=3, shape=(20, 24), seed=0, lead=1.0):
    """Targets and logits. The first case is empty, and the second lacks the last class."""
    rng, blur = np.random.default_rng(seed), (0, 0, *[2] * len(shape))
    fields = ndimage.gaussian_filter(rng.normal(size=(count, classes, *shape)), blur)
    fields /= fields.std()
    fields[:, 0] += lead
    fields[0, 0] += 20
    fields[1, -1] -= 20
    return fields.argmax(1), (fields + 0.2 * rng.normal(size=fields.shape)).astype(np.float32)


def feed(evaluator, reference, prediction, size, order=None):
    order = np.arange(len(reference)) if order is None else order
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        evaluator.update(reference[chosen], prediction[chosen], cases=chosen)
    return evaluator


def sort_table(results):
    return results.table.sort_values(["case", "label"], ignore_index=True)


def one_hot(labels, classes):
    return np.moveaxis(np.eye(classes, dtype=np.float32)[labels], -1, 1)


def make_forms():
    labels, logits = make_batch()
    volumes, volume_logits = make_batch(shape=(8, 9, 10))
    scenes, scene_logits = make_batch(classes=6, lead=0)
    shares, binary = special.softmax(logits, 1), labels == 1
    void = labels.copy()
    void[3:, :3] = 255
    regions = np.stack([labels > 0, labels == 2], 1)
    region_logits = np.stack([logits[:, 1:].max(1) - logits[:, 0], logits[:, 2] - 1], 1)
    objects = np.stack([ndimage.label(each)[0] for each in labels > 0])
    objects[1] = objects[1] > 0
    return {
        "logits": (labels, logits, {"values": "logits"}, None),
        "softmax": (labels, shares, {"threshold": 0.6}, None),
        "half precision": (labels[:, None], shares.astype(np.float16), {}, None),
        "one-hot": (one_hot(labels, 3), shares, {"include_background": True}, None),
        "sigmoid": (binary, shares[:, 1:2], {}, None),
        "both with one channel": (binary[:, None].astype(np.float32), shares[:, 1:2], {}, None),
        "volumes": (volumes, volume_logits, {"values": "logits", "spacing": (3, 1, 1)}, None),
        "label volumes": (volumes, volume_logits.argmax(1), {}, "NDHW"),
        "labels": (labels, logits.argmax(1), {"names": {1: "a", 2: "b"}, "tau": 1}, "NHW"),
        "void": (void, logits.argmax(1), {}, "NHW"),
        "0 may be a class": (scenes, scene_logits, {"values": "logits"}, None),
        "0 is a class": (scenes, scene_logits.argmax(1), {"background": "none"}, "NHW"),
        "0 has a row anyway": (scenes, scene_logits.argmax(1), {"include_background": 1}, "NHW"),
        "regions": (regions, special.expit(region_logits), {}, "NCHW"),
        "cut regions": (regions, region_logits > 0, {}, "NCHW"),
        "channels last": (labels, np.moveaxis(shares, 1, -1), {}, "NHWC"),
        "instances": (objects, np.roll(objects, 1, 1), {"instances": True}, "NHW"),
    }


FORMS = make_forms()


@pytest.mark.parametrize("form", FORMS)
def test_the_table_is_evaluates_whatever_the_size_and_order_of_the_batches(form):
    reference, prediction, options, axes = FORMS[form]
    metrics = ["dice", "pq"] if form == "instances" else METRICS
    of_case = axes and axes[1:]
    expected = sv.evaluate(list(reference), list(prediction), metrics, axes=of_case, **options)
    assert "failed" not in set(expected.table["status"])
    assert (0 in set(expected.table["label"])) == (form.startswith("0") or form == "one-hot")
    for size, order in [(1, None), (3, None), (4, np.random.default_rng(1).permutation(6))]:
        evaluator = sv.Evaluator(metrics, axes=axes, **options)
        results = feed(evaluator, reference, prediction, size, order).compute()
        assert_frame_equal(sort_table(results), sort_table(expected))
    assert_frame_equal(results.summary(average="pooled"), expected.summary(average="pooled"))


def test_a_value_after_the_last_channel_is_asked_about():
    reference = np.array([[[0, 1, 1], [2, 2, 3]]])
    shares = np.moveaxis(0.1 + 0.7 * np.eye(3)[[[[0, 1, 1], [2, 2, 2]]]], -1, 1)
    with pytest.raises(sv.InputError, match="value 3, for which the prediction has no channel"):
        sv.Evaluator("dice", axes="NCHW").update(reference, shares)
    for ignore, expected in ((3, [1, 1]), ("none", [1, 0.8, 0])):
        evaluator = sv.Evaluator("dice", axes="NCHW", ignore=ignore)
        evaluator.update(reference, shares)
        assert evaluator.compute().table["dice"].tolist() == expected


def test_an_empty_case_among_independent_logits():
    reference = np.stack([[0 * SQUARE] * 2, [SQUARE, np.roll(SQUARE, 2, 0)]])
    evaluator = sv.Evaluator("dice", values="sigmoid", axes="NCHW")
    table = feed(evaluator, reference, 8.0 * reference - 4, 1).compute().table
    assert table["status"].tolist() == ["absent", "absent", "ok", "ok"]
    assert table["dice"].tolist()[2:] == [1, 1]


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_tensors_with_gradients_from_a_network(torch, dtype):
    torch.manual_seed(0)
    target, images = map(torch.tensor, make_batch())
    logits = torch.nn.Conv2d(3, 3, 1)(images).to(getattr(torch, dtype))
    evaluator = sv.Evaluator("dice", values="logits")
    evaluator.update(target, logits, image=images, spacing=torch.ones(6, 2), cases=torch.arange(6))
    for row in evaluator.compute().table.query("status != 'absent'").itertuples():
        ours, theirs = (x[int(row.case)] == row.label for x in (target, logits.argmax(1)))
        assert row.dice == pytest.approx(2 * (ours & theirs).sum() / (ours.sum() + theirs.sum()))
    assert torch.from_numpy(evaluator.overlay(size=48)).shape == (40, 48, 3)
    logits.sum().backward()  # the graph is intact
    with pytest.raises(sv.InputError, match=r"torch\.stack"):
        evaluator.update(target[:2], logits[:2], spacing=[torch.ones(2), torch.ones(2)])


def test_lists_of_differing_shapes_with_a_spacing_each():
    cubes = [np.pad(np.ones((4, 4, 4), int), margin) for margin in (2, 3)]
    evaluator = sv.Evaluator("hd")
    moved = [np.roll(cube, 1, 0) for cube in cubes]
    evaluator.update(cubes, moved, spacing=[(3, 1, 1), (0.5, 1, 1)], cases=["a", "b"])
    results = evaluator.compute()
    assert results.table[["case", "unit", "hd", "notes"]].to_numpy().tolist() == [
        ["a", "mm", 3, ""],
        ["b", "mm", 0.5, ""],
    ]
    assert sv.HD()(results.open_case("a").pair(1)).value == 3


def test_a_roi_per_case_and_coarse_outputs():
    evaluator, roi = sv.Evaluator("dice", resample=True, keep=1), np.ones((2, 12, 12))
    roi[1, :, 6:] = 0
    coarse = np.zeros((2, 1, 6, 6))
    coarse[:, :, 2:4, 2:3] = 1
    evaluator.update(np.stack([SQUARE] * 2), coarse, roi=roi)
    assert evaluator.compute().table["dice"].tolist() == pytest.approx([2 / 3, 1])


@pytest.mark.parametrize(
    ("shape", "cases"),
    [((5, 8, 8), {"NHW": 5, "DHW": 1}), ((2, 5, 8, 8), {"NDHW": 2, "NCHW": 2, "CDHW": 1})],
)
def test_a_batch_is_not_told_from_a_volume_by_guessing(shape, cases):
    masks = np.zeros(shape, int)
    masks[..., 2:5, 2:5] = 1
    with pytest.raises(sv.InputError) as raised:
        sv.Evaluator().update(masks, masks)
    assert {each.value for each in raised.value.remedies} >= cases.keys()
    for axes, count in cases.items():
        evaluator = sv.Evaluator("dice", axes=axes)
        evaluator.update(masks, masks)
        assert evaluator.scalars()["cases"] == count


def test_a_volume_with_as_many_slices_as_classes_is_not_taken_for_a_batch():
    labels, logits = make_batch(shape=(3, 16, 16), lead=0)
    evaluator = sv.Evaluator("dice", values="logits")
    with pytest.raises(sv.InputError, match="axes='CDHW'"):
        evaluator.update(labels[2], logits[2])
    evaluator.update(labels[2, :2], logits[2, :, :2])
    evaluator.update(labels[2], logits[2])
    assert evaluator.scalars()["cases"] == 2
    with pytest.raises(sv.InputError, match="the update before was read as one volume"):
        evaluator.update(labels[:, 0], logits[:, :, 0])


def test_a_contradiction_is_refused_and_its_remedy_works():
    batches = [255 * SQUARE, *[SQUARE + 2 * np.roll(SQUARE, 4, 0)] * 3]
    evaluator = sv.Evaluator("dice")
    evaluator.update(batches[:1], [SQUARE])
    with pytest.raises(sv.InputError, match="case 0 has to be read differently") as raised:
        evaluator.update(batches[1:], batches[1:])
    evaluator = sv.Evaluator("dice", **{x.name: x.value for x in raised.value.remedies})
    evaluator.update(batches[:1], [SQUARE])
    evaluator.update(batches[1:], batches[1:])
    assert evaluator.compute().table["status"].tolist() == ["absent"] * 2 + ["ok"] * 6


def test_classes_that_come_very_late_ask_about_0(monkeypatch):
    monkeypatch.setattr(stream, "_FIRST_CASES", 0)
    scene, evaluator = np.repeat(np.arange(1, 7), 96).reshape(24, 24), sv.Evaluator("dice")
    evaluator.update(SQUARE, SQUARE)
    evaluator.update(scene, scene)
    with pytest.raises(sv.InputError, match="background='none'"):
        evaluator.compute()


def test_an_untrained_model_warns_and_is_scored():
    scene = np.repeat(np.arange(1, 7), 24).reshape(12, 12)
    evaluator = sv.Evaluator("dice")
    evaluator.update(scene, scene[::-1])
    with pytest.warns(UserWarning, match="untrained"):
        assert evaluator.scalars()["dice"] == 0
    assert "untrained" in evaluator.compute().notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"prediction": [SQUARE, SQUARE * np.nan]}, "case 2 holds NaN"),
        ({"prediction": [SQUARE, SQUARE[1:]]}, "case 2"),
        ({"prediction": [SQUARE]}, "2 references but 1 predictions"),
        ({"prediction": [SQUARE, None]}, "no prediction"),
        ({"prediction": ["a.png", "b.png"]}, "is a path"),
        ({"reference": np.ones((2, 5, 5)), "prediction": np.ones((2, 3, 4, 4))}, "resample"),
        ({"cases": ["0", "x"]}, "called 0 already"),
        ({"cases": "x"}, "1 names"),
        ({"image": np.ones((3, 12, 12))}, "3 items"),
        ({"spacing": [(1, 1)] * 3}, "3 rows"),
        ({"spacing": (1, 1, 1)}, "3 values"),
        ({"spacing": 2}, "mm and some in px"),
    ],
)
def test_a_failed_update_changes_nothing(arguments, message):
    evaluator = sv.Evaluator("dice")
    evaluator.update(SQUARE, SQUARE)
    before = evaluator.scalars()
    with pytest.raises(sv.InputError, match=message):
        evaluator.update(**{"reference": [SQUARE] * 2, "prediction": [0 * SQUARE] * 2} | arguments)
    copy = pickle.loads(pickle.dumps(evaluator))
    assert (copy.scalars(), copy.kept) == (before, ["0"])


def test_memory_grows_by_scores_and_not_by_masks():
    rng, evaluator = np.random.default_rng(0), sv.Evaluator("dice", keep=2, background=0)

    def measure_after(count):
        for _ in range(count):
            shares = rng.random((1, 1, 256, 256), np.float32)  # noise, which nothing compresses
            evaluator.update(shares[0] > 0.4, shares, image=shares)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    measure_after(1)
    tracemalloc.start()
    try:
        before, after = measure_after(8), measure_after(16)
    finally:
        tracemalloc.stop()
    assert (after - before) / 16 < 256 * 256 / 4  # a prediction alone has 16 times as many bytes


@pytest.fixture
def shifted():
    """Six squares, moved by 0, 3, 1, 2, 0 and 1 of their 4 pixels, from one reused array."""
    evaluator, output = sv.Evaluator(METRICS, keep=2, tau=1), np.empty_like(SQUARE)
    for shift in (0, 3, 1, 2, 0, 1):
        output[:] = np.roll(SQUARE, shift, 1)
        evaluator.update(SQUARE, output, image=SQUARE * 0)
    return evaluator


def test_what_needs_masks_works_for_the_kept_cases(shifted, tmp_path):
    results = shifted.compute()
    assert shifted.kept == results.worst("dice", 2)["case"].tolist() == ["1", "3"]
    assert "kept only the masks of 1" in results.notes[0]
    assert set(results.findings["case"]) == {"1", "3"}
    assert results.open_case("1").pair(1).counts.tp == 4
    assert results.filter(case=shifted.kept).costs()["cases"].max() == 2
    assert [path.stem for path in sv.save_error_maps(results, tmp_path / "maps")] == ["1", "3"]
    page = sv.report.html(results)
    assert (page.count("<img"), page.count("not at hand")) == (2, 4)
    assert "The masks of 4 of the cases were not kept" in page
    for needs_all in (results.costs, results.confusion, lambda: shifted.overlay("0")):
        with pytest.raises(sv.InputError, match="kept"):
            needs_all()


def test_results_are_saved_and_handed_to_the_app(shifted, tmp_path):
    results = shifted.compute()
    shifted.reset()
    for opened in (pickle.loads(pickle.dumps(hand_over(results))).open(), None):
        if opened is None:
            results.save(tmp_path / "run")
            opened = sv.Results.load(tmp_path / "run")
        assert_frame_equal(opened.table, results.table)
        assert (opened.changed(), opened.notes[0]) == ({}, results.notes[0])
        assert set(opened.findings["case"]) == {"1", "3"}
        assert opened.open_case("3").pair(1).counts.tp == 8
        opened.set_verdict("0", 1, "model wrong")
        with pytest.raises(sv.InputError, match="case 0"):
            opened.open_case("0")


def test_findings_can_be_made_for_every_case():
    labels, logits = make_batch()
    results = feed(sv.Evaluator("dice", findings=True, keep=0, values="logits"), labels, logits, 4)
    expected = sv.evaluate(list(labels), list(logits), "dice", values="logits")
    assert_frame_equal(results.compute().findings, expected.findings)
    assert_frame_equal(results.compute().costs(), expected.costs())
    assert_frame_equal(results.compute().confusion(), expected.confusion())


def test_scalars_have_stable_keys_and_keep_infinity():
    def log(*predictions):
        evaluator = sv.Evaluator(["hd", "tversky:alpha=0.7"], names={1: "left lung", 2: "rare"})
        evaluator.update([SQUARE] * 3, list(predictions))
        return evaluator.scalars("val/")

    perfect, poor = log(*[SQUARE] * 3), log(SQUARE, np.roll(SQUARE, 2, 0), 0 * SQUARE)
    assert list(perfect) == list(poor)
    assert {type(value) for value in poor.values()} == {float}
    keys = "cases", "missed", "hd", "hd_median", "hd_finite_mean", "hd/left_lung"
    assert [poor[f"val/{key}"] for key in keys] == [3, 1, math.inf, 2, 1, math.inf]
    assert poor["val/tversky_alpha_0.7"] == pytest.approx(0.5)
    assert math.isnan(poor["val/hd/rare"])


def test_scalars_of_empty_masks():
    evaluator = sv.Evaluator(METRICS)
    with pytest.raises(sv.InputError, match="no cases"):
        evaluator.scalars()
    evaluator.update(0 * SQUARE, 0 * SQUARE)
    assert math.isnan(evaluator.scalars()["hd95_median"])
    assert evaluator.overlay().shape == (512, 512, 3)


def test_the_overlay_shows_the_counts_in_the_palette(shifted):
    picture = shifted.overlay(size=12)
    assert (picture.dtype, picture.shape) == (np.uint8, (12, 12, 3))
    for code, count in {Code.AGREED: 4, Code.MISSED: 12, Code.SPURIOUS: 12}.items():
        under, category = picture[0, 0].astype(float), CATEGORIES[code]
        colour = under + category.opacity * (category.rgb - under)
        assert (np.abs(picture - colour).max(axis=2) <= 1).sum() == count


@pytest.mark.parametrize("is_named", [False, True])
def test_pickled_evaluators_merge(is_named):
    labels, logits = make_batch(classes=6, lead=0)
    whole, *parts = (sv.Evaluator(METRICS, values="logits", keep=3) for _ in range(4))
    whole.update(labels, logits)
    # A distributed sampler repeats a case, and a process may get none.
    for part, chosen in zip(parts, ([0, 1, 2], [3, 4, 5, 0][: 3 + is_named]), strict=False):
        part.update(labels[chosen], logits[chosen], cases=chosen if is_named else None)
    first, *others = pickle.loads(pickle.dumps(parts))
    first.merge(*others)
    assert_frame_equal(first.compute().table, whole.compute().table)
    assert first.kept == whole.kept
    assert all(np.array_equal(first.overlay(x), whole.overlay(x)) for x in whole.kept)


def test_unlike_evaluators_do_not_merge():
    first, second = sv.Evaluator("dice"), sv.Evaluator("dice")
    first.update(SQUARE, SQUARE, cases="a")
    second.update(1 - SQUARE, SQUARE, cases="a")
    for other, message in ((second, "different cases"), (sv.Evaluator("iou"), "same settings")):
        with pytest.raises(sv.InputError, match=message):
            first.merge(other)
    assert first.scalars()["cases"] == 1


def test_two_epochs_that_keep_the_same_case_are_saved_apart():
    def review(shift):
        evaluator = sv.Evaluator("dice", keep=1)
        evaluator.update([SQUARE, SQUARE], [0 * SQUARE, np.roll(SQUARE, shift, 0)])
        return hand_over(evaluator.compute()).run

    first = review(1)
    assert review(2) != first == review(1)
    assert sv.Results.load(first).table["dice"].tolist() == [0, 0.75]


def test_a_list_of_names_is_refused_with_the_way_to_number_it():
    with pytest.raises(sv.InputError, match=r"dict\(enumerate"):
        sv.Evaluator(names=["background", "liver"]).update(SQUARE, SQUARE)
    evaluator = sv.Evaluator("dice", names=dict(enumerate(["background", "liver"])))
    evaluator.update(SQUARE, SQUARE)
    assert evaluator.scalars()["dice/liver"] == 1


@pytest.mark.parametrize("infinity", [math.inf, -math.inf])
def test_infinite_logits_get_advice_that_works(infinity):
    logits = np.stack([1 - SQUARE, SQUARE]).astype(np.float16)
    logits[1][(infinity > 0) == SQUARE] = infinity
    evaluator = sv.Evaluator("dice", values="logits")
    with pytest.raises(sv.InputError, match="Clip them"):
        evaluator.update(SQUARE, logits)
    evaluator.update(SQUARE, logits.clip(-10000, 10000))
    assert evaluator.scalars()["dice"] == 1
