"""Files, arrays, images and batch items go through one pipeline."""

import gc
import pickle
import weakref

import nibabel
import numpy as np
import pandas as pd
import pytest

import segviz as sv
from segviz.core import skeleton
from segviz.io import formats
from tests.support import blobs, boxed, folders, nifti, npy

SMALL, LARGE = boxed((20, 20), np.s_[5:15, 5:15]), boxed((12, 30, 40), np.s_[2:8, 5:25, 5:25])
REFERENCES = {"a": SMALL, "b": LARGE}
PREDICTIONS = {"a": np.roll(SMALL, 1, 0), "b": np.roll(LARGE, 5, 1)}


def list_scores(results, *columns):
    return results.table[[*columns, "dice"]].to_numpy().tolist()


def test_dicts_pair_by_case_and_lists_by_position():
    backwards = dict(reversed(PREDICTIONS.items()))
    assert list_scores(sv.evaluate(REFERENCES, backwards), "model", "case") == [
        ["prediction", "a", 0.9],
        ["prediction", "b", 0.75],
    ]
    models = {"unet": list(PREDICTIONS.values()), "same": (SMALL, LARGE)}
    assert list_scores(sv.evaluate([SMALL, LARGE], models), "model", "case") == [
        ["unet", "0", 0.9],
        ["unet", "1", 0.75],
        ["same", "0", 1],
        ["same", "1", 1],
    ]


def test_folders_dicts_paths_and_arrays_mix(tmp_path):
    labels, unet = folders(tmp_path, {case: (REFERENCES[case], PREDICTIONS[case]) for case in "ab"})
    paths = {"a": unet / "a.npy", "b": PREDICTIONS["b"]}
    for arguments in [
        (labels, PREDICTIONS),
        (labels, {"unet": paths}),
        (REFERENCES, unet),
        (REFERENCES, {"unet": unet}),
        (REFERENCES, paths),
        (sorted(labels.iterdir()), sorted(unet.iterdir())),
    ]:
        assert list_scores(sv.evaluate(*arguments, "dice"), "case") == [["a", 0.9], ["b", 0.75]]


def test_a_missing_or_bad_array_is_listed_and_stops_no_other():
    results = sv.evaluate(
        REFERENCES | {"c": SMALL}, {"a": None, "b": SMALL, "c": SMALL, "d": SMALL}
    )
    assert results.unpaired[["case", "lacks"]].to_numpy().tolist() == [
        ["a", "prediction"],
        ["d", "reference"],
    ]
    assert list(results.table["status"]) == ["failed", "ok"]
    assert "the prediction of case b" in results.table["notes"][0]
    assert list_scores(sv.evaluate([SMALL] * 2, [SMALL, None], missing="empty")) == [[1], [0]]


@pytest.mark.parametrize(
    ("reference", "predictions", "complaint"),
    [
        ([SMALL, SMALL], [SMALL], "number 2 and the predictions 1"),
        ([SMALL], {"a": SMALL}, "only with another list"),
        ({"a": SMALL}, [SMALL], "only with another list"),
        ({"a": SMALL}, {"b": SMALL}, "No name in the predictions matches"),
        ([SMALL] * 2, np.stack([SMALL] * 2), "is one array"),
        (SMALL, [SMALL, SMALL], "the reference is one mask"),
        ([], [], "list of references is empty"),
        ({}, {"a": SMALL}, "at least one case"),
        ({"a": SMALL}, {"a": object()}, "neither a path nor an array"),
    ],
)
def test_what_cannot_be_paired_says_why(reference, predictions, complaint):
    with pytest.raises(sv.InputError, match=complaint):
        sv.evaluate(reference, predictions)


def test_lists_of_paths_in_different_orders_are_refused(tmp_path):
    labels, unet = folders(tmp_path, dict.fromkeys(["c1", "c2", "c3"], (SMALL, SMALL)))
    with pytest.raises(sv.InputError, match="c1 and its partner c1 have different places"):
        sv.evaluate(sorted(labels.iterdir()), sorted(unet.iterdir(), reverse=True))


def test_images_and_rois_come_per_case_or_once_for_all():
    upper, whole = boxed((20, 20), np.s_[:10]), np.ones((20, 20), bool)
    masks = {"a": SMALL, "b": SMALL}, dict.fromkeys("ab", PREDICTIONS["a"])
    inside = 2 * 40 / (50 + 40)
    assert list_scores(sv.evaluate(*masks, roi={"b": upper, "a": whole})) == [[0.9], [inside]]
    results = sv.evaluate(*masks, roi=upper, image={"b": np.arange(400).reshape(20, 20)})
    assert list_scores(results) == [[inside]] * 2
    assert (results.open_case("a").image, results.open_case("b").image.values[1, 1]) == (None, 21)


