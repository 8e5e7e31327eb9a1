"""A made-up scene in the viewer, or handed on to Inspect."""

import secrets
from dataclasses import replace

import msgspec
import streamlit as st

from segviz.core.segmentation import BACKGROUND
from segviz.lessons.scene import Scene
from segviz.metrics.tolerance import Tolerances
from segviz.ui.state.cases import CaseChoice
from segviz.ui.state.screen import get_screen
from segviz.ui.state.tab import get_tab
from segviz.ui.state.views import ScoringView
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.viewer.records import ViewerScene
from segviz.ui.viewer.scene import SceneBuilder
from segviz.ui.widgets import navigation


def make_scene_builder(scene: Scene, name: str, tau: float) -> SceneBuilder:
    panel_metrics = replace(PanelMetrics.of(scene.smooth), metrics=scene.list_panels())
    return SceneBuilder(
        scene.open_cases[name],
        scene.label,
        panel_metrics,
        Tolerances(tau),
        get_screen().routes,
    )


def build_viewer_scene(builder: SceneBuilder, *identity: object) -> ViewerScene:
    """The viewer stays mounted, with its zoom, while the grid and ``identity`` are the same."""
    id = repr((builder.routes.token, str(builder.pair.grid), identity))
    return msgspec.structs.replace(builder.build(), id=id, fits_whole=True)


def _describe_scoring(scene: Scene) -> ScoringView:
    """Give the settings under which Inspect shows the scene's own numbers."""
    metrics = scene.list_panels()
    view = ScoringView(smooth=scene.smooth, panels=[metric.name for metric in metrics])
    for metric in metrics:
        if isinstance(iterations := dict(metric.parameters).get("iterations"), int):
            view.skeleton, view.iterations = "peeled", iterations
    return view


def offer_inspect(scene: Scene, name: str, tau: float, title: str) -> None:
    if st.button("Open in Inspect"):
        choice = CaseChoice(
            f"lesson-{secrets.token_hex(4)}",
            title,
            scene.reference,
            scene.predictions[name],
            scene.image,
            scene.read_options,
            Tolerances(tau),
            scene.label,
            scoring=_describe_scoring(scene),
        )
        tab = get_tab()
        tab.own_choices["lesson"], tab.choice = choice, choice.id
        tab.case_views[choice.scene].draws_background = scene.label == BACKGROUND
        navigation.switch_to("inspect")
