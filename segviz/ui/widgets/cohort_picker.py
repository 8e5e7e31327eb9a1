"""Choosing a cohort, bringing one's own, and waiting for its scores."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.probability import format_threshold
from segviz.formatting.numbers import format_count
from segviz.results import Results, share_scores
from segviz.runs.verdicts import Verdicts
from segviz.scoring.settings import ScoreSettings
from segviz.ui.state import access
from segviz.ui.state.cohorts import Cohort, list_sample_cohorts
from segviz.ui.widgets import text
from segviz.ui.widgets.cohort_form import offer_own_folders
from segviz.ui.widgets.question import show_error

_PROGRESS_SECONDS = 0.15


def get_current_cohort() -> Cohort:
    """The address bar says which, so that a link reopens it."""
    cohorts = _list_offered()
    wanted = (
        st.session_state.pop("wanted_cohort", None)
        or st.query_params.get("cohort")
        or st.session_state.get("last_cohort")
    )
    chosen = st.session_state["last_cohort"] = wanted if wanted in cohorts else next(iter(cohorts))
    if st.query_params.get("cohort") != chosen:
        st.query_params["cohort"] = chosen
    return cohorts[chosen]


def show_controls(cohort: Cohort) -> None:
    cohorts = _list_offered()
    st.session_state["cohort"] = cohort.id
    st.selectbox(
        "Cohort",
        list(cohorts),
        format_func=lambda id: cohorts[id].title,
        key="cohort",
        on_change=lambda: st.session_state.update(wanted_cohort=st.session_state["cohort"]),
        label_visibility="collapsed",
        width=320,
    )
    offer_own_folders(adopt)
    _offer_field(cohort, "tau", str(cohort.plan.score_settings.tolerances), set_tau)


def _list_offered() -> dict[str, Cohort]:
    launch = access.get_owners_launch()
    return (
        (launch.cohorts if launch else {})
        | {each.id: each for each in list_sample_cohorts()}
        | _list_own()
    )


def rescore(cohort: Cohort, **changes: Any) -> None:
    try:
        adopt(cohort.rescore(**changes))
    except InputError as error:
        text.show_toast(error)


def _apply_remedy(cohort: Cohort, remedy: Option) -> None:
    rescore(cohort, read_options=cohort.plan.read_options.with_remedy(remedy))


def offer_remedies(cohort: Cohort, results: Results) -> None:
    """Show the commonest reason why cases failed, if a reading option would settle it."""
    errors = [InputError(*message) for message in results.info.errors]
    counts = Counter(error.remedies for error in errors if error.remedies)
    for remedies, count in counts.most_common(1):
        first = next(error for error in errors if error.remedies == remedies)
        start = f"{format_count(count, 'case')} failed in this way. "
        text.show_problem(
            InputError(start, *first.message), "failed", partial(_apply_remedy, cohort)
        )


def set_tau(cohort: Cohort, tau: str) -> None:
    settings = cohort.plan.score_settings
    specs = [spec for spec in settings.metrics if spec != "surface_dice"]
    if tau:
        specs.insert(3, "surface_dice")  # its place among the default metrics
    changed = ScoreSettings.of(
        specs, tau or None, settings.smooth, settings.include_background, settings.average
    )
    adopt(cohort.rescore(score_settings=changed))


def set_threshold(cohort: Cohort, threshold: str) -> None:
    adopt(
        cohort.rescore(read_options=replace(cohort.plan.read_options, threshold=threshold or None))
    )


def _offer_field(
    cohort: Cohort, name: str, value: str, change: Callable[[Cohort, str], None]
) -> None:
    """Another value scores the cohort again. A run saved with ``--out`` keeps its own."""
    key = f"cohort-{name}-{cohort.id}"

    def take() -> None:
        try:
            change(cohort, st.session_state[key].strip())
        except InputError as error:
            text.show_toast(error)

    st.session_state[key] = value
    st.text(name)
    st.text_input(
        f"{name} of the cohort",
        key=key,
        placeholder="none",
        on_change=take,
        disabled=cohort.is_fixed,
        label_visibility="collapsed",
        width=100,
    )


def offer_threshold(cohort: Cohort, results: Results) -> None:
    if results.info.has_maps:
        _offer_field(
            cohort,
            "threshold",
            format_threshold(cohort.plan.read_options.parse_threshold()),
            set_threshold,
        )


def adopt(cohort: Cohort) -> None:
    """What is saved belongs to the launch, and so outlives a reload; the rest to this visitor."""
    launch = access.get_owners_launch()
    if launch and cohort.store:
        launch.cohorts[cohort.id] = cohort
    else:
        others = {
            id: each for id, each in _list_own().items() if id == cohort.id or each.description
        }
        st.session_state["own_cohorts"] = others | {cohort.id: cohort}
    st.session_state["wanted_cohort"] = cohort.id


def wait_for(cohort: Cohort) -> Results | None:
    """Return the results, with this visitor's own verdicts where none are saved."""
    outcome, slot = cohort.start(), st.empty()
    while not outcome.done():
        slot.progress(*cohort.progress)
        wait([outcome], _PROGRESS_SECONDS)
    slot.empty()
    try:
        results = outcome.result()
    except InputError as error:
        show_error(error, "cohort", partial(_apply_remedy, cohort), cohort.preview)
        return None
    if cohort.store:
        return results
    verdicts = st.session_state.setdefault(f"verdicts-{cohort.id}", Verdicts())
    if st.session_state.get("unsaved_results", (None,))[0] is not results:
        st.session_state["unsaved_results"] = results, share_scores(results, verdicts)
    own: Results = st.session_state["unsaved_results"][1]
    return own


def _list_own() -> dict[str, Cohort]:
    return dict(st.session_state.get("own_cohorts", {}))
