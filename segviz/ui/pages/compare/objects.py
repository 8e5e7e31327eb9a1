"""The reference objects that the second model gained and lost."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from segviz.stats.detection import Change, conclude
from segviz.stats.staleness import INPUTS_CHANGED
from segviz.ui.pages.compare.choices import Choices
from segviz.ui.state import cohort_choice
from segviz.ui.state.binding import link
from segviz.ui.state.views import CompareView
from segviz.ui.widgets import cohort_rows, text
from segviz.ui.widgets.objects import (
    OUTLINE_COLOURS,
    format_object_size,
    load_objects,
    offer_objects,
)
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz import object_charts
from segviz.viz.object_codes import name_object


def show_objects(choices: Choices) -> None:
    results, models, view = choices.results, choices.models, cohort_choice.get_view().compare
    if not load_objects(results, view):
        return
    list_changes = partial(results.object_changes, *models)
    compare = partial(results.compare_objects, *models, group=choices.group)
    changes = choices.cohort.remember(("object changes", *models), list_changes)
    table = choices.cohort.remember(("objects", *models, choices.group), compare)
    st.text(conclude(table, choices.group))
    if changes.empty:
        return
    size_unit = replace(results.info, unit=results.info.choose_unit(models)).size_unit
    with st.container(horizontal=True, vertical_alignment="center"):
        change = _choose_change(changes, view)
        offer_objects(list_changes, f"{choices.second} against {choices.first}")
    listed = changes[changes["change"] == change].assign(model=choices.second)
    if listed.empty:
        st.info(f"No object is {change}.")
    else:
        _show_gallery(listed, choices, view, size_unit)
    if len(table) > 1:  # the sentence says all about a single label
        titles = {"rate_first": f"Rate, {models[0]}", "rate_second": f"Rate, {models[1]}"}
        shown = table.drop(columns=["first", "second", INPUTS_CHANGED], errors="ignore")
        show_figures(shown.rename(columns=titles))
    rows = results.table[results.table["model"].isin(models)]
    rates = choices.cohort.remember(
        ("detection", *models, choices.group),
        lambda: results.detection_by_size(rows=rows, group=choices.group),
    )
    show_chart(object_charts.draw_detection(rates, size_unit, results.info.models))
    text.show_quiet(
        "The detection rate ignores spurious objects, so read it beside a metric that counts them.",
        "detection",
    )


def _choose_change(changes: pd.DataFrame, view: CompareView) -> str:
    def take(change: str) -> None:
        view.change, view.object_page = change, 1

    counts, kinds = changes["change"].value_counts(), list(map(str, Change))
    chosen = view.change if view.change in kinds else next(x for x in kinds if x in counts)
    st.pills(
        "Change",
        kinds,
        required=True,
        format_func=lambda kind: f"{kind.capitalize()} ({counts.get(kind, 0):,})",
        label_visibility="collapsed",
        width="stretch",
        # The browser holds a pill by its text, so other counts need another widget.
        **link(f"change-{counts.to_dict()}", chosen, take, keyword="default"),
    )
    return chosen


def _show_gallery(listed: pd.DataFrame, choices: Choices, view: CompareView, unit: str) -> None:
    def describe(row: dict[Any, Any]) -> dict[str, Any]:
        return {
            "object": name_object("reference", row["object"]),
            "label": f"Object {row['object']}, {row['change']}",
            "score": format_object_size(row["size"], unit),
            "title": cohort_rows.name_row(row, choices.results, with_model=False),
            "findings": f"IoU from {row['iou_first']:.2f} to {row['iou_second']:.2f}",
        }

    place = st.container()
    legend = (
        f"{choices.first} is on the left and {choices.second} on the right, the largest object "
        f"first. {OUTLINE_COLOURS} Click one to open it."
    )
    shown = cohort_rows.choose_page(listed, view, "object_page", legend)
    with place:
        cohort_rows.show_cards(
            shown, listed, choices.results, choices.cohort, describe, choices.first
        )
