"""Marks on figures whose inputs have changed. The keys are those of ``Results.changed``."""

from collections.abc import Collection

import pandas as pd

from segviz.formatting.numbers import format_count
from segviz.formatting.text import list_first
from segviz.io.datasets.inputs import CaseKey

INPUTS_CHANGED = "inputs changed"


def describe_changes(changed: Collection[CaseKey]) -> str:
    if not changed:
        return ""
    models, cases = (sorted(set(each)) for each in zip(*changed, strict=True))
    return (
        f"The inputs of {format_count(len(cases), 'case')} have changed or gone since scoring "
        f"({list_first(cases, 20)}), so these scores of {list_first(models)} are outdated."
    )


def mark_comparison(table: pd.DataFrame, changed: Collection[CaseKey]) -> pd.DataFrame:
    """Add a column if any row of ``Comparison.tabulate`` rests on such scores."""
    models = {model for model, _ in changed}
    return _add_marks(table, table["first"].isin(models) | table["second"].isin(models))


def mark_models(table: pd.DataFrame, changed: Collection[CaseKey]) -> pd.DataFrame:
    """The same, for rows that each sum up a model."""
    return _add_marks(table, table["model"].isin({model for model, _ in changed}))


def mark_cases(table: pd.DataFrame, changed: Collection[CaseKey]) -> pd.DataFrame:
    """The same, for rows that each belong to one model and case."""
    if not changed:
        return table
    keys = pd.MultiIndex.from_frame(table[["model", "case"]])
    return _add_marks(table, pd.Series(keys.isin(list(changed)), table.index))


def _add_marks(table: pd.DataFrame, marks: "pd.Series[bool]") -> pd.DataFrame:
    return table.assign(**{INPUTS_CHANGED: marks}) if marks.any() else table