@pytest.mark.parametrize("seed", range(6))
def test_every_form_gives_the_same_results(tmp_path, seed):
    rng = np.random.default_rng(seed)
    shape = (14, 15, 9)[: 2 + seed % 2]
    cases = {
        str(case): [blobs(rng, shape) * 1 + blobs(rng, shape, share=0.1) for _ in range(3)]
        for case in range(3)
    }
    truth, unet, swin = zip(*cases.values(), strict=True)
    reference, *predictions = folders(tmp_path, cases)
    options = {"metrics": ["dice", "cldice", "hd95"], "spacing": 0.7}
    from_files = sv.evaluate(reference, predictions, **options)
    stacks = {"unet": np.stack(unet), "swin": np.stack(swin)}
    for other in [
        sv.evaluate(truth, {"unet": unet, "swin": swin}, **options),
        sv.score(np.stack(truth), stacks, axes="N" + "DHW"[-len(shape) :], **options),
    ]:
        for name in ("table", "counts", "findings"):
            pd.testing.assert_frame_equal(getattr(other, name), getattr(from_files, name))
    alone = sv.score(truth[1], swin[1], **options).table
    among = from_files.table.query("model == 'swin' and case == '1'")
    assert (
        among[options["metrics"]].to_numpy().tolist()
        == alone[options["metrics"]].to_numpy().tolist()
    )
    background = from_files.counts.query("model == 'swin' and case == '1' and label == 0")
    ours, theirs = truth[1] == 0, swin[1] == 0
    by_numpy = [(ours & theirs).sum(), (~ours & theirs).sum(), (ours & ~theirs).sum()]
    assert background[["tp", "fp", "fn"]].to_numpy().tolist() == [by_numpy]


def test_one_models_values_do_not_change_anothers_scores():
    reference = SMALL + boxed((20, 20), np.s_[:2], value=255)
    model = SMALL + boxed((20, 20), np.s_[:2])  # wrong only where the reference is void
    results = sv.evaluate([reference], {"unet": [model], "observer": [reference]})
    assert results.table["dice"][0] == 1


def test_arrays_have_findings_robustness_and_pictures_even_after_they_are_reused():
    buffer = PREDICTIONS["a"].copy()
    results = sv.evaluate({"a": SMALL}, {"unet": {"a": buffer}, "same": {"a": SMALL}}, tau=0)
    buffer[:] = 0
    assert results.findings[["model", "finding"]].to_numpy().tolist() == [["unet", "shifted"]]
    assert results.findings["dice"][0] == pytest.approx(0.1)
    assert set(results.robustness("unet", "same")["ahead"]) == {"same"}
    assert sv.report.html(results).count("data:image/png") == 2


def test_results_let_go_of_the_callers_arrays():
    mask = LARGE.copy()
    results, held = sv.score(mask, mask, roi=mask), weakref.ref(mask)
    del mask
    gc.collect()
    assert held() is None
    assert results.open_case("case").pair(1).counts.tp == 6 * 20 * 20


def test_a_saved_run_holds_its_arrays_but_no_image(tmp_path):
    image = nibabel.Nifti1Image(LARGE, np.diag([3, 1, 2, 1]))
    moved = nibabel.Nifti1Image(np.roll(LARGE, 1, 0), image.affine)
    results = sv.evaluate({"a": image}, {"a": moved}, "hd", image=LARGE * 1000.0)
    results.set_verdict("a", 1, "unsure")
    results.save(tmp_path / "run")
    assert len(list(tmp_path.glob("run/arrays/*"))) == 2
    (tmp_path / "run").rename(tmp_path / "moved")
    reopened = sv.Results.load(tmp_path / "moved")
    assert sv.HD()(reopened.open_case("a").pair(1)) == sv.Score(3, "mm")
    assert (reopened.changed(), reopened.verdicts["outdated"].any()) == ({}, False)
    again = sv.evaluate({"a": image}, {"a": image}, "hd", out=tmp_path / "moved").with_verdicts()
    assert again[["hd", "verdict", "verdict outdated"]].to_numpy().tolist() == [[0, "unsure", True]]


