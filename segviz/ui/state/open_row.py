"""Which row of a cohort is open, and which rows come next."""

from collections.abc import Callable

import pandas as pd

from segviz.results import Results, stamp_cases
from segviz.stats.review import ROW
from segviz.ui.state import cohort_choice
from segviz.ui.state.binding import renew
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import Queue, get_tab
from segviz.ui.state.views import Place, RowView

SELECTIONS = "selections"
"""The name of the tables and charts in which a click opens a row."""


def list_places(rows: pd.DataFrame) -> list[Place]:
    rows = rows[rows["label"].notna()]
    return list(map(Place, rows["model"], rows["case"], map(int, rows["label"])))


def get_row_view() -> RowView:
    view = cohort_choice.get_view()
    return view.compare if get_screen().page == "compare" else view.review


def open_row(rows: pd.DataFrame, place: Place, object: str = "") -> None:
    """Open one of these rows. Next and Previous then walk through them, in this order."""
    tab, screen = get_tab(), get_screen()
    if screen.page != "compare":
        tab.queues[tab.cohort] = Queue(list_places(rows.drop_duplicates(ROW)), _get_whole_edition())
    get_row_view().go_to(place, object)
    renew(SELECTIONS)  # they remember what was clicked, and would ignore the same click


def _get_whole_edition() -> str:
    screen = get_screen()
    return "" if screen.is_partial else screen.edition


def find_open_place(results: Results, view: RowView) -> Place | None:
    """An address may leave out the model and the label. One that it names must be there."""
    table = results.table
    model = results.info.segmenters[0] if view.model is None else view.model
    places = list_places(table[(table["case"] == view.case) & (table["model"] == model)])
    return next((place for place in places if view.label in (None, place.label)), None)


def get_queue(
    results: Results, place: Place, list_rows: Callable[[], pd.DataFrame]
) -> tuple[list[Place], int]:
    """Return the queue and the position in it. New rows join its end, so that none ever moves."""
    tab = get_tab()
    queue = tab.queues.get(tab.cohort)
    if queue is None or queue.edition != get_screen().edition:
        places = list(dict.fromkeys([*(queue.places if queue else ()), *list_places(list_rows())]))
        queue = tab.queues[tab.cohort] = Queue(places, _get_whole_edition())
    scored = stamp_cases(results)
    places = [each for each in queue.places if each[:2] in scored]
    if place not in places:
        # Another label of the case was chosen in the viewer. Next goes on from that case.
        last = get_screen().last_place
        places.insert(places.index(last) + 1 if last in places else 0, place)
    else:
        get_screen().last_place = place
    return places, places.index(place)
