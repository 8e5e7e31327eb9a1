"""Several observers: their roles, their agreement and their consensus."""

from itertools import combinations

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
import SimpleITK
from PIL import Image

import segviz as sv
from segviz.core.consensus import estimate_staple
from segviz.core.region import Region

OBSERVERS = ["r2", "r3"]


def bar(length, value=1):
    mask = np.zeros((4, 12), np.uint8)
    mask[1:3, :length] = value
    return mask


def write(folder, **by_name):
    for name, masks in by_name.items():
        (folder / name).mkdir(exist_ok=True)
        for case, mask in enumerate(masks):
            if mask is not None:
                Image.fromarray(mask).save(folder / name / f"case{case}.png")
    return {name: folder / name for name in by_name}


def by_model(results, column="dice"):
    return results.table.groupby("model", sort=False)[column].agg(list).to_dict()


def read_reference(results, model, label=1, case="case"):
    return results.open_case(case, model).case.reference.mask(label)


@pytest.fixture
def folders(tmp_path):
    lengths = {"r1": 2, "r2": 4, "r3": 8, "unet": 4, "swin": 1}
    return write(tmp_path, **{name: [bar(length)] * 3 for name, length in lengths.items()})


def evaluate(folders, **options):
    predictions = {name: path for name, path in folders.items() if name != "r1"}
    return sv.evaluate(folders["r1"], predictions, "dice", **{"observers": OBSERVERS} | options)


def test_nobody_votes_in_their_own_row(folders):
    results = evaluate(folders, consensus="majority")
    # Two of three make a bar of 4. Of two, one is enough: 8 without r2, and 4 without r3.
    expected = {"r2": 8 / 12, "r3": 8 / 12, "unet": 1, "swin": 2 / 5}
    assert {name: own[0] for name, own in by_model(results).items()} == pytest.approx(expected)
    assert (read_reference(results, "r2", case="case0") == bar(8)).all()
    assert not len(results.findings.query("model == 'unet'"))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("consensus", ["majority", "staple"])
def test_a_consensus_scores_as_the_same_mask_given_as_the_reference(seed, consensus):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 3, (6, 7)).repeat(3, 0).repeat(3, 1)
    masks = [
        np.where(random.random(truth.shape) < 0.15, random.integers(0, 3, truth.shape), truth)
        for _ in range(5)
    ]
    named = dict(zip(["r2", "r3", "r4", "unet"], masks[1:], strict=True))
    metrics = ["dice", "hd95", "cldice"]
    results = sv.score(masks[0], named, metrics, observers=list(named)[:3], consensus=consensus)
    for row in results.table.to_dict("records"):
        others = [x == row["label"] for x in masks[:4] if x is not named[row["model"]]]
        expected = np.mean(others, axis=0) >= 0.5
        if consensus == "staple":
            images = [SimpleITK.GetImageFromArray(x.astype(np.uint8)) for x in others]
            expected = SimpleITK.GetArrayFromImage(SimpleITK.STAPLE(images)) >= 0.5
        alone = sv.score(expected, named[row["model"]] == row["label"], metrics).table
        assert [row[name] for name in metrics] == pytest.approx(alone.loc[0, metrics].tolist())


@pytest.mark.parametrize("lengths", [(0, 0, 0), (3,), (3, 3), (0, 3, 3), (12, 12)])
def test_staple_keeps_what_all_who_drew_agree_on(lengths):
    masks = [np.arange(12)[None].repeat(2, 0) < length for length in lengths]
    assert estimate_staple(list(map(Region.of_mask, masks)), 24).region.size == 2 * max(lengths)


def test_observers_change_no_figure_of_the_models(folders):
    (folders["r3"] / "case0.png").unlink()
    results = evaluate(folders, missing="empty")
    alone = evaluate({x: folders[x] for x in ("r1", "unet", "swin")}, observers=None)
    assert (results.info.models, results.info.observers) == (["unet", "swin"], OBSERVERS)
    for ask in ("summary", "compare", "pooled", "diagnosis"):
        pd.testing.assert_frame_equal(getattr(results, ask)(), getattr(alone, ask)())
    assert set(results.comparison().ranking("dice")["model"]) == {"unet", "swin"}
    assert results.summary("r3")["n"].tolist() == [2]
    assert results.compare("unet", "r2")["n"].tolist() == [3]
    assert "We evaluated unet and swin on 3 cases against" in sv.report.methods(results)


def test_the_range_is_that_of_the_pairs(folders):
    results = evaluate(folders)
    pairs = results.agreement("dice").query("case == 'case0'")
    assert pairs["dice"].tolist() == pytest.approx([4 / 6, 4 / 10, 8 / 12])
    write(folders["r1"].parent, swin=[bar(2)] * 3, unet=[bar(12)] * 3, third=[bar(5)] * 3)
    table = evaluate(folders | {"third": folders["r1"].parent / "third"}).observer_range()
    assert table["standing"].tolist() == ["worse", "better", "within"]
    assert table.loc[0, ["mean", "low", "high"]].tolist() == pytest.approx([4 / 14, 0.4, 2 / 3])


