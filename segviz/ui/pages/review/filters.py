"""Narrowing the rows of a cohort."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from segviz.results.results import Results
from segviz.runs.verdicts import VERDICTS
from segviz.ui.widgets import text

_UNREVIEWED = "no verdict yet"


@dataclass(frozen=True)
class Selection:
    """``rows`` have the table's index, and also each row's size, findings and verdict."""

    rows: pd.DataFrame
    metric: str


def choose_rows(results: Results, id: str) -> Selection:
    rows = results.detailed()

    def several(
        name: str, options: list[Any], label: str = "", shown: Callable[[Any], str] = str
    ) -> list[Any]:
        return st.multiselect(
            label or name,
            options,
            format_func=shown,
            key=f"filter-{name}-{id}",
            placeholder=f"Any {name}",
            persist_state="session",
            label_visibility="visible" if label else "collapsed",
            width=300 if label else 190,
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        metric = st.selectbox(
            "Metric",
            results.metrics,
            format_func=lambda column: f"By {results.metric_title(column)}",
            key=f"filter-metric-{id}",
            persist_state="session",
            label_visibility="collapsed",
            width=190,
        )
        names = rows.groupby("label")["name"].max()
        wanted = {
            "model": several("model", results.models) if len(results.models) > 1 else [],
            "label": several(
                "label", list(names.index), shown=lambda label: f"{label} {names[label]}"
            ),
        }
        findings = several("finding", sorted(set(results.findings["finding"])))
        wanted["verdict"] = [
            each.removeprefix(_UNREVIEWED) for each in several("verdict", [_UNREVIEWED, *VERDICTS])
        ]
        if results.manifest_columns:
            with st.popover("Manifest", icon=":material/filter_list:"):
                wanted |= {
                    name: several(name, sorted(set(rows[name])), text.escape_markdown(name))
                    for name in results.manifest_columns
                }
    for column, values in wanted.items():
        rows = rows[rows[column].isin(values)] if values else rows
    if findings:
        rows = rows[
            rows["findings"].map(
                lambda listed: any(each in findings for each in listed.split(", "))
            )
        ]
    return Selection(rows, metric)
