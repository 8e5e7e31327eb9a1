"""Tables, charts and thumbnails in which a click opens a row."""

import math
import weakref
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from segviz.core.errors import InputError
from segviz.formatting.numbers import format_score, format_signed
from segviz.results import Results, stamp_cases
from segviz.results.tabulation import tabulate_findings
from segviz.stats.summary import IN_ONE_MASK
from segviz.ui.state import cohort_choice
from segviz.ui.state.binding import link, make_key
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.open_row import SELECTIONS, list_places, open_row
from segviz.ui.state.screen import get_screen
from segviz.ui.state.views import Place, RowView
from segviz.ui.viewer.component import get_report, make_component
from segviz.ui.viewer.data_routes import fingerprint
from segviz.ui.viewer.wire import Payload, encode_json
from segviz.ui.widgets import text
from segviz.ui.widgets.tables import (
    PLOT_CONFIG,
    configure_score_columns,
    list_selected,
    show_clickable_table,
)
from segviz.viz.headlines import UNDEFINED

_PAGE = 12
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
    # A row of differences belongs to two models.
    has_models = len(results.info.segmenters) > 1 and "difference" not in columns
    leading = ["model", "case", "label"] if has_models else ["case", "label"]
    if rows["name"].any():
        leading.append("name")
    shown = rows[list(dict.fromkeys([*leading, *columns]))]
    if "findings" in shown:
        shown = shown.assign(findings=shown["findings"].map(", ".join))
    cohort = cohort_choice.find_cohort()
    changed = cohort.find_changes().changed if cohort else {}
    is_changed = [key in changed for key in zip(rows["model"], rows["case"], strict=True)]
    if any(is_changed):
        shown = shown.copy()
        shown.insert(len(leading), "inputs changed", is_changed)
    show_clickable_table(
        shown,
        [""] * len(rows),
        lambda position: _open_at(rows, rows.index[position]),
        f"{name}-{make_key(SELECTIONS)}",
        configure_score_columns(results) | special,
        height,
    )


def show_point_chart(chart: Any, rows: pd.DataFrame, name: str) -> None:
    key = f"{name}-{make_key(SELECTIONS)}"

    def select() -> None:
        for point in list_selected(key, "points")[:1]:
            if carried := point.get("customdata"):
                _open_at(rows, int(carried[0] if isinstance(carried, list) else carried["0"]))

    st.plotly_chart(chart, key=key, on_select=select, selection_mode="points", config=PLOT_CONFIG)


def explain_views(results: Results, which_slice: str) -> str:
    """Say what the thumbnails show of a volume. A picture needs no such sentence."""
    if 3 not in results.info.dimensions:
        return ""
    if results.info.has_instances:
        return f"A volume is shown {which_slice}. "
    return f"A tube-like volume is shown whole, and any other {which_slice}. "


def name_row(row: dict[Any, Any], results: Results, *, with_model: bool = True) -> str:
    """Name a row's case, and its label and model if the run has several."""
    parts = [row["case"]]
    if results.table["label"].nunique() > 1:
        parts.insert(0, row["name"] or f"Label {row['label']}")
    if with_model and len(results.info.segmenters) > 1:
        parts.append(row["model"])
    return " · ".join(parts)


def choose_page(rows: pd.DataFrame, view: RowView, field: str, legend: str) -> pd.DataFrame:
    """Offer the pages of a gallery beside its legend, and give the rows of the chosen one."""
    pages = math.ceil(len(rows) / _PAGE)
    page = min(getattr(view, field), pages)
    with st.container(horizontal=True, vertical_alignment="center"):
        text.show_quiet(legend, "gallery")
        st.text(f"Page (of {pages:,})")
        linked = link(f"{field}-of-{pages}", page, partial(setattr, view, field))
        st.number_input("Page", 1, pages, label_visibility="collapsed", width=130, **linked)
    return rows.iloc[(page - 1) * _PAGE : page * _PAGE]


