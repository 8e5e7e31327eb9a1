"""Drawing both masks, with the scores following each stroke."""

import math
from typing import Any

import msgspec
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.formatting.numbers import format_score
from segviz.lessons.challenges import CHALLENGES, Challenge
from segviz.lessons.sketch import EDITS, Sketch
from segviz.ui.pages.learn.stage import build_viewer_scene, make_scene_builder, offer_inspect
from segviz.ui.state.binding import bind
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import LearnView
from segviz.ui.viewer.component import show_viewer
from segviz.ui.viewer.records import Drawing
from segviz.ui.widgets import text

_MOST_POINTS, _LARGEST_BRUSH = 2000, 50


def show_sketchpad(bar: DeltaGenerator) -> None:
    tab = get_tab()
    view, tasks = tab.learn, list(dict.fromkeys([*CHALLENGES, *tab.sketches]))
    view.task = view.task if view.task in tasks else tasks[0]
    if view.task not in tab.sketches:  # each task keeps its own drawing
        tab.sketches[view.task] = Sketch.of(CHALLENGES[view.task].scene)
    sketch, challenge = tab.sketches[view.task], CHALLENGES.get(view.task)
    is_challenge = bool(challenge and challenge.goals)
    with bar:
        st.selectbox(
            "Task", label_visibility="collapsed", width=290, **bind(view, "task", among=tasks)
        )
        offer_inspect(sketch.scene, "Prediction", sketch.tau, "Sketch")
        st.download_button(
            "Download the masks",
            sketch.archive,
            "segviz-sketch.zip",
            "application/zip",
            on_click="ignore",
        )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        side = 1 if is_challenge else _choose_side(view)
        for name in EDITS:
            st.button(name, on_click=sketch.edit, args=[side, name])
        st.button("Undo", on_click=sketch.undo, disabled=len(sketch.history) < 2, shortcut="Ctrl+Z")
        st.button(
            "Start over", on_click=sketch.start_over, disabled=sketch.scene is sketch.history[0]
        )
    with st.container(horizontal=True, vertical_alignment="center", key="goals"):
        if challenge and is_challenge:
            _show_goals(challenge, sketch)
        else:
            st.markdown(
                "Drag on any panel to paint the mask, or choose **Erase** to rub it out. The "
                f"scores follow each stroke. {sketch.remark}"
            )

    def set_tau(tau: float, _for_all: bool) -> None:
        if not is_challenge:
            sketch.tau = tau

    builder = make_scene_builder(sketch.scene, "Prediction", sketch.tau)
    show_viewer(
        msgspec.structs.replace(
            build_viewer_scene(builder, "sketch"),
            sketch=Drawing(side, applied=get_screen().last_stroke),
            is_tau_fixed=is_challenge,
        ),
        on_tau=set_tau,
        on_strokes=lambda strokes: _paint(sketch, side, strokes),
    )


def _choose_side(view: LearnView) -> int:
    st.markdown("Draw on", width="content")
    st.segmented_control(
        "Draw on",
        [0, 1],
        format_func=["Reference", "Prediction"].__getitem__,
        required=True,
        label_visibility="collapsed",
        **bind(view, "side", keyword="default"),
    )
    return view.side


def _show_goals(challenge: Challenge, sketch: Sketch) -> None:
    for goal in challenge.goals:
        is_met = goal.is_met(sketch.scene)
        label = f"{goal}: now {format_score(sketch.scene.score(goal.spec))}"
        st.badge(
            label,
            icon=":material/check:" if is_met else ":material/close:",
            color="blue" if is_met else "orange",
        )
    if all(goal.is_met(sketch.scene) for goal in challenge.goals):
        st.markdown("**Solved.** One score alone would have hidden this.")
    else:
        text.show_quiet(
            f"Paint or erase the prediction until both goals are met. {challenge.hint}", "hint"
        )


def _paint(sketch: Sketch, side: int, strokes: list[Any]) -> None:
    """The viewer repeats a stroke until it hears that it was applied."""
    for stroke in strokes:
        match stroke:
            case {
                "id": int(id),
                "points": list(points),
                "radius": int(radius) | float(radius),
                "erases": bool(erases),
            } if id > get_screen().last_stroke:
                get_screen().last_stroke = id
                places = [
                    (point[0], point[1]) for point in points[:_MOST_POINTS] if _is_place(point)
                ]
                sketch.paint(side, places, min(radius, _LARGEST_BRUSH), erases=erases)


def _is_place(point: Any) -> bool:
    match point:
        case [int(row) | float(row), int(column) | float(column)]:
            return math.hypot(row, column) < 1e6
    return False
