"""Each model has its own threshold, and one that looks tuned is called so."""

import numpy as np
import pytest

import segviz as sv
from segviz.io.options import ReadOptions
from segviz.runs.store import Store
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.views import CohortSettings


@pytest.fixture
def folders(tmp_path):
    """Both models draw a halo at 0.6 to 0.7 around a structure at 0.8 to 0.9."""
    rng, reference = np.random.default_rng(0), np.zeros((12, 12), np.uint8)
    reference[4:8, 4:8] = 1
    for name in ("reference", "unet", "swin"):
        (tmp_path / name).mkdir()
        for case in "abc":
            shares = np.zeros((12, 12))
            shares[2:10, 2:10] = rng.uniform(0.6, 0.7, (8, 8))
            np.save(
                tmp_path / name / case,
                reference if name == "reference" else shares + 0.2 * reference,
            )
    return tmp_path / "reference", [tmp_path / "unet", tmp_path / "swin"]


def evaluate(folders, threshold=None, **options):
    return sv.evaluate(*folders, "dice", threshold=threshold, jobs=1, **options)


def select(results, model):
    return results.table.query("model == @model").reset_index(drop=True)


@pytest.mark.parametrize("threshold", ["unet=0.75", {"unet": "3/4"}, "0.75, swin=0.5"])
def test_a_threshold_cuts_only_its_model(folders, threshold):
    results = evaluate(folders, threshold)
    assert results.table["dice"].tolist() == [1] * 3 + [2 * 16 / (16 + 64)] * 3
    assert select(results, "swin").equals(select(evaluate(folders), "swin"))
    assert [results.open_case("a", x).pair(1).counts.fp for x in ("unet", "swin")] == [0, 48]
    methods = sv.report.methods(results)
    assert "Maps of unet were cut above 0.75. Maps of swin were cut above 0.5." in methods


@pytest.mark.parametrize(
    ("threshold", "problem"),
    [
        ("unt=0.3", "names 'unt', which is no model here. Choose from unet, swin"),
        ("unet=0.3,unet=0.4", "both 0.3 and 0.4 for unet"),
        ("unet=3", "from 0 to 1"),
        ("0,3", "not '0,3'"),
    ],
)
def test_bad_thresholds_are_refused(folders, threshold, problem):
    with pytest.raises(sv.InputError, match=problem):
        evaluate(folders, threshold)


def test_a_pair_has_no_model_to_name():
    with pytest.raises(sv.InputError, match="Give a number"):
        sv.Pair([[1, 0]] * 2, [[0.9, 0.2]] * 2, threshold="unet=0.3")


def test_odd_names_survive_being_typed():
    thresholds = ReadOptions(threshold={"lr=0.1": 0.3, "a,b": 223 / 255}).parse_thresholds()
    assert str(thresholds) == "a,b=223/255,lr=0.1=0.3"
    assert ReadOptions(threshold=str(thresholds)).parse_thresholds() == thresholds


def test_models_join_a_saved_run_with_their_own_thresholds(folders, tmp_path, command):
    (reference, (unet, swin)), run = folders, tmp_path / "run"
    common = "-m", "dice", "--jobs", 1, "--out", run
    assert command("score", reference, unet, "--threshold", "unet=0.75", *common)[0] == 0
    assert command("score", reference, swin, "--threshold", "swin=0.95", *common)[0] == 0
    saved = sv.Results.load(run)
    assert saved.table["dice"].tolist() == [1] * 3 + [0] * 3
    assert saved.settings["model_thresholds"] == {"unet": 0.75, "swin": 0.95}
    assert saved.open_case("a", "swin").pair(1).threshold == 0.95
    both = "--threshold", "unet=0.75", "--threshold", "swin=0.95"
    assert command("score", reference, unet, swin, *both, *common)[0] == 0
    status, _, error = command("score", reference, unet, *common)
    assert status != 0
    assert "threshold 0.75, not 0.5" in error


def test_the_app_keeps_verdicts_and_the_other_models_scores(folders, tmp_path):
    evaluate(folders, out=tmp_path / "run")
    cohort = Cohort.of_plan(Store(tmp_path / "run").load_plan())
    before = cohort.start().result()
    for model in ("unet", "swin"):
        before.set_verdict("a", 1, "model wrong", model=model)
    varied = cohort.vary(CohortSettings(threshold="unet=0.75"))
    after = varied.start().result()
    assert select(after, "swin").equals(select(before, "swin"))
    outdated = after.verdicts.set_index("model")["outdated"].to_dict()
    assert outdated == {"unet": True, "swin": False}
    assert varied.make_choice(("swin", "a")).read_options.parse_threshold() == 0.5
    assert before.verdicts["outdated"].tolist() == [False, False]
    with pytest.raises(sv.InputError, match="no model here"):
        cohort.vary(CohortSettings(threshold="vit=0.3"))


def test_a_typed_best_threshold_is_called_tuned_everywhere(folders):
    typed = evaluate(folders).best_thresholds()["as typed"][0]
    results, caveat = evaluate(folders, f"unet={typed}"), "it is tuned, and flatters"
    assert results.table["notes"].str.contains(caveat).tolist() == [True] * 3 + [False] * 3
    assert "unet may be tuned" in results.compare()["note"][0]
    verdict = results.comparison().conclude("dice", "Dice")
    exports = (write(results) for write in (sv.report.latex, sv.report.methods, sv.report.html))
    assert all(caveat in text for text in (verdict, results.to_csv(), *exports))
    assert caveat not in sv.report.methods(results, models=["swin"])


@pytest.mark.parametrize("threshold", [None, 0.3, 0.65, 0.85])
def test_a_threshold_far_from_the_best_is_not_called_tuned(folders, threshold):
    assert "tuned" not in evaluate(folders, threshold).to_csv()


def test_the_best_threshold_of_another_metric_is_called_tuned(folders):
    results = sv.evaluate(*folders, "precision", threshold=0.85, jobs=1)
    assert "best for Precision" in results.table["notes"][0]
