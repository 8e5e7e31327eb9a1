"""Which two models are compared, and how."""

import re
from dataclasses import dataclass

import streamlit as st

from segviz.results import Results
from segviz.stats.comparison import Comparison
from segviz.ui.state.cohorts import Cohort

_HUMAN = re.compile("(?i)observer|rater|reader|annotator|human|expert")


@dataclass(frozen=True)
class Choices:
    cohort: Cohort
    results: Results
    first: str
    second: str
    metric: str
    group: str | None
    observer: str | None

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


def choose_comparison(cohort: Cohort, results: Results, *, is_shown: bool) -> Choices:
    """The address bar holds the choices, so that a link reopens them."""

    def pick(name: str, label: str, options: dict[str, str], default: str = "") -> str:
        wanted = st.query_params.get(name, default)
        key = f"compare-{name}"
        chosen = wanted if wanted in options else next(iter(options))
        if not is_shown:
            return chosen
        st.session_state[key] = chosen
        return st.selectbox(
            label,
            list(options),
            format_func=options.__getitem__,
            key=key,
            on_change=lambda: st.query_params.update({name: st.session_state[key]}),
            width=200,
        )

    models = {model: model for model in results.info.models}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = pick("first", "First model", models)
        second = pick("second", "Second model", {name: name for name in models if name != first})
        metric = pick(
            "metric",
            "Metric",
            {name: results.info.name_metric(name) for name in results.info.quality_metrics},
        )
        group = pick(
            "group",
            "Counted once per",
            {"": "case"} | {name: name for name in results.info.manifest_columns},
        )
        observer = pick(
            "observer",
            "Second observer",
            {"": "none"} | models,
            next(filter(_HUMAN.search, models), ""),
        )
    return Choices(cohort, results, first, second, metric, group or None, observer or None)
