"""An open case: its notes, the viewer, and the tables under it."""

import time
from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.core.messages import FrontEnd, Option, word_message
from segviz.formatting.numbers import format_count
from segviz.ui.case_view.settings import Settings
from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.component import show_viewer
from segviz.ui.viewer.scene import Scene, SceneBuilder
from segviz.ui.widgets import text

_PATIENCE = 5  # seconds


def show_case(
    bench: Workbench,
    settings: Settings,
    description: str,
    remarks: DeltaGenerator,
    *,
    remedy: Callable[[Option], None] | None = None,
    is_addressed: bool = False,
) -> None:
    """``remarks`` is a fixed place above, so that the viewer stays mounted whatever appears."""
    picture = st.container(gap="xsmall")
    case, label, score_settings = (
        bench.open_case.case,
        bench.shown_label,
        settings.score_settings(
            bench.tolerances, has_maps=bool(bench.open_case.case.prediction.maps)
        ),
    )
    with remarks:
        loaded = f"{case.grid} · {_describe_labels(case.labels)}."
        text.show_quiet(
            f"{description} {loaded}" if is_addressed else f"{loaded} {description}", "loaded"
        )
        for index, note in enumerate(bench.open_case.list_notes(score_settings)):
            text.show_note(note.word(FrontEnd.APP), note.remedies, str(index), remedy)
        if error := bench.open_case.image_error:
            text.show_note(word_message(error, FrontEnd.APP), (), "image", None)
        with st.spinner("Measuring surfaces and skeletons", show_time=True):
            scene = SceneBuilder(
                bench.open_case, label, settings.panel_metrics, bench.tolerances, bench.routes
            ).scene()
    with picture:
        show_viewer(
            scene | {"isAddressed": is_addressed},
            on_tau=lambda tau, for_all: bench.set_tau(label, tau, for_all=for_all),
            on_label=bench.select,
            on_threshold=bench.set_threshold,
        )
    _give_way(bench, scene)
    from segviz.ui.case_view.details import show_details

    show_details(bench, settings.panel_metrics, score_settings, with_background=not is_addressed)


def _give_way(bench: Workbench, scene: Scene) -> None:
    """Tables and charts take both cores and much script, so the panels go first."""
    last = (scene["faultsUrl"] or scene["overlap"]["url"]).rpartition("/")[2]  # asked for last
    deadline = time.monotonic() + _PATIENCE
    # Reading the session's state lets Streamlit interrupt the wait.
    while (
        last not in bench.routes.asked
        and time.monotonic() < deadline
        and "workbench" in st.session_state
    ):
        time.sleep(0.02)


def _describe_labels(labels: tuple[int, ...]) -> str:
    numbers = ", ".join(map(str, labels)) if len(labels) <= 6 else f"{min(labels)} to {max(labels)}"
    return f"{format_count(len(labels), 'label')} ({numbers})"
