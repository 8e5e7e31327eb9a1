"""Serving the app for ``segviz view``."""

import logging
import sys
import threading
import tomllib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import Any, TextIO

import streamlit as st
from starlette.middleware import Middleware

from segviz.core.compiled import readiness
from segviz.core.errors import InputError
from segviz.metrics.boundary import HD95
from segviz.metrics.topology import ClDice
from segviz.ui.main import show
from segviz.ui.resources import find_bundled
from segviz.ui.routes import ROUTES
from segviz.ui.serving.endpoint import Endpoint
from segviz.ui.serving.proxies import Proxied
from segviz.ui.serving.tickets import Ticket
from segviz.ui.state.access import KEY_PARAMETER, Launch, admit
from segviz.ui.state.cases import list_samples

_IS_EXPOSED = (
    "Listening on {address}. Other machines can reach the samples, and with the link your files. "
    "The connection is not encrypted."
)


def serve(
    launch: Launch, endpoint: Endpoint, *, opens_browser: bool, link_file: TextIO | None = None
) -> None:
    """Print the link, and run until interrupted."""
    endpoint.require_free()
    config = dict(
        _flatten_config(tomllib.loads((find_bundled(".streamlit") / "config.toml").read_text()))
    )
    config |= endpoint.make_config() | {
        "server.headless": True,
        "server.baseUrlPath": "",
        "logger.hideWelcomeMessage": True,
        "logger.level": "warning",
    }
    ticket = Ticket()

    def locate() -> str:
        return endpoint.locate(st.get_option("server.port"))

    @asynccontextmanager
    async def announce(_: st.App) -> AsyncIterator[None]:
        link = f"{locate()}?{KEY_PARAMETER}={launch.key}"
        print(link, file=link_file, flush=True)
        if not endpoint.is_private:
            print(_IS_EXPOSED.format(address=endpoint.address), file=sys.stderr)
        threading.Thread(target=_warm_up, args=[launch], daemon=True).start()
        if opens_browser and not endpoint.url:  # behind a proxy, the browser is elsewhere
            ticket.open_browser(locate(), link)
        yield

    # A reviewer who steps on quickly leaves a fragment behind, which is no cause for a warning.
    logging.getLogger("streamlit.runtime.scriptrunner.script_runner").addFilter(
        lambda record: not str(record.msg).startswith("Couldn't find fragment")
    )
    admit(launch)
    with suppress(KeyboardInterrupt):
        proxied = Middleware(Proxied, locate, config["server.allowedHosts"])
        routes = [ticket.route, *ROUTES]
        st.App(show, routes=routes, middleware=[proxied], lifespan=announce).run(config=config)


def _warm_up(launch: Launch) -> None:
    """What the first page needs, while the browser is still loading Streamlit's scripts."""
    import_module(f"segviz.ui.pages.{'review' if launch.opens_on_review else 'inspect'}.page")
    if launch.opens_on_review:
        return
    with suppress(InputError):  # the page will say it
        choice = (launch.choices or list_samples())[0]
        opened = choice.open(choice.read_options)
        pair = opened.pair(choice.label or opened.choose_first_label())
        # The compiler holds Python's lock, so it would slow down the page. It comes afterwards.
        if not pair.awaits_compiler:
            HD95()(pair)
            if pair.grid.ndim == 2 or readiness.can_thin():
                ClDice()(pair)


def _flatten_config(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten_config(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
