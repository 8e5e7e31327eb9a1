"""An open case: its notes, the viewer, and the tables under it."""

from collections.abc import Callable

import msgspec
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.core.case import Case
from segviz.core.messages import FrontEnd, Option, word_message
from segviz.core.notes import OF_DETECTIONS
from segviz.core.pair import RegionPair
from segviz.core.segmentation import BACKGROUND
from segviz.formatting.numbers import format_count
from segviz.scoring.settings import ScoreSettings
from segviz.ui import case_view
from segviz.ui.case_view.presentation import Presentation
from segviz.ui.case_view.score_slider import offer_least_score
from segviz.ui.case_view.settings import Settings
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import CaseView, RowView
from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.component import has_arrived, show_viewer
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.records import ViewerScene
from segviz.ui.widgets import text


def show_case(
    bench: Workbench,
    settings: Settings,
    description: str,
    remarks: DeltaGenerator,
    *,
    remedy: Callable[[Option], None] | None = None,
    row: str = "",
    chooser: RowView | CaseView | None = None,
    ahead_url: str | None = None,
) -> None:
    """``remarks`` is a fixed place above, so that the viewer stays mounted whatever appears.

    ``row`` is the id of the cohort's row, if the case is one. The ``chooser`` holds the chosen
    object; by default the bench's view does. ``ahead_url`` gives the scene of the next row.
    """
    picture = st.container(gap="xsmall")
    case, label = bench.open_case.case, bench.shown_label
    pair, chooser = bench.open_case.pair(label), chooser or bench.view
    scoring = bench.choice.scoring or get_tab().scoring
    shown = Presentation(
        bench.open_case, label, bench.tolerances, settings, scoring, chooser.object
    )
    score_settings, panels = shown.columns, shown.panels
    with remarks:
        content = _describe_objects(pair) if pair.has_instances else _describe_labels(case)
        loaded = f"{case.grid} · {content}."
        if case.prediction.storage.has_scores:
            with st.container(horizontal=True, vertical_alignment="center"):
                text.show_quiet(f"{loaded} {description}", "loaded")
                offer_least_score(bench)
        else:
            text.show_quiet(f"{loaded} {description}", "loaded")
        notes = bench.open_case.list_notes(score_settings)
        if not row:  # one case of a cohort may well lack a label
            labels = [(each, case.name(each)) for each in (BACKGROUND, *case.labels)]
            notes += tuple(bench.tolerances.note_unused(labels))
        # A box for every cleaned label would push the picture away. The table has them all.
        of_others = {note for note in case.list_cleaning_notes() if label not in note.labels}
        notes = tuple(
            note for note in notes if note.code not in OF_DETECTIONS
        )  # as the slider says
        for index, note in enumerate(each for each in notes if each not in of_others):
            text.show_note(note.word(FrontEnd.APP), note.remedies, str(index), remedy)
        if bench.tau_problem:
            text.show_note(word_message(bench.tau_problem, FrontEnd.APP), (), "tau", None)
        if bench.wiped:
            with st.container(key="note-wiped", horizontal=True, vertical_alignment="center"):
                st.text(f"One tau for all labels has replaced {bench.wiped}.", width="stretch")
                st.button("Undo", key="undo-tau", on_click=bench.set_tolerances, args=[bench.wiped])
        if error := bench.open_case.image_error:
            text.show_note(word_message(error, FrontEnd.APP), (), "image", None)
        with st.spinner("Measuring surfaces and skeletons", show_time=True):
            scene = shown.build_scene(bench.routes, row)
    scene = msgspec.structs.replace(
        scene,
        mode="labels" if bench.view.all_labels and scene.labels and not row else None,
        view_key=row or bench.choice.scene,
        last_step=get_screen().last_step,
        ahead_url=ahead_url,
    )

    def choose_metric(position: int, spec: str) -> None:
        panels.choose(position, spec)
        if position == 0:  # where an object may have brought its panel
            chooser.object = ""

    with picture:
        show_viewer(
            scene,
            on_tau=lambda tau, for_all: bench.set_tau(label, tau, for_all=for_all),
            on_label=bench.select,
            on_threshold=bench.set_threshold,
            on_all_labels=lambda is_shown: setattr(bench.view, "all_labels", is_shown),
            on_metric=choose_metric,
            on_object=lambda key: setattr(chooser, "object", panels.keep_panel(key)),
        )
    _follow_with_details(
        bench, scene, settings.panel_metrics, score_settings, chooser, with_background=not row
    )


@st.fragment
def _follow_with_details(
    bench: Workbench,
    scene: ViewerScene,
    panel_metrics: PanelMetrics,
    settings: ScoreSettings,
    chooser: RowView | CaseView,
    *,
    with_background: bool,
) -> None:
    """Tables and charts take both cores and much script, so they begin once the panels are filled.

    The browser's word reruns only this fragment, which leaves alone whatever is being typed above.
    """
    with st.container(key="arrival-watch"):
        if not (bench.has_details or has_arrived(scene)):
            return
    with st.container(key="details"):
        case_view.details.show_details(
            bench, panel_metrics, settings, chooser, with_background=with_background
        )
    bench.has_details = True


def _describe_objects(pair: RegionPair) -> str:
    reference, prediction = map(len, pair.objects.objects)
    return f"{format_count(reference, 'object')} in the reference, {prediction:,} in the prediction"


def _describe_labels(case: Case) -> str:
    labels = case.labels
    if case.has_own_numbers:
        return format_count(len(case.classes), "structure")
    numbers = ", ".join(map(str, labels)) if len(labels) <= 6 else f"{min(labels)} to {max(labels)}"
    return f"{format_count(len(labels), 'label')} ({numbers})"
