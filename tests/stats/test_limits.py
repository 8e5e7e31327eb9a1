"""Limits per organ: what passes, and that the API, the terminal and the report agree."""

import operator
import re

import numpy as np
import pytest

import segviz as sv
from segviz.core.pair import Counts
from segviz.runs.records import CaseResult, LabelResult
from segviz.scoring.limits import Limit
from segviz.stats.organ_limits import assign_limits, format_value

NAMES = "1=Brainstem,2=Lens_L,3=Parotid_R"


def draw(*lengths):
    """One bar per label. Bars of a and b pixels have Dice 2 min(a, b) / (a + b)."""
    mask = np.zeros((12, 14), np.uint8)
    for label, length in enumerate(lengths, 1):
        mask[label * 3 - 2 : label * 3, 1 : 1 + length] = label
    return mask


CASES = {
    "good": (draw(6, 6, 6), draw(6, 4, 6)),  # the lens has Dice 0.8
    "missed": (draw(6, 6, 6), draw(6, 0, 6)),
    "no_gland": (draw(6, 6, 0), draw(6, 6, 0)),
    "spurious": (draw(6, 6, 0), draw(6, 6, 6)),
}


def evaluate(metrics=("dice", "hd95"), cases=tuple(CASES), **options):
    references, predictions = ({x: CASES[x][side] for x in cases} for side in (0, 1))
    return sv.evaluate(references, {"unet": predictions}, list(metrics), names=NAMES, **options)


@pytest.fixture
def cohort(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for side, folder in enumerate(["labels", "unet"]):
        (tmp_path / folder).mkdir()
        for case, masks in CASES.items():
            np.save(tmp_path / folder / f"{case}.npy", masks[side])
    return "score", "labels", "unet", "--names", NAMES, "-m", "dice", "--jobs", 1


def list_outcomes(check):
    return dict(zip(check.cases["case"], check.cases["outcome"], strict=True))


def read_pages(html):
    """The outcome in the heading of each case's page, and then those of its organs."""
    pages = re.findall(r"<h2>Case (\S+) (.*?)</article>", html, re.DOTALL)
    return {case: re.findall(r'class="outcome (\w+)"', page) for case, page in pages}


def test_each_case_must_pass_although_the_mean_does():
    results = evaluate(cases=["good", "no_gland"])
    assert results.check_limits("dice>=0.9").passed
    check = results.check_limits("left lens:dice>=0.85")
    assert not check
    assert check.shortfalls == ["unet/good, Lens_L: dice is 0.800, not >= 0.85"]
    assert results.check_limits("2:dice>=0.8").passed
    assert not results.check_limits("2:dice>0.8").passed


@pytest.mark.parametrize("spec", ["dice>=0", "hd95:penalty=1<=99", "dice:absent=1>=0"])
def test_no_limit_lets_a_miss_pass(spec):
    check = evaluate([re.split("[<>]", spec)[0]]).check_limits(f"*:{spec}")
    assert check.cases[["passed", "failed", "absent"]].to_numpy().tolist() == [
        [3, 0, 0], [2, 1, 0], [2, 0, 1], [2, 1, 0]
    ]  # fmt: skip
    assert check.shortfalls == [
        "unet/missed, Lens_L: missed: only the reference has it",
        "unet/spurious, Parotid_R: spurious: only the prediction has it",
    ]


def test_an_absent_organ_neither_passes_nor_fails():
    check = evaluate(cases=["good", "no_gland"]).check_limits("Parotid_R:dice>=0.9")
    assert (check.passed, list_outcomes(check)) == (True, {"good": "pass", "no_gland": "absent"})
    only = evaluate().filter(case="no_gland").check_limits("Parotid_R:dice>=0.9")
    assert only.shortfalls == ["no case has an organ with a limit"]


def test_undefined_and_infinite_scores_fail():
    def huge(pair):
        return np.inf

    results = evaluate(["surface_dice", huge], ["good"], tau={"Brainstem": 1})
    table = results.check_limits(["*:surface_dice>=0", "1:huge>=0"]).table
    assert table["reason"].tolist() == [
        "huge is infinite",
        "",
        *["surface_dice is undefined: no tau was given for this label"] * 2,
    ]
    assert table["tau"].fillna(-1).tolist() == [-1, 1, -1, -1]


def test_an_organs_own_limit_replaces_the_default_of_its_metric():
    check = evaluate(cases=["good"]).check_limits(["*:dice>=0.9", "*:hd95<9", "Lens_L:dice>=0.7"])
    lens = check.table[check.table["name"] == "Lens_L"]
    assert (check.passed, lens["limit"].tolist()) == (True, [0.7, 9])


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("Lens_R:dice>=0.5", "limit for Lens_R, but no mask has such an organ"),
        ("9:dice>=0.5", "The masks have Brainstem, Lens_L, Parotid_R"),
        ("Lens_L:iou>=0.5", "this run has only dice, hd95"),
        ("Lens_L:hd95<=2mm", "in mm, but the masks are in px"),
        ([], "no limit to check"),
    ],
)
def test_a_limit_that_does_not_fit_the_run_is_an_error(limit, message):
    with pytest.raises(sv.InputError, match=message):
        evaluate().check_limits(limit)