def test_a_nibabel_image_is_read_as_its_file_is(tmp_path):
    path = nifti(tmp_path / "truth.nii.gz", LARGE, (3, 1, 1), unit="micron")
    moved = nibabel.Nifti1Image(np.roll(LARGE, 1, 0), np.diag([3, 1, 1, 1]))
    moved.header.set_xyzt_units("micron")
    flipped = moved.as_reoriented(np.array([[2, -1], [0, 1], [1, 1]]))
    for prediction in (moved, flipped):
        table = sv.score(nibabel.load(path), prediction, ["dice", "hd"]).table
        assert table[["case", "unit", "dice", "hd"]].to_numpy().tolist() == [
            ["truth", "µm", 5 / 6, 3]
        ]
    freesurfer = nibabel.MGHImage(LARGE, np.diag([3, 1, 1, 1]))
    assert sv.load(freesurfer).grid.spacing == (3, 1, 1)


def test_tensors_with_gradients_are_cases_too(torch):
    outputs = [torch.tensor(each * 0.9, requires_grad=True) * 1 for each in PREDICTIONS.values()]
    results = sv.evaluate(list(map(torch.tensor, REFERENCES.values())), outputs, "dice")
    assert list_scores(results) == [[0.9], [0.75]]


def test_pairs_and_results_survive_pickling(tmp_path):
    pair = sv.Pair(npy(tmp_path / "a.npy", LARGE), PREDICTIONS["b"] * 0.8, spacing=2)
    for _ in range(2):  # before anything is measured, and after
        copied = pickle.loads(pickle.dumps(pair))
        assert [each(copied).value for each in (sv.Dice(), sv.HD())] == [0.75, 10]
        assert sv.ClDice()(copied) == sv.ClDice()(pair)
        assert sv.explain(copied).findings[0].kind == sv.explain(pair).findings[0].kind == "shifted"
    results = sv.evaluate(REFERENCES, PREDICTIONS, out=tmp_path / "run")
    assert list_scores(pickle.loads(pickle.dumps(results))) == [[0.9], [0.75]]


def test_a_reference_is_read_and_thinned_once_for_all_models(tmp_path, monkeypatch):
    reference, *predictions = folders(tmp_path, {"a": (LARGE, PREDICTIONS["b"], LARGE[::-1])})
    read, thinned = [], []
    read_file, thin = formats.read, skeleton._thin_anatomically
    monkeypatch.setattr(formats, "read", lambda file: read.append(file.path) or read_file(file))
    monkeypatch.setattr(
        skeleton, "_thin_anatomically", lambda *both: thinned.append(1) or thin(*both)
    )
    sv.evaluate(reference, predictions, "cldice", roi=np.ones_like(LARGE), ignore=7)
    assert sorted(path.parent.name for path in read) == ["labels", "swin", "unet"]
    assert len(thinned) == 3


@pytest.mark.parametrize("layout", ["{side}/{case}.npy", "{case}/{side}.npy"])
def test_a_missing_mask_does_not_hide_a_wrong_order(tmp_path, layout):
    def save(side, case):
        path = tmp_path / layout.format(side=side, case=case)
        path.parent.mkdir(exist_ok=True)
        np.save(path, np.eye(3))
        return path

    references = [save("gt", case) for case in "abc"]
    a, b = (save("pred", case) for case in "ab")
    assert list(sv.evaluate(references, [a, b, None], "dice").table["case"]) == ["a", "b"]
    with pytest.raises(sv.InputError, match="different places"):
        sv.evaluate(references, [b, a, None], "dice")


def test_a_list_of_masks_is_never_taken_for_one_mask():
    masks = [np.eye(3), np.eye(3)]
    with pytest.raises(sv.InputError, match="list of masks"):
        sv.score(masks, masks)
    with pytest.raises(sv.InputError, match="list of masks"):
        sv.evaluate(masks, [masks, masks])


def test_options_may_be_reused_after_the_call():
    spacing, moves = np.array([1.0, 1.0]), {2: 1}
    results = sv.score(np.eye(3), 2 * np.eye(3), "dice", spacing=spacing, map=moves)
    spacing[:] = 3
    moves.clear()
    pair = results.open_case("case").pair(1)
    assert (pair.grid.spacing, pair.counts.tp) == ((1, 1), 3)


def test_the_items_of_a_batch_get_their_images_and_their_columns(tmp_path):
    batch, images = np.stack([np.eye(4)] * 2), np.arange(32.0).reshape(2, 4, 4)
    (tmp_path / "m.csv").write_text("case,site\n0,A\n1,B\n")
    results = sv.evaluate(batch, batch, axes="NHW", image=images, manifest=tmp_path / "m.csv")
    assert list(results.table["site"]) == ["A", "B"]
    assert results.open_case("1").image.values.min() == 16
