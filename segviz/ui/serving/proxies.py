"""Answering under a path prefix, whether or not a proxy has taken it off."""

import sys
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_UNKNOWN_HOST = (
    "segviz does not answer to the host name {host!r}. If you reach it through a proxy, start it "
    "with --url and the address that your browser shows."
)


class BasePath:
    """Streamlit puts its own routes under ``server.baseUrlPath``, and leaves ours at the root."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        base = "/" + st.get_option("server.baseUrlPath").strip("/")
        if scope.get("path", "").startswith(f"{base}/segviz/"):
            scope = _drop_prefix(scope, base)
        await self._app(scope, receive, send)


class Proxied:
    """``locate`` gives the app's address as the browser has it."""

    def __init__(self, app: ASGIApp, locate: Callable[[], str], hosts: list[str]) -> None:
        self._app, self._locate, self._hosts = app, locate, {host.lower() for host in hosts}
        self._has_warned = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        app, url = self._app, self._locate()
        prefix = unquote(urlsplit(url).path).rstrip("/")
        host = Headers(scope=scope).get("host", "").lower().partition(":")[0]
        # Streamlit would serve the page and refuse its WebSocket, which looks like endless loading.
        if (
            scope["type"] == "http"
            and host not in self._hosts
            and scope["path"] != "/_stcore/health"
        ):
            app = PlainTextResponse(self._warn(host), 403)
        elif prefix and scope["path"] == prefix and scope["type"] == "http":
            app = RedirectResponse(f"{url}?{scope['query_string'].decode()}".rstrip("?"))
        elif prefix and scope["path"].startswith(f"{prefix}/"):
            scope = _drop_prefix(scope, prefix)
        await app(scope, receive, send)

    def _warn(self, host: str) -> str:
        text = _UNKNOWN_HOST.format(host=host)
        if not self._has_warned:
            self._has_warned = True
            print(text, file=sys.stderr, flush=True)
        return text


def _drop_prefix(scope: Scope, prefix: str) -> Scope:
    path = scope["path"].removeprefix(prefix)
    return {**scope, "path": path, "raw_path": path.encode()}
