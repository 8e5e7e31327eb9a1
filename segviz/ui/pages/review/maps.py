"""The tabs of a cohort's thresholds, calibration and diagnoses."""

import streamlit as st

from segviz.core.errors import InputError
from segviz.core.probability import format_threshold
from segviz.metrics.registry import parse_metric
from segviz.results import Results
from segviz.scoring.thresholds import find_best_threshold, list_sweep_specs
from segviz.stats import sweeps
from segviz.stats.tuning import describe_tuning
from segviz.ui.pages.review.filters import Selection
from segviz.ui.state.binding import bind
from segviz.ui.state.cohorts import Cohort
from segviz.ui.widgets import cohort_picker, text
from segviz.ui.widgets.calibration import HEADING, show_calibration
from segviz.ui.widgets.progress import show_progress
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz import curves
from segviz.viz.palette import get_model_colour


def show_thresholds(selection: Selection, results: Results, cohort: Cohort) -> None:
    labels = sorted(map(int, set(selection.rows["label"].dropna()) - {0}))
    soft_scores = cohort.remember(("soft", *labels), lambda: results.soft_scores(labels))
    if soft_scores.empty:
        st.info("No map has these labels.")
        return
    left, right = st.columns([6, 5])
    label = "Also clDice and surface Dice (opens every case again)"
    is_full = left.toggle(label, **bind(selection.view, "sweeps_all"))
    specs = list_sweep_specs(bool(cohort.plan.score_settings.tolerances)) if is_full else ["dice"]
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
        found, best, colours, owners = {}, {}, {}, {}
        for model, own in sweep.groupby("model", sort=False):
            for spec in specs:
                title = parse_metric(spec).title
                name = f"{model}, {title}" if len(results.info.models) > 1 else title
                found[name] = dict(zip(own["threshold"], own[spec], strict=True))
                best[name] = find_best_threshold(found[name], parse_metric(spec))
                colours[name] = get_model_colour(str(model), results.info.models)
                owners[name] = str(model)
        thresholds = results.info.thresholds
        current = {name: thresholds.get(model) for name, model in owners.items()}
        show_chart(curves.draw_sweep(found, best, current, colours))
    with right:
        text.show_note(sweeps.TUNING_CAVEAT, (), "tuned", None)
        for name, stop in best.items():
            if stop:
                typed = format_threshold(stop[0])
                chosen = str(thresholds.with_model(owners[name], stop[0]))
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.text(
                        f"{name}: {found[name][0.5]:.4f} at 0.5, and {stop[1]:.4f} above {typed}",
                        width="stretch",
                    )
                    st.button(
                        "Use it",
                        key=f"use-{name}",
                        disabled=cohort.is_fixed,
                        on_click=cohort_picker.set_setting,
                        args=["threshold", chosen if len(results.info.models) > 1 else typed],
                    )
        if cohort.is_fixed:
            text.show_quiet(
                "“Use it” is off, because a saved run keeps the thresholds that it was scored "
                "with. To use another, score into a new folder with --threshold MODEL=VALUE.",
                "fixed",
            )
        text.show_quiet(
            "The means cover the cases that all models share. Only the label filter applies here.",
            "sweep",
        )
    st.subheader("Hard beside soft, and hit rates", anchor=False)
    show_figures(soft_scores)
    text.show_quiet(
        "A hit rate covers the cases whose reference is not empty. A prediction that marks "
        "everything always hits, so read the hit rate beside the predicted area.",
        "soft",
    )


def show_tuning(results: Results) -> None:
    if caveat := describe_tuning(results.info.notes, results.info.models):
        text.show_note(caveat, (), "tuning", None)


def show_reliability(selection: Selection, results: Results, cohort: Cohort) -> None:
    labels = sorted(map(int, set(selection.rows["label"].dropna()) - {0}))
    models = list(dict.fromkeys(selection.view.models))
    try:
        with show_progress() as progress:
            figures, bins = cohort.remember(
                ("calibration", *models, *labels),
                lambda: [
                    tabulate(*models, labels=labels, progress=progress)
                    for tabulate in (results.calibration, results.reliability)
                ],
            )
    except InputError as error:
        text.show_problem(error, "calibration")
        return
    st.subheader(HEADING, anchor=False)
    show_calibration(figures, bins, results.info.models)
    text.show_quiet(
        "The voxels of the cases that the models share are added. Only the model and label "
        "filters apply here.",
        "pooled-bins",
    )


def show_diagnosis(selection: Selection, results: Results, cohort: Cohort) -> None:
    try:
        table = results.diagnosis(models=selection.view.models, with_scores=True)
    except InputError as error:
        text.show_problem(error, "diagnosis")
        return
    is_listed = (table["source"] == "manifest").all()
    hidden = ["source", "note", "ranked_scores"]
    basis = "whether its masks are empty, and by its map's peak"
    if is_listed:
        hidden += ["label", "name"]
        basis = "the manifest's label and score"
    st.text(f"Is the target present at all? Each case counts once, judged by {basis}.")
    show_figures(table.drop(columns=hidden))
    for index, note in enumerate(filter(None, dict.fromkeys(table["note"]))):
        text.show_quiet(note, f"diagnosis-{index}")
    has_labels = len(table) > table["model"].nunique()
    drawn = table if is_listed else table[table["label"].isin(selection.rows["label"])]
    lines, colours = {}, {}
    for row in drawn.to_dict("records"):
        name = f"{row['model']}, {row['name'] or row['label']}" if has_labels else row["model"]
        if len(row["ranked_scores"].present) and len(row["ranked_scores"].absent):
            lines[name] = row["ranked_scores"]
            colours[name] = get_model_colour(row["model"], results.info.models)
    if lines:
        left, right = st.columns(2)
        with left:
            show_chart(curves.draw_roc(lines, colours=colours))
        with right:
            show_chart(curves.draw_precision_recall(lines, colours=colours))
