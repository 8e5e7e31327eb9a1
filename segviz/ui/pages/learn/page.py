"""Which part of Learn is shown."""

from collections.abc import Iterator

import streamlit as st

from segviz.lessons.registry import load_lessons
from segviz.ui.pages.learn.guide import show_guide
from segviz.ui.pages.learn.lesson import find_lesson, show_lesson
from segviz.ui.pages.learn.sketchpad import show_sketchpad
from segviz.ui.state.address import Address, Query, read_view, write_view
from segviz.ui.state.binding import bind
from segviz.ui.state.tab import get_tab

_VIEWS = {
    "lessons": ("Lessons", show_lesson),
    "sketchpad": ("Sketchpad", show_sketchpad),
    "guide": ("Which metrics?", show_guide),
}


def read_address(query: Query) -> Iterator[str]:
    view = get_tab().learn
    yield from read_view(query, view)
    if view.lesson and view.lesson not in load_lessons():
        yield f"There is no lesson {view.lesson!r}, so the first is shown."
    controls = find_lesson(view)[1].controls
    view.settings = {name: query[name][-1] for name in controls if name in query}


def write_address() -> Address:
    view = get_tab().learn
    view.lesson = find_lesson(view)[0]
    settings = {name: [value] for name, value in view.settings.items()}
    return Address(write_view(view) | settings, f"{view.view} {view.lesson}")


def show() -> None:
    view = get_tab().learn
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    bar.segmented_control(
        "Part",
        list(_VIEWS),
        format_func=lambda name: _VIEWS[name][0],
        required=True,
        label_visibility="collapsed",
        **bind(view, "view", keyword="default"),
    )
    _VIEWS[view.view][1](bar)
