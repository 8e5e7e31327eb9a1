"""A limit on a score: of one organ in every case, or of a model's mean."""

import math
import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass

from segviz.core.errors import InputError
from segviz.core.grid import MILLIMETRES_PER
from segviz.core.messages import Option
from segviz.core.surface import TAU_SLACK
from segviz.metrics.base import Metric
from segviz.metrics.registry import METRICS, parse_metric
from segviz.metrics.tolerance import UNITS
from segviz.scoring.organ_table import ANY_ORGAN, CUBIC_MILLIMETRES_PER, NUMBER, UNIT, Amount

RELATION = r"[<>]=?|[≤≥]"
_TYPED = re.compile(rf"(.+?)\s*({RELATION})\s*({NUMBER}\s*(?:{UNIT})?)")
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_SIGNS = {">=": "≥", "<=": "≤"}
_ABBREVIATIONS = {
    "dsc": "dice",
    "jaccard": "iou",
    "nsd": "surface_dice",
    "sdsc": "surface_dice",
    "surfacedsc": "surface_dice",
    "95hd": "hd95",
    "hausdorff": "hd",
}
_ROUNDING = 1e-12

OwnMetrics = Mapping[str, Metric]
"""The metrics that a user wrote, by their column."""


@dataclass(frozen=True)
class Limit:
    """``organ`` is a name, a label's number, ``*`` for any organ, or empty for the mean.

    ``unit`` is that of the bound, if it was stated.
    """

    organ: str
    spec: str
    relation: str
    bound: float
    unit: str = ""

    @classmethod
    def of(cls, text: str, own: OwnMetrics) -> "Limit":
        """Read from the right, where the grammar is fixed, so that a name may hold any sign."""
        parts = _TYPED.fullmatch(text.strip())
        if parts is None:
            raise InputError(
                'A limit is a metric and a bound, in quotes: "Brainstem:dice>=0.8" for an organ in '
                f'every case, or "dice>=0.85" for the mean; not {text!r}.'
            )
        pieces = parts[1].removesuffix(":").split(":")
        length = 2 if "=" in pieces[-1] else 1  # only a metric's parameters hold this sign
        organ, spec = ":".join(pieces[:-length]).strip(), ":".join(pieces[-length:]).strip()
        if len(pieces) > length and not organ:
            raise InputError(f"{text!r} names no organ before its colon.")
        return cls.make(organ, spec, parts[2], Amount.of(parts[3]), own)

    @classmethod
    def make(
        cls, organ: str, title: str, relation: str, amount: Amount, own: OwnMetrics
    ) -> "Limit":
        """Without a relation, the bound is the worst score that passes."""
        spec = find_spec(title, own) or title
        metric = own.get(spec) or parse_metric(spec)
        if not (relation or (metric.is_quality and metric.has_direction)):
            raise InputError(f"a limit on {spec} must say >= or <=.")
        relation = relation or (">=" if metric.is_higher_better else "<=")
        relation = relation.replace("≥", ">=").replace("≤", "<=")
        is_share = metric.is_signed or math.isfinite(metric.best - metric.worst)
        if amount.unit == "%" and is_share and not (metric.is_length or metric.is_whole):
            amount = Amount(amount.number / 100)
        if metric.is_size and (factor := CUBIC_MILLIMETRES_PER.get(amount.unit.lower())):
            amount = Amount(amount.number * factor, "mm³")
        elif amount.unit and not (metric.is_length and amount.unit in UNITS):
            raise InputError(
                f"{spec} is not given in {amount.unit}. Write the limit as the table of scores "
                "would show it."
            )
        limit = cls(organ, spec, relation, float(amount.number), amount.unit)
        if not math.isfinite(limit.bound):
            raise InputError(f"{spec} needs a finite limit, not {amount.number}.")
        if organ:
            limit._check_scale(metric)
        return limit

    def __str__(self) -> str:
        """The typed form, which reads back as the same limit."""
        start = f"{self.organ}:" if self.organ else ""
        return f"{start}{self.spec}{self.relation}{format_bound(self.bound)}{self.unit}"

    @property
    def is_lower(self) -> bool:
        return self.relation.startswith(">")

    @property
    def is_default(self) -> bool:
        return self.organ == ANY_ORGAN

    def convert_bound(self, unit: str) -> float:
        """Give the bound in the unit of the score. A model without scores has none."""
        if not unit or self.unit in ("", unit):
            return self.bound
        if not {self.unit, unit} <= MILLIMETRES_PER.keys():
            raise InputError(
                f"The limit {self} is in {self.unit}, but the masks are in {unit}. "
                "Change the limit, or score with ",
                Option("spacing"),
                ".",
            )
        return float(f"{self.bound * MILLIMETRES_PER[self.unit] / MILLIMETRES_PER[unit]:.15g}")

    def _check_scale(self, metric: Metric) -> None:
        """Refuse what every organ would pass, or none, such as a Dice of 80."""
        if metric.is_signed and self.is_lower:
            raise InputError(
                f"{self} cannot be used, as a limit on {self.spec} bounds its size in both "
                f"directions. Write {self.spec}<=0.1 for −0.1 to 0.1."
            )
        low, high = sorted((metric.best, metric.worst))
        if metric.has_direction and not low <= self.bound <= high:
            raise InputError(
                f"{self} is outside the scale of {self.spec}, which runs from {low:g} to {high:g}."
            )


def find_spec(title: str, own: OwnMetrics) -> str | None:
    """Find the spec that is meant by a title such as ``Surface Dice`` or ``DSC``."""
    if title in own:
        return title
    name, colon, parameters = title.partition(":")
    known = {x.replace("_", ""): x for x in METRICS} | _ABBREVIATIONS
    found = known.get(re.sub(r"(?<=\w)[\s_-]+", "", name.strip().lower()))
    return found and f"{found}{colon}{parameters}"


def is_within(value: float, relation: str, bound: float) -> bool:
    return bool(_COMPARISONS[relation](value, bound))


def snap_to_bound(value: float, bound: float, metric: Metric) -> float:
    """Give the bound for a value that only the computer's rounding sets apart from it.

    Headers store spacing in single precision, so three steps of 1.2 mm exceed 3.6 mm.
    """
    slack = TAU_SLACK - 1 if metric.is_length or metric.is_size else _ROUNDING
    is_tie = math.isclose(abs(value) if metric.is_signed else value, bound, rel_tol=slack)
    return math.copysign(bound, value) if is_tie else value


def format_bound(bound: float) -> str:
    return repr(bound).removesuffix(".0")


def format_relation(relation: str) -> str:
    return _SIGNS.get(relation, relation)


def format_beside(value: float, bound: float, decimals: int = 3) -> str:
    """Write a value with as many decimals as show on which side of the bound it lies."""

    def find_side(number: float) -> tuple[bool, bool]:
        return abs(number) < abs(bound), abs(number) > abs(bound)

    texts = (f"{value:.{count}f}" for count in range(decimals, 18))
    return next((x for x in texts if find_side(float(x)) == find_side(value)), repr(value))
