"""A verdict stays on what was judged, says when that has changed, and travels whole."""

import io
import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from segviz.io.file import File
from segviz.results import share_scores
from segviz.runs.verdicts import Verdicts, get_default_reviewer
from tests.support import boxed, folders, npy

SQUARE = boxed((30, 30), np.s_[5:15, 5:15])
MOVED = np.roll(SQUARE, 2, 0)
APART = np.roll(SQUARE, 14, 1)
TWO = SQUARE + 2 * APART


def list_verdicts(results, *columns):
    return results.verdicts[list(columns)].astype(object).replace({pd.NA: None}).to_numpy().tolist()


def upload(text):
    return File("review.csv", content=text.encode())


def read_csv(results):
    return pd.read_csv(io.StringIO(results.to_csv()), dtype=str, keep_default_na=False)


def test_reviewers_keep_their_own_verdicts_and_disagree_plainly():
    results = sv.score(SQUARE, MOVED, "dice")
    assert results.verdicts.empty
    results.set_verdict("case", 1, "unsure", note="faint", reviewer="CD")
    results.set_verdict("case", 1, "acceptable", note="fine", reviewer="AB")
    (row,) = results.with_verdicts().to_dict("records")
    assert row["verdict"] == "disputed (AB: acceptable; CD: unsure)"
    assert (row["verdict note"], row["reviewer"]) == ("AB: fine\nCD: faint", "AB; CD")
    assert abs(pd.Timestamp.now("UTC") - pd.Timestamp(row["verdict time"])).seconds < 60
    results.set_verdict("case", 1, note="mine")
    assert get_default_reviewer() in set(results.verdicts["reviewer"])


@pytest.mark.parametrize("is_saved", [False, True])
def test_threads_lose_no_verdict_and_no_note(tmp_path, is_saved):
    results = sv.evaluate([TWO] * 10, [TWO] * 10, "dice", out=tmp_path if is_saved else None)
    changes = [{"verdict": "unsure"}, {"note": "seen"}]
    work = [(case, label, each) for case in range(10) for label in (1, 2) for each in changes]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda each: results.set_verdict(*each[:2], **each[2]), work))
    assert list_verdicts(results, "verdict", "note") == [["unsure", "seen"]] * 20


def test_only_a_verdict_confirms_a_verdict(tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE, MOVED), "b": (SQUARE, MOVED)})
    first = sv.evaluate(*paths, "dice", out=tmp_path / "run")
    first.set_verdict("a", 1, "model wrong")
    assert "inputs changed" not in read_csv(first)
    npy(paths[1] / "a.npy", np.roll(SQUARE, -2, 0))  # which has the same counts
    assert list_verdicts(first, "outdated") == [[True]]
    assert list(read_csv(first)["inputs changed"]) == ["True", "False"]
    assert (first.changed(case="a"), first.changed("b")) == ({("unet", "a"): ["prediction"]}, {})
    again = sv.evaluate(*paths, "dice", out=tmp_path / "run")
    again.set_verdict("a", 1, note="later")
    assert list_verdicts(again, "outdated") == [[True]]
    again.set_verdict("a", 1, "model wrong")
    assert list_verdicts(again, "verdict", "note", "outdated") == [["model wrong", "later", False]]


def test_another_threshold_outdates_only_the_rows_that_it_changes():
    maps, verdicts = [0.9 * SQUARE, 0.9 * SQUARE + 0.4 * APART], Verdicts()
    first = share_scores(sv.evaluate([SQUARE] * 2, maps, "dice"), verdicts)
    for case in "01":
        first.set_verdict(case, 1, "acceptable")
    lower = share_scores(sv.evaluate([SQUARE] * 2, maps, "dice", threshold=0.3), verdicts)
    assert list_verdicts(lower, "case", "outdated") == [["0", False], ["1", True]]


