import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.support import boxed, folders

SQUARE = boxed((20, 20), np.s_[5:15, 5:15])
TWO = SQUARE + boxed((20, 20), np.s_[17:, :], value=2)
VERDICT = ["verdict", "verdict note"]


def tabulate_cases(tmp_path, manifest, models=1):
    cases = dict.fromkeys(["007", "008", "009"], (SQUARE,) * (1 + models))
    reference, *predictions = folders(tmp_path, cases)
    (tmp_path / "m.csv").write_text(manifest)
    return sv.evaluate(reference, predictions, "dice", manifest=tmp_path / "m.csv").cases


def test_cases_has_the_files_and_typed_columns(tmp_path):
    manifest = (
        "case,age,thickness,patient,site\n007,61,2.5,001,none\n008,NA,1,002,B\n009,40,,003,\n"
    )
    cases = tabulate_cases(tmp_path, manifest, models=2)
    files = ["reference", "unet prediction", "swin prediction"]
    assert list(cases) == ["case", *files, "age", "thickness", "patient", "site"]
    assert cases["swin prediction"][1] == str(tmp_path / "swin" / "008.npy")
    assert list(cases["case"]) == ["007", "008", "009"]
    assert cases["age"].equals(pd.Series([61, None, 40], dtype="Int64"))
    assert cases["thickness"].equals(pd.Series([2.5, 1, np.nan]))
    assert list(cases["patient"]) == ["001", "002", "003"]
    assert list(cases["site"].fillna("?")) == ["none", "B", "?"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2,5", "1", "0,625"], [2.5, 1, 0.625]),
        (["1,250", "3", "2,500"], ["1,250", "3", "2,500"]),
        (["1.5E-02", "-2", ".5"], [0.015, -2, 0.5]),
        (["1.2.840.1", "2", "3"], ["1.2.840.1", "2", "3"]),
        (["12345678901234567890", "2", "3"], ["12345678901234567890", "2", "3"]),
    ],
)
def test_a_column_is_numeric_only_where_that_is_sure(tmp_path, cells, expected):
    lines = [f"{case};{cell}" for case, cell in zip(["007", "008", "009"], cells, strict=True)]
    assert list(tabulate_cases(tmp_path, "\n".join(["case;x", *lines]))["x"]) == expected


def test_a_column_that_differs_between_models_stands_once_per_model(tmp_path):
    folders(tmp_path, {"a": (SQUARE,) * 3})
    (tmp_path / "m.csv").write_text(
        "model,reference,prediction,score,site\n"
        "unet,labels/a.npy,unet/a.npy,0.2,B\nswin,labels/a.npy,swin/a.npy,0.7,B\n"
    )
    (row,) = sv.evaluate(manifest=tmp_path / "m.csv").cases.iloc[:, 4:].to_dict("records")
    assert row == {"unet score": 0.2, "swin score": 0.7, "site": "B"}


def test_a_verdict_lands_on_its_row_and_changes_only_what_is_given():
    models = {"unet": {"a": TWO, "b": SQUARE}, "swin": {"a": TWO, "b": SQUARE}}
    results = sv.evaluate({"a": TWO, "b": SQUARE}, models, "dice", names={2: "Left lens"})
    results.set_verdict("a", "lens_left", "unsure", note="faint", model="swin")
    results.set_verdict("a", np.int64(2), "model wrong", model="swin")
    results.set_verdict("b", 2, note="rightly absent", model="unet")
    table = results.with_verdicts()
    given = table[table["verdict note"] != ""][["model", "case", "label", *VERDICT]]
    assert given.to_numpy().tolist() == [
        ["unet", "b", 2, "", "rightly absent"],
        ["swin", "a", 2, "model wrong", "faint"],
    ]


@pytest.mark.parametrize(
    ("arguments", "model", "complaint"),
    [
        (("a", 1, "unsure"), None, "Choose one with model="),
        (("a", 1, "unsure"), "vit", "This run has unet, swin"),
        (("z", 1, "unsure"), "unet", "no scores for a case 'z'"),
        (("a", 3, "unsure"), "unet", "3 is not one label of the case a"),
        (("a", 1, "bad"), "unet", "A verdict is one of"),
        (("a", 1, "unsure"), "swin", "has no scores. The grids differ"),
    ],
)
def test_a_verdict_on_no_row_is_refused(arguments, model, complaint):
    results = sv.evaluate({"a": SQUARE}, {"unet": {"a": SQUARE}, "swin": {"a": SQUARE[1:]}}, "dice")
    with pytest.raises(sv.InputError, match=complaint):
        results.set_verdict(*arguments, model=model)


def test_verdicts_given_before_and_after_saving_are_all_in_the_run(tmp_path):
    results = sv.evaluate([SQUARE] * 2, [SQUARE] * 2, "dice")
    results.set_verdict("0", 1, "unsure")
    results.save(tmp_path / "run")
    results.set_verdict(1, 1, "acceptable")
    results.set_verdict("0", 1, "model wrong")
    saved = sv.Results.load(tmp_path / "run").with_verdicts()
    assert list(saved["verdict"]) == ["model wrong", "acceptable"]


def test_an_attempt_that_scored_nothing_binds_no_later_one(tmp_path, command):
    paths = [each / "a.npy" for each in folders(tmp_path, {"a": (SQUARE, SQUARE[::2, ::2])})]
    assert command("score", *paths, "--out", tmp_path / "run")[0] == 2
    assert command("score", *paths, "--out", tmp_path / "run", "--resample")[0] == 0


def test_a_run_without_findings_has_costs_and_a_report():
    results = sv.evaluate([SQUARE] * 2, [SQUARE] * 2)
    assert results.costs().empty
    assert "No error is deep or large enough" in sv.report.html(results)
