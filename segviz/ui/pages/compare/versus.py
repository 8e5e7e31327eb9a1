"""One case with both models, and what the second fixed and broke."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.core.errors import InputError
from segviz.formatting.numbers import number, signed
from segviz.runs.open_case import Inspection
from segviz.ui.case_view.settings import Settings
from segviz.ui.pages.compare.choices import Choices
from segviz.ui.pages.compare.tabs import rows_of
from segviz.ui.state.open_row import Place, go_to, places_of, walk
from segviz.ui.state.workbench import release_earlier
from segviz.ui.viewer.component import show_viewer
from segviz.ui.viewer.data_routes import Shelf
from segviz.ui.viewer.scene import Stage
from segviz.ui.widgets import text
from segviz.viz import pictures
from segviz.viz.headlines import Headline


def show_versus(choices: Choices, bar: DeltaGenerator) -> None:
    rows, results = rows_of(choices), choices.results
    places = places_of(rows)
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
        walk(places, position)
    place, row = places[position], rows.iloc[position]
    opened, shelf = _open(choices, place)
    pairs = {
        model: each.pair(place.label) for model, each in zip(choices.models, opened, strict=True)
    }
    with bar:
        where = (
            f"{position + 1:,} of {len(places):,}: {place.case}, "
            f"{row['name'] or f'label {place.label}'}."
        )
        text.quiet(
            f"{where} {choices.title} {signed(row['difference'])}. The other views show "
            f"{choices.second}.",
            "versus",
        )
    headlines = [
        Headline(model, number(row[side]), choices.title)
        for model, side in zip(choices.models, ("first", "second"), strict=True)
    ]
    scoring = results.job.scoring
    stage = Stage(opened[1], place.label, Settings.of(scoring).lenses, scoring.tolerances, shelf)
    drawn = pictures.rivals(pairs, headlines)
    show_viewer(
        stage.scene()
        | {
            "sides": stage.sides(drawn, "sides"),
            "mode": "sides",
            "isTauFixed": True,
            "isThresholdFixed": True,
            "faultsUrl": None,
        },
        on_label=lambda label: go_to(place._replace(label=label)),
    )


def _open(choices: Choices, place: Place) -> tuple[list[Inspection], Shelf]:
    identity = choices.results, choices.models, place.case
    if st.session_state.get("versus", (None,))[0] != identity:
        if any((model, place.case) in choices.cohort.changed for model in choices.models):
            raise InputError("This case's files have changed. Score them again on the Review page.")
        with st.spinner("Reading the masks", show_time=True):
            first, second = (choices.results.task(model, place.case) for model in choices.models)
            opened = [Inspection.of_task(first, with_image=False), Inspection.of_task(second)]
        if opened[0].case.grid.shape != opened[1].case.grid.shape:
            raise InputError(
                "The two predictions span different grids, so they cannot be overlaid."
            )
        release_earlier(opened[0])
        st.session_state["versus"] = identity, opened, Shelf()
    _, opened, shelf = st.session_state["versus"]
    return opened, shelf
