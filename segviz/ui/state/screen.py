"""What one page load holds only to draw itself. All of it can be made again from the tab."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import streamlit as st

from segviz.core.errors import InputError
from segviz.runs.open_case import OpenCase
from segviz.ui.state.address import Query
from segviz.ui.state.ahead import CaseAhead
from segviz.ui.state.views import Place
from segviz.ui.viewer.data_routes import PayloadRoutes

if TYPE_CHECKING:
    from segviz.results import Results
    from segviz.ui.state.workbench import Workbench

_KEY = "screen"


@dataclass
class Field:
    """The value that a widget began with, and the one that the browser shows in it."""

    start: object
    shown: object


@dataclass(eq=False)
class Screen:
    """``query`` is an address that the browser has gone to, and that the page has yet to read."""

    page: str = ""
    query: Query | None = None
    edition: str = ""  # of the cohort that was shown last
    is_greeted: bool = False
    has_wrong_key: bool = False
    submits_folders: bool = False  # Inspect has filled in Review's form
    problems: dict[str, InputError] = field(default_factory=dict)  # by the field that caused them
    generations: Counter[str] = field(default_factory=Counter)  # of widgets, by their name
    fields: dict[str, Field] = field(default_factory=dict)
    last_step: int = 0  # the last move through a queue that has been taken
    last_place: Place | None = None  # the last row of a queue that was open
    last_stroke: int = 0
    last_jump: int = 0  # the last press of Back or Forward that has been taken
    is_partial: bool = False  # whether the cohort on show was still being scored
    unsaved: "tuple[Results, Results] | None" = None  # as scored, and with this tab's verdicts
    workbench: "Workbench | None" = None
    ahead: CaseAhead | None = None
    versus: tuple[object, list[OpenCase], PayloadRoutes] | None = None
    routes: PayloadRoutes = field(default_factory=PayloadRoutes)  # of lessons and thumbnails


def get_screen() -> Screen:
    if _KEY not in st.session_state:
        st.session_state[_KEY] = Screen()
    screen: Screen = st.session_state[_KEY]
    return screen
