"""Which part of Learn is shown."""

from collections.abc import Iterator

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.lessons.registry import load_lessons
from segviz.ui.pages.learn.guide import show_guide
from segviz.ui.pages.learn.lesson import show_lesson, write_query
from segviz.ui.pages.learn.overview import show_overview
from segviz.ui.pages.learn.sketchpad import show_sketchpad
from segviz.ui.state.address import Address, Query, read_view
from segviz.ui.state.binding import bind
from segviz.ui.state.tab import get_tab


def _show_lessons(bar: DeltaGenerator) -> None:
    if get_tab().learn.lesson:
        show_lesson(bar)
    else:
        show_overview()


_VIEWS = {
    "lessons": ("Lessons", _show_lessons),
    "sketchpad": ("Sketchpad", show_sketchpad),
    "guide": ("Which metrics?", show_guide),
}


def read_address(query: Query) -> Iterator[str]:
    view = get_tab().learn
    asked, guess = (view.lesson, view.settings), view.guess
    yield from read_view(query | {"guess": []}, view)
    lesson = load_lessons().get(view.lesson)
    if view.lesson and lesson is None:
        yield f"There is no lesson {view.lesson!r}, so all lessons are listed."
        view.lesson = ""
    controls = lesson.controls if lesson else ()
    view.settings = {name: query[name][-1] for name in controls if name in query}
    if (view.lesson, view.settings) == asked:  # such as on the way back from the sketchpad
        view.guess = guess


def write_address() -> Address:
    view = get_tab().learn
    return Address(write_query(view), f"{view.view} {view.lesson}")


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
