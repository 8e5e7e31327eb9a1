"""Mounting the viewer, and checking what it reports."""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from segviz.ui.viewer.scene import Scene

_KEY = "viewer"
# The modules come from our own route, so that they can import each other.
_LOADER = """
export default async function (component) {
  const load = (name) => import(new URL(`segviz/viewer/${name}.js`, document.baseURI));
  const [{ mount }] = await Promise.all(MODULES.map(load));
  mount(component);
}
"""
_STATIC = Path(__file__).parent / "static"


def module_component(module: str, *styles: str) -> Any:
    """A component that runs the ``mount`` of one module in ``static``."""
    css = "".join((_STATIC / name).read_text("utf-8") for name in styles)
    # All are asked for at once, rather than as each is found to import the next.
    modules = [module]
    for each in modules:
        imported = re.findall(
            r'(?m)^import .* from "\./(\w+)\.js"', (_STATIC / f"{each}.js").read_text("utf-8")
        )
        modules += [name for name in dict.fromkeys(imported) if name not in modules]
    loader = _LOADER.replace("MODULES", json.dumps(modules))
    return st.components.v2.component(f"segviz_{module}", js=loader, css=css, isolate_styles=False)


_component = module_component("main", "viewer.css", "faults.css")


def show_viewer(
    scene: Scene,
    *,
    on_tau: Callable[[float, bool], None] = lambda tau, for_all: None,
    on_strokes: Callable[[list[Any]], None] = lambda strokes: None,
    on_label: Callable[[int], None] = lambda label: None,
    on_threshold: Callable[[float], None] = lambda threshold: None,
) -> None:
    """``on_tau`` gets the tolerance, and whether it is meant for all labels."""

    def tau_changed() -> None:
        match st.session_state[_KEY].get("tau"):
            case {"value": int(tau) | float(tau), "forAll": bool(for_all)} if 0 <= tau < math.inf:
                on_tau(float(tau), for_all)

    def label_changed() -> None:
        if isinstance(label := st.session_state[_KEY].get("label"), int):
            on_label(label)

    def threshold_changed() -> None:
        match st.session_state[_KEY].get("threshold"):
            case {"value": int(threshold) | float(threshold)} if 0 <= threshold <= 1:
                on_threshold(float(threshold))

    def strokes_changed() -> None:
        if isinstance(strokes := st.session_state[_KEY].get("strokes"), list):
            on_strokes(strokes)

    _component(
        key=_KEY,
        data=scene,
        on_tau_change=tau_changed,
        on_strokes_change=strokes_changed,
        on_label_change=label_changed,
        on_threshold_change=threshold_changed,
    )
