"""The case that one visitor has open."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import Message
from segviz.core.probability import format_threshold
from segviz.core.segmentation import BACKGROUND
from segviz.io.options import ReadOptions
from segviz.metrics.tolerance import Tolerances
from segviz.runs.open_case import OpenCase
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import Reading, get_tab
from segviz.ui.state.views import CaseView
from segviz.ui.viewer.data_routes import PayloadRoutes

if TYPE_CHECKING:
    from segviz.results import Results


@dataclass(eq=False)
class Workbench:
    """An open case with the visitor's choices on it. Only the latest is kept in memory.

    ``identity`` is the choice's id, its reading options and the stamp of its files.
    """

    identity: tuple[str, ReadOptions, object]
    choice: CaseChoice
    open_case: OpenCase
    view: CaseView
    reading: Reading
    first_label: int
    was_read_again: bool = False
    wiped: Tolerances | None = None  # the values per label that one tau for all has replaced
    tau_problem: Message = ()
    wants_background: bool = False
    has_details: bool = False  # whether the tables under the viewer have been shown in full
    routes: PayloadRoutes = field(default_factory=PayloadRoutes)
    # For a row of a cohort:
    on_select: Callable[[int], None] | None = None
    cohort_results: "Results | None" = None

    @property
    def label(self) -> int:
        wanted = self.view.label
        return wanted if wanted in self.open_case.case.labels else self.first_label

    @property
    def shown_label(self) -> int:
        return BACKGROUND if self.view.draws_background else self.label

    @property
    def tolerances(self) -> Tolerances:
        tau = self.view.tau
        return self.choice.tolerances if tau is None else Tolerances.of(tau or None)

    def select(self, label: int) -> None:
        self.view.all_labels, self.view.object = False, ""
        if self.on_select:
            self.on_select(label)
        elif label in (BACKGROUND, *self.open_case.case.labels):
            self.view.draws_background = self.open_case.pair(label).is_background
            if not self.view.draws_background:
                self.view.label = label

    def replace_case(self, open_case: OpenCase) -> None:
        get_screen()  # ends a run that has been overtaken, before it overwrites the newer case
        self.open_case = open_case

    def set_threshold(self, threshold: float) -> None:
        self.reading.typed["threshold"] = format_threshold(threshold)

    def set_tolerances(self, tolerances: Tolerances) -> None:
        self.view.tau, self.wiped, self.tau_problem = str(tolerances), None, ()

    def set_tau(self, label: int, tau: float, *, for_all: bool) -> None:
        before = self.wiped or self.tolerances
        if for_all:
            self.set_tolerances(Tolerances(tau))
            self.wiped = None if before.is_shared else before
        else:
            self.set_tolerances(replace(before, by_label={**before.by_label, label: tau}))


def open_workbench(choice: CaseChoice, options: ReadOptions) -> Workbench:
    """Another threshold only cuts the maps again. Any other option reads the files again."""
    options.parse_threshold()  # which must be a number, whether or not the files can be read
    typed, options = options, replace(options, threshold=choice.read_options.threshold)
    if options == choice.read_options:
        options = choice.read_options
    identity = choice.id, options, choice.stamp_files()
    bench = get_screen().workbench
    if not (bench and bench.identity == identity and bench.choice.is_same_edition(choice)):
        bench = _read_case(identity, choice)
    bench.choice = choice
    threshold = bench.open_case.get_threshold(typed)
    if bench.open_case.get_threshold(bench.open_case.read_options) != threshold:
        bench.replace_case(bench.open_case.cut(threshold))
    _check_tau(bench)
    return bench


def _read_case(identity: tuple[str, ReadOptions, object], choice: CaseChoice) -> Workbench:
    screen, options = get_screen(), identity[1]
    ahead = screen.ahead
    if not (ahead and options is choice.read_options and ahead.holds(choice)):
        ahead = screen.ahead = None
    with st.spinner("Reading the masks", show_time=True):
        opened = ahead.open() if ahead else choice.open(options)
        label = choice.label if choice.label in opened.case.labels else opened.choose_first_label()
    tab = get_tab()
    view, reading = tab.case_views[choice.scene], tab.readings[choice.id]
    bench = Workbench(identity, choice, opened, view, reading, label)
    if ahead:  # the browser may be showing its payloads already
        bench.routes, screen.ahead = ahead.routes, None
    if before := screen.workbench:
        bench.was_read_again = before.identity[0] == choice.id and before.identity[2] != identity[2]
        # Streamlit never forgets a widget's callback, so all of them must share one workbench.
        vars(before).update(vars(bench))
    screen.workbench = before or bench
    return screen.workbench


def _check_tau(bench: Workbench) -> None:
    """A tau that was chosen in one unit, or for other masks, must not pass for this case's."""
    grid, units = bench.open_case.case.grid, get_tab().tau_units
    before, units[bench.choice.scene] = units.get(bench.choice.scene, grid.unit), grid.unit
    try:
        if before != grid.unit and bench.tolerances:
            raise InputError(
                f"It was {bench.tolerances} {before}, but the unit is {grid.unit} now."
            )
        bench.tolerances.check(grid)
    except InputError as error:
        bench.view.tau, bench.tau_problem = "", ("Choose tau again. ", *error.message)