def show_gallery(
    shown: pd.DataFrame, rows: pd.DataFrame, metric: str, results: Results, cohort: Cohort
) -> None:
    """Show thumbnails of ``shown``, which are some of ``rows``."""

    def format_card_score(row: dict[Any, Any]) -> str:
        if row["status"] in IN_ONE_MASK:
            return str(row["status"])
        if pd.isna(row[metric]):
            return UNDEFINED
        score = results.info.format_score(metric, row[metric])
        return f"{score} {row['unit']}" if results.info.get_metric(metric).is_length else score

    def describe(row: dict[Any, Any]) -> dict[str, Any]:
        return {
            "score": format_card_score(row),
            "findings": ", ".join(row["findings"])
            or ("" if row["status"] == "ok" else row["status"]),
            "verdict": row["verdict"],
            "isOutdated": bool(row["verdict outdated"]),
        }

    show_cards(shown, rows, results, cohort, describe)


def show_change_gallery(
    shown: pd.DataFrame, rows: pd.DataFrame, first: str, results: Results, cohort: Cohort
) -> None:
    """Show what the model of these paired rows changed from the model ``first``."""

    def describe(row: dict[Any, Any]) -> dict[str, Any]:
        return {
            "score": format_signed(row["difference"]),
            "findings": f"from {format_score(row['first'])} to {format_score(row['second'])}",
        }

    show_cards(shown, rows, results, cohort, describe, first)


def show_cards(
    shown: pd.DataFrame,
    rows: pd.DataFrame,
    results: Results,
    cohort: Cohort,
    describe: Callable[[dict[Any, Any]], dict[str, Any]],
    first: str | None = None,
) -> None:
    """``describe`` gives a card's texts, and the key of its ``object`` if it shows only one."""
    routes, has_labels = get_screen().routes, results.table["label"].nunique() > 1
    changed, stamps = cohort.find_changes().changed, stamp_cases(results)
    names_model = len(results.info.segmenters) > 1 and first is None

    def build_card(place: Place, row: dict[Any, Any]) -> dict[str, Any]:
        structure = row["name"] or f"Label {place.label}"
        heading, title = (structure, place.case) if has_labels else (place.case, structure)
        keys = [(model, place.case) for model in (first, place.model) if model is not None]
        stamped = [(key, stamps[key]) for key in keys]
        # A changed file would be drawn beside the score of the one before it.
        is_changed = any(key in changed for key in keys)
        card: dict[str, Any] = {
            "place": place,
            "object": "",
            "label": heading,
            "title": f"{title} · {place.model}" if names_model else title,
            "verdict": "",
            "isOutdated": False,
        } | describe(row)
        key = card["object"]
        pack = partial(_pack_thumbnail, weakref.ref(cohort), place.label, key, stamped)
        url = routes.offer(fingerprint((cohort.id, place, key, stamped, row.get("status"))), pack)
        return card | {"url": "" if is_changed else url, "isWide": bool(key and first)}

    def open_card() -> None:
        match get_report("gallery", "opened"):
            case [str(model), str(case), int(label), str(key)]:
                open_row(rows, Place(model, case, label), key)

    cards = list(map(build_card, list_places(shown), shown.to_dict("records")))
    _gallery(key="gallery", data=encode_json(cards), on_opened_change=open_card)


def _open_at(rows: pd.DataFrame, index: Hashable) -> None:
    for place in list_places(rows[rows.index == index]):
        open_row(rows, place)


def _pack_thumbnail(
    held: "weakref.ref[Cohort]",
    label: int,
    object: str,
    stamped: list[tuple[tuple[str, str], str]],
    _: int,
) -> Payload | None:
    cohort = held()
    try:
        picture = cohort and cohort.draw_thumbnail(label, object, *stamped)
    except InputError:
        return None  # opening the row says why
    return Payload(picture, "identity", "image/png") if picture else None
