"""Mounting the viewer, and checking what it reports."""

import json
import math
import re
from collections.abc import Callable
from importlib import resources
from typing import Any

import streamlit as st

from segviz.ui.viewer.records import ViewerScene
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
_IMPORT = re.compile(r'^import [^;]* from "\./(\w+)\.js"', re.MULTILINE)


def make_component(module: str, *styles: str) -> Any:
    """A component that runs the ``mount`` of one module in ``static``."""
    # All are asked for at once, rather than as each is found to import the next.
    loader = _LOADER % json.dumps(_list_modules(module))
    css = "".join(map(_read_static, styles))
    return st.components.v2.component(f"segviz_{module}", js=loader, css=css, isolate_styles=False)


def _list_modules(first: str) -> list[str]:
    """A module, and then all that it imports, directly or not."""
    found, unread = [], [first]
    while unread:
        module = unread.pop(0)
        if module not in found:
            found.append(module)
            unread += _IMPORT.findall(_read_static(f"{module}.js"))
    return found


def _read_static(name: str) -> str:
    return (resources.files("segviz.ui.viewer") / "static" / name).read_text("utf-8")


_viewer = make_component(
    "main", "controls.css", "legend.css", "viewer.css", "lesson.css", "explanation.css"
)
_arrival = make_component("arrival")


def show_viewer(
    scene: ViewerScene,
    *,
    on_tau: Callable[[float, bool], None] = lambda tau, for_all: None,
    on_strokes: Callable[[list[Any]], None] = lambda strokes: None,
    on_label: Callable[[int], None] = lambda label: None,
    on_threshold: Callable[[float], None] = lambda threshold: None,
    on_all_labels: Callable[[bool], None] = lambda is_shown: None,
    on_metric: Callable[[int, str], None] = lambda position, spec: None,
    on_object: Callable[[str], None] = lambda key: None,
) -> None:
    """``on_tau`` gets the tolerance, and whether it is meant for all labels."""

    def take_tau() -> None:
        match st.session_state[_KEY].get("tau"):
            case {"value": int(tau) | float(tau), "forAll": bool(for_all)} if 0 <= tau < math.inf:
                on_tau(float(tau), for_all)

    def take_label() -> None:
        match st.session_state[_KEY].get("label"):
            case int(label):
                on_label(label)

    def take_threshold() -> None:
        match st.session_state[_KEY].get("threshold"):
            case {"value": int(threshold) | float(threshold)} if 0 <= threshold <= 1:
                on_threshold(float(threshold))

    def take_all_labels() -> None:
        match st.session_state[_KEY].get("overview"):
            case {"isShown": bool(is_shown)}:
                on_all_labels(is_shown)

    def take_metric() -> None:
        match st.session_state[_KEY].get("metric"):
            case {"position": int(position), "spec": str(spec)} if (
                0 <= position < len(scene.panels)
            ):
                if any(choice.spec == spec for choice in scene.metric_choices):
                    on_metric(position, spec)

    def take_object() -> None:
        match st.session_state[_KEY].get("object"):
            case {"key": str(key)}:
                on_object(key)

    def take_strokes() -> None:
        match st.session_state[_KEY].get("strokes"):
            case list(strokes):
                on_strokes(strokes)

    _viewer(
        key=_KEY,
        data=encode_json(scene),  # given a dict, Streamlit loads pandas to look for tables in it
        on_tau_change=take_tau,
        on_strokes_change=take_strokes,
        on_label_change=take_label,
        on_threshold_change=take_threshold,
        on_overview_change=take_all_labels,
        on_metric_change=take_metric,
        on_object_change=take_object,
    )


def has_arrived(scene: ViewerScene) -> bool:
    """Whether the browser has this scene's panels. When it gets them, the caller is run again."""
    url = scene.masks.url
    state = st.session_state.get("arrival") or {}
    if state.get("url") != url:  # asking again would get another answer, and another run
        state = _arrival(key="arrival", data=encode_json(url), on_url_change=lambda: None)
    return bool(state.get("url") == url)
