"""What a report says of probability maps: their thresholds, the sweep and the calibration."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.notes import NoteCode
from segviz.core.probability import HALF, format_threshold
from segviz.formatting.text import join_with_and
from segviz.metrics.overlap import Dice
from segviz.report.subject import Subject
from segviz.scoring.thresholds import find_best_threshold
from segviz.stats.calibration import CALIBRATION_CAVEAT, WHOLE
from segviz.stats.sweeps import TUNING_CAVEAT
from segviz.viz.palette import get_model_colour

_CUTS = {
    NoteCode.SCALED_THRESHOLD: "scaled to span 0 to 1 and cut above",
    NoteCode.THRESHOLD: "cut above",
}


@dataclass(frozen=True)
class Curve:
    """A line in the unit square. ``mark`` is where a vertical line stands."""

    name: str
    colour: str
    points: list[tuple[float, float]]
    is_dotted: bool = False
    mark: float | None = None


@dataclass
class MapSection:
    tuning: str
    sweep: list[Curve] = field(default_factory=list)
    thresholds: list[dict[str, Any]] = field(default_factory=list)
    reliability: list[Curve] = field(default_factory=list)
    calibration: list[dict[Any, Any]] = field(default_factory=list)
    refusal: str = ""
    sweep_caveat: str = TUNING_CAVEAT
    calibration_caveat: str = CALIBRATION_CAVEAT


def build_map_section(subject: Subject) -> MapSection | None:
    """A run without maps has none."""
    if not subject.info.has_maps:
        return None
    section = MapSection(subject.describe_tuning())
    with suppress(InputError):  # the models share no case
        _add_sweep(section, subject, subject.results.sweep(models=subject.models))
    if not section.sweep:
        return None
    try:
        section.calibration = subject.results.calibration(*subject.models).to_dict("records")
        bins = subject.results.reliability(*subject.models)
    except InputError as error:
        section.refusal = str(error)
        return section
    for (model, region), own in bins.groupby(["model", "region"], sort=False):
        points = list(zip(own["probability"], own["observed"], strict=True))
        colour = get_model_colour(str(model), subject.info.models)
        section.reliability.append(Curve(f"{model}, {region}", colour, points, region != WHOLE))
    return section


def _add_sweep(section: MapSection, subject: Subject, sweep: pd.DataFrame) -> None:
    for model in subject.models:
        own = sweep[sweep["model"] == model].dropna()
        curve = dict(zip(own["threshold"], own["dice"], strict=True))
        if curve and (best := find_best_threshold(curve, Dice())):
            used = subject.info.thresholds.get(model)
            colour = get_model_colour(model, subject.info.models)
            section.sweep.append(Curve(model, colour, list(curve.items()), mark=used))
            section.thresholds.append(
                {
                    "model": model,
                    "used": format_threshold(used),
                    "at_half": curve.get(HALF, float("nan")),
                    "best": format_threshold(best[0]),
                    "at_best": best[1],
                }
            )


def describe_thresholds(subject: Subject) -> Iterator[str]:
    """Give the sentences of the methods on how the maps became masks."""
    cuts: dict[str, list[str]] = {}
    for model in subject.models:
        codes = subject.info.note_codes.get(model, set())
        threshold = subject.info.thresholds.get(model)
        if cut := next((words for code, words in _CUTS.items() if code in codes), ""):
            cuts.setdefault(f"{cut} {format_threshold(threshold)}", []).append(model)
        if NoteCode.SOFTMAX in codes and subject.info.has_maps and threshold == HALF:
            cuts.setdefault("", []).append(model)
    for cut, models in cuts.items():
        whose = subject.shorten(f" of {join_with_and(models)}") if len(cuts) > 1 else ""
        if cut:
            yield f"Maps{whose} were {cut}."
        else:
            yield f"In softmax outputs{whose} each voxel took its likeliest class."
    detectors = [x for x in subject.models if x in subject.info.provenance.find_detectors()]
    for model in detectors:
        whose = subject.shorten(f" of {model}") if len(subject.models) > 1 else ""
        if least := subject.info.thresholds.get(model, default=0):
            yield f"Detections{whose} counted from a score of {format_threshold(least)}."
        else:
            yield f"All detections{whose} counted, whatever their score."
    yield subject.describe_tuning()
