"""Mounting the viewer, and checking what it reports."""

import math
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from segviz.ui.viewer.scene import Scene

_KEY = "viewer"
# The viewer's modules come from our own route, so that they can import each other.
_LOADER = """
export default async function (component) {
  const { mount } = await import(new URL("segviz/viewer/main.js", document.baseURI));
  mount(component);
}
"""
_component = st.components.v2.component(
    "segviz_viewer",
    js=_LOADER,
    css=(Path(__file__).parent / "static" / "viewer.css").read_text(encoding="utf-8"),
    isolate_styles=False,
)


def show_viewer(
    scene: Scene, *, on_tau: Callable[[float, bool], None], on_label: Callable[[int], None]
) -> None:
    """``on_tau`` gets the tolerance, and whether it is meant for all labels."""

    def tau_changed() -> None:
        match st.session_state[_KEY].get("tau"):
            case {"value": int(tau) | float(tau), "forAll": bool(for_all)} if 0 <= tau < math.inf:
                on_tau(float(tau), for_all)

    def label_changed() -> None:
        if isinstance(label := st.session_state[_KEY].get("label"), int):
            on_label(label)

    _component(key=_KEY, data=scene, on_tau_change=tau_changed, on_label_change=label_changed)