def test_a_number_that_is_also_a_name_is_not_guessed():
    results = sv.score(*CASES["good"], "dice", names={1: "2", 2: "lens", 3: "70"})
    with pytest.raises(sv.InputError, match="Write 'label 1' or 'label 2'"):
        results.check_limits("2:dice>=0.9")
    assert results.check_limits(["label 1:dice>=0.9", "70:dice>=0.9"]).table["label"].tolist() == [
        1,
        3,
    ]


def test_a_limit_follows_its_label_into_a_case_that_does_not_name_it():
    found = LabelResult(2, "lens", Counts(4, 0, 0, 4), {})
    missed = LabelResult(2, "", Counts(0, 0, 4, 4), {})
    cases = [CaseResult("unet", "a", (found,)), CaseResult("unet", "b", (missed,))]
    limit = Limit("Lens", "dice", ">=", 0.8)
    assert assign_limits([limit], cases) == {(2, "lens"): [limit], (2, ""): [limit]}


def test_a_volume_may_have_a_range_in_millilitres(tmp_path):
    cube = np.pad(np.ones((5, 5, 5), np.uint8), 1)  # 1 ml at 2 mm
    results = sv.score(cube, cube, "predicted_volume", spacing=2)
    (tmp_path / "limits.csv").write_text(
        "organ,min predicted volume (cc),max predicted volume (cc)\n1,0.9,1\n"
    )
    check = results.check_limits([tmp_path / "limits.csv", "predicted_volume>1.1ml"])
    assert check.table[["limit", "unit", "outcome"]].to_numpy().tolist() == [
        [900, "mm³", "pass"], [1000, "mm³", "pass"]
    ]  # fmt: skip
    assert check.means["outcome"].tolist() == ["fail"]
    assert results.check_limits(check.limits).limits == check.limits
    with pytest.raises(sv.InputError, match="in mm³, but the masks are in px³"):
        sv.score(cube, cube, "predicted_volume").check_limits(check.limits)


