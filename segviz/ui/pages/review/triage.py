"""One row of a cohort in the viewer, with its verdict."""

import math
import time
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.probability import format_threshold
from segviz.formatting.numbers import format_score
from segviz.io.datasets.folders import list_channels
from segviz.io.datasets.inputs import CaseKey
from segviz.io.sources import MaskSource
from segviz.results import Results, stamp_cases
from segviz.runs.origins import has_lost_files
from segviz.runs.row_reading import find_threshold
from segviz.runs.verdicts import VERDICTS
from segviz.stats.review import ROW
from segviz.ui.case_view.settings import Settings
from segviz.ui.case_view.view import show_case
from segviz.ui.pages.review import trial
from segviz.ui.pages.review.ahead import offer_row_ahead
from segviz.ui.pages.review.filters import select_rows
from segviz.ui.pages.review.reviewers import get_reviewer
from segviz.ui.state.binding import link
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.open_row import get_queue, list_places
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import Place, ReviewView
from segviz.ui.state.workbench import Workbench, open_workbench
from segviz.ui.viewer.records import GivenVerdict, QueueRow, ReviewDesk
from segviz.ui.widgets import cohort_picker, text
from segviz.ui.widgets.cohort_rows import load_findings
from segviz.ui.widgets.option_fields import OptionFields
from segviz.ui.widgets.queue_bar import identify_row, show_queue_bar

_CHANGED = "The files have changed, so no verdict can be given yet."


def show_row(cohort: Cohort, results: Results, view: ReviewView, place: Place) -> None:
    tab, reviewer = get_tab(), get_reviewer()
    tab.reviewed[cohort.id] = cohort, results
    with st.container(key="floating"):
        findings = load_findings(results)
    places, position = get_queue(
        results, place, lambda: select_rows(results, findings, view, reviewer).sort(results)
    )
    choice = trial.make_choice(cohort, place)
    options, inputs = OptionFields.of(choice).read(), cohort.plan.due[place[:2]]
    roles = results.changed(case=place.case).get(place[:2])
    obstacles = dict.fromkeys(cohort.find_changes().changed, _CHANGED)
    obstacles[place[:2]] = _CHANGED if roles else ""
    if find_threshold(inputs, options) != find_threshold(inputs, choice.read_options):
        obstacles[place[:2]] = "A verdict is given at the cohort's threshold, not at this one."
    is_saved = bool(cohort.store)
    desk = ReviewDesk(cohort.id, reviewer, VERDICTS, is_saved, cohort.is_sample, time.time())
    describe = partial(_describe_rows, cohort, results, findings, obstacles)
    show_queue_bar(view, places, position, describe, desk)
    remarks = st.container(key="remarks", gap="xsmall")
    with remarks:
        if roles and has_lost_files(cohort.plan.due[place[:2]]):
            cohort_picker.offer_to_leave_out("Its files are gone, and its old scores still count.")
        elif roles:
            cohort_picker.offer_to_score_again(
                f"The {' and '.join(roles)} changed after this case was scored. The panels show "
                "the files as they are now. Score them again before you give a verdict."
            )
        text.show_refusal("settings")
        try:
            bench = open_workbench(choice, options)
        except InputError as error:
            text.show_problem(error, "open")
            return
        name = results.info.label_names.get(place.label, "")
        bench.view.label = bench.open_case.case.follow_label(place.label, name)
        bench.cohort_results = results
        bench.on_select = lambda label: view.go_to(place._replace(label=label))
        _note_threshold(bench)
        _offer_channels(bench, cohort, view)
    settings = Settings.of(cohort.plan.score_settings)
    tried = ""
    if bench.tolerances != choice.tolerances:
        tried = f"This tau is a trial on this case; the cohort's is {choice.tolerances or 'none'}."
    row, ahead_url = identify_row(cohort.id, place), None
    if position + 1 < len(places):
        following = places[position + 1]
        with suppress(InputError):  # a fault of that row must not cost this one
            channel = _find_other_channel(cohort, following[:2], view)
            ahead_url = offer_row_ahead(bench, cohort, results, following, channel)
    show_case(bench, settings, tried, remarks, row=row, chooser=view, ahead_url=ahead_url)


