"""Another tau or threshold, tried on the open case. It ends when another case is opened."""

from collections.abc import Iterator
from dataclasses import replace

from segviz.core.errors import InputError
from segviz.io.options import ReadOptions
from segviz.metrics.tolerance import Tolerances
from segviz.ui.state import cohort_choice
from segviz.ui.state.address import Query, get_last
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import Place

_TRIAL = "trial"  # its name among the tab's cases


def make_choice(cohort: Cohort, place: Place) -> CaseChoice:
    return replace(cohort.make_choice(place[:2]), id=_TRIAL, scene=_TRIAL, label=place.label)


def follow_row() -> None:
    tab, view = get_tab(), cohort_choice.get_view().review
    if tab.trial_of != (row := (tab.cohort, view.model, view.case)):
        tab.trial_of = row
        _begin(None, None)


def write_query() -> Query:
    follow_row()
    tab = get_tab()
    tried = {"tau": tab.case_views[_TRIAL].tau, **tab.readings[_TRIAL].typed}
    return {f"trial_{name}": [str(value)] for name, value in tried.items() if value is not None}


def read_query(query: Query) -> Iterator[str]:
    follow_row()
    tau, threshold = get_last(query, "trial_tau"), get_last(query, "trial_threshold")
    try:
        Tolerances.of(tau or None)
        ReadOptions(threshold=threshold).parse_threshold()
        _begin(tau, threshold)
    except InputError as error:
        yield str(error)


def _begin(tau: str | None, threshold: str | None) -> None:
    tab = get_tab()
    tab.case_views[_TRIAL].tau = tau
    tab.readings[_TRIAL].typed = {"threshold": threshold} if threshold else {}
    tab.tau_units.pop(_TRIAL, None)
