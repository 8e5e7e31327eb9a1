"""How well the observers agree, where the models stand among them, and the tau that follows."""

import pandas as pd
import streamlit as st

from segviz.core.messages import FrontEnd, Option
from segviz.formatting.tables import to_csv
from segviz.results import Results
from segviz.stats.agreement import conclude_range, describe_range, summarise_pairs
from segviz.stats.summary import select_foreground, select_models, select_scored
from segviz.ui.state import cohort_choice
from segviz.ui.state.binding import bind
from segviz.ui.state.cohorts import Cohort
from segviz.ui.widgets import cohort_picker, text
from segviz.ui.widgets.progress import show_progress
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz.observer_charts import draw_observer_range


def show_observers(cohort: Cohort, results: Results, metric: str) -> None:
    info = results.info
    if not info.observers:
        st.info(
            "To see how well people agree on these cases, add their masks as observers under "
            "**Open your folders**."
        )
        return
    with show_progress() as progress:
        pairs = results.agreement(metric, progress=progress)
    if info.models:
        _show_standings(results, metric)
    left, right = st.columns([7, 4])
    with left:
        st.text(f"Mean {info.name_metric(metric)} of each pair of observers:")
        show_figures(summarise_pairs(pairs, metric))
        st.download_button(
            "Download every case as CSV",
            lambda: to_csv(results.agreement(metric)).encode("utf-8-sig"),
            "segviz-agreement.csv",
            "text/csv",
            on_click="ignore",
        )
    with right:
        _show_tau(cohort, results, None)


def _show_standings(results: Results, metric: str) -> None:
    info, standings = results.info, results.observer_range(metric)
    rows = select_scored(select_foreground(results.table, results.table)).dropna(subset=metric)
    rows, title = select_models(rows, info.models), info.name_metric(metric)
    st.text("\n".join(conclude_range(standings, title)))
    left, right = st.columns([6, 5])
    with left:
        show_chart(draw_observer_range(rows, standings, metric, title, info.models))
    with right:
        show_figures(standings)
        text.show_quiet(describe_range(has_consensus=bool(info.consensus)), "level")


def offer_tau(cohort: Cohort, results: Results) -> None:
    """The only predictions of a cohort may well be a person's."""
    label = "These predictions are a second observer's: estimate tau"
    if st.toggle(label, **bind(cohort_choice.get_view().compare, "estimates_tau")):
        _show_tau(cohort, results, results.info.models[0])


def _show_tau(cohort: Cohort, results: Results, observer: str | None) -> None:
    with show_progress() as progress:
        taus = cohort.remember(("tau", observer), lambda: results.estimate_tau(observer, progress))
    if not taus:
        st.info("The observers share no structure.")
        return
    names, typed = results.table.groupby("label")["name"].max(), results.info.format_taus(taus)
    st.text("95% of the observers' boundaries lie within:")
    show_figures(
        pd.DataFrame(
            {
                "label": list(taus),
                "name": [names.get(label, "") for label in taus],
                "tau": list(taus.values()),
                "unit": results.info.choose_unit(
                    [observer] if observer else results.info.observers
                ),
            }
        )
    )
    st.code(Option("tau", typed).spell(FrontEnd.TERMINAL), None, wrap_lines=True)
    st.button(
        "Score with these",
        disabled=cohort.is_fixed,
        on_click=cohort_picker.set_setting,
        args=["tau", typed],
    )
