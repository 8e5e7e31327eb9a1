"""The Inspect page, from top to bottom."""

import streamlit as st

from segviz.analysis.words import counted
from segviz.core.errors import InputError
from segviz.core.segmentation import BACKGROUND
from segviz.ui import text
from segviz.ui.inspect import picker
from segviz.ui.inspect.background import show_background_effect
from segviz.ui.inspect.reading import ReadingForm
from segviz.ui.inspect.settings import choose_settings, edit_tolerances
from segviz.ui.inspect.table import show_table
from segviz.ui.inspect.workbench import Workbench, open_workbench
from segviz.ui.viewer.component import show_viewer
from segviz.ui.viewer.scene import build_scene


def show() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        subject = picker.choose_subject()
        label_slot = st.container(width="content")
        picker.offer_own_files()
        form = ReadingForm(subject)
        form.show()
        settings, tolerances_slot = choose_settings()
        switch_slot = st.container(width="content")
    # Fixed places keep the viewer mounted, with its zoom, whatever appears above it.
    remarks, picture, background, table = (st.container(gap="xsmall") for _ in range(4))
    try:
        with remarks:
            bench = open_workbench(subject, form.reading)
    except InputError as error:
        with remarks:
            text.problem(error, "open", form.apply)
        return
    with tolerances_slot:
        edit_tolerances(bench)
    with label_slot:
        _choose_label(bench)
    draws_background = switch_slot.toggle("Draw the background class", key="draws_background")
    bench.wants_background |= draws_background
    label = BACKGROUND if draws_background else bench.label
    case, scoring = bench.inspection.case, settings.scoring(bench.tolerances)
    with remarks:
        text.quiet(f"{case.grid} · {_listed(case.labels)}. {subject.description}", "loaded")
        for index, note in enumerate(bench.inspection.notes(scoring)):
            text.note(note, note.remedies, str(index), form.apply)
        with st.spinner("Measuring surfaces and skeletons", show_time=True):
            scene = build_scene(
                bench.inspection, label, settings.lenses, bench.tolerances, bench.shelf
            )
    with picture:
        show_viewer(
            scene,
            on_tau=lambda tau, for_all: bench.set_tau(label, tau, for_all=for_all),
            on_label=bench.select,
        )
    with table:
        show_table(bench, scoring, label)
    with background:
        show_background_effect(bench, scoring)


def _listed(labels: tuple[int, ...]) -> str:
    numbers = ", ".join(map(str, labels)) if len(labels) <= 6 else f"{min(labels)} to {max(labels)}"
    return f"{counted(len(labels), 'label')} ({numbers})"


def _choose_label(bench: Workbench) -> None:
    case, key = bench.inspection.case, f"label-{bench.shelf.token}"
    if len(case.labels) < 2:
        return
    st.session_state[key] = bench.label
    st.selectbox(
        "Label",
        case.labels,
        format_func=lambda label: f"Label {label}: {case.name(label)}".removesuffix(": "),
        key=key,
        on_change=lambda: bench.select(st.session_state[key]),
        label_visibility="collapsed",
        width=260,
    )
