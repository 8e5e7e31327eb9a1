"""Tables, charts and thumbnails in which a click opens a row."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from segviz.core.errors import InputError
from segviz.formatting.numbers import format_score
from segviz.results import Results
from segviz.results.tabulation import tabulate_findings
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.open_row import make_fresh_key, open_row
from segviz.ui.viewer.component import make_component
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.wire import Payload
from segviz.ui.widgets.tables import PLOT_CONFIG, configure_score_columns, show_clickable_table
from segviz.viz.headlines import UNDEFINED

_gallery = make_component("gallery", "gallery.css")


def load_findings(results: Results) -> pd.DataFrame:
    """A run that was saved without findings gets them now, or has none if its masks are gone."""
    try:
        with st.spinner("Making the findings", show_time=True):
            return results.findings
    except InputError:
        return tabulate_findings([], results.info.metrics)


def show_row_table(
    rows: pd.DataFrame,
    columns: Sequence[str],
    results: Results,
    name: str,
    height: Any = "auto",
    **special: Any,
) -> None:
    leading = ["model", "case", "label"] if rows["model"].nunique() > 1 else ["case", "label"]
    if rows["name"].any():
        leading.append("name")
    shown = rows[list(dict.fromkeys([*leading, *columns]))]
    if "findings" in shown:
        shown = shown.assign(findings=shown["findings"].map(", ".join))
    show_clickable_table(
        shown,
        [""] * len(rows),
        lambda position: open_row(rows, rows.index[position]),
        make_fresh_key(name),
        configure_score_columns(results) | special,
        height,
    )


def show_point_chart(chart: Any, rows: pd.DataFrame, name: str) -> None:
    key = make_fresh_key(name)

    def select() -> None:
        for point in st.session_state[key]["selection"]["points"][:1]:
            if carried := point.get("customdata"):
                open_row(rows, int(carried[0] if isinstance(carried, list) else carried["0"]))

    st.plotly_chart(chart, key=key, on_select=select, selection_mode="points", config=PLOT_CONFIG)


def show_gallery(
    shown: pd.DataFrame, rows: pd.DataFrame, metric: str, results: Results, cohort: Cohort
) -> None:
    """Show thumbnails of ``shown``, which are some of ``rows``."""
    if st.session_state.get("gallery_routes", (None,))[0] is not cohort:
        st.session_state["gallery_routes"] = cohort, PayloadRoutes()
    routes: PayloadRoutes = st.session_state["gallery_routes"][1]

    has_labels = results.table["label"].nunique() > 1

    def format_card_score(row: dict[Any, Any]) -> str:
        if row["status"] != "ok":
            return str(row["status"])
        if pd.isna(row[metric]):
            return UNDEFINED
        score = format_score(row[metric])
        return f"{score} {row['unit']}" if results.info.get_metric(metric).is_length else score

    def build_card(index: int, row: dict[Any, Any]) -> dict[str, Any]:
        place = row["model"], row["case"], int(row["label"])
        structure = row["name"] or f"Label {row['label']}"
        heading, title = (structure, row["case"]) if has_labels else (row["case"], structure)
        name = hashlib.sha256(repr(place).encode()).hexdigest()
        return {
            "row": index,
            "name": row["case"],
            "url": routes.offer(name, partial(_pack_thumbnail, cohort, place)),
            "label": heading,
            "score": format_card_score(row),
            "title": f"{title} · {row['model']}" if len(results.info.models) > 1 else title,
            "findings": ", ".join(row["findings"]),
            "verdict": row["verdict"],
        }

    def open_card() -> None:
        if isinstance(index := st.session_state["gallery"].get("opened"), int):
            open_row(rows, index)

    _gallery(
        key="gallery",
        data=list(map(build_card, map(int, shown.index), shown.to_dict("records"))),
        on_opened_change=open_card,
    )


def _pack_thumbnail(cohort: Cohort, place: tuple[str, str, int], _: int) -> Payload | None:
    try:
        return Payload(cohort.draw_thumbnail(*place), "identity", "image/png")
    except InputError:
        return None  # opening the row says why
