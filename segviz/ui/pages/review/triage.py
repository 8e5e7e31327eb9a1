"""One row of a cohort in the viewer, with its verdict."""

import math
from functools import partial
from typing import Any

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.probability import format_threshold
from segviz.formatting.numbers import format_score
from segviz.io.datasets.folders import list_channels
from segviz.metrics.tolerance import Tolerances
from segviz.results import Results
from segviz.runs.verdicts import VERDICTS
from segviz.stats.review import ROW
from segviz.ui.case_view.settings import Settings
from segviz.ui.case_view.view import show_case
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.open_row import Place, get_queue, go_to, offer_steps
from segviz.ui.state.workbench import Workbench, open_workbench
from segviz.ui.widgets import text
from segviz.ui.widgets.cohort_rows import load_findings

_KEYS = dict(zip(VERDICTS, "ASDF", strict=True))


def show_row(cohort: Cohort, results: Results, place: Place) -> None:
    given = _find_verdict(results, place)
    places = get_queue(results, place)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            "All cases", icon=":material/arrow_back:", on_click=go_to, args=[None], shortcut="Q"
        )
        offer_steps(places, places.index(place))
        _offer_verdicts(results, given, place)
    remarks = st.container(gap="xsmall")
    with remarks:
        if roles := cohort.changed.get((place.model, place.case)):
            text.show_note(
                f"The {' and '.join(roles)} changed after this run was scored. "
                "The panels show the files as they are now.",
                (),
                "changed",
                None,
            )
        if given["verdict outdated"]:
            text.show_note(
                "This verdict was given on an earlier version of the masks.", (), "stale", None
            )
        choice = _get_case_choice(results, place)
        try:
            bench = open_workbench(choice, choice.read_options)
        except InputError as error:
            text.show_problem(error, "open")
            return
        scored = results.settings["threshold"]
        if bench.open_case.read_options.parse_threshold() != scored:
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
        _offer_channels(bench, cohort)
    bench.label = place.label
    bench.on_select = lambda label: go_to(place._replace(label=label))
    where = f"{places.index(place) + 1:,} of {len(places):,}: {place.case}, {place.model}"
    name = bench.open_case.case.name(place.label) or f"label {place.label}"
    found = load_findings(results).set_index(ROW)["finding"]
    name += "".join(f" · {kind}" for kind in dict.fromkeys(found[found.index.isin([place])]))
    for column in cohort.plan.score_settings.custom_metrics:  # the case's own table lacks these
        if not math.isnan(given[column]):
            name += f" · {results.info.name_metric(column)} {format_score(given[column])} as saved"
    unsaved = "" if cohort.store else " Verdicts are not saved here: download them under All cases."
    show_case(
        bench,
        Settings.of(cohort.plan.score_settings),
        f"{where}, {name}.{unsaved}",
        remarks,
        is_addressed=True,
    )


def _offer_channels(bench: Workbench, cohort: Cohort) -> None:
    """The chosen channel stays from case to case."""
    inputs = cohort.plan.due[bench.open_case.inputs.key]
    channels = cohort.remember(("channels", inputs.key), partial(list_channels, inputs))
    if len(channels) < 2:
        return
    number = st.segmented_control(
        "Channel", list(channels), default="0000", required=True, key="review-channel"
    )
    shown = bench.open_case.inputs.image
    if shown and shown.stem != channels[number].stem:
        try:
            bench.open_case = bench.open_case.with_image(channels[number])
        except InputError as error:
            text.show_problem(error, "channel")


def _get_case_choice(results: Results, place: Place) -> CaseChoice:
    """Return the same object while the case is the same, so that its measurements are kept."""
    kept = st.session_state.get("review_choice")
    if kept is None or kept[0] is not results or kept[1] != place[:2]:
        choice = CaseChoice(
            repr(place[:2]),
            place.case,
            None,
            None,
            tolerances=Tolerances.of(results.settings["tau"]),
            label=place.label,
            open_scored=partial(results.open_case, place.case, place.model, as_it_is=True),
        )
        kept = st.session_state["review_choice"] = results, place[:2], choice
    return kept[2]


def _find_verdict(results: Results, place: Place) -> dict[Any, Any]:
    table = results.with_verdicts()
    (row,) = table[table.set_index(ROW).index.isin([place])].to_dict("records")
    return {"verdict": "", "verdict note": "", "verdict outdated": False} | row


def _offer_verdicts(results: Results, given: dict[Any, Any], place: Place) -> None:
    key = f"verdict-note-{place}"

    def keep(**change: str) -> None:
        try:
            results.set_verdict(place.case, place.label, model=place.model, **change)
        except InputError as error:
            text.show_toast(error, "Not saved. ")

    st.space(12)
    for verdict, shortcut in _KEYS.items():
        is_given = verdict == given["verdict"]
        st.button(
            verdict.capitalize(),
            key=f"verdict-{shortcut}-{place}",
            type="primary" if is_given else "secondary",
            icon=":material/check:" if is_given else None,
            shortcut=shortcut,
            on_click=keep,
            kwargs={"verdict": "" if is_given else verdict},
        )
    st.session_state[key] = given["verdict note"]
    st.text_input(
        "Note",
        key=key,
        placeholder="Note (N)",
        label_visibility="collapsed",
        on_change=lambda: keep(note=st.session_state[key]),
    )
