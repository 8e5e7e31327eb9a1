"""Every metric of this package by name, and the specs that select them."""

import inspect
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module

from segviz import metrics
from segviz.core.errors import InputError
from segviz.metrics.base import Evidence, Metric
from segviz.metrics.custom import FunctionMetric, MetricLike

Parameters = Mapping[str, Mapping[str, object]]
"""Other defaults than the metrics' own, by the name of the metric and of the parameter."""


def _discover_metrics() -> Iterator[type[Metric]]:
    """Find the classes that state a formula of their own, so that none has to be listed."""
    for found in pkgutil.iter_modules(metrics.__path__):
        module = import_module(f"{metrics.__name__}.{found.name}")
        for kind in vars(module).values():
            is_metric = inspect.isclass(kind) and issubclass(kind, Metric)
            if is_metric and kind.__module__ == module.__name__ and vars(kind).get("formula"):
                yield kind


METRICS = {
    kind.name: kind
    for kind in sorted(_discover_metrics(), key=lambda kind: [*Evidence, None].index(kind.evidence))
}

INSTANCE_SPECS = (
    "dice", "object_f1", "pq", "sq", "splits", "merges",
    "objects_found", "objects_missed", "objects_spurious",
)  # fmt: skip
"""The default columns for instances."""

MAP_SPECS = (
    "soft_dice",
    "soft_iou",
    "auc",
    "average_precision",
    "hit",
    "peak_hit",
    "predicted_area",
)
"""The scores that a run keeps of every map, whichever metrics were asked for."""


def list_default_specs(has_tau: bool) -> list[str]:
    return drop_tau_specs(["dice", "iou", "cldice", "surface_dice", "hd95", "assd"], has_tau)


def drop_tau_specs(specs: list[str], has_tau: bool) -> list[str]:
    """Leave out the metrics that need a tolerance, unless there is one."""
    return [spec for spec in specs if has_tau or not (spec in METRICS and METRICS[spec].uses_tau)]


def is_built_in(metric: Metric) -> bool:
    """Whether the metric's spec brings it back, in any process and any later session."""
    return METRICS.get(metric.name) is type(metric)


def make_metric(
    given: MetricLike, smooth: float = 0, defaults: Parameters | None = None
) -> tuple[str, Metric]:
    """Return the column and the metric of a spec, a metric object or a function."""
    if isinstance(given, str):
        return given, parse_metric(given, smooth, defaults)
    if isinstance(given, Metric):
        if given.evidence not in (None, *Evidence):
            raise InputError(
                f"The evidence of {given.name} must be None or one of {', '.join(Evidence)}; "
                f"not {given.evidence!r}."
            )
        if defaults and given.name in defaults and is_built_in(given):
            # A saved run keeps only the column, which must bring back the same metric.
            return given.spec, parse_metric(given.spec, smooth, defaults)
        return given.spec, given.with_default_smooth(smooth)
    if isinstance(given, type):
        raise InputError(f"{given.__name__} is a class. Give an object of it: {given.__name__}().")
    if not callable(given):
        raise InputError(
            "A metric is a spec such as 'dice', an object such as Dice(), or a function of a "
            f"pair; not {given!r}."
        )
    metric = FunctionMetric(given)
    return metric.name, metric


def parse_metric(spec: str, smooth: float = 0, defaults: Parameters | None = None) -> Metric:
    """Make the metric of a spec such as ``tversky:alpha=0.7``. Its own parameters win."""
    name, _, arguments = spec.partition(":")
    kind = METRICS.get(name.strip().lower())
    if kind is None:
        raise InputError(f"There is no metric {name!r}. Choose from {', '.join(METRICS)}.")
    known = _list_parameters(kind)
    values = dict((defaults or {}).get(kind.name, {}))
    if "smooth" in known and (smooth or "smooth" not in values):
        values["smooth"] = smooth
    for argument in filter(str.strip, arguments.split(",")):
        key, equals, text = (part.strip() for part in argument.partition("="))
        if not equals or key not in known:
            takes = ", ".join(f"{entry}=…" for entry in known) or "no parameters"
            raise InputError(f"Cannot use {argument!r} in {spec!r}: {kind.name} takes {takes}.")
        values[key] = _parse_parameter(text)
    return kind(**values)


@cache
def _list_parameters(kind: type) -> tuple[str, ...]:
    return tuple(inspect.signature(kind).parameters)


def _parse_parameter(text: str) -> int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text
