"""An open case: its notes, the viewer, and the tables under it."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.analysis.confusion import confusion_table
from segviz.analysis.conventions import convention_table
from segviz.analysis.words import counted
from segviz.ui import text
from segviz.ui.inspect.background import show_background_effect
from segviz.ui.inspect.settings import Settings
from segviz.ui.inspect.sweep import show_sweep
from segviz.ui.inspect.table import show_table
from segviz.ui.inspect.workbench import Workbench
from segviz.ui.tables import show_chart, show_figures
from segviz.ui.viewer.component import show_viewer
from segviz.ui.viewer.scene import Stage

_MOST_CONFUSED = 300


def show_case(
    bench: Workbench,
    settings: Settings,
    description: str,
    remarks: DeltaGenerator,
    *,
    remedy: Callable[[text.Remedy], None] | None = None,
    is_addressed: bool = False,
) -> None:
    """``remarks`` is a fixed place above, so that the viewer stays mounted whatever appears."""
    picture, sweep, background, table = (st.container(gap="xsmall") for _ in range(4))
    case, label, scoring = (
        bench.inspection.case,
        bench.shown_label,
        settings.scoring(bench.tolerances, has_maps=bool(bench.inspection.case.prediction.maps)),
    )
    with remarks:
        loaded = f"{case.grid} · {_listed(case.labels)}."
        text.quiet(
            f"{description} {loaded}" if is_addressed else f"{loaded} {description}", "loaded"
        )
        for index, note in enumerate(bench.inspection.notes(scoring)):
            text.note(note, note.remedies, str(index), remedy)
        with st.spinner("Measuring surfaces and skeletons", show_time=True):
            scene = Stage(
                bench.inspection, label, settings.lenses, bench.tolerances, bench.shelf
            ).scene()
    with picture:
        show_viewer(
            scene | {"isAddressed": is_addressed},
            on_tau=lambda tau, for_all: bench.set_tau(label, tau, for_all=for_all),
            on_label=bench.select,
            on_threshold=bench.set_threshold,
        )
    if bench.inspection.pair(label).map:
        with sweep:
            show_sweep(bench, settings.lenses)
    with table:
        show_table(bench, scoring)
        _offer_conventions(bench)
        if 1 < len(case.labels) <= _MOST_CONFUSED:
            _offer_confusion(bench)
    if not is_addressed:
        with background:
            show_background_effect(bench, scoring)


def _listed(labels: tuple[int, ...]) -> str:
    numbers = ", ".join(map(str, labels)) if len(labels) <= 6 else f"{min(labels)} to {max(labels)}"
    return f"{counted(len(labels), 'label')} ({numbers})"


def _offer_conventions(bench: Workbench) -> None:
    fold = st.expander("Why is my number different?", key="conventions", on_change="rerun")
    if fold.open:
        pair = bench.inspection.pair(bench.shown_label)
        with fold, st.spinner("Measuring"):
            show_figures(convention_table(pair, bench.tolerances.for_pair(pair)))
            text.quiet(
                f"Label {pair.label}; distances in {pair.grid.unit}. To get these for a cohort, "
                "ask for a spec such as hd95:convention=monai.",
                "conventions",
            )


def _offer_confusion(bench: Workbench) -> None:
    fold = st.expander("Which labels are confused with which", key="confusion", on_change="rerun")
    if fold.open:
        from segviz.viz.charts import confusion_map

        case = bench.inspection.case
        with fold, st.spinner("Counting"):
            counts = confusion_table(case)
            names = [case.name(label) or str(label) for label in counts.index]
            show_chart(confusion_map(counts, names))
