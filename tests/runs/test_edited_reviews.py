"""What a person or a spreadsheet does to an exported file is taken rightly, or refused by line."""

import io

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.runs.test_verdicts import MOVED, SQUARE, TWO, list_verdicts, upload

REVIEW, TABLE = sv.Results.export_review, sv.Results.to_csv


def score(*cases):
    """Each case has other scores."""
    masks = {case: np.roll(TWO, shift, 0) for shift, case in enumerate(cases)}
    return sv.evaluate(dict.fromkeys(cases, TWO), masks, "dice")


def open_sheet(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def take(results, sheet):
    return results.import_review(upload(sheet.to_csv(index=False)))


@pytest.mark.parametrize(("export", "note"), [(REVIEW, "note"), (TABLE, "verdict note")])
def test_an_edit_is_taken_although_its_time_is_the_same(export, note):
    results = score("a")
    results.set_verdict("a", 1, "unsure", note=" two\r\nlines ", reviewer="AB")
    sheet = open_sheet(export(results))
    assert take(results, sheet) == 0
    for cells in (["model wrong", "edited"], ["model wrong", "again"], ["", ""]):
        sheet.loc[0, ["verdict", note]] = cells
        assert take(results, sheet) == 1
        assert list_verdicts(results, "verdict", "note") == ([cells] if cells[0] else [])


def test_an_edited_review_outlasts_its_original_and_gives_way_to_nothing_in_silence():
    results = score("a")
    results.set_verdict("a", 1, "unsure", reviewer="AB")
    sheet = open_sheet(REVIEW(results))
    edited = sheet.assign(verdict="acceptable")
    assert (take(results, edited), take(results, sheet)) == (1, 0)
    results.set_verdict("a", 1, "model wrong", reviewer="AB")
    with pytest.raises(sv.InputError, match="line 2 was edited"):
        take(results, edited)


@pytest.mark.parametrize("cells", [{"label": "2"}, {"case": "b"}])
def test_a_line_of_a_review_cannot_be_copied_to_another_row(cells):
    results = score("a", "b")
    results.set_verdict("a", 1, "unsure")
    sheet = open_sheet(REVIEW(results))
    with pytest.raises(sv.InputError, match="line 3 was not exported"):
        take(results, pd.concat([sheet, sheet.assign(verdict="acceptable", **cells)]))


def test_cells_of_a_table_that_contradict_each_other_are_refused():
    results = score("a")
    results.set_verdict("a", 1, "unsure", reviewer="AB")
    single = open_sheet(TABLE(results))[:1]
    results.set_verdict("a", 1, "acceptable", note="fine", reviewer="CD")
    several, edited = open_sheet(TABLE(results))[:1], single.assign(verdict="model wrong")
    for sheet, complaint in [
        (several.assign(verdict="model wrong"), "line 2 has another verdict than"),
        (several.assign(**{"verdict note": "mine"}), "line 2 has another verdict note than"),
        (pd.concat([single, edited]), "line 3 and line 2"),
        (edited.assign(**{"verdict time": ""}), "line 2 was edited"),
    ]:
        with pytest.raises(sv.InputError, match=complaint):
            take(results, sheet)
    assert list_verdicts(results, "verdict") == [["unsure"], ["acceptable"]]


@pytest.mark.parametrize("export", [REVIEW, TABLE])
def test_a_case_that_a_spreadsheet_has_renamed_is_never_taken_for_another(export):
    saved_as = {"001": "1", "1.10": "1.1", "1.1": "1.1", "1e5": "1.00E+05", "3-4": "04-Mar"}
    theirs, ours, cases = score(*saved_as), score(*saved_as), list(saved_as)
    for case in cases:
        theirs.set_verdict(case, 1, "unsure", note=f"on {case}")
    sheet = open_sheet(export(theirs))
    sheet["case"] = sheet["case"].map(saved_as)
    if export is TABLE:
        with pytest.raises(sv.InputError, match="line 10 has the case '04-Mar'"):
            take(ours, sheet)
        sheet, cases = sheet[:8], cases[:4]
    take(ours, sheet)
    assert list_verdicts(ours, "case", "note") == [[case, f"on {case}"] for case in cases]


def test_kappa_counts_a_wrong_reference_once():
    """Of 4 rows they agree on 2, and chance gives 6 of 16: (8 - 6) / (16 - 6)."""
    results = sv.evaluate([SQUARE] * 4, {"unet": [MOVED] * 4, "swin": [SQUARE] * 4}, "dice")
    yes, no, wrong = "acceptable", "model wrong", "reference wrong"
    for case, pair in enumerate([(wrong, wrong), (yes, no), (no, yes), (yes, yes)]):
        for reviewer, verdict in zip("AB", pair, strict=True):
            results.set_verdict(case, 1, verdict, model="unet", reviewer=reviewer)
    assert results.reviewer_agreement().to_numpy().tolist() == [["A", "B", 4, 2, 0.2]]
