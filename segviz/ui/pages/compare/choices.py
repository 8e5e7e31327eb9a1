"""Which two models are compared, and how."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from segviz.results import Results
from segviz.stats.comparison import Comparison
from segviz.ui.state.binding import link
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.views import CompareView
from segviz.ui.widgets.text import escape_markdown


@dataclass(frozen=True)
class Choices:
    cohort: Cohort
    results: Results
    first: str
    second: str
    metric: str
    group: str | None

    @property
    def models(self) -> tuple[str, str]:
        return self.first, self.second

    @property
    def comparison(self) -> Comparison:
        return self.cohort.remember(
            ("comparison", *self.models, self.group),
            lambda: self.results.comparison(*self.models, group=self.group),
        )

    @property
    def title(self) -> str:
        return self.results.info.name_metric(self.metric)


def choose_comparison(
    cohort: Cohort, results: Results, view: CompareView, *, is_shown: bool
) -> Choices:
    def pick(name: str, label: str, options: dict[str, str], default: str = "") -> str:
        wanted = getattr(view, name)
        wanted = default if wanted is None or (not wanted and "" not in options) else wanted
        chosen = wanted if wanted in options else next(iter(options))
        if wanted and wanted not in options and wanted not in results.info.models:
            gone = f"This cohort has no “{wanted}”, so “{options[chosen]}” is shown."
            st.toast(escape_markdown(gone), duration="infinite")
            setattr(view, name, chosen)
        if is_shown:
            linked = link(f"compare-{name}", chosen, partial(setattr, view, name), among=options)
            st.selectbox(label, format_func=options.__getitem__, width=200, **linked)
        return chosen

    models = {model: model for model in results.info.models}
    titles = {name: results.info.name_metric(name) for name in results.info.quality_metrics}
    groups = {"": "case"} | {name: name for name in results.info.manifest_columns}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = pick("first", "First model", models)
        second = pick("second", "Second model", {name: name for name in models if name != first})
        leading = results.info.leading_metric
        metric = pick("metric", "Metric", titles, leading if leading in titles else "")
        group = pick("group", "Counted once per", groups)
    return Choices(cohort, results, first, second, metric, group or None)


def choose_metric(results: Results, view: CompareView) -> str:
    info = results.info
    metric = view.metric if view.metric in info.metrics else info.leading_metric
    linked = link("compare-metric", metric, partial(setattr, view, "metric"), among=info.metrics)
    st.selectbox("Metric", format_func=info.name_metric, width=200, **linked)
    return metric
