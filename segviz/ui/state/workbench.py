"""What one visitor has open."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import streamlit as st

from segviz.core.segmentation import BACKGROUND
from segviz.io.options import ReadOptions
from segviz.metrics.tolerance import Tolerances
from segviz.runs.open_case import OpenCase
from segviz.ui.state.cases import CaseChoice
from segviz.ui.viewer.data_routes import PayloadRoutes


@dataclass(eq=False)
class Workbench:
    """An open case with the visitor's choices on it. Only the latest is kept in memory."""

    identity: tuple[CaseChoice, ReadOptions]
    open_case: OpenCase
    tolerances: Tolerances
    label: int
    wants_background: bool = False
    has_details: bool = False  # whether the tables under the viewer have been shown in full
    routes: PayloadRoutes = field(default_factory=PayloadRoutes)

    on_select: Callable[[int], None] | None = None

    @property
    def shown_label(self) -> int:
        return BACKGROUND if st.session_state.get("draws_background") else self.label

    def select(self, label: int) -> None:
        if self.on_select:
            self.on_select(label)
        elif label in (BACKGROUND, *self.open_case.case.labels):
            is_background = self.open_case.pair(label).is_background
            if not is_background:
                self.label = label
            st.session_state["draws_background"] = is_background

    def set_threshold(self, threshold: float) -> None:
        self.open_case = self.open_case.cut(threshold)

    def set_tau(self, label: int, tau: float, *, for_all: bool) -> None:
        own = {**self.tolerances.by_label, label: tau}
        self.tolerances = Tolerances(tau) if for_all else replace(self.tolerances, by_label=own)


def open_workbench(choice: CaseChoice, options: ReadOptions) -> Workbench:
    identity = (choice, options)
    before: Workbench | None = st.session_state.get("workbench")
    if before and before.identity == identity:
        return before
    with st.spinner("Reading the masks", show_time=True):
        open_case = choice.open(options)
    labels, label, tolerances = open_case.case.labels, choice.label, choice.tolerances
    # A tau typed in one unit must not carry over to another.
    if before and before.identity[0].id == choice.id:
        label = before.label
        is_same_unit = before.open_case.case.grid.unit == open_case.case.grid.unit
        tolerances = before.tolerances if is_same_unit else Tolerances()
    tolerances.check(open_case.case.grid)
    bench = Workbench(
        identity,
        open_case,
        tolerances,
        label if label in labels else open_case.choose_first_label(),
    )
    if before:
        # Streamlit never forgets a widget's callback, so all of them must share one workbench.
        vars(before).update(vars(bench))
        bench = before
    st.session_state.update(workbench=bench, draws_background=False)
    return bench