def _describe_rows(
    cohort: Cohort,
    results: Results,
    findings: pd.DataFrame,
    obstacles: Mapping[CaseKey, str],
    places: Sequence[Place],
) -> list[QueueRow]:
    def select(table: pd.DataFrame) -> list[tuple[Place, dict[Hashable, Any]]]:
        near = table[table["case"].isin({each.case for each in places}) & table["label"].notna()]
        return list(zip(list_places(near), near.to_dict("records"), strict=True))

    kinds: dict[Place, dict[str, None]] = defaultdict(dict)
    for place, found in select(findings[[*ROW, "finding"]]):
        kinds[place][found["finding"]] = None
    verdicts = defaultdict(list)
    for place, x in select(results.verdicts):
        given_for = "" if x["given_for"] in ("", place.model) else x["given_for"]
        verdicts[place].append(
            GivenVerdict(
                x["reviewer"], x["time"], x["verdict"], x["note"], x["outdated"], given_for
            )
        )
    own_metrics = list(
        cohort.plan.score_settings.custom_metrics
    )  # the case's own table lacks these
    scored = dict(select(results.table[[*ROW, "name", *own_metrics]]))

    def write_title(place: Place) -> str:
        row = scored.get(place, {})
        name = row.get("name") or f"label {place.label}"
        scores = [
            f"{results.info.name_metric(column)} {format_score(row[column])} as saved"
            for column in own_metrics
            if not math.isnan(row.get(column, math.nan))
        ]
        return " · ".join([f"{place.case}, {place.model}, {name}", *kinds[place], *scores])

    return [
        QueueRow(
            identify_row(cohort.id, place),
            place,
            write_title(place),
            stamp_cases(results)[place[:2]],
            obstacles.get(place[:2], ""),
            verdicts[place],
        )
        for place in places
    ]


def _note_threshold(bench: Workbench) -> None:
    """The viewer may try another threshold on one case. The cohort keeps its own."""
    scored = bench.open_case.get_threshold(bench.choice.read_options)
    if bench.open_case.get_threshold(bench.open_case.read_options) != scored:
        typed = format_threshold(scored)
        note = f"This is not the mask that was scored: the cohort's threshold is {typed}."
        remedies = [Option("threshold", typed)]
        text.show_note(note, remedies, "recut", lambda _: bench.set_threshold(scored))


def _list_channels(cohort: Cohort, key: CaseKey) -> dict[str, MaskSource]:
    return cohort.remember(("channels", key), partial(list_channels, cohort.plan.due[key]))


def _find_other_channel(cohort: Cohort, key: CaseKey, view: ReviewView) -> MaskSource | None:
    """Give the chosen channel of a case, unless the case opens with it anyway."""
    channel, own = _list_channels(cohort, key).get(view.channel), cohort.plan.due[key].image
    return channel if channel and own and channel.stem != own.stem else None


def _offer_channels(bench: Workbench, cohort: Cohort, view: ReviewView) -> None:
    """The chosen channel stays from case to case."""
    channels = _list_channels(cohort, bench.open_case.inputs.key)
    if len(channels) < 2:
        return
    number = view.channel if view.channel in channels else next(iter(channels))
    linked = link(
        f"channel-of-{list(channels)}", number, partial(setattr, view, "channel"), keyword="default"
    )
    st.segmented_control("Channel", list(channels), required=True, **linked)
    shown = bench.open_case.inputs.image
    if shown and shown.stem != channels[number].stem:
        try:
            bench.replace_case(bench.open_case.with_image(channels[number]))
        except InputError as error:
            text.show_problem(error, "channel")
