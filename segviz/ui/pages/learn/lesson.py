"""One lesson. The words stand beside the picture, or on a phone above and below it."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any
from urllib.parse import urlencode

import msgspec
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.lessons.controls import Choice, Slider
from segviz.lessons.glossary import find_terms
from segviz.lessons.lesson import Exhibit, Lesson, list_texts
from segviz.lessons.registry import load_lessons
from segviz.lessons.sketch import Sketch
from segviz.ui.pages.learn.boards import show_boards
from segviz.ui.pages.learn.stage import build_viewer_scene, make_scene_builder, offer_inspect
from segviz.ui.state.address import Query, write_view
from segviz.ui.state.binding import link
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import LearnView
from segviz.ui.viewer.component import show_viewer
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz import curves

_FROM_A_LESSON = "From a lesson"
_NO_GUESS = "none"
_PICTURES = {"sides": "Masks", "metrics": "Metrics", "map": "Map"}


@lru_cache(64)
def build_exhibit(id: str, **settings: Any) -> Exhibit:
    return load_lessons()[id].exhibit(**settings)


def go_to(id: str) -> None:
    get_tab().learn.go_to(id)


def name_lesson(id: str) -> str:
    return f"{list(load_lessons()).index(id) + 1}. {load_lessons()[id].title}"


def write_query(view: LearnView) -> Query:
    """The guess stays out, so that whoever gets the link meets the question first."""
    query = write_view(view) | {name: [value] for name, value in view.settings.items()}
    query.pop("guess", None)
    return query


def show_lesson(bar: DeltaGenerator) -> None:
    view = get_tab().learn
    id, lesson = view.lesson, load_lessons()[view.lesson]
    settings = lesson.settings(view.settings)
    exhibit, is_revealed = build_exhibit(id, **settings), bool(view.guess)
    names = list(exhibit.scene.predictions)
    name = view.examined if view.examined in names else names[0]
    with bar:
        _choose_lesson(id)
    # app.css places these four by their order.
    with st.container(key="lesson"):
        with st.container(key="question", gap="xsmall"):
            st.subheader(lesson.title, anchor=False)
            st.markdown(f"{exhibit.setup} **{lesson.prompt}**")
        with st.container(key="lesson-picture", gap="xsmall"):
            with st.container(key="lesson-controls", horizontal=True, vertical_alignment="bottom"):
                if is_revealed:
                    _offer_controls(lesson, settings)
            if exhibit.boards:
                show_boards(exhibit, settings, is_revealed=is_revealed)
            else:
                _show_scene(view, exhibit, name)
        with st.container(key="lesson-answer", gap="small"):
            if is_revealed:
                _show_answer(lesson, exhibit, view.guess)
            else:
                _ask(view, lesson)
        with st.container(key="lesson-figures"):
            if is_revealed:
                _show_figures(exhibit)
            _show_terms(id, " ".join(list_texts(lesson, exhibit, with_answer=is_revealed)))
    with bar:
        offer_inspect(exhibit.scene, name, exhibit.scene.tau, f"Lesson: {lesson.title}")
        st.button("Open in the sketchpad", on_click=_open_in_sketchpad, args=[exhibit, name])
        with st.popover("Link", icon=":material/link:"):
            st.markdown("This link opens on the question, with your settings and your view.")
            query = urlencode(write_query(view), doseq=True)
            st.code(f"{st.context.url}?{query}", None, wrap_lines=True, width=420)


def _choose_lesson(id: str) -> None:
    ids = ["", *load_lessons()]
    place = ids.index(id)
    st.selectbox(
        "Lesson",
        format_func=lambda each: name_lesson(each) if each else "All lessons",
        label_visibility="collapsed",
        width=290,
        **link("lesson", id, go_to, among=ids),
    )
    for label, step in (("Back", -1), ("Next", 1)):
        st.button(label, on_click=go_to, args=[ids[(place + step) % len(ids)]])


def _ask(view: LearnView, lesson: Lesson) -> None:
    for guess in [*lesson.guesses, ""]:
        st.button(
            guess or "Just show me",
            type="secondary" if guess else "tertiary",
            width="stretch",
            on_click=setattr,
            args=[view, "guess", guess or _NO_GUESS],
        )


def _show_answer(lesson: Lesson, exhibit: Exhibit, guess: str) -> None:
    reply = ""
    if guess in lesson.guesses:
        reply = (
            ":material/check_circle: Right." if guess == exhibit.right else f"You said “{guess}”."
        )
    st.markdown(f"{reply} The answer: **{exhibit.right}**.\n\n{exhibit.answer}")
    with st.container(key="note-advice"):
        st.markdown(f"**In your own work**  \n{lesson.advice}")


def _offer_controls(lesson: Lesson, settings: Mapping[str, Any]) -> None:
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


def _take(name: str, value: object) -> None:
    get_tab().learn.change(name, str(value))


def _show_scene(view: LearnView, exhibit: Exhibit, name: str) -> None:
    scene, is_revealed = exhibit.scene, bool(view.guess)
    offered = [x for x in _PICTURES if x != "map" or scene.pair(name).has_threshold]
    mode = (view.shown if view.shown in offered else "") or exhibit.view
    mode = mode if is_revealed else "sides"  # which gives no score away
    builder = make_scene_builder(scene, name, scene.tau)
    has_several_labels = len(scene.open_cases[name].case.labels) > 1
    pictures = exhibit.pictures if is_revealed or has_several_labels else ()
    show_viewer(
        msgspec.structs.replace(
            build_viewer_scene(builder, view.lesson, mode, is_revealed),
            sides=builder.offer_sides(pictures or scene.pictures(), is_revealed),
            mode=mode,
            lesson="answer" if is_revealed else "question",
            explanation_url=None,
        )
    )
    if not is_revealed:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        _offer_choice(view, "shown", "View", mode, {x: _PICTURES[x] for x in offered})
        if len(scene.predictions) > 1 and mode != "sides":
            _offer_choice(view, "examined", "Prediction", name, {x: x for x in scene.predictions})
        if mode != "sides":
            subject = f" on **{scene.subject}**" if scene.subject else ""
            scored = f"**{name}**" if len(scene.predictions) > 1 else "the prediction"
            st.markdown(f"These panels score {scored}{subject}.", width="content")


def _offer_choice(
    view: LearnView, field: str, label: str, now: str, titles: dict[str, str]
) -> None:
    st.segmented_control(
        label,
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        label_visibility="collapsed",
        **link(f"{field}-{view.lesson}", now, partial(setattr, view, field), keyword="default"),
    )


def _show_figures(exhibit: Exhibit) -> None:
    has_both = exhibit.chart and exhibit.table
    left, right = st.columns(2) if has_both else [st.container()] * 2
    if exhibit.table:
        with left:
            show_figures(pd.DataFrame(exhibit.table))
    if chart := exhibit.chart:
        with right:
            show_chart(curves.draw_lines(chart.x, chart.y, chart.lines, chart.at))


def _show_terms(id: str, text: str) -> None:
    terms = find_terms(text)
    new, known = (
        "\n".join(f"- **{x.name}.** {x.definition}" for x in terms if (x.lesson == id) == is_new)
        for is_new in (True, False)
    )
    if new:
        with st.container(key="note-terms"):
            st.markdown(f"**New words**\n{new}")
    if known:
        with st.expander("Words from earlier lessons"):
            st.markdown(known)


def _open_in_sketchpad(exhibit: Exhibit, name: str) -> None:
    tab = get_tab()
    tab.learn.view, tab.learn.task = "sketchpad", _FROM_A_LESSON
    sketch = Sketch.of(exhibit.scene, name)
    before = tab.sketches.get(_FROM_A_LESSON)
    # A drawing that was made from another lesson stays, under a number.
    if before and len(before.history) > 1:
        tab.sketches[f"Earlier drawing {len(tab.sketches)}"] = before
    tab.sketches[_FROM_A_LESSON] = sketch
