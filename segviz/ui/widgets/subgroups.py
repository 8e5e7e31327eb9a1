"""The control by which Review and Compare divide a cohort into subgroups."""

import pandas as pd
import streamlit as st
from pandas.api.types import is_numeric_dtype

from segviz.core.errors import InputError
from segviz.results import Results
from segviz.results.traits import PIXEL_SPACING, RELATIVE_SIZE, SLICE_THICKNESS, STRUCTURE_SIZE
from segviz.ui.state.binding import link
from segviz.ui.state.views import RowView
from segviz.ui.widgets import text


def choose_by(results: Results, view: RowView, suggested: str | None = None) -> str | None:
    """Offer the traits, and for numbers their ranges. Give the choice, if the cohort has it."""
    traits = results.traits
    if traits.columns.empty:
        st.info("These cases have nothing to divide them by. Open them with a manifest.")
        return None
    by = view.by or suggested or _suggest_trait(results)
    name, _, edges = (by, "", "") if by in traits or ":" not in by else by.rpartition(":")

    def take_name(chosen: str) -> None:
        view.by, view.subgroup = chosen, ""

    def take_edges(typed: str) -> None:
        take_name(f"{name}:{typed.replace(' ', '')}" if typed.strip() else name)

    titles = {column: _name_trait(results, column) for column in traits.columns}
    linked = link("by", name, take_name, among=dict.fromkeys([*titles, name]))
    st.selectbox("By", format_func=lambda x: titles.get(x, x), width=300, **linked)
    if edges or (name in traits and is_numeric_dtype(traits[name])):
        linked = link("edges", edges, take_edges)
        st.text_input("New ranges begin at", placeholder="such as 40, 60", width=200, **linked)
    return by


def assign_subgroups(results: Results, by: str) -> pd.Series | None:
    try:
        return results.assign_subgroups(by)
    except InputError as error:
        text.show_problem(error, "by")
        return None


def _suggest_trait(results: Results) -> str:
    """Suggest the first that divides the cases at all, and not into single patients."""
    traits = results.traits
    useful = (x for x in traits.columns if x != results.patient_column and traits[x].nunique() > 1)
    return next(useful, traits.columns[0])


def _name_trait(results: Results, column: str) -> str:
    if column in map(str.lower, results.info.manifest_columns):
        return column
    remarks = {
        STRUCTURE_SIZE: results.info.size_unit,
        RELATIVE_SIZE: "1 is the label's median",
        SLICE_THICKNESS: results.info.unit,
        PIXEL_SPACING: results.info.unit,
    }
    return f"{column} ({remarks[column]})" if column in remarks else column
