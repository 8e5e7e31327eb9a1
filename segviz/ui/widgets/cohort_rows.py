"""Tables, charts and thumbnails in which a click opens a row."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from segviz.core.errors import InputError
from segviz.formatting.numbers import format_score
from segviz.results.results import Results
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.open_row import make_fresh_key, open_row
from segviz.ui.viewer.component import module_component
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.wire import Payload
from segviz.ui.widgets.tables import PLOT_CONFIG, configure_score_columns, show_clickable_table
from segviz.viz.headlines import UNDEFINED

_gallery = module_component("gallery", "gallery.css")


def show_row_table(
    rows: pd.DataFrame,
    columns: Sequence[str],
    results: Results,
    name: str,
    height: Any = "auto",
    **special: Any,
) -> None:
    leading = (
        ["model"] * (rows["model"].nunique() > 1)
        + ["case", "label"]
        + ["name"] * bool(rows["name"].any())
    )
    show_clickable_table(
        rows[list(dict.fromkeys([*leading, *columns]))],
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
    """Thumbnails of ``shown``, which are some of ``rows``."""
    if st.session_state.get("gallery_shelf", (None,))[0] is not cohort:
        st.session_state["gallery_shelf"] = cohort, PayloadRoutes()
    routes: PayloadRoutes = st.session_state["gallery_shelf"][1]

    has_labels = results.table["label"].nunique() > 1

    def card(index: int, row: dict[Any, Any]) -> dict[str, Any]:
        place = row["model"], row["case"], int(row["label"])
        unit = f" {row['unit']}" * results.metric(metric).is_length
        names = [row["name"] or f"Label {row['label']}", row["case"]]
        heading, title = names if has_labels else names[::-1]
        return {
            "row": index,
            "name": row["case"],
            "url": routes.offer(
                hashlib.sha256(repr(place).encode()).hexdigest(),
                partial(_pack_thumbnail, cohort, place),
            ),
            "label": heading,
            "score": row["status"]
            if row["status"] != "ok"
            else UNDEFINED
            if pd.isna(row[metric])
            else format_score(row[metric]) + unit,
            "title": title + f" · {row['model']}" * (len(results.models) > 1),
            "findings": row["findings"],
            "verdict": row["verdict"],
        }

    def opened() -> None:
        if isinstance(index := st.session_state["gallery"].get("opened"), int):
            open_row(rows, index)

    _gallery(
        key="gallery",
        data=list(map(card, map(int, shown.index), shown.to_dict("records"))),
        on_opened_change=opened,
    )


def _pack_thumbnail(cohort: Cohort, place: tuple[str, str, int], _: int) -> Payload | None:
    try:
        return Payload(cohort.thumbnail(*place), "identity", "image/png")
    except InputError:
        return None  # opening the row says why
