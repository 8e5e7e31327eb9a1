"""The folded settings of the scores."""

from dataclasses import dataclass, replace
from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segviz.core.errors import InputError
from segviz.io.options import ReadOptions
from segviz.metrics.base import Agreement, Metric
from segviz.metrics.overlap import Tversky
from segviz.metrics.registry import METRICS, drop_tau_specs, is_built_in, list_default_specs
from segviz.metrics.tolerance import Tolerances
from segviz.metrics.tolerance_tables import TOLERANCE_TABLES
from segviz.metrics.topology import ClDice
from segviz.scoring.settings import ScoreSettings, choose_default_specs
from segviz.ui.state.binding import attempt, bind, link
from segviz.ui.state.views import ScoringView
from segviz.ui.state.workbench import Workbench
from segviz.ui.viewer.panel_metrics import PanelMetrics
from segviz.ui.widgets import text
from segviz.ui.widgets.numbers import accept_decimal_comma, offer_number
from segviz.ui.widgets.tau_upload import offer_tau_upload

_SKELETONS = {
    "thinning": "Thinning (default)",
    "skimage": "scikit-image, as in the published code",
    "peeled": "Peeled, as in the clDice loss",
}


@dataclass(frozen=True)
class Settings:
    panel_metrics: PanelMetrics
    extras: list[str]
    include_background: bool

    @classmethod
    def of(cls, settings: ScoreSettings) -> "Settings":
        """Those of a run, whose panels must show the table's numbers.

        A user's own metrics are left out, because a saved run does not hold their code.
        """
        specs = [spec for spec, metric in settings.metrics.items() if is_built_in(metric)]
        return cls(PanelMetrics.of_settings(settings), specs, settings.include_background)

    @classmethod
    def of_view(cls, view: ScoringView) -> "Settings":
        if view.skeleton == "peeled":
            cldice = ClDice(iterations=view.iterations, smooth=view.smooth)
        else:
            cldice = ClDice(skeleton=view.skeleton, smooth=view.smooth)
        panel_metrics = PanelMetrics.of(view.smooth, view.alpha, cldice)
        return cls(panel_metrics, list(view.columns), view.include_background)

    def choose_columns(
        self, tolerances: Tolerances, options: ReadOptions, *, has_maps: bool = False
    ) -> ScoreSettings:
        """The table's columns, named as the same specs would be on the command line."""
        panel_metrics, protocol = self.panel_metrics, options.get_protocol()
        in_panels = {metric.name: metric for metric in panel_metrics.metrics}
        specs = [
            _spell_unsmoothed(in_panels[name]) if name in in_panels else name
            for name in list_default_specs(bool(tolerances))
        ]
        if options.instances:
            specs = choose_default_specs(None, bool(tolerances), instances=True)
        if has_maps:
            specs = ["dice", "soft_dice", "iou", "soft_iou", *specs, "auc", "average_precision"]
        if panel_metrics.tversky.alpha != Tversky().alpha:
            specs.append(_spell_unsmoothed(panel_metrics.tversky))
        extras = drop_tau_specs(self.extras, bool(tolerances))
        return ScoreSettings.of(
            [*(protocol.metrics if protocol else ()), *specs, *extras],
            tolerances,
            panel_metrics.smooth,
            self.include_background,
            protocol=protocol,
        )


def _spell_unsmoothed(metric: Metric) -> str:
    """The smoothing term is a setting of the whole table, and so no part of a column's name."""
    if "smooth" in metric.parameters:
        return replace(cast(Agreement, metric), smooth=0).spec
    return metric.spec


def edit_tolerances(bench: Workbench) -> None:
    """All tolerances as one line of text, which the slider in the viewer also changes."""

    def take(typed: str) -> None:
        tolerances, case = Tolerances.of(accept_decimal_comma(typed) or None), bench.open_case.case
        tolerances.check(case.grid)
        pairs = [case.pair(label) for label in case.labels]
        if tolerances.table and all(tolerances.find_tau(pair) is None for pair in pairs):
            table = TOLERANCE_TABLES[tolerances.table]
            raise InputError(
                f"No label has a name that {table.title} knows. Name them with ",
                table.naming_option,
                ".",
            )
        bench.set_tolerances(tolerances)

    st.text_input(
        "tau, for all labels or for each",
        placeholder="2, liver=5, 7=1.5",
        **link("tau", str(bench.tolerances), take),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, table in TOLERANCE_TABLES.items():
            label = f"Use {table.title}"
            st.button(label, help=table.source, on_click=attempt, args=["tau", take, name])
    text.show_refusal("tau")
    offer_tau_upload("tau-table", take)


def edit_scoring(view: ScoringView) -> DeltaGenerator:
    """Return the place among the settings for the tolerances of the case yet to be opened."""
    with st.popover("Score settings", icon=":material/tune:", key="score_settings"):
        tolerances_slot = st.container(width=340)
        offer_number(
            "smooth", view.smooth, lambda smooth: setattr(view, "smooth", smooth or 0), width=340,
            help="This number is added to the top and the bottom of fractions such as Dice. It "
            "makes small and absent structures score better than they should.",
        )  # fmt: skip
        st.slider(
            "Tversky's alpha", 0.0, 1.0, step=0.05, **bind(view, "alpha"),
            help="Missed voxels have the weight alpha, and spurious voxels have the weight 1 − "
            "alpha. At 0.5, the Tversky index equals Dice.",
        )  # fmt: skip
        names = _SKELETONS.__getitem__
        st.radio("Skeleton", format_func=names, **bind(view, "skeleton", among=_SKELETONS))
        if view.skeleton == "peeled":
            st.number_input("iterations", 0, 10_000, **bind(view, "iterations"))
        taken = (*list_default_specs(has_tau=True), Tversky.name, *view.columns)
        offered = [*view.columns, *(name for name in METRICS if name not in taken)]
        st.multiselect(
            "More columns in the table", offered, **bind(view, "columns", keyword="default")
        )
        st.checkbox("Include the background in the table", **bind(view, "include_background"))
    return tolerances_slot
