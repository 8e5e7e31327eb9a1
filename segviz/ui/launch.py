"""Serving the app for ``segviz view``."""

import html
import logging
import socket
import tempfile
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st

from segviz.core.errors import InputError
from segviz.metrics.boundary import HD95
from segviz.metrics.topology import ClDice
from segviz.ui.main import show
from segviz.ui.resources import find_bundled
from segviz.ui.routes import ROUTES
from segviz.ui.state.access import KEY_PARAMETER, Launch, admit
from segviz.ui.state.cases import list_samples


def serve(launch: Launch, port: int | None, *, opens_browser: bool) -> None:
    """Run until interrupted."""
    config = dict(
        _flatten_config(tomllib.loads((find_bundled(".streamlit") / "config.toml").read_text()))
    )
    config |= {
        "server.headless": True,
        "logger.hideWelcomeMessage": True,
        "logger.level": "warning",
    }
    if port is not None:
        _check_free(config["server.address"], port)
        config["server.port"] = port

    @asynccontextmanager
    async def announce(_: st.App) -> AsyncIterator[None]:
        address = f"{st.get_option('server.address')}:{st.get_option('server.port')}"
        link = f"http://{address}/?{KEY_PARAMETER}={launch.key}"
        print(link, flush=True)
        threading.Thread(target=_warm_up, args=[launch], daemon=True).start()
        with tempfile.TemporaryDirectory(prefix="segviz-") as private_folder:
            if opens_browser:
                _open_in_browser(link, Path(private_folder))
            yield

    # A reviewer who steps on quickly leaves a fragment behind, which is no cause for a warning.
    logging.getLogger("streamlit.runtime.scriptrunner.script_runner").addFilter(
        lambda record: not str(record.msg).startswith("Couldn't find fragment")
    )
    admit(launch)
    with suppress(KeyboardInterrupt):
        st.App(show, routes=ROUTES, lifespan=announce).run(config=config)


def _warm_up(launch: Launch) -> None:
    """What the first page needs, while the browser is still loading Streamlit's scripts."""
    import_module(f"segviz.ui.pages.{'review' if launch.opens_on_review else 'inspect'}.page")
    if launch.opens_on_review:
        return
    with suppress(InputError):  # the page will say it
        choice = (launch.choices or list_samples())[0]
        opened = choice.open(choice.read_options)
        pair = opened.pair(choice.label or opened.choose_first_label())
        HD95()(pair), ClDice()(pair)


def _flatten_config(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten_config(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _check_free(address: str, port: int) -> None:
    try:
        socket.create_server((address, port)).close()
    except OSError:
        raise InputError(f"Port {port} is not free. Choose another, or leave --port out.") from None


def _open_in_browser(link: str, private_folder: Path) -> None:
    # Through a file, since every user of the machine can read a browser's command line.
    page = private_folder / "open.html"
    page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">')
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
