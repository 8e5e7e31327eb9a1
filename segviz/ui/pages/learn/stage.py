"""A made-up scene in the viewer, or handed on to Inspect."""

import secrets

import msgspec
import streamlit as st

from segviz.lessons.scene import Scene
from segviz.metrics.tolerance import Tolerances
from segviz.ui.state import navigation
from segviz.ui.state.cases import CaseChoice
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.records import ViewerScene
from segviz.ui.viewer.scene import SceneBuilder


def make_scene_builder(scene: Scene, name: str, tau: float) -> SceneBuilder:
    if "learn_routes" not in st.session_state:
        st.session_state["learn_routes"] = PayloadRoutes()
    panel_metrics = PanelMetrics.of(scene.smooth, cldice=scene.cldice)
    return SceneBuilder(
        scene.open_cases[name],
        scene.label,
        panel_metrics,
        Tolerances(tau),
        st.session_state["learn_routes"],
    )


def build_viewer_scene(builder: SceneBuilder, *identity: object) -> ViewerScene:
    """The viewer stays mounted, with its zoom, while the grid and ``identity`` are the same."""
    id = repr((builder.routes.token, str(builder.pair.grid), identity))
    return msgspec.structs.replace(builder.build(), id=id, fits_whole=True)


def offer_inspect(scene: Scene, name: str, tau: float, title: str) -> None:
    if st.button("Open in Inspect"):
        choice = CaseChoice(
            f"own-{secrets.token_hex(4)}",
            title,
            scene.reference,
            scene.predictions[name],
            scene.image,
            scene.read_options,
            Tolerances(tau),
            scene.label,
        )
        st.session_state.update(own_choice=choice, wanted_choice=choice.id)
        navigation.switch_to("inspect")
