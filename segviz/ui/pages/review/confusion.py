"""The tab of a cohort's confusion matrix, and of the cases behind one of its cells."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from segviz.core.errors import InputError
from segviz.core.segmentation import BACKGROUND, SURE_BACKGROUND
from segviz.formatting.numbers import format_count, format_percent
from segviz.formatting.tables import to_csv
from segviz.results import Results
from segviz.stats.summary import has_class_zero
from segviz.ui.pages.review.filters import Selection
from segviz.ui.state.binding import link, make_key, renew
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.views import ReviewView
from segviz.ui.widgets import cohort_rows, text
from segviz.ui.widgets.progress import show_progress
from segviz.ui.widgets.tables import PLOT_CONFIG, list_selected, offer_table_download
from segviz.viz.charts import draw_confusion_matrix, make_cells_clickable

_CHART_LABELS, _MOST_CHOICES = 20, 200


def show_confusion(selection: Selection, results: Results, cohort: Cohort) -> None:
    view, models = selection.view, selection.rows["model"].unique().tolist()
    model = view.confused_model if view.confused_model in models else models[0]
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    if len(models) > 1:
        take = partial(setattr, view, "confused_model")
        controls.selectbox("Model", width=200, **link("confused-model", model, take, among=models))
    rows = selection.rows[selection.rows["model"] == model]
    try:
        with show_progress() as progress:
            whole = results.confusion(model, rows=rows, progress=progress)
        counts = results.confusion(model, most=_CHART_LABELS, rows=rows)
        cells = results.confused_cases(model=model, rows=rows)
    except InputError as error:
        text.show_problem(error, "confusion")
        return
    if cells.empty:
        st.info("No voxel of these cases has a wrong label.")
        return
    names = _name_labels(results)
    with controls:
        cell = _choose_cell(cells, names, view, has_background=not has_class_zero(results.table))
        offer_table_download(
            lambda: to_csv(whole.rename(columns=str).reset_index()),
            f"{cohort.title} confusion of {model}",
            label="Download the matrix",
        )
    left, right = st.columns(2)
    with left:
        _show_matrix(counts, names, view, cell)
        cut = f"Only the {_CHART_LABELS} labels with most wrong voxels are drawn. "
        text.show_quiet(
            f"The voxels of {format_count(rows['case'].nunique(), 'case')} are added, with all "
            f"their labels. {cut if len(counts) < len(whole) else ''}Click a cell for its cases.",
            "confusion",
        )
    with right:
        cases = results.confused_cases(*cell, model=model, rows=rows)
        _show_cases(cases, names, view, results, cohort)


def _name_labels(results: Results) -> dict[int, str]:
    named = results.table.groupby("label")["name"].max()
    labels = zip(named.index.tolist(), named, strict=True)
    return {BACKGROUND: SURE_BACKGROUND} | {x: name or f"label {x}" for x, name in labels}


def _take_cell(view: ReviewView, cell: Any) -> None:
    view.cell, view.page = list(map(int, cell)), 1


def _choose_cell(
    cells: pd.DataFrame, names: dict[int, str], view: ReviewView, *, has_background: bool
) -> tuple[int, int]:
    """The list does for the keyboard what a click does. It opens on two classes, if any mix."""
    totals = cells.groupby(["reference", "prediction"])["voxels"].sum().sort_values(ascending=False)
    listed: list[tuple[int, int]] = totals.index.tolist()
    of_classes = (x for x in listed if not (has_background and BACKGROUND in x))
    cell = next((x for x in listed if list(x) == view.cell), None) or next(of_classes, listed[0])
    options = dict.fromkeys([*listed[:_MOST_CHOICES], cell])
    st.selectbox(
        "Confusion",
        format_func=lambda x: f"{names[x[0]]} predicted as {names[x[1]]} ({totals[x]:,})",
        width=480,
        **link("cell", cell, partial(_take_cell, view), among=options),
    )
    return cell


def _show_matrix(
    counts: pd.DataFrame, names: dict[int, str], view: ReviewView, cell: tuple[int, int]
) -> None:
    key = make_key("matrix")

    def select() -> None:
        for point in list_selected(key, "points")[:1]:
            _take_cell(view, counts.index[[point["y"], point["x"]]])
            renew("matrix")  # it remembers what was clicked, and would ignore the same click

    chart = draw_confusion_matrix(counts, [names[label] for label in counts.index])
    make_cells_clickable(chart, counts, cell)
    st.plotly_chart(chart, key=key, on_select=select, selection_mode="points", config=PLOT_CONFIG)


def _show_cases(
    cases: pd.DataFrame, names: dict[int, str], view: ReviewView, results: Results, cohort: Cohort
) -> None:
    """A card opens the reference's label, or the predicted one where that is the background."""
    is_spurious = (cases["reference"] == BACKGROUND) & (not has_class_zero(results.table))
    labels = cases["reference"].mask(is_spurious, cases["prediction"])
    rows = cases.assign(label=labels, name=labels.map(names))

    def describe(row: dict[Any, Any]) -> dict[str, Any]:
        share = f"{format_percent(row['share'])} of {names[row['reference']]}"
        return {"score": f"{row['voxels']:,}", "findings": share}

    place = st.container()
    shown = cohort_rows.choose_page(rows, view, "page", "Most voxels first. Click one to open it.")
    with place:
        cohort_rows.show_cards(shown, rows, results, cohort, describe)
