"""One case with both models, and what the second fixed and broke."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import msgspec
import streamlit as st

from segviz.core.errors import InputError
from segviz.core.matching import Outcome
from segviz.core.pair import RegionPair
from segviz.formatting.numbers import format_score, format_signed
from segviz.metrics.base import Metric
from segviz.runs.open_case import OpenCase
from segviz.ui.case_view.settings import Settings
from segviz.ui.pages.compare.choices import Choices
from segviz.ui.pages.compare.tabs import GAINS, list_paired_rows
from segviz.ui.state.open_row import list_places
from segviz.ui.state.screen import get_screen
from segviz.ui.state.views import CompareView, Place
from segviz.ui.viewer.caption import write_caption
from segviz.ui.viewer.component import show_viewer
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.records import QueueRow
from segviz.ui.viewer.scene import SceneBuilder
from segviz.ui.widgets.queue_bar import identify_row, show_queue_bar
from segviz.viz import pictures
from segviz.viz.headlines import Headline
from segviz.viz.object_codes import find_object


def show_versus(choices: Choices, view: CompareView) -> None:
    rows, id = list_paired_rows(choices), choices.cohort.id
    if view.tab == GAINS:
        rows = rows.iloc[::-1]
    places = list_places(rows)
    wanted = (x for x in places if x.case == view.case and view.label in (None, x.label))
    if (place := next(wanted, None)) is None:
        st.button("All cases", icon=":material/arrow_back:", on_click=view.go_to, args=[None])
        raise InputError(f"The two models do not share this label of the case {view.case}.")
    by_place = dict(zip(places, rows.to_dict("records"), strict=True))

    def describe(place: Place) -> QueueRow:
        row = by_place[place]
        title = (
            f"{place.case}, {row['name'] or f'label {place.label}'} · {choices.title} "
            f"{format_signed(row['difference'])}. The other views show {choices.second}."
        )
        return QueueRow(identify_row(id, place), place, title)

    show_queue_bar(view, places, places.index(place), lambda near: list(map(describe, near)))
    with st.container(key="remarks"):
        opened, routes = _open(choices, place)
    row = by_place[place]
    pairs: dict[str, RegionPair] = {
        model: each.pair(place.label) for model, each in zip(choices.models, opened, strict=True)
    }
    headlines = [
        Headline(model, format_score(row[side]), choices.title)
        for model, side in zip(choices.models, ("first", "second"), strict=True)
    ]
    settings, matcher = choices.cohort.plan.score_settings, choices.results.info.object_metric
    panel_metrics = Settings.of(settings).panel_metrics
    caption = write_caption(opened[0], pairs[choices.first], panel_metrics)
    if pairs[choices.first].threshold == pairs[choices.second].threshold:
        caption = caption[:1]  # the scene has the same settings already
    isolated = _isolate(pairs, matcher, view.object)
    if isolated:
        pairs, headlines = isolated
        panel_metrics = replace(panel_metrics, metrics=(matcher,))
    key = view.object if isolated else ""
    builder = SceneBuilder(opened[1], place.label, panel_metrics, settings.tolerances, routes, key)
    scene = builder.build()
    drawn = pictures.draw_two_models(pairs, headlines)
    show_viewer(
        msgspec.structs.replace(
            scene,
            sides=builder.offer_sides(drawn, key),
            mode="sides",
            is_tau_fixed=True,
            is_threshold_fixed=True,
            explanation_url=None,
            row=identify_row(id, place),
            last_step=get_screen().last_step,
            caption=[*scene.caption, *caption],
        ),
        on_label=lambda label: view.go_to(place._replace(label=label)),
        on_object=partial(setattr, view, "object"),
    )


def _isolate(
    pairs: Mapping[str, RegionPair], matcher: Metric, key: str
) -> tuple[dict[str, RegionPair], list[Headline]] | None:
    """Give one reference object with its partner under each model, and what became of it."""
    if not key.startswith("reference"):
        return None
    isolated, headlines = {}, []
    for model, pair in pairs.items():
        matching = matcher.select_objects(pair)
        if (found := find_object(matching, key)) is None:
            return None
        side, index = found
        isolated[model] = pair.isolate(matching, side, index)
        outcome, iou = matching.outcomes[side][index], matching.find_partners(side)[1][index]
        headlines.append(Headline(model, Outcome(outcome).word, f"IoU {format_score(iou)}"))
    return isolated, headlines


def _open(choices: Choices, place: Place) -> tuple[list[OpenCase], PayloadRoutes]:
    screen, identity = get_screen(), (choices.results, choices.models, place.case)
    if any(model in choices.models for model, _ in choices.results.changed(case=place.case)):
        raise InputError("This case's files have changed, so its old scores cannot be drawn.")
    if screen.versus is None or screen.versus[0] != identity:
        with st.spinner("Reading the masks", show_time=True):
            results, (first, second) = choices.results, choices.models
            opened = [
                results.open_case(place.case, first, with_image=False),
                results.open_case(place.case, second),
            ]
        if opened[0].case.grid.shape != opened[1].case.grid.shape:
            raise InputError(
                "The two predictions span different grids, so they cannot be overlaid."
            )
        screen.versus = identity, opened, PayloadRoutes()
    return screen.versus[1:]
