"""Choosing a cohort and its settings, and following its scores as they arrive."""

import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import wait
from functools import partial

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.probability import format_threshold
from segviz.core.roster import has_both_sides
from segviz.formatting.numbers import format_count
from segviz.formatting.text import list_first
from segviz.io.alias_table import Aliases
from segviz.io.datasets.inputs import CaseKey
from segviz.results import Results, gather_held_verdicts, share_scores
from segviz.runs.origins import has_lost_files
from segviz.runs.verdicts import Verdicts
from segviz.ui.state import cohort_choice
from segviz.ui.state.binding import attempt, link
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import get_tab
from segviz.ui.widgets import structure_table, text
from segviz.ui.widgets.cohort_form import offer_own_folders
from segviz.ui.widgets.numbers import accept_decimal_comma
from segviz.ui.widgets.question import show_error
from segviz.ui.widgets.tau_upload import offer_tau_upload

_PROGRESS_SECONDS = 0.15
_PATIENCE_SECONDS = 1.5  # a small cohort is whole by then, and need not be shown in parts
_REDRAW_SECONDS = 3


def show_controls(cohort: Cohort | None) -> None:
    tab = get_tab()
    titles = {id: each.title for id, each in cohort_choice.list_offered().items()}
    uses = Counter(titles.values())
    titles = {id: f"{x} ({id[:4]})" if uses[x] > 1 else x for id, x in titles.items()}
    st.selectbox(
        "Cohort",
        format_func=titles.__getitem__,
        placeholder="Cohort",
        label_visibility="collapsed",
        width=300,
        **link(
            "cohort",
            cohort and cohort.id,
            lambda id: setattr(tab, "cohort", id or tab.cohort),
            among=titles,
        ),
    )
    offer_own_folders()
    if cohort:
        _offer_field(cohort, "tau", str(cohort.plan.score_settings.tolerances))
        if not cohort.is_fixed:
            with st.popover("Per organ", help="Upload a table that gives each organ its own tau."):
                offer_tau_upload("cohort-taus", lambda x: cohort_choice.change_settings(tau=x))


def offer_threshold(cohort: Cohort, results: Results) -> None:
    if results.info.has_maps or results.info.provenance.find_detectors():
        thresholds = results.info.thresholds
        used = {thresholds.by_model.get(x, thresholds.shared) for x in cohort.plan.by_model}
        common = used.pop() if len(used) == 1 else None
        typed = str(thresholds) if common is None else format_threshold(common)
        _offer_field(cohort, "threshold", typed)


def set_setting(name: str, value: str) -> None:
    attempt("settings", lambda: cohort_choice.change_settings(**{name: value}))


def _offer_field(cohort: Cohort, name: str, value: str) -> None:
    """Another value scores the cohort again. A run saved with ``--out`` keeps its own."""
    st.text(name)
    st.text_input(
        f"{name} of the cohort",
        placeholder="none",
        disabled=cohort.is_fixed,
        label_visibility="collapsed",
        width=min(max(90, 30 + 8 * len(value)), 260),
        **link(f"cohort-{name}", value, lambda x: set_setting(name, accept_decimal_comma(x))),
    )


def wait_for(cohort: Cohort, *, takes_part: bool = False) -> Results | None:
    """Return the results, with this tab's own verdicts where none are saved."""
    outcome, slot = cohort.start(), st.empty()
    try:
        while not outcome.done():
            is_late = cohort.get_results() and cohort.seconds_running > _PATIENCE_SECONDS
            if takes_part and is_late:
                break
            slot.progress(*cohort.progress)
            wait([outcome], _PROGRESS_SECONDS)
        slot.empty()
        get_screen().is_partial = not outcome.done()
        results = cohort.get_results()
    except InputError as error:
        if structure_table.can_answer(error) and not cohort.is_fixed:
            structure_table.ask(error, cohort.id, cohort.plan.read_options, _choose_structures)
        else:
            show_error(error, "cohort", _apply_remedy, cohort.preview)
        text.show_refusal("settings")
        return None
    return results if cohort.store or results is None else _share(cohort, results)


