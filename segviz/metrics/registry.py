"""Every metric by name, and the specs that select them."""

from contextlib import suppress
from dataclasses import fields

from segviz.core.errors import InputError
from segviz.metrics.base import Agreement, Metric
from segviz.metrics.boundary import ASSD, HD, HD95, SurfaceDice
from segviz.metrics.localisation import Hit, PeakHit, PredictedArea
from segviz.metrics.overlap import MCC, Dice, IoU, Precision, Recall, Tversky, VolumeError
from segviz.metrics.soft import AUC, AveragePrecision, SoftDice, SoftIoU
from segviz.metrics.topology import BettiError, ClDice, ObjectF1

_KINDS: list[type[Metric]] = [
    Dice, IoU, Precision, Recall, MCC, Tversky, VolumeError, ClDice, SurfaceDice, HD, HD95, ASSD,
    ObjectF1, BettiError, SoftDice, SoftIoU, AUC, AveragePrecision, Hit, PeakHit, PredictedArea,
]  # fmt: skip
METRICS = {kind.name: kind for kind in _KINDS}


MAP_SPECS = (
    "soft_dice",
    "soft_iou",
    "auc",
    "average_precision",
    "hit",
    "peak_hit",
    "predicted_area",
)


def list_default_specs(has_tau: bool) -> list[str]:
    return ["dice", "iou", "cldice", *["surface_dice"] * has_tau, "hd95", "assd"]


def parse_metric(spec: str, smooth: float = 0) -> Metric:
    """The metric of a spec such as ``tversky:alpha=0.7``. Its own ``smooth`` wins."""
    name, _, arguments = spec.partition(":")
    kind = METRICS.get(name.strip().lower())
    if kind is None:
        raise InputError(f"There is no metric {name!r}. Choose from {', '.join(METRICS)}.")
    known = [entry.name for entry in fields(kind)]
    values: dict[str, object] = {"smooth": smooth} if issubclass(kind, Agreement) else {}
    for argument in filter(str.strip, arguments.split(",")):
        key, equals, text = (part.strip() for part in argument.partition("="))
        if not equals or key not in known:
            takes = ", ".join(f"{entry}=…" for entry in known) or "no parameters"
            raise InputError(f"Cannot use {argument!r} in {spec!r}: {kind.name} takes {takes}.")
        values[key] = _parse_parameter(text)
    return kind(**values)


def _parse_parameter(text: str) -> int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text