def test_tau_pools_all_pairs():
    results = sv.score(bar(6), {"r2": bar(2), "r3": bar(11)}, observers=OBSERVERS)
    # All outlines are 93 long. 4.4 of that lies 8 or 9 from the other mask, and 6.4 at least 7.
    assert [results.estimate_tau(x) for x in ("r2", "r3", None)] == [{1: 4}, {1: 5}, {1: 7}]


def test_an_observer_without_the_case_abstains_and_one_without_the_label_votes_against():
    both = bar(4) + np.roll(bar(2, 2), 8, axis=1)
    masks = {"r2": [both, None, both], "r3": [both, bar(6), bar(4)], "unet": [bar(4)] * 3}
    results = sv.evaluate([bar(4)] * 3, masks, "dice", observers=OBSERVERS, consensus="majority")
    own = results.table.query("model == 'unet'")
    assert own["status"].tolist() == ["ok", "missed", "ok", "absent", "ok", "absent"]
    assert own["dice"].iloc[2] == pytest.approx(0.8)
    assert "not drawn by the given reference, which counts" in own["notes"].iloc[1]
    results.set_verdict("0", 2, "reference wrong", model="unet")
    assert results.verdicts[["model", "outdated"]].to_numpy().tolist() == [["unet", False]]


@pytest.mark.parametrize("who", ["r1", "r2"])
@pytest.mark.parametrize(("void", "options"), [(9, {"ignore": 9}), (255, {"ignore": 255})])
def test_what_one_voter_ignores_has_no_consensus(who, void, options):
    masks = {"r1": bar(6), "r2": bar(6), "r3": bar(6), "unet": bar(4)}
    masks[who][:, 4:6] = void
    reference = masks.pop("r1")
    results = sv.score(reference, masks, "dice", observers=OBSERVERS, consensus="staple", **options)
    assert by_model(results)["unet"] == [1]
    assert results.agreement()["dice"].tolist() == [1, 1, 1]


def test_a_voter_is_read_as_its_whole_folder_is(tmp_path):
    """Alone, a mask that has only 255 would be taken for a binary one."""
    void = np.roll(bar(3, 255), 8, axis=1)
    mixed = bar(4) + np.roll(bar(2, 2), 5, axis=1) + void
    masks = {"r1": [mixed] * 2, "r2": [mixed, void], "unet": [mixed - void] * 2}
    folders = write(tmp_path, **masks)
    results = evaluate(folders, observers="r2", consensus="majority")
    assert results.table.query("model == 'unet'")["dice"].tolist() == [1] * 4


def test_structures_vote_by_name_whatever_each_case_has(tmp_path):
    drawn = {"r1": ["b", "ab"], "r2": ["bc", "ab"], "r3": ["bc", "b"], "unet": ["bc", "ab"]}
    for who, cases in drawn.items():
        for case, names in enumerate(cases):
            (folder := tmp_path / who / f"case{case}").mkdir(parents=True)
            for name in names:
                np.save(folder / f"{name}.npy", np.roll(bar(3), 4 * "abc".index(name), axis=1))
    folders = {who: tmp_path / who for who in drawn}
    table = evaluate(folders, consensus="majority", structures=True).table
    own = table.query("model == 'unet' and status != 'absent'")
    assert (own["name"].tolist(), own["dice"].tolist()) == (list("bcab"), [1] * 4)


def test_cropped_files_vote_where_they_lie(tmp_path):
    def write_cropped(name, start, length):
        image = SimpleITK.GetImageFromArray(np.ones((2, 2, length), np.uint8))
        image.SetOrigin((start, 0, 0))
        for key, value in {"ID": "a", "Name": "a", "LabelValue": "1", "Layer": "0"}.items():
            image.SetMetaData(f"Segment0_{key}", value)
        SimpleITK.WriteImage(image, path := tmp_path / f"{name}.seg.nrrd")
        return path

    spans = {"r2": (0, 6), "r3": (1, 9), "unet": (4, 2)}
    masks = {name: write_cropped(name, *span) for name, span in spans.items()}
    reference = write_cropped("r1", 4, 4)
    results = sv.score(reference, masks, "dice", observers=OBSERVERS, consensus="majority")
    # Two of the three cover 1 to 8, which reaches beyond the reference's and the model's files.
    assert by_model(results)["unet"] == pytest.approx([4 / 9])
    assert results.agreement()["dice"].tolist() == pytest.approx([4 / 10, 8 / 13, 10 / 15])