def _share(cohort: Cohort, results: Results) -> Results:
    screen = get_screen()
    if screen.unsaved is None or screen.unsaved[0] is not results:
        held = get_tab().verdicts
        screen.unsaved = results, share_scores(results, held.setdefault(cohort.id, Verdicts()))
        gather_held_verdicts(screen.unsaved[1], list(held.values()))
    return screen.unsaved[1]


@st.fragment(run_every=1)
def follow_scoring(cohort: Cohort, drawn_share: float, drawn_at: float) -> None:
    share, doing = cohort.progress
    st.progress(
        share, f"**Incomplete.** {doing}. Scores may still change; you can start reviewing."
    )
    if time.monotonic() - drawn_at < _PROGRESS_SECONDS:
        return  # this is the page's own run, which must be allowed to end
    is_due = time.monotonic() - drawn_at > _REDRAW_SECONDS
    if cohort.start().done() or (is_due and share != drawn_share):
        st.rerun()


def show_changes(cohort: Cohort) -> None:
    """Say how the files differ from those behind the scores, and offer to score again."""
    changed, added = cohort.find_changes()
    gone = {key for key in changed if has_lost_files(cohort.plan.due[key])}
    sentences = [
        f"{start} since these scores were taken: {_list_cases(keys)}."
        for start, keys in (
            ("Inputs have changed", set(changed) - gone),
            ("Files were added", added),
        )
        if keys
    ]
    if sentences:
        offer_to_score_again(" ".join(sentences))
    if gone:
        offer_to_leave_out(
            f"Files are gone, and their old scores still count: {_list_cases(gone)}."
        )
    text.show_refusal("settings")


def _list_cases(keys: Iterable[CaseKey]) -> str:
    return list_first(sorted({case for _, case in keys}))


def offer_to_score_again(reason: str) -> None:
    _offer_refresh(reason, "Score those again", keeps_gone=True)


def offer_to_leave_out(reason: str) -> None:
    _offer_refresh(reason, "Leave those out", keeps_gone=False)


def _offer_refresh(reason: str, label: str, *, keeps_gone: bool) -> None:
    with st.container(key=f"stale-{keeps_gone}", horizontal=True, vertical_alignment="center"):
        st.text(reason, width="stretch")
        refresh = partial(cohort_choice.score_again, keeps_gone=keeps_gone)
        st.button(label, on_click=attempt, args=["settings", refresh])


def offer_remedies(results: Results) -> None:
    """Show the commonest reason why cases failed, if a reading option would settle it."""
    errors = [InputError(*message) for message in results.info.errors]
    counts = Counter(error.remedies for error in errors if error.remedies)
    for remedies, count in counts.most_common(1):
        first = next(error for error in errors if error.remedies == remedies)
        start = f"{format_count(count, 'case')} failed in this way. "
        text.show_problem(InputError(start, *first.message), "failed", _apply_remedy)


def show_structures(cohort: Cohort, results: Results) -> None:
    """Lead with how many structures are scored, and offer to change that."""
    if not (count := results.info.structures):
        return
    roster = partial(cohort.remember, "roster", results.info.provenance.list_roster)
    if cohort.is_fixed or get_screen().is_partial or not has_both_sides(roster()):
        st.text(count.describe(), width="stretch")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        structure_table.offer_table(count, cohort.id)
        text.show_quiet(count.describe_left_out(), "left-out")
    structure_table.show_if_open(cohort.id, roster, cohort.plan.read_options, _choose_structures)


def _choose_structures(aliases: Aliases, labels: str) -> None:
    attempt("settings", cohort_choice.choose_structures, aliases, labels)


def _apply_remedy(remedy: Option) -> None:
    attempt("settings", cohort_choice.apply_remedy, remedy)
