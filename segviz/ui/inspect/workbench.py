"""What one visitor has open."""

from dataclasses import dataclass, field, replace

import streamlit as st

from segviz.analysis.inspection import Inspection
from segviz.core.segmentation import BACKGROUND
from segviz.io.options import Reading
from segviz.metrics.tolerance import Tolerances
from segviz.ui.subjects import Subject
from segviz.ui.viewer.shelf import Shelf


@dataclass(eq=False)
class Workbench:
    """An open case with the visitor's choices on it. Only the latest is kept in memory."""

    identity: tuple[str, Reading]
    inspection: Inspection
    tolerances: Tolerances
    label: int
    wants_background: bool = False
    shelf: Shelf = field(default_factory=Shelf)

    def select(self, label: int) -> None:
        if label in (BACKGROUND, *self.inspection.case.labels):
            self.label = self.label if label == BACKGROUND else label
            st.session_state["draws_background"] = label == BACKGROUND

    def set_tau(self, label: int, tau: float, *, for_all: bool) -> None:
        own = {**self.tolerances.by_label, label: tau}
        self.tolerances = Tolerances(tau) if for_all else replace(self.tolerances, by_label=own)


def open_workbench(subject: Subject, reading: Reading) -> Workbench:
    identity = (subject.id, reading)
    before: Workbench | None = st.session_state.get("workbench")
    if before and before.identity == identity:
        return before
    with st.spinner("Reading the masks", show_time=True):
        inspection = subject.open(reading)
    labels, label, tolerances = inspection.case.labels, subject.label, subject.tolerances
    # A tau typed in one unit must not carry over to another.
    if before and before.identity[0] == subject.id:
        label = before.label
        if before.inspection.case.grid.unit == inspection.case.grid.unit:
            tolerances = before.tolerances
    tolerances.check(inspection.case.grid)
    bench = Workbench(
        identity, inspection, tolerances, label if label in labels else inspection.opening_label()
    )
    st.session_state.update(workbench=bench, draws_background=False)
    return bench
