"""Which part of Learn is shown."""

import streamlit as st

from segviz.ui.pages.learn.guide import show_guide
from segviz.ui.pages.learn.lesson import show_lesson
from segviz.ui.pages.learn.sketchpad import show_sketchpad

_VIEWS = {
    "lessons": ("Lessons", show_lesson),
    "sketchpad": ("Sketchpad", show_sketchpad),
    "guide": ("Which metrics?", show_guide),
}


def show() -> None:
    view = st.query_params.get("view", "")
    st.session_state["learn_view"] = view = view if view in _VIEWS else "lessons"
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    bar.segmented_control(
        "Part",
        list(_VIEWS),
        format_func=lambda name: _VIEWS[name][0],
        key="learn_view",
        required=True,
        on_change=lambda: st.query_params.update(view=st.session_state["learn_view"]),
        label_visibility="collapsed",
    )
    _VIEWS[view][1](bar)