def test_a_list_in_another_order_marks_its_verdicts_and_notes():
    verdicts = Verdicts()
    first = share_scores(sv.evaluate([SQUARE, APART], [SQUARE, APART], "dice"), verdicts)
    first.set_verdict(0, 1, "acceptable")
    first.set_verdict(1, 1, note="only a note")
    for masks, is_outdated in [([SQUARE, APART, MOVED], False), ([APART, SQUARE], True)]:
        again = share_scores(sv.evaluate(masks, masks, "dice"), verdicts)
        assert list(again.verdicts["outdated"]) == [is_outdated] * 2


@pytest.mark.parametrize(
    ("options", "label"),
    [
        ({}, 2),
        ({"names": {1: "spleen", 2: "liver"}}, 2),
        ({"labels": [2]}, 2),
        ({"map": "1=2,2=1", "map_reference": "1=2,2=1"}, 1),
    ],
)
def test_a_verdict_stays_on_its_stored_value(options, label):
    verdicts = Verdicts()
    first = share_scores(sv.score(TWO, TWO, "dice", names={1: "liver", 2: "spleen"}), verdicts)
    first.set_verdict("case", "spleen", "unsure")
    again = share_scores(sv.score(TWO, TWO, "dice", **options), verdicts)
    assert list_verdicts(again, "label", "outdated") == [[label, False]]


def test_a_wrong_reference_is_wrong_for_every_model(tmp_path):
    reference, *models = folders(tmp_path, {"a": (SQUARE, MOVED, SQUARE)})

    def score():
        return sv.evaluate(reference, models, "dice", out=tmp_path / "run")

    results = score()
    results.set_verdict("a", 1, "reference wrong", model="unet", reviewer="AB")
    results.set_verdict("a", 1, "reference wrong", model="unet", reviewer="CD")
    results.set_verdict("a", 1, "acceptable", model="swin", reviewer="CD")
    assert list_verdicts(results, "model", "reviewer", "verdict", "given_for")[2:] == [
        ["swin", "AB", "reference wrong", "unet"],
        ["swin", "CD", "acceptable", "swin"],
    ]
    npy(models[0] / "a.npy", APART)
    assert not score().verdicts["outdated"].any()
    npy(reference / "a.npy", MOVED)
    assert list(score().verdicts["outdated"]) == [True] * 4
    results = score()
    results.set_verdict("a", 1, "reference wrong", model="swin", reviewer="AB")
    assert list(results.verdicts["outdated"]) == [False, True, False, True]
    results.set_verdict("a", 1, "", model="swin", reviewer="AB")
    assert set(results.verdicts["reviewer"]) == {"CD"}


def test_a_verdict_without_a_row_is_still_exported(tmp_path):
    paths = folders(tmp_path, {"a": (TWO, TWO), "b": (SQUARE,) * 2, "c": (3 * SQUARE,) * 2})
    first = sv.evaluate(*paths, "dice", out=tmp_path / "run")
    for case, label in [("a", 2), ("b", 1), ("c", 3)]:
        first.set_verdict(case, label, "unsure", note=f"on {case}")
    folders(tmp_path, {"a": (TWO, TWO[1:]), "c": (SQUARE,) * 2})
    (paths[1] / "b.npy").unlink()
    again = sv.evaluate(*paths, "dice", out=tmp_path / "run")
    assert sorted(list_verdicts(again, "case", "label", "outdated")) == [
        ["a", 2, True],
        ["b", 1, True],
        ["c", 3, True],
    ]
    assert again.with_verdicts().index.equals(again.table.index)
    assert [(x["case"], x["status"], x["verdict note"]) for x in json.loads(again.to_json())] == [
        ("a", "failed", "on a"),
        ("c", "ok", ""),
        ("c", "not scored", "on c"),
        ("b", "not scored", "on b"),
    ]


