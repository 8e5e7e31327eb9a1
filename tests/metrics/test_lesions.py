"""Lesion-wise scores, against hand counts, a plain implementation and the challenge's own."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

import segviz as sv
from tests.support import boxed

LARGE, SMALL = np.s_[2:12, 2:12], np.s_[20:22, 20:22]


def test_a_small_lesion_weighs_as_much_as_a_large_one():
    pair = sv.Pair(boxed((30, 30), LARGE, SMALL), boxed((30, 30), LARGE, np.s_[26:28, 2:4]))
    assert sv.LesionDice()(pair).value == 1 / 3
    assert sv.LesionDice(min_size=4)(pair).value == 1 / 2
    assert sv.LesionHD95(penalty=30)(pair).value == 20
    assert "no penalty" in sv.LesionHD95()(pair).reason


def test_the_least_size_is_in_the_masks_unit():
    pair = sv.Pair(boxed((30, 30), LARGE, SMALL), boxed((30, 30), LARGE), spacing=2)
    assert [sv.LesionDice(min_size=size)(pair).value for size in (15, 16)] == [0.5, 1]
    assert math.isnan(sv.LesionDice(min_size=400)(pair).value)


@pytest.mark.parametrize("seed", range(12))
def test_lesions_are_those_of_a_plain_implementation(seed):
    rng, dilation, least = np.random.default_rng(seed), seed % 3, seed % 4
    reference, prediction = (
        ndimage.binary_dilation(rng.random((14, 15, 16)) < 0.002)
        | (rng.random((14, 15, 16)) < 0.002)
        for _ in range(2)
    )

    def grow(mask):
        cross = ndimage.generate_binary_structure(3, 2)
        return ndimage.binary_dilation(mask, cross, dilation) if dilation else mask

    (grown, count), (pieces, total) = (
        ndimage.label(x, np.ones((3, 3, 3))) for x in (grow(reference), prediction)
    )
    scores, touched = [], set()
    for number in range(1, count + 1):
        lesion = reference & (grown == number)
        near = set(pieces[grow(lesion)]) - {0}
        touched |= near
        partner = np.isin(pieces, list(near))
        if lesion.sum() > least:
            scores.append(2 * (lesion & partner).sum() / (lesion.sum() + partner.sum()))
    expected = sum(scores) / (len(scores) + total - len(touched))
    assert sv.LesionDice(dilation, least)(sv.Pair(reference, prediction)).value == pytest.approx(
        expected
    )


def test_brats_counts_two_empty_masks_as_perfect_and_takes_3_or_4():
    oedema = np.pad(np.full((6, 6, 6), 2, np.uint8), 5)
    old, new = (np.pad(np.full((6, 6, 6), label, np.uint8), 5) for label in (4, 3))
    results = sv.evaluate([oedema, old, old], [oedema, new, oedema], protocol="brats23", spacing=1)
    enhancing = results.table.query("name == 'ET'")
    assert enhancing["status"].tolist() == ["both empty", "ok", "missed"]
    summary = results.summary(by_label=True).set_index("name").loc["ET"]
    assert summary[["n", "lesion_dice", "lesion_hd95", "dice", "hd95"]].tolist() == pytest.approx(
        [3, 2 / 3, 374 / 3, 2 / 3, 374 / 3]
    )


def test_the_challenges_numbers_are_reproduced(real_data):
    folder = real_data / "brats"
    results = sv.evaluate(folder / "mav", folder / "isen-20", protocol="brats23")
    table = results.table.set_index(["case", "name"])
    for row in pd.read_csv(folder / "expected.csv").to_dict("records"):
        ours = table.loc[row["case"], row["Labels"]]
        theirs = ["LesionWise_Score_Dice", "LesionWise_Score_HD95", "Legacy_Dice", "Legacy_HD95"]
        scores = ours[["lesion_dice", "lesion_hd95", "dice", "hd95"]].tolist()
        assert scores == pytest.approx([row[name] for name in theirs])
        own = results.objects.query("case == @row['case'] and name == @row['Labels']")
        counts = own.groupby(["role", "outcome"]).size()
        kinds = ("reference", "matched"), ("prediction", "spurious"), ("reference", "missed")
        assert [counts.get(x, 0) for x in kinds] == [row[f"Num_{x}"] for x in ("TP", "FP", "FN")]


def test_the_speck_that_halves_a_lesion_wise_score_is_the_first_finding():
    pair = sv.Pair(boxed((30, 30), LARGE), boxed((30, 30), LARGE, (13, 13)))
    explanation = sv.explain(pair, "lesion_dice")
    assert str(explanation.findings[0].kind) == "spurious object"
    assert explanation.effect(explanation.findings[0]) == {"lesion_dice": 0.5}
