"""Which row is open. The address bar holds it."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import streamlit as st

from segviz.results import Results

_VIEW = ("model", "case", "label", "plane", "slice")


class Place(NamedTuple):
    model: str
    case: str
    label: int


def list_places(rows: pd.DataFrame) -> list[Place]:
    return list(map(Place, rows["model"], rows["case"], map(int, rows["label"])))


def open_row(rows: pd.DataFrame, index: int) -> None:
    """Open one of these rows; next and previous then walk through them."""
    rows = rows[rows["label"].notna()]
    if index in rows.index:
        st.session_state["queue"] = list_places(rows)
        go_to(list_places(rows.loc[[index]])[0])


def go_to(place: Place | None) -> None:
    kept = {name: value for name, value in st.query_params.items() if name not in _VIEW}
    st.query_params.from_dict(
        kept | ({name: str(value) for name, value in place._asdict().items()} if place else {})
    )
    # Tables and charts remember their selection under their key, and would reopen it.
    st.session_state["visit"] = st.session_state.get("visit", 0) + 1


def make_fresh_key(name: str) -> str:
    return f"{name}-{st.session_state.get('visit', 0)}"


def find_open_place(results: Results) -> Place | None:
    query, table = st.query_params, results.table
    rows = table[(table["case"] == query.get("case")) & table["label"].notna()]
    rows = rows[rows["model"] == query.get("model", results.info.models[0])]
    places = list_places(rows)
    return next(
        (place for place in places if str(place.label) == query.get("label")),
        places[0] if places else None,
    )


def get_queue(results: Results, place: Place) -> Sequence[Place]:
    """The rows that the visitor came from, or else all, worst first."""
    if place not in st.session_state.get("queue", ()):
        rows = results.worst(next(iter(results.info.metrics)), len(results.table))
        st.session_state["queue"] = list(dict.fromkeys([*list_places(rows), place]))
    return list(st.session_state["queue"])


def offer_steps(places: Sequence[Place], position: int) -> None:
    for label, step, shortcut in (("Previous", -1, "K"), ("Next", 1, "J")):
        is_there = 0 <= position + step < len(places)
        target = places[position + step] if is_there else None
        st.button(label, on_click=go_to, args=[target], disabled=not is_there, shortcut=shortcut)
