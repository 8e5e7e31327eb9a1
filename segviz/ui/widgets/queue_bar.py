"""The bar with which a reviewer steps through rows and gives verdicts.

It runs in the browser, which knows which row is on screen at each key press, however far behind
the server is. It is told the rows around the open one, and reports moves as its latest place.
"""

from collections.abc import Callable, Sequence

from segviz.ui.state.screen import get_screen
from segviz.ui.state.views import Place, RowView
from segviz.ui.viewer.component import get_report, make_component
from segviz.ui.viewer.data_routes import fingerprint
from segviz.ui.viewer.records import Queue, QueueRow, ReviewDesk
from segviz.ui.viewer.wire import encode_json

_REACH = 150  # rows either side; holding a key down for five seconds goes no further
_bar = make_component("queue", "queue.css")


def identify_row(cohort: str, place: Place) -> str:
    return fingerprint((cohort, place))


def show_queue_bar(
    view: RowView,
    places: Sequence[Place],
    position: int,
    describe: Callable[[Sequence[Place]], list[QueueRow]],
    desk: ReviewDesk | None = None,
) -> None:
    screen, start = get_screen(), max(0, position - _REACH)

    def take_step() -> None:
        match get_report("queue", "step"):
            case {"serial": int(serial), "place": place} if serial > screen.last_step:
                screen.last_step = serial
                match place:
                    case [str(model), str(case), int(label)]:
                        view.go_to(Place(model, case, label))
                    case _:
                        view.go_to(None)

    rows = describe(places[start : position + _REACH + 1])
    queue = Queue(rows, start, position, len(places), screen.is_partial, screen.last_step, desk)
    _bar(key="queue", data=encode_json(queue), on_step_change=take_step)
