"""Arrays go to the browser over plain HTTP, outside Streamlit's reruns.

A payload's address holds a random token that only its visitor is told, and dies with the session.
"""

import hashlib
import secrets
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from segviz.ui.viewer.wire import Payload

Packer = Callable[[int], Payload | None]
"""Packs the piece of a payload that has this number."""

_routes_by_token: "WeakValueDictionary[str, PayloadRoutes]" = WeakValueDictionary()


class PayloadRoutes:
    def __init__(self) -> None:
        self.token = secrets.token_hex(16)
        self._packers: dict[str, Packer] = {}
        self._prefix = ""
        _routes_by_token[self.token] = self

    def begin_edition(self, edition: str) -> str:
        """Give a prefix for the payloads that change with the masks. The earlier ones go."""
        prefix = f"{edition}-"
        if self._prefix and prefix != self._prefix:
            self._packers = {
                name: packer
                for name, packer in self._packers.items()
                if not name.startswith(self._prefix)
            }
        self._prefix = prefix
        return prefix

    def offer(self, name: str, packer: Packer) -> str:
        """Give the address of a payload. A name always means the same content."""
        self._packers[name] = packer
        return f"segviz/data/{self.token}/{name}"

    def take(self, name: str, piece: int) -> Payload | None:
        packer = self._packers.get(name)
        return packer(piece) if packer else None


def fingerprint(settings: object) -> str:
    """Turn settings into part of a payload's name. A user's metric may be called anything."""
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]


def _send_payload(request: Request) -> Response:
    path = request.path_params
    routes = _routes_by_token.get(path["token"])
    payload = routes.take(path["name"], path["piece"]) if routes else None
    if payload is None:
        return Response(status_code=404)
    # Patient data stays out of the browser's disk cache.
    headers = {"Cache-Control": "no-store", "Content-Encoding": payload.encoding}
    return Response(payload.body, headers=headers, media_type=payload.media_type)


class _Scripts(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        # Otherwise a browser may go on using the old scripts after an upgrade.
        response.headers["Cache-Control"] = "no-cache"
        # Windows may register .js as plain text, which no browser runs as a module.
        response.headers["Content-Type"] = "text/javascript"
        return response


DATA_ROUTES = [
    Route("/segviz/data/{token}/{name}/{piece:int}", _send_payload),
    Mount("/segviz/viewer", _Scripts(packages=[("segviz.ui.viewer", "static")])),
]
