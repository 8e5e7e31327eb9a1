"""Dividing rows into subgroups by the values of a column, and finding a subgroup by its name."""

import math
import operator
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_numeric_dtype

from segviz.core.errors import InputError
from segviz.formatting.text import list_first

NO_VALUE = "(no value)"
_MOST_NUMBERS = 6  # more distinct numbers than this are cut into ranges
_QUARTILES = (0.25, 0.5, 0.75)
_RELATIONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_CONDITION = re.compile(r"(?:(\S+)\s+to\s+(?=<))?([<>]=?)\s*(\S+)")


def divide(values: pd.Series, cases: pd.Series, edges: Sequence[float] = ()) -> pd.Series:
    """Name each row's subgroup, as ordered categories. A range begins at each of the ``edges``."""
    if edges and not is_numeric_dtype(values):
        raise InputError(f"{values.name} holds text, so it cannot be cut into ranges.")
    if not edges and is_numeric_dtype(values) and values.nunique() > _MOST_NUMBERS:
        # A case weighs the same however many models and labels it has rows for.
        once = values[~pd.DataFrame({"case": cases, "value": values}).duplicated()]
        edges = _choose_edges(once.dropna().sort_values().tolist())
    if edges:
        ends = [-math.inf, *edges, math.inf]
        names = [_name_range(low, high) for low, high in pairwise(ends)]
        named = pd.cut(values.astype(float), ends, right=False, labels=names).astype(object)
    else:
        spelled = {value: _spell(value) for value in sorted(values.dropna().unique().tolist())}
        names, named = list(spelled.values()), values.astype(object).map(spelled)
    order = pd.CategoricalDtype(list(dict.fromkeys([*names, NO_VALUE])), ordered=True)
    filled = named.astype(object).where(named.notna(), NO_VALUE)
    return pd.Series(filled.astype(order).cat.remove_unused_categories(), name=values.name)


def parse_edges(text: str) -> list[float]:
    edges = [_parse_number(part) for part in text.split(",")]
    if not all(map(math.isfinite, edges)):
        raise InputError(
            f"Cannot read {text!r} as ranges. "
            "Give the numbers at which new ranges begin, with commas between them, as in 40,60."
        )
    return sorted(set(edges))


def match(values: pd.Series, wanted: Any) -> "pd.Series[bool]":
    """Mark the values that are wanted: one value, a range, ``None``, or any of a list of those."""
    found = pd.Series(False, values.index)
    for each in wanted if is_list_like(wanted) else [wanted]:
        found |= _match_one(values, each).fillna(False).astype(bool)
    if not found.any():
        known = list_first(list(map(_spell, sorted(values.dropna().unique().tolist()))), 12)
        raise InputError(f"No case has the {values.name} {wanted!r}. It has {known or 'no value'}.")
    return found


def _match_one(values: pd.Series, wanted: Any) -> pd.Series:
    if pd.isna(wanted) or wanted == NO_VALUE:
        return values.isna()
    if isinstance(wanted, bool | np.bool_):
        if is_numeric_dtype(values):
            return values == int(wanted)
        return values.str.lower().isin(("true", "yes") if wanted else ("false", "no"))
    if not is_numeric_dtype(values):
        return values == _spell(wanted)
    if not (condition := _CONDITION.fullmatch(str(wanted).strip())):
        return values == _parse_number(str(wanted))
    low, relation, bound = condition.groups()
    is_within: pd.Series = _RELATIONS[relation](values, _parse_number(bound))
    return is_within & (values >= _parse_number(low)) if low else is_within


def _choose_edges(ordered: Sequence[float]) -> list[float]:
    """Cut at the quartiles. Equal values stay together, so there may be fewer than four ranges."""
    steps = [place for place in range(1, len(ordered)) if ordered[place - 1] < ordered[place]]
    cuts = {min(steps, key=lambda step: abs(step - share * len(ordered))) for share in _QUARTILES}
    return [_round_between(ordered[cut - 1], ordered[cut]) for cut in sorted(cuts)]


def _round_between(low: float, high: float) -> float:
    """Find a number with few digits that is above ``low`` and at most ``high``."""
    coarsest = -math.ceil(math.log10(max(abs(low), abs(high))))
    rounded = (
        round(near, digits)
        for digits in range(coarsest, coarsest + 16)
        for near in ((low + high) / 2, high)
    )
    return next((edge + 0 for edge in rounded if low < edge <= high), high)  # + 0 turns -0.0 to 0.0


def _name_range(low: float, high: float) -> str:
    if low == -math.inf:
        return f"<{_spell(high)}"
    return f">={_spell(low)}" if high == math.inf else f"{_spell(low)} to <{_spell(high)}"


def _spell(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _parse_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
