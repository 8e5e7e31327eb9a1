"""One lesson: the question on the left, the scene on the right."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any
from urllib.parse import urlencode

import msgspec
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.lessons.controls import Choice, Slider
from segviz.lessons.lesson import Exhibit, Lesson
from segviz.lessons.registry import load_lessons
from segviz.lessons.sketch import Sketch
from segviz.ui.pages.learn.boards import show_boards
from segviz.ui.pages.learn.stage import build_viewer_scene, make_scene_builder, offer_inspect
from segviz.ui.state.binding import link
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import LearnView
from segviz.ui.viewer.component import show_viewer
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz import curves

_FROM_A_LESSON = "From a lesson"


@lru_cache(64)
def _build_exhibit(id: str, **settings: Any) -> Exhibit:
    return load_lessons()[id].exhibit(**settings)


def go_to(id: str) -> None:
    get_tab().learn.go_to(id)


def find_lesson(view: LearnView) -> tuple[str, Lesson]:
    id = view.lesson if view.lesson in load_lessons() else next(iter(load_lessons()))
    return id, load_lessons()[id]


def show_lesson(bar: DeltaGenerator) -> None:
    view = get_tab().learn
    id, lesson = find_lesson(view)
    settings = lesson.settings(view.settings)
    exhibit = _build_exhibit(id, **settings)
    # Settings in a link come from someone who is past the question.
    is_revealed = bool(view.guess or view.settings)
    with bar:
        _choose_lesson(id)
    words, picture = st.columns([3, 7], gap="medium")
    with words:
        if is_revealed:
            _show_answer(
                lesson,
                exhibit,
                settings,
                view.guess,
                _build_exhibit(id, **lesson.settings({})).right,
            )
        else:
            _ask(view, lesson)
    with picture:
        name = _show_scene(id, exhibit, settings, is_revealed)
    with bar:
        offer_inspect(exhibit.scene, name, exhibit.scene.tau, f"Lesson: {lesson.title}")
        st.button("Open in the sketchpad", on_click=_open_in_sketchpad, args=[exhibit, name])
        with st.popover("Link", icon=":material/link:"):
            shared = {"lesson": id, **(settings if is_revealed else {})}
            st.code(f"{st.context.url}?{urlencode(shared)}", None, wrap_lines=True, width=420)


def _choose_lesson(id: str) -> None:
    ids = list(load_lessons())
    place = ids.index(id)
    st.selectbox(
        "Lesson",
        format_func=lambda each: f"{ids.index(each) + 1}. {load_lessons()[each].title}",
        label_visibility="collapsed",
        width=290,
        **link("lesson", id, go_to, among=ids),
    )
    for label, step in (("Back", -1), ("Next", 1)):
        st.button(
            label,
            on_click=go_to,
            args=[ids[(place + step) % len(ids)]],
            disabled=not 0 <= place + step < len(ids),
        )


def _ask(view: LearnView, lesson: Lesson) -> None:
    st.subheader(lesson.title, anchor=False)
    with st.container(key="question"):
        st.markdown(lesson.question)
    for guess in [*lesson.guesses, ""]:
        st.button(
            guess or "Just show me",
            type="secondary" if guess else "tertiary",
            width="stretch",
            on_click=setattr,
            args=[view, "guess", guess or "none"],
        )


def _show_answer(
    lesson: Lesson, exhibit: Exhibit, settings: Mapping[str, Any], guess: str, right: str
) -> None:
    if guess and settings == lesson.settings({}):
        reply = ""
        if guess in lesson.guesses:
            reply = ":material/check_circle: Right." if guess == right else f"You said “{guess}”."
        st.caption(lesson.prompt, help=lesson.question)
        st.markdown(f"{reply} The answer: **{right}**.")
    else:
        st.markdown(f"**{lesson.title}**")
    for name, control in lesson.controls.items():
        linked = link(
            f"control-{lesson.title}-{name}",
            settings[name],
            partial(_take, name),
            keyword="default" if isinstance(control, Choice) else "value",
        )
        if isinstance(control, Slider):
            st.slider(
                control.label, control.low, control.high, step=control.step, format="%g", **linked
            )
        elif isinstance(control, Choice):
            st.segmented_control(control.label, control.ends, required=True, **linked)
    st.markdown(exhibit.answer)
    with st.container(key="note-advice"):
        st.markdown(f"**Report:** {lesson.advice}")


def _take(name: str, value: object) -> None:
    get_tab().learn.settings[name] = str(value)


def _show_scene(id: str, exhibit: Exhibit, settings: Mapping[str, Any], is_revealed: bool) -> str:
    """Returns the name of the prediction on show."""
    scene, names = exhibit.scene, list(exhibit.scene.predictions)
    if exhibit.boards:
        show_boards(exhibit, settings, is_revealed=is_revealed)
        return names[0]
    view = get_tab().learn
    name = view.examined if view.examined in names else names[0]
    builder = make_scene_builder(scene, name, scene.tau)
    mode = exhibit.view if is_revealed else "sides"
    has_several_labels = len(scene.open_cases[name].case.labels) > 1
    if exhibit.pictures and (is_revealed or has_several_labels):
        pictures = exhibit.pictures
    else:
        pictures = scene.pictures()
    show_viewer(
        msgspec.structs.replace(
            build_viewer_scene(builder, id, mode, is_revealed),
            sides=builder.offer_sides(pictures, is_revealed),
            mode=mode,
            lesson="answer" if is_revealed else "question",
            explanation_url=None,
        )
    )
    if not is_revealed:
        return name
    if exhibit.chart and exhibit.table:
        left, right = st.columns(2)
    else:
        left = right = st.container()
    with left:
        if exhibit.table:
            show_figures(pd.DataFrame(exhibit.table))
        if len(names) > 1:
            st.segmented_control(
                "In the Metrics view, Inspect and the sketchpad",
                names,
                required=True,
                **link(
                    f"examined-{id}", name, partial(setattr, view, "examined"), keyword="default"
                ),
            )
    if chart := exhibit.chart:
        with right:
            show_chart(curves.draw_lines(chart.x, chart.y, chart.lines, chart.at))
    return str(name)


def _open_in_sketchpad(exhibit: Exhibit, name: str) -> None:
    tab = get_tab()
    tab.learn.view, tab.learn.task = "sketchpad", _FROM_A_LESSON
    sketch = Sketch.of(exhibit.scene, name)
    before = tab.sketches.get(_FROM_A_LESSON)
    # A drawing that was made from another lesson stays, under a number.
    if before and len(before.history) > 1:
        tab.sketches[f"Earlier drawing {len(tab.sketches)}"] = before
    tab.sketches[_FROM_A_LESSON] = sketch
