"""Serving the app for ``segviz view``."""

import html
import socket
import tempfile
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import streamlit as st

from segviz.core.errors import InputError
from segviz.ui.access import KEY_PARAMETER, Launch, admit
from segviz.ui.bundled import bundled
from segviz.ui.main import show
from segviz.ui.viewer.shelf import ROUTES


def serve(launch: Launch, port: int | None, *, opens_browser: bool) -> None:
    """Run until interrupted."""
    config = dict(_flattened(tomllib.loads((bundled(".streamlit") / "config.toml").read_text())))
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
        with tempfile.TemporaryDirectory(prefix="segviz-") as private_folder:
            if opens_browser:
                _open_in_browser(link, Path(private_folder))
            yield

    admit(launch)
    with suppress(KeyboardInterrupt):
        st.App(show, routes=ROUTES, lifespan=announce).run(config=config)


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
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
