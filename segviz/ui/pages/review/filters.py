"""Narrowing the rows of a cohort."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from segviz.results import Results
from segviz.runs.verdicts import VERDICTS
from segviz.stats.review import add_details
from segviz.ui.widgets import text

_UNREVIEWED = "no verdict yet"


@dataclass(frozen=True)
class Selection:
    """``rows`` have the table's index, and also each row's size, kinds of finding and verdict."""

    rows: pd.DataFrame
    metric: str
    findings: pd.DataFrame  # of the whole cohort


def choose_rows(results: Results, findings: pd.DataFrame, id: str) -> Selection:
    rows = add_details(results.with_verdicts(), results.counts, findings)
    if "verdict" not in rows:
        rows[["verdict", "verdict note"]] = ""

    def choose_several(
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
            list(results.info.metrics),
            format_func=lambda column: f"By {results.info.name_metric(column)}",
            key=f"filter-metric-{id}",
            persist_state="session",
            label_visibility="collapsed",
            width=190,
        )
        names = rows.groupby("label")["name"].max()
        wanted = {
            "model": choose_several("model", results.info.models)
            if len(results.info.models) > 1
            else [],
            "label": choose_several(
                "label", list(names.index), shown=lambda label: f"{label} {names[label]}"
            ),
        }
        kinds = choose_several("finding", sorted(set(findings["finding"])))
        wanted["verdict"] = [
            "" if each == _UNREVIEWED else each
            for each in choose_several("verdict", [_UNREVIEWED, *VERDICTS])
        ]
        if results.info.manifest_columns:
            with st.popover("Manifest", icon=":material/filter_list:"):
                wanted |= {
                    name: choose_several(name, sorted(set(rows[name])), text.escape_markdown(name))
                    for name in results.info.manifest_columns
                }
    for column, values in wanted.items():
        rows = rows[rows[column].isin(values)] if values else rows
    if kinds:
        rows = rows.loc[[not set(kinds).isdisjoint(own) for own in rows["findings"]]]
    return Selection(rows, metric, findings)
