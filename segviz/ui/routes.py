"""What the page's scripts send outside Streamlit's reruns, which merge and drop events.

Each address holds the secret of a tab, which only that tab's page is told.
"""

import time
from typing import TYPE_CHECKING

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from segviz import results
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd, word_message
from segviz.ui.state import access
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.tab import Tab, find_tab, keep_tab
from segviz.ui.viewer.data_routes import DATA_ROUTES

if TYPE_CHECKING:
    from segviz.results import Results

_MOST_BYTES = 100_000


class Decision(msgspec.Struct):
    """A verdict or a note, with the row and the masks that were on screen when it was given."""

    cohort: str
    place: tuple[str, str, int]
    stamp: str
    reviewer: str
    verdict: str | None = None
    note: str | None = None


def record_decision(tab: Tab, decision: Decision) -> None:
    cohort, shown = tab.reviewed.get(decision.cohort) or _find_saved(tab, decision.cohort)
    model, case, label = decision.place
    if results.stamp_cases(shown).get((model, case)) != decision.stamp:
        raise InputError("The case now has other masks or settings. Look at it once more.")
    shown.set_verdict(
        case, label, decision.verdict, note=decision.note, model=model, reviewer=decision.reviewer
    )
    if not (cohort.store or cohort.is_sample):
        tab.undownloaded.add(cohort.id)


def _find_saved(tab: Tab, id: str) -> "tuple[Cohort, Results]":
    """A decision may have waited in the browser while the server was started again."""
    launch = access.find_launch(tab)
    cohort = tab.varied.get(id) or (launch.cohorts.get(id) if launch else None)
    if cohort and cohort.store and (scored := cohort.get_results()):
        return cohort, scored
    raise InputError("Its cohort is not open. Start segviz on the same files, and open its link.")


async def _take_decision(request: Request) -> Response:
    if (tab := find_tab(request.path_params["secret"])) is None:
        return PlainTextResponse("segviz was started again. Open the link that it printed.", 404)
    if int(request.headers.get("content-length", _MOST_BYTES)) >= _MOST_BYTES:
        return PlainTextResponse("The note is too long.", 413)
    try:
        decision = msgspec.json.decode(await request.body(), type=Decision)
        await run_in_threadpool(record_decision, tab, decision)
    except msgspec.DecodeError:
        return PlainTextResponse("The server could not read it.", 400)
    except InputError as error:
        return PlainTextResponse(word_message(error.message, FrontEnd.APP), 409)
    keep_tab(tab)
    return JSONResponse(time.time())


def _take_farewell(request: Request) -> Response:
    if tab := find_tab(request.path_params["secret"]):
        keep_tab(tab, is_closed=True)
    return Response(status_code=204)


ROUTES = [
    Route("/segviz/tab/{secret}/verdict", _take_decision, methods=["POST"]),
    Route("/segviz/tab/{secret}/closed", _take_farewell, methods=["POST"]),
    *DATA_ROUTES,
]
