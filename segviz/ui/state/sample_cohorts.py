"""The cohorts that come with segviz."""

from functools import cache

from segviz.api import plan_run
from segviz.io.options import ReadOptions
from segviz.scoring.settings import ScoreSettings
from segviz.ui.resources import find_bundled
from segviz.ui.state.cohorts import Cohort


@cache
def list_sample_cohorts() -> tuple[Cohort, ...]:
    root = find_bundled("sample_data")
    folder, films, cultures = root / "cohort", root / "attention", root / "cultures"
    manifest, settings = folder / "manifest.csv", ScoreSettings.of(tau=2)
    options = ReadOptions(spacing=1.4, names=folder / "dataset.json")
    predictions = {name: folder / name for name in ("unet", "swin", "observer2")}
    cardiac = "Synthetic cardiac MR slices with planted failures."
    return (
        Cohort(
            "cardiac",
            "Sample: two models on cardiac MR",
            plan_run(None, None, settings, options, manifest=manifest),
            description=cardiac,
        ),
        Cohort(
            "observer",
            "Sample: the same with a second observer",
            plan_run(
                folder / "labels", predictions, settings, options, folder / "images", manifest
            ).with_observers("observer2", None),
            description=cardiac,
        ),
        Cohort(
            "attention",
            "Sample: attention maps on chest films",
            plan_run(
                None,
                None,
                ScoreSettings.of(["dice", "iou", "hit", "peak_hit"]),
                ReadOptions(values="attention", resample=True, names={1: "finding"}),
                manifest=films / "manifest.csv",
            ),
            description="Synthetic chest films, each with a 14×14 attention map.",
        ),
        Cohort(
            "cultures",
            "Sample: touching cells, by two models",
            plan_run(
                cultures / "labels",
                {name: cultures / name for name in ("merging", "separating")},
                ScoreSettings.of(instances=True),
                ReadOptions(instances=True, names={1: "cells"}),
                cultures / "images",
            ),
            description="Synthetic cells. One model merges neighbours, and the other separates "
            "them but loses small cells.",
        ),
    )