def test_kappa_is_that_of_a_table_worked_by_hand():
    """Of 50 rows they agree on 35, and chance gives 25: (35 - 25) / (50 - 25)."""
    mask = np.arange(1, 51).reshape(5, 10)
    results, (yes, no) = sv.score(mask, mask, "dice", values="labels"), ("acceptable", "unsure")
    pairs = [(yes, yes)] * 20 + [(yes, no)] * 5 + [(no, yes)] * 10 + [(no, no)] * 15
    for label, pair in enumerate(pairs, 1):
        for reviewer, verdict in zip("AB", pair, strict=True):
            results.set_verdict("case", label, verdict, reviewer=reviewer)
    results.set_verdict("case", 1, yes, reviewer="C")
    first, second, _ = results.reviewer_agreement().to_numpy().tolist()
    assert first == ["A", "B", 50, 35, 0.4]
    assert (second[:4], math.isnan(second[4])) == (["A", "C", 1, 1], True)


NOTES = [
    "=1+1",
    "'=1",
    " a ",
    "a\r\nb\rc\n",
    '"a"',
    "a;b,c\t|",
    "\0",
    "한국 😀\x85",
    "\\n",
    "x" * 200_000,
]


def test_a_review_comes_back_exactly_and_the_newest_wins():
    masks = {f"{index:03}": SQUARE for index in range(len(NOTES))}
    theirs, ours = (sv.evaluate(masks, masks, "dice") for _ in range(2))
    for case, note in zip(masks, NOTES, strict=True):
        theirs.set_verdict(case, 1, "unsure", note=note, reviewer="@AB")
    older = theirs.export_review()
    assert ",=" not in older
    assert ours.import_review(upload(older.replace(",001,", ",1,"))) == len(NOTES)
    assert ours.verdicts.equals(theirs.verdicts)
    assert list(ours.verdicts["note"]) == NOTES
    theirs.set_verdict("000", 1, "", note="", reviewer="@AB")
    ours.set_verdict("001", 1, "acceptable", reviewer="@AB")
    assert ours.import_review(upload(theirs.export_review())) == 1
    assert ours.import_review(upload(older)) == 0
    assert list_verdicts(ours, "case", "verdict")[:2] == [["001", "acceptable"], ["002", "unsure"]]


@pytest.mark.parametrize("export", [sv.Results.export_review, sv.Results.to_csv])
def test_an_import_keeps_reviewers_and_marks_and_refuses_other_references(export):
    def score(reference, last):
        models = {"unet": [MOVED, last], "swin": [SQUARE, SQUARE]}
        return sv.evaluate([reference] * 2, models, "dice")

    verdicts = Verdicts()
    share_scores(score(SQUARE, MOVED), verdicts).set_verdict(1, 1, "unsure", model="unet")
    theirs, ours = share_scores(score(SQUARE, SQUARE), verdicts), score(SQUARE, SQUARE)
    theirs.set_verdict(0, 1, "reference wrong", note="-5 mm", model="unet", reviewer="AB")
    theirs.set_verdict(0, 1, "acceptable", model="unet", reviewer="CD")
    assert ours.import_review(upload(export(theirs))) == 3
    assert ours.verdicts.equals(theirs.verdicts)
    assert list(ours.verdicts["outdated"]) == [False, False, True, False]
    with pytest.raises(sv.InputError, match="of other references"):
        score(APART, SQUARE).import_review(upload(export(theirs)))
    with pytest.raises(sv.InputError, match="is no review"):
        ours.import_review(upload("case,site\n0,A\n"))


def test_a_verdict_on_a_spurious_value_follows_it_under_a_map():
    verdicts = Verdicts()
    share_scores(sv.score(SQUARE, TWO, "dice"), verdicts).set_verdict("case", 2, "model wrong")
    mapped = share_scores(sv.score(SQUARE, TWO, "dice", map="2=7"), verdicts)
    assert list_verdicts(mapped, "label", "outdated") == [[7, False]]


def test_a_table_with_other_names_is_imported_by_number():
    theirs = sv.score(TWO, TWO, "dice", names={1: "liver", 2: "spleen"})
    theirs.set_verdict("case", "liver", "unsure")
    ours = sv.score(TWO, TWO, "dice", names={1: "spleen", 2: "liver"})
    ours.import_review(upload(theirs.to_csv().replace("prediction", "Prediction")))
    assert list_verdicts(ours, "label", "outdated") == [[1, False]]
