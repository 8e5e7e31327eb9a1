"""Arrays go to the browser over plain HTTP, outside Streamlit's reruns.

A routes's address holds a random token that only its visitor is told, and dies with the session.
"""

import secrets
from collections.abc import Callable
from pathlib import Path
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from segviz.ui.viewer.wire import Payload

_STATIC = {path.name: path.read_bytes() for path in (Path(__file__).parent / "static").glob("*.js")}
_shelves: "WeakValueDictionary[str, PayloadRoutes]" = WeakValueDictionary()


class PayloadRoutes:
    def __init__(self) -> None:
        self.token = secrets.token_hex(16)
        self._parts: dict[str, Callable[[int], Payload | None]] = {}
        self._edition = ""
        self.asked: set[str] = set()
        _shelves[self.token] = self

    def edition(self, edition: str) -> str:
        """A prefix for the names of parts that change with the masks. The earlier ones go."""
        prefix = f"{edition}-"
        if self._edition and prefix != self._edition:
            kept = self._parts.items()
            self._parts = {name: pack for name, pack in kept if not name.startswith(self._edition)}
        self._edition = prefix
        return prefix

    def offer(self, name: str, pack: Callable[[int], Payload | None]) -> str:
        """The address of a part, packed when asked for. A name always means the same content."""
        self._parts[name] = pack
        return f"segviz/data/{self.token}/{name}"

    def take(self, name: str, piece: int) -> Payload | None:
        self.asked.add(name)
        return pack(piece) if (pack := self._parts.get(name)) else None


def _data(request: Request) -> Response:
    path = request.path_params
    routes = _shelves.get(path["token"])
    parcel = routes.take(path["name"], path["piece"]) if routes else None
    if parcel is None:
        return Response(status_code=404)
    # Patient data stays out of the browser's disk cache.
    headers = {"Cache-Control": "no-store", "Content-Encoding": parcel.encoding}
    return Response(parcel.body, headers=headers, media_type=parcel.media_type)


async def _static(request: Request) -> Response:
    if (source := _STATIC.get(request.path_params["name"])) is None:
        return Response(status_code=404)
    return Response(source, headers={"Cache-Control": "no-cache"}, media_type="text/javascript")


ROUTES = [
    Route("/segviz/data/{token}/{name}/{piece:int}", _data),
    Route("/segviz/viewer/{name}", _static),
]
