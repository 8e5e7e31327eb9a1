"""Mounting the viewer in Streamlit."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from segviz.ui.viewer.events import EVENTS, Handlers
from segviz.ui.viewer.records import ViewerScene
from segviz.ui.viewer.scripts import VIEWER_STYLES, list_modules, read_static
from segviz.ui.viewer.wire import encode_json

_KEY = "viewer"
# The modules come from our own route, so that they can import each other.
_LOADER = """
export default async function (component) {
  const load = (name) => import(new URL(`segviz/viewer/${name}.js`, document.baseURI));
  const [{ mount }] = await Promise.all(%s.map(load));
  mount(component);
}
"""


def make_component(module: str, *styles: str) -> Any:
    """A component that runs the ``mount`` of one module in ``static``."""
    # All are asked for at once, rather than as each is found to import the next.
    loader = _LOADER % json.dumps(list_modules(module))
    css = "".join(map(read_static, styles))
    return st.components.v2.component(f"segviz_{module}", js=loader, css=css, isolate_styles=False)


_viewer = make_component("main", *VIEWER_STYLES)
_arrival = make_component("arrival")


def get_report(key: str, name: str) -> Any:
    """Give what a component or a chart has reported under this name, or None.

    While the page changes, Streamlit calls back for those that it has already forgotten.
    """
    return (st.session_state.get(key) or {}).get(name)


def show_viewer(scene: ViewerScene, **handlers: Callable[..., None]) -> None:
    """``handlers`` are those of :class:`Handlers`."""

    def take(event: str) -> None:
        match get_report(_KEY, event):
            case {"row": scene.row, "value": value}:  # the browser may have been on another row
                Handlers(**handlers).take(event, value, scene)

    callbacks = {f"on_{event}_change": partial(take, event) for event in EVENTS}
    # Given a dict as data, Streamlit loads pandas to look for tables in it.
    _viewer(key=_KEY, data=encode_json(scene), **callbacks)


def has_arrived(scene: ViewerScene) -> bool:
    """Whether the browser has this scene's panels. When it gets them, the caller is run again."""
    url = scene.masks.url
    state = st.session_state.get("arrival") or {}
    if state.get("url") != url:  # asking again would get another answer, and another run
        state = _arrival(key="arrival", data=encode_json(url), on_url_change=lambda: None)
    return bool(state.get("url") == url)
