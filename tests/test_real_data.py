"""Other people's masks, against other people's tools."""

import pandas as pd
import pytest

import segviz as sv

METRICS = ["dice", "iou", "cldice", "surface_dice", "hd", "hd95", "assd"]


@pytest.mark.parametrize(
    ("folder", "rows"),
    [("retina", 28), ("hippocampus", 104), ("head_neck", 41), ("abdomen", 41), ("spine", 14)],
)
def test_expected_values(real_data, folder, rows):
    answers = pd.read_csv(real_data / "expected.csv")
    answers = answers[answers["reference"].str.startswith(folder)]
    assert len(answers) == rows
    metrics = [metric for metric in METRICS if answers[metric].notna().any()]
    for (reference, prediction, tau), expected in answers.groupby(
        ["reference", "prediction", "tau"]
    ):
        table = sv.score(real_data / reference, real_data / prediction, metrics, tau=tau).table
        assert list(table["label"]) == list(expected["label"])
        assert table[metrics].to_numpy() == pytest.approx(expected[metrics].to_numpy(), abs=1e-6)