def test_units_signs_and_single_precision():
    reference, prediction = draw(6), draw(3)
    results = sv.score(
        reference, prediction, ["hd", "volume_error"], spacing=float(np.float32(1.2))
    )
    assert results.table["hd"][0] > 3.6  # three steps
    assert results.check_limits(["1:hd<=0.36cm", "1:volume_error<=50%"]).passed
    assert results.check_limits(["1:hd<3.6", "1:volume_error<=0.4"]).shortfalls == [
        "prediction/case, label 1: hd is 3.60, not < 3.6; "
        "volume_error is -0.500, not <= 0.4 in size"
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_shown_value_lies_on_the_same_side_as_the_true_one(seed):
    assert format_value(0.79996, 0.8, sv.Dice()) == "0.79996"
    rng = np.random.default_rng(seed)
    for _ in range(300):
        bound = round(rng.uniform(0.1, 0.9), int(rng.integers(1, 6)))
        value = bound + float(rng.choice([-1, 0, 1]) * 10 ** -rng.uniform(1, 11))
        shown = float(format_value(value, bound, sv.Dice()))
        for compare in (operator.lt, operator.gt):
            assert compare(shown, bound) == compare(value, bound)


def test_a_case_without_scores_fails(cohort, command, tmp_path):
    (tmp_path / "unet" / "missed.npy").unlink()
    (tmp_path / "unet" / "spurious.npy").write_bytes(b"damaged")
    status, _, said = command(*cohort, "--require", "Brainstem:dice>=0.5", "--out", "run")
    assert status == 3
    assert re.findall("not met: (.*)", said) == ["1 case unpaired", "1 case failed"]
    page = sv.report.html(sv.Results.load("run"))
    passed = ["pass", "pass"]
    assert read_pages(page) == {
        "good": passed,
        "missed": ["fail"],
        "no_gland": passed,
        "spurious": ["fail"],
    }
    assert str(tmp_path) not in page


def test_a_case_that_only_another_model_has_fails(cohort, tmp_path):
    rows = [
        f"{x},{y},labels/{x}.npy,labels/{x}.npy"
        for x, y in [["good", "a"], ["good", "b"], ["missed", "a"]]
    ]
    (tmp_path / "m.csv").write_text("\n".join(["case,model,reference,prediction", *rows]))
    results = sv.evaluate(manifest="m.csv", metrics="dice")
    assert results.check_limits("*:dice>=1", models=["a"]).passed
    check = results.check_limits("*:dice>=1", models=["b"])
    assert (check.passed, list_outcomes(check)) == (False, {"good": "pass", "missed": "fail"})


def test_a_run_remembers_its_limits(cohort, command, tmp_path):
    (tmp_path / "limits.csv").write_text("organ;dice;surface dice\nLens_L;0,7;0,5\ndefault;0,9;\n")
    (tmp_path / "tau.csv").write_text("Lens_L,1.5\n")
    score = *cohort, "--tau", "tau.csv", "--tau", 3, "--out", "run"
    status, printed, _ = command(*score, "--require", "limits.csv")
    assert (status, "unet: 2 of 4 cases passed." in printed) == (3, True)
    (tmp_path / "limits.csv").unlink()
    assert command(*score, "-m", "surface_dice")[0] == 0
    assert command("report", "run")[0] == 0
    report = tmp_path / "run" / "report.html"
    assert read_pages(report.read_text()) == {
        "good": ["pass", "pass", "pass", "pass"],
        "missed": ["fail", "pass", "fail", "pass"],
        "no_gland": ["pass", "pass", "pass", "absent"],
        "spurious": ["fail", "pass", "pass", "fail"],
    }
    assert '<td class="n">1.5' in report.read_text()

    assert command("report", "run", "--require", "Brainstem:dice>=1")[0] == 0
    assert "not judged: Lens_L (missed), Parotid_R." in report.read_text()
    assert command("report", "run", "--require", "dice>=1")[0] == 3
    assert "The limits are not met." in report.read_text()
    assert command("report", "run", "--require", "none")[0] == 0
    assert "<h2>Limits" not in report.read_text()
    assert command("report", "run", "--require", "Eye:dice>=1")[0] == 2
    assert len(sv.Results.load("run").limits) == 3
    assert command(*score, "-m", "surface_dice", "--require", "none")[0] == 0
    assert sv.Results.load("run").limits == []


def test_limits_are_saved_with_results_that_were_in_memory(tmp_path):
    results = evaluate()
    results.set_limits("Lens_L:DSC>=0.7")
    assert results.filter(case="good").check_limits().passed
    results.save(tmp_path / "run")
    assert sv.Results.load(tmp_path / "run").limits == ["Lens_L:dice>=0.7"]


def test_an_outdated_pass_is_marked_and_is_not_met(cohort, command, tmp_path):
    assert command(*cohort, "--require", "Brainstem:dice>=0.9", "--out", "run")[0] == 0
    results = sv.Results.load("run")
    results.set_verdict("good", 1, "acceptable", note="<b>fine", reviewer="AB")
    np.save(tmp_path / "unet" / "good.npy", draw(1, 1, 1))
    check = results.check_limits()
    assert (check.passed, check.table["inputs changed"].tolist()) == (False, [True] + [False] * 3)
    first, second, *_ = sv.report.html(results).split("<article")[1:]
    assert ("<s>✓ Pass</s>" in first, "Outdated" in first, "Outdated" in second) == (
        True,
        True,
        False,
    )
    assert "Verdict of AB: <s>acceptable</s>" in first
    assert "&lt;b&gt;fine" in first
    assert "fine" not in sv.report.html(results, with_notes=False).split("<article")[1]
