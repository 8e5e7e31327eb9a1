"""The tabs of a cohort's thresholds and diagnoses."""

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.probability import format_threshold
from segviz.metrics.registry import parse_metric
from segviz.results.results import Results
from segviz.scoring.thresholds import find_best_threshold, list_sweep_specs
from segviz.stats import sweeps
from segviz.ui.pages.review.filters import Selection
from segviz.ui.state.cohorts import Cohort
from segviz.ui.widgets import cohort_picker, text
from segviz.ui.widgets.progress import show_progress
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz import curves


def show_thresholds(selection: Selection, results: Results, cohort: Cohort) -> None:
    labels = sorted(map(int, set(selection.rows["label"].dropna()) - {0}))
    rows = sweeps.select_map_rows(results.completed, labels)
    if not rows:
        st.info("No map has these labels.")
        return
    left, right = st.columns([6, 5])
    is_full = left.toggle("Also clDice and surface Dice (opens every case again)")
    specs = list_sweep_specs(bool(results.job.score_settings.tolerances)) if is_full else ["dice"]
    with left:
        try:
            with show_progress() as progress:
                sweep = cohort.remember(
                    ("sweep", *specs, *labels),
                    lambda: results.sweep(specs, labels=labels, progress=progress),
                )
        except InputError as error:
            text.show_problem(error, "sweep")
            return
        found, best = {}, {}
        for model, own in sweep.groupby("model", sort=False):
            for spec in specs:
                name = f"{model}, " * (len(results.models) > 1) + parse_metric(spec).title
                found[name] = dict(zip(own["threshold"], own[spec], strict=True))
                best[name] = find_best_threshold(found[name], parse_metric(spec))
        show_chart(curves.draw_sweep(found, best, results.job.read_options.parse_threshold()))
    with right:
        text.show_note(sweeps.TUNING_CAVEAT, (), "tuned", None)
        for name, stop in best.items():
            if stop:
                typed = format_threshold(stop[0])
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.text(
                        f"{name}: {found[name][0.5]:.4f} at 0.5, and {stop[1]:.4f} above {typed}",
                        width="stretch",
                    )
                    st.button(
                        "Use it",
                        key=f"use-{name}",
                        disabled=cohort.is_fixed,
                        on_click=cohort_picker.set_threshold,
                        args=[cohort, typed],
                    )
        text.show_quiet("Means over all cases. Only the label filter applies here.", "sweep")
    st.subheader("Hard beside soft, and hit rates", anchor=False)
    show_figures(cohort.remember(("soft", *labels), lambda: sweeps.tabulate_soft_scores(rows)))
    text.show_quiet(
        "Hit rates are over the cases that have the finding. Marking everything always hits, "
        "so read them beside the predicted area.",
        "soft",
    )


def show_diagnosis(selection: Selection, results: Results, cohort: Cohort) -> None:
    try:
        calls = results.calls()
    except InputError as error:
        text.show_problem(error, "diagnosis")
        return
    is_listed = calls[0].source == "manifest"
    st.text(
        "Is the finding present at all? Each case counts once, judged by "
        + (
            "the manifest's label and score."
            if is_listed
            else "whether its masks are empty, and by its map's peak."
        )
    )
    table = results.diagnosis()
    show_figures(table.drop(columns=["source", "note", *["label", "name"] * is_listed]))
    for index, note in enumerate(filter(None, dict.fromkeys(table["note"]))):
        text.show_quiet(note, f"diagnosis-{index}")
    shown = set(selection.rows["label"].dropna())
    rankings = {
        each.model
        + f", {each.name or each.label}" * (len(calls) > len(results.models)): each.ranked_scores
        for each in calls
        if (is_listed or each.label in shown)
        and len(each.ranked_scores.present)
        and len(each.ranked_scores.absent)
    }
    if rankings:
        for column, draw in zip(
            st.columns(2), (curves.draw_roc, curves.draw_precision_recall), strict=True
        ):
            with column:
                show_chart(draw(rankings))
