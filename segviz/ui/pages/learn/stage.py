"""A made-up scene in the viewer, or handed on to Inspect."""

import secrets
from typing import Any

import streamlit as st

from segviz.lessons.scene import Scene
from segviz.metrics.tolerance import Tolerances
from segviz.ui.state import navigation
from segviz.ui.state.cases import Subject
from segviz.ui.viewer.data_routes import Shelf
from segviz.ui.viewer.panel_metrics import Lenses
from segviz.ui.viewer.scene import Stage


def stage_of(scene: Scene, name: str, tau: float) -> Stage:
    if "learn_shelf" not in st.session_state:
        st.session_state["learn_shelf"] = Shelf()
    lenses = Lenses.of(scene.smooth, cldice=scene.cldice)
    return Stage(
        scene.inspections[name],
        scene.label,
        lenses,
        Tolerances(tau),
        st.session_state["learn_shelf"],
    )


def viewer_scene(stage: Stage, *identity: object) -> dict[str, Any]:
    """The viewer stays mounted, with its zoom, while the grid and ``identity`` are the same."""
    return stage.scene() | {
        "id": repr((stage.shelf.token, str(stage.pair.grid), identity)),
        "fitsWhole": True,
    }


def offer_inspect(scene: Scene, name: str, tau: float, title: str) -> None:
    if st.button("Open in Inspect"):
        subject = Subject(
            f"own-{secrets.token_hex(4)}",
            title,
            scene.reference,
            scene.predictions[name],
            scene.image,
            scene.reading,
            Tolerances(tau),
            scene.label,
        )
        st.session_state.update(own_subject=subject, wanted_subject=subject.id)
        navigation.switch_to("inspect")
