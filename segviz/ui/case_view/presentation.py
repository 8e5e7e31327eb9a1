"""One label of a case under a visitor's settings. It needs no run of Streamlit."""

from dataclasses import dataclass

import msgspec

from segviz.core.lazy import lazy
from segviz.metrics.tolerance import Tolerances
from segviz.runs.open_case import OpenCase
from segviz.scoring.settings import ScoreSettings
from segviz.ui.case_view.panel_choice import PanelChoice
from segviz.ui.case_view.settings import Settings
from segviz.ui.state.views import ScoringView
from segviz.ui.viewer.data_routes import PayloadRoutes
from segviz.ui.viewer.records import ViewerScene
from segviz.ui.viewer.scene import SceneBuilder


@dataclass(frozen=True, eq=False)
class Presentation:
    open_case: OpenCase
    label: int
    tolerances: Tolerances
    settings: Settings
    scoring: ScoringView
    object: str = ""

    @lazy
    def columns(self) -> ScoreSettings:
        has_maps = bool(self.open_case.case.prediction.maps)
        options = self.open_case.read_options
        return self.settings.choose_columns(self.tolerances, options, has_maps=has_maps)

    @lazy
    def panels(self) -> PanelChoice:
        pair, defaults = self.open_case.pair(self.label), self.settings.panel_metrics
        return PanelChoice(self.scoring, defaults, self.columns, pair, self.object)

    def build_scene(self, routes: PayloadRoutes, row: str) -> ViewerScene:
        """``row`` is the id of the cohort's row, if the case is one."""
        metrics = self.panels.panel_metrics
        scene = SceneBuilder(
            self.open_case, self.label, metrics, self.tolerances, routes, self.object
        ).build()
        return msgspec.structs.replace(
            scene,
            metric_choices=[] if scene.chosen_object else self.panels.list_choices(),
            can_choose_object=True,
            view_key=row,
            row=row,
        )
