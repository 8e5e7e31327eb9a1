"""The Inspect page, from top to bottom."""

from collections.abc import Iterator

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd, Option
from segviz.core.notes import Note, NoteCode
from segviz.core.probability import format_threshold
from segviz.core.roster import has_both_sides
from segviz.core.segmentation import BACKGROUND, Coding
from segviz.metrics.registry import parse_metric
from segviz.metrics.tolerance import Tolerances
from segviz.ui.case_view.settings import Settings, edit_scoring, edit_tolerances
from segviz.ui.case_view.view import show_case
from segviz.ui.pages.inspect import own_files, picker
from segviz.ui.pages.inspect.read_options import offer_read_options, show_overruled
from segviz.ui.state import access
from segviz.ui.state.address import Address, Query, get_last, read_view, write_view
from segviz.ui.state.binding import link
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import ScoringView
from segviz.ui.state.workbench import Workbench, open_workbench
from segviz.ui.widgets import structure_table, text
from segviz.ui.widgets.option_fields import OptionFields
from segviz.ui.widgets.question import show_error

_ALL = "all"
_MANY_LABELS = 8  # with this many, one label shows too little of the case


def read_address(query: Query) -> Iterator[str]:
    tab = get_tab()
    tab.choice = get_last(query, "case") or tab.choice
    yield from read_view(query, tab.scoring, _make_default_scoring())
    for spec in list(tab.scoring.columns):
        try:
            parse_metric(spec)
        except InputError as error:
            tab.scoring.columns.remove(spec)
            yield str(error)
    if choice := picker.find_choice():
        yield from read_view(query, tab.case_views[choice.scene])
        yield from OptionFields.of(choice).read_query(query)
        try:
            Tolerances.of(tab.case_views[choice.scene].tau or None)
        except InputError as error:
            tab.case_views[choice.scene].tau = None
            yield str(error)
        tab.tau_units.pop(choice.scene, None)


def write_address() -> Address:
    tab, choice = get_tab(), picker.find_choice()
    query = {"case": [tab.choice]}
    if choice and choice.names:  # this tab may have varied the cohort, and another has not
        query["tau"] = [str(choice.tolerances)]
        if choice.read_options.threshold is not None:
            query["threshold"] = [format_threshold(choice.read_options.parse_threshold())]
    if choice:
        query |= write_view(tab.case_views[choice.scene]) | OptionFields.of(choice).write_query()
    return Address(query | write_view(tab.scoring, _make_default_scoring()))


def show() -> None:
    tab, choice = get_tab(), picker.find_choice()
    with st.container(horizontal=True, vertical_alignment="center"):
        picker.offer_choices()
        label_slot = st.container(width="content", horizontal=True)
        own_files.offer_own_files()
        if choice:
            fields = OptionFields.of(choice)
            offer_read_options(fields)
            tolerances_slot = edit_scoring(choice.scoring or tab.scoring)
            switch_slot = st.container(width="content")
    remarks = st.container(gap="xsmall")
    with remarks:
        if choice is None:
            text.show_gone("case", "Case")
            return
        show_overruled(fields)
        try:
            options = fields.read()
            bench = open_workbench(choice, options)
        except InputError as error:
            if structure_table.can_answer(error):
                structure_table.ask(error, choice.id, options, fields.choose_structures)
                return
            show_error(
                error,
                "open",
                fields.apply,
                lambda answer: choice.open(fields.read().with_remedy(answer)),
            )
            own_files.offer_review(choice, error)
            return
        _show_remarks(bench, fields)
        case, options = bench.open_case.case, bench.open_case.list_labels_if_needed()
        structure_table.show_if_open(
            choice.id, lambda: case.roster, options, fields.choose_structures
        )
    with tolerances_slot:
        edit_tolerances(bench)
    with label_slot:
        _choose_label(bench)
        if (count := case.count_structures()) and has_both_sides(case.roster):
            structure_table.offer_table(count, choice.id)

    def take(is_drawn: bool) -> None:
        bench.view.draws_background, bench.view.all_labels, bench.view.object = is_drawn, False, ""

    bench.wants_background |= switch_slot.toggle(
        "Draw the background class", **link("background", bench.view.draws_background, take)
    )
    settings = Settings.of_view(choice.scoring or tab.scoring)
    show_case(bench, settings, choice.description, remarks, remedy=fields.apply)


def _make_default_scoring() -> ScoringView:
    launch = access.get_owners_launch()
    if launch is None:
        return ScoringView()
    instances = any(choice.read_options.instances for choice in launch.choices)
    return ScoringView.of(launch.score_settings, instances=instances)


def _show_remarks(bench: Workbench, fields: OptionFields) -> None:
    if bench.was_read_again:
        remark = "The files have changed on disk, so they were read and scored again."
        text.show_note(remark, (), "changed", None)
    if bench.view.label not in (None, *bench.open_case.case.labels):
        remark = f"These masks have no label {bench.view.label}, so label {bench.label} is shown."
        text.show_note(remark, (), "label", None)
    prediction = bench.open_case.case.prediction
    is_cut = prediction.maps or prediction.storage.coding is Coding.ANNOTATIONS
    if fields.list_changes().get("threshold") and not is_cut:
        note = Note(
            NoteCode.UNUSED_THRESHOLD, {}, Option("values", "probability"), role="prediction"
        )
        text.show_note(note.word(FrontEnd.APP), note.remedies, "threshold", fields.apply)


def _choose_label(bench: Workbench) -> None:
    case, view = bench.open_case.case, bench.view
    if view.label is None:
        view.all_labels |= len(case.classes) >= _MANY_LABELS and bench.choice.label is None
        view.label = bench.label  # the other models of this case open on the same label
    if len(case.labels) < 2:
        return
    labels = [BACKGROUND] if bench.shown_label not in case.labels else []
    titles: dict[int | str, str] = {_ALL: "All labels"} if len(case.classes) > 1 else {}
    titles |= {
        each: f"Label {each}: {case.name(each)}" if case.name(each) else f"Label {each}"
        for each in (*labels, *case.labels)
    }

    def take(chosen: int | str) -> None:
        if isinstance(chosen, int):
            bench.select(chosen)
        else:
            bench.view.all_labels = True

    shown = _ALL if view.all_labels and _ALL in titles else bench.shown_label
    st.selectbox(
        "Label",
        format_func=titles.__getitem__,  # Streamlit keeps it for good, so it must not hold the case
        label_visibility="collapsed",
        width=260,
        **link(f"label-{bench.routes.token}", shown, take, among=titles),
    )
