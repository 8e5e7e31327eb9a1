"""One row of a cohort in the viewer, with its verdict."""

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.probability import format_threshold
from segviz.results.results import Results
from segviz.runs.records import CaseResult
from segviz.runs.verdicts import VERDICTS, inputs_of
from segviz.stats.review import ROW
from segviz.ui.case_view.settings import Settings
from segviz.ui.case_view.view import show_case
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.open_row import Place, get_queue, go_to, offer_steps
from segviz.ui.state.workbench import open_workbench
from segviz.ui.widgets import text

_KEYS = dict(zip(VERDICTS, "ASDF", strict=True))


def show_row(cohort: Cohort, results: Results, place: Place) -> None:
    record = next(record for record in results.records if record.key == place[:2])
    places = get_queue(results, place)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            "All cases", icon=":material/arrow_back:", on_click=go_to, args=[None], shortcut="Q"
        )
        offer_steps(places, places.index(place))
        _offer_verdicts(results, record, place)
    remarks = st.container(gap="xsmall")
    with remarks:
        if roles := cohort.changed.get(record.key):
            text.show_note(
                f"The {' and '.join(roles)} changed after this run was scored. "
                "The panels show the files as they are now.",
                (),
                "changed",
                None,
            )
        given = results.ledger.get(record, place.label)
        if given.verdict and given.inputs != inputs_of(record):
            text.show_note(
                "This verdict was given on an earlier version of the masks.", (), "stale", None
            )
        choice = _get_case_choice(results, place)
        try:
            bench = open_workbench(choice, choice.read_options)
        except InputError as error:
            text.show_problem(error, "open")
            return
        if bench.open_case.read_options.parse_threshold() != (
            scored := results.job.read_options.parse_threshold()
        ):
            note = (
                "This is not the mask that was scored: the cohort's threshold is "
                f"{format_threshold(scored)}."
            )
            text.show_note(
                note,
                [Option("threshold", format_threshold(scored))],
                "recut",
                lambda _: bench.set_threshold(scored),
            )
    bench.label = place.label
    bench.on_select = lambda label: go_to(place._replace(label=label))
    where = f"{places.index(place) + 1:,} of {len(places):,}: {place.case}, {place.model}"
    name = bench.open_case.case.name(place.label) or f"label {place.label}"
    found = results.findings.set_index(ROW)["finding"]
    name += "".join(f" · {kind}" for kind in dict.fromkeys(found[found.index.isin([place])]))
    unsaved = "" if cohort.store else " Verdicts are not saved here: download them under All cases."
    show_case(
        bench,
        Settings.of(results.job.score_settings),
        f"{where}, {name}.{unsaved}",
        remarks,
        is_addressed=True,
    )


def _get_case_choice(results: Results, place: Place) -> CaseChoice:
    """The same object while the case is the same, so that its measurements are kept."""
    kept = st.session_state.get("review_choice")
    if kept is None or kept[0] is not results or kept[1] != place[:2]:
        task = results.task(place.model, place.case)
        choice = CaseChoice(
            repr(place[:2]),
            place.case,
            None,
            None,
            tolerances=task.score_settings.tolerances,
            label=place.label,
            task=task,
        )
        kept = st.session_state["review_choice"] = results, place[:2], choice
    return kept[2]


def _offer_verdicts(results: Results, record: CaseResult, place: Place) -> None:
    given, key = results.ledger.get(record, place.label), f"verdict-note-{place}"

    def keep(**change: str) -> None:
        try:
            results.ledger.set(record, place.label, **change)
        except InputError as error:
            st.toast(f"Not saved. {text.escape_markdown(str(error))}", duration="infinite")

    st.space(12)
    for verdict, shortcut in _KEYS.items():
        is_given = verdict == given.verdict
        st.button(
            verdict.capitalize(),
            key=f"verdict-{shortcut}-{place}",
            type="primary" if is_given else "secondary",
            icon=":material/check:" if is_given else None,
            shortcut=shortcut,
            on_click=keep,
            kwargs={"verdict": "" if is_given else verdict},
        )
    st.session_state[key] = given.note
    st.text_input(
        "Note",
        key=key,
        placeholder="Note (N)",
        label_visibility="collapsed",
        on_change=lambda: keep(note=st.session_state[key]),
    )