def test_a_changed_observer_outdates_scores_and_verdicts(folders, tmp_path):
    results = evaluate(folders, consensus="majority", out=tmp_path / "run")
    results.set_verdict("case1", 1, "reference wrong", model="unet")
    assert results.verdicts["model"].tolist() == ["unet", "swin"]
    write(tmp_path, r3=[None, bar(3)])
    saved = sv.Results.load(tmp_path / "run")
    assert (saved.info.observers, saved.info.consensus) == (OBSERVERS, "majority")
    assert saved.changed() == {(x, "case1"): ["observer r3"] for x in ("r2", "unet", "swin")} | {
        ("r3", "case1"): ["prediction"]
    }
    assert saved.verdicts["outdated"].all()
    with pytest.raises(sv.InputError, match="changed"):
        saved.agreement()
    again = evaluate(folders, consensus="majority", out=tmp_path / "run")
    assert by_model(again)["unet"] == pytest.approx([1, 6 / 7, 1])
    assert (again.changed(), again.verdicts["outdated"].all()) == ({}, True)


def test_a_saved_consensus_keeps_its_observers(folders, tmp_path):
    def score(*names, observers):
        chosen = {name: folders[name] for name in ("r1", *names)}
        return evaluate(chosen, observers=observers, consensus="majority", out=tmp_path / "run")

    score("r2", "unet", observers=["r2"])
    score("r2", "r3", "swin", observers=OBSERVERS)
    assert {model for model, _ in sv.Results.load(tmp_path / "run").changed()} == {"unet"}
    with pytest.raises(sv.InputError, match="r3 votes"):
        score("r2", "unet", observers=["r2"])


def test_arrays_keep_their_consensus_in_a_saved_run(tmp_path):
    masks = {"r2": bar(4), "r3": bar(8), "unet": bar(3)}
    results = sv.score(bar(2), masks, observers=OBSERVERS, consensus="majority")
    masks["r2"][:] = 0
    results.set_verdict("case", 1, "model wrong", model="unet")
    results.save(tmp_path / "run")
    for each in (results, sv.Results.load(tmp_path / "run")):
        assert (read_reference(each, "unet") == bar(4)).all()
        assert (each.changed(), each.verdicts["outdated"].tolist()) == ({}, [False])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observers": ["r9"]}, "must be one of the predictions"),
        ({"observers": None, "consensus": "staple"}, "at least one observer"),
        ({"consensus": "mean"}, "majority or staple"),
        ({"consensus": "majority", "instances": True}, "votes on classes"),
    ],
)
def test_bad_roles_are_refused(folders, options, message):
    with pytest.raises(sv.InputError, match=message):
        evaluate(folders, **options)


def test_the_command_takes_names_and_paths_and_requires_nothing_of_observers(folders, command):
    (folders["r3"] / "case0.png").unlink()
    paths, run = [folders[name] for name in ("r1", "unet", "r2")], folders["r1"].parent / "run"
    roles = "--observer", "r2", "--observer", folders["r3"]
    status, printed, said = command("score", *paths, *roles, "--require", "dice>0.6", "--out", run)
    assert (status, "all pairs of the 3 observers" in said) == (0, True)
    assert "unet lies within the observers' range" in " ".join(printed.split())
    assert "between observers" in command("compare", run)[1]


@pytest.mark.parametrize("names", [("r2", "r3"), ("r2", "r3", "unet", "swin")])
def test_the_report_sets_the_observers_apart(folders, names):
    results = evaluate({x: folders[x] for x in ("r1", *names)}, consensus="staple")
    page = sv.report.html(results)
    assert ("Agreement between observers" in page, "Warfield" in page) == (True, True)
    assert ("We evaluated r2" in page, "minus r2" in page) == (False, False)
    assert "against the consensus of the observers" in sv.report.markdown(results)


def test_lidc_agrees_with_pylidc_and_simpleitk(real_data):
    lidc, raters = real_data / "lidc", ["rater2", "rater3", "rater4"]
    expected = pd.read_csv(lidc / "expected.csv")
    for consensus, folder in {"majority": "consensus50", "staple": "staple"}.items():
        masks = {name: lidc / name for name in (*raters, folder)}
        results = sv.evaluate(lidc / "rater1", masks, "dice", observers=raters, consensus=consensus)
        for case in expected["case"]:
            theirs = np.asarray(nib.load(lidc / folder / f"{case}.nii.gz").dataobj) > 0
            assert (read_reference(results, folder, case=case) == theirs).all()
    dice = results.agreement("dice")["dice"].to_numpy()
    columns = [f"dice_{first}{second}" for first, second in combinations("1234", 2)]
    assert dice == pytest.approx(expected[columns].to_numpy().ravel(), abs=1e-12)
    assert dice.mean() == pytest.approx(0.740803, abs=1e-6)
    theirs = expected.filter(like="staple_sensitivity").to_numpy().ravel()
    assert results.staple()["sensitivity"].to_numpy() == pytest.approx(theirs, abs=1e-5)


def test_holms_family_does_not_call_an_observer_a_model():
    masks = [[np.tri(4, k=k)] for k in range(-1, 3)]
    predictions = dict(zip(("unet", "swin", "r2"), masks[1:], strict=True))
    results = sv.evaluate(masks[0], predictions, "dice", observers=["r2"], jobs=1)
    assert "pair of its 2 models and 1 observer" in results.comparison("unet", "r2").family
