"""The samples of touching cells hold the faults that their descriptions name."""

from segviz.api import run_pipeline
from segviz.metrics.objects import Merges, Splits
from segviz.runs.pipeline import Pipeline
from segviz.ui.state.cases import list_samples
from segviz.ui.state.sample_cohorts import list_sample_cohorts


def test_the_scene_has_the_planted_merges_and_splits():
    (sample,) = (each for each in list_samples() if each.id == "touching")
    pair = sample.open(sample.read_options).pair(sample.label)
    assert len(pair.objects.objects.reference) == 90
    assert (Merges()(pair).value, Splits()(pair).value) == (9, 4)


def test_dice_prefers_the_model_that_merges_and_pq_the_other():
    (cohort,) = (each for each in list_sample_cohorts() if each.id == "cultures")
    table = run_pipeline(Pipeline(cohort.plan)).table
    assert table["status"].tolist() == ["ok"] * 20
    best = table.groupby("model")[["dice", "merges", "pq"]].mean().idxmax()
    assert best.tolist() == ["merging", "merging", "separating"]
