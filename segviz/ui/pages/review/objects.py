"""The objects of a cohort: the worst of them, and how many were found."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from segviz.core.errors import InputError
from segviz.results import Results
from segviz.stats.object_faults import Fault, select_faults
from segviz.ui.pages.review.filters import Selection
from segviz.ui.state.binding import link
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.views import ReviewView
from segviz.ui.widgets import cohort_rows, text
from segviz.ui.widgets.objects import (
    OUTLINE_COLOURS,
    format_object_size,
    load_objects,
    offer_objects,
)
from segviz.ui.widgets.tables import show_chart
from segviz.viz import object_charts
from segviz.viz.object_codes import name_object


def show_objects(selection: Selection, results: Results, cohort: Cohort) -> None:
    rows, view = selection.rows, selection.view
    try:
        unit = results.info.choose_unit(rows["model"].unique().tolist())
        if not load_objects(results, view):
            return
    except InputError as error:
        text.show_problem(error, "objects")
        return
    size_unit, faults = (
        replace(results.info, unit=unit).size_unit,
        results.worst_objects(None, rows=rows),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        faults = _choose_faults(faults, view)
        offer_objects(lambda: results.find_objects(rows=rows), cohort.title)
    if faults.empty:
        st.info("No object of these rows has such a fault.")
    else:
        _show_gallery(faults, view, results, cohort, size_unit)
    _show_charts(selection.compared, results, size_unit)


def _choose_faults(faults: pd.DataFrame, view: ReviewView) -> pd.DataFrame:
    def take(kinds: list[str]) -> None:
        view.faults, view.object_page = kinds, 1

    counts, kinds = faults["fault"].value_counts(), list(map(str, Fault))
    chosen = [kind for kind in view.faults if kind in kinds]
    st.pills(
        "Faults",
        kinds,
        selection_mode="multi",
        format_func=lambda kind: f"{kind.capitalize()} ({counts.get(kind, 0):,})",
        label_visibility="collapsed",
        width="stretch",
        # The browser holds a pill by its text, so other counts need another widget.
        **link(f"faults-{counts.to_dict()}", chosen, take, keyword="default"),
    )
    return select_faults(faults, chosen)


def _show_gallery(
    faults: pd.DataFrame, view: ReviewView, results: Results, cohort: Cohort, size_unit: str
) -> None:
    def describe(row: dict[Any, Any]) -> dict[str, Any]:
        whose = "Reference" if row["role"] == "reference" else "Predicted"
        overlap = f", IoU {row['iou']:.2f}" if row["iou"] else ""
        return {
            "object": name_object(row["role"], row["object"]),
            "label": row["fault"].capitalize(),
            "score": format_object_size(row["size"], size_unit),
            "title": cohort_rows.name_row(row, results),
            "findings": f"{whose} object {row['object']}{overlap}",
        }

    place = st.container()
    legend = (
        "Each fault is listed once, the largest first, so an object in a merge is not also listed "
        f"as missed. {OUTLINE_COLOURS} Click one to open it."
    )
    shown = cohort_rows.choose_page(faults, view, "object_page", legend)
    with place:
        cohort_rows.show_cards(shown, faults, results, cohort, describe)


def _show_charts(rows: pd.DataFrame, results: Results, size_unit: str) -> None:
    rates, models = results.detection_by_size(rows=rows), results.info.segmenters
    left, right = st.columns([6, 5])
    with left:
        st.subheader("Detection rate by size", anchor=False)
        show_chart(object_charts.draw_detection(rates, size_unit, models))
        text.show_quiet(
            "The chart shows the share of the reference's objects that were found. A bar is a 95% "
            "interval from resampling the cases, so a size that occurs in only one case has no "
            "bar.",
            "detection",
        )
    with right:
        st.subheader("Object F1 by IoU threshold", anchor=False)
        curve = results.object_curve(by_label=False, rows=rows)
        show_chart(object_charts.draw_model_curves(curve, models))
        matched = "Objects" if results.info.has_instances else "Connected components"
        text.show_quiet(
            f"{matched} are matched one to one, and the counts of all cases and labels are added. "
            "In both charts, every model has the same cases.",
            "curve",
        )
