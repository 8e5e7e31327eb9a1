"""One case with both models, and what the second fixed and broke."""

import msgspec
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.core.errors import InputError
from segviz.formatting.numbers import format_score, format_signed
from segviz.runs.open_case import OpenCase
from segviz.ui.case_view.settings import Settings
from segviz.ui.pages.compare.choices import Choices
from segviz.ui.pages.compare.tabs import list_paired_rows
from segviz.ui.state.open_row import Place, go_to, list_places, offer_steps
from segviz.ui.viewer.component import show_viewer
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.scene import SceneBuilder
from segviz.ui.widgets import text
from segviz.viz import pictures
from segviz.viz.headlines import Headline


def show_versus(choices: Choices, bar: DeltaGenerator) -> None:
    rows = list_paired_rows(choices)
    places = list_places(rows)
    wanted = st.query_params.get("case"), st.query_params.get("label")
    position = next(
        (index for index, each in enumerate(places) if (each.case, str(each.label)) == wanted), None
    )
    with bar:
        st.button(
            "All cases", icon=":material/arrow_back:", on_click=go_to, args=[None], shortcut="Q"
        )
        if position is None:
            raise InputError("The two models do not share this case and label.")
        offer_steps(places, position)
    place, row = places[position], rows.iloc[position]
    opened, routes = _open(choices, place)
    pairs = {
        model: each.pair(place.label) for model, each in zip(choices.models, opened, strict=True)
    }
    with bar:
        where = (
            f"{position + 1:,} of {len(places):,}: {place.case}, "
            f"{row['name'] or f'label {place.label}'}."
        )
        text.show_quiet(
            f"{where} {choices.title} {format_signed(row['difference'])}. The other views show "
            f"{choices.second}.",
            "versus",
        )
    headlines = [
        Headline(model, format_score(row[side]), choices.title)
        for model, side in zip(choices.models, ("first", "second"), strict=True)
    ]
    settings = choices.cohort.plan.score_settings
    builder = SceneBuilder(
        opened[1], place.label, Settings.of(settings).panel_metrics, settings.tolerances, routes
    )
    drawn = pictures.draw_two_models(pairs, headlines)
    show_viewer(
        msgspec.structs.replace(
            builder.build(),
            sides=builder.offer_sides(drawn),
            mode="sides",
            is_tau_fixed=True,
            is_threshold_fixed=True,
            explanation_url=None,
        ),
        on_label=lambda label: go_to(place._replace(label=label)),
    )


def _open(choices: Choices, place: Place) -> tuple[list[OpenCase], PayloadRoutes]:
    identity = choices.results, choices.models, place.case
    if st.session_state.get("versus", (None,))[0] != identity:
        if any((model, place.case) in choices.cohort.changed for model in choices.models):
            raise InputError("This case's files have changed. Score them again on the Review page.")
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
        st.session_state["versus"] = identity, opened, PayloadRoutes()
    _, opened, routes = st.session_state["versus"]
    return opened, routes
