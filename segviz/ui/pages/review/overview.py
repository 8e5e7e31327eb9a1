"""The tabs of a cohort."""

from functools import partial
from urllib.parse import urljoin

import streamlit as st

from segviz.lessons.registry import find_lesson_on
from segviz.results import Results
from segviz.stats import review
from segviz.stats.summary import add_up_counts, select_scored, summarise
from segviz.ui.pages.review import maps
from segviz.ui.pages.review.confusion import show_confusion
from segviz.ui.pages.review.filters import Selection, offer_filters, select_rows
from segviz.ui.pages.review.objects import show_objects
from segviz.ui.pages.review.reviewers import get_reviewer, show_reviewers
from segviz.ui.pages.review.subgroups import show_subgroups
from segviz.ui.state.binding import link
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.screen import get_screen
from segviz.ui.state.views import ReviewView
from segviz.ui.widgets import cohort_rows, text
from segviz.ui.widgets.objects import OUTLINE_COLOURS
from segviz.ui.widgets.tables import show_chart, show_figures, show_lazy_tabs
from segviz.viz import charts


def show_overview(cohort: Cohort, results: Results, view: ReviewView) -> None:
    findings = cohort_rows.load_findings(results)
    offer_filters(results, findings, view)
    selection = select_rows(results, findings, view, get_reviewer())
    if select_scored(selection.rows).empty:
        st.info("No scored row passes these filters.")
        return
    views = {
        "Worst first": _show_worst_first,
        "Objects": show_objects,
        "Summary": _show_summary,
        "Where metrics disagree": _show_disagreement,
        "What to fix first": _show_priorities,
    }
    is_whole = not get_screen().is_partial
    if is_whole:
        views["Subgroups"] = show_subgroups
    if is_whole and results.table["label"].nunique() > 1:
        views["Confusion"] = show_confusion
    if results.info.has_maps and is_whole:
        views["Threshold"] = maps.show_thresholds
        views["Calibration"] = maps.show_reliability
        maps.show_tuning(results)
    has_negatives = results.table["status"].isin(["absent", "both empty", "spurious"]).any()
    if (
        results.info.has_maps
        or has_negatives
        or results.info.averager.absent_rows
        or "score" in map(str.lower, results.info.manifest_columns)
    ):
        views["Diagnosis"] = maps.show_diagnosis
    if len(set(results.verdicts["reviewer"]) - {""}) > 1:
        views["Reviewers"] = show_reviewers
    show_lazy_tabs(view, views, selection, results, cohort)


def _show_worst_first(selection: Selection, results: Results, cohort: Cohort) -> None:
    rows, view = selection.sort(results), selection.view
    place, views = st.container(), cohort_rows.explain_views(results, "at its worst slice")
    colours = "Blue is agreed, orange missed and yellow spurious."
    if results.info.has_instances:
        colours = OUTLINE_COLOURS
    shown = cohort_rows.choose_page(rows, view, "page", f"{colours} {views}Click one to open it.")
    with place:
        cohort_rows.show_gallery(shown, rows, selection.metric, results, cohort)
    columns = [
        "status",
        *results.info.metrics,
        "findings",
        "verdict",
        "verdict note",
        *(["verdict outdated"] if rows["verdict outdated"].any() else []),
        *(["reviewer"] if rows["reviewer"].any() else []),
        *results.info.manifest_columns,
    ]
    cohort_rows.show_row_table(rows, columns, results, "worst")


def _show_summary(selection: Selection, results: Results, cohort: Cohort) -> None:
    rows, metric = selection.compared, selection.metric
    scored = selection.sort(results)
    cohort_rows.show_point_chart(
        charts.draw_strips(
            scored, metric, results.info.name_metric(metric), results.info.segmenters
        ),
        scored,
        "strips",
    )
    text.show_quiet(
        "Each point is one row. A cross is a missed or spurious label, and a bar is the median.",
        "strips",
    )
    st.subheader("Mean per label", anchor=False)
    averager = results.info.averager
    means = summarise(selection.restore_absent(rows, results), averager, by_label=True)
    show_figures(means, results)
    if len(of_observers := selection.rows.drop(rows.index)):
        means = summarise(selection.restore_absent(of_observers, results), averager, by_label=True)
        show_figures(means.rename(columns={"model": "observer"}), results)
    totals = add_up_counts(rows, results.info.averager)
    if len(totals.columns):
        st.subheader("Counts in all", anchor=False)
        show_figures(totals.astype(int).reset_index(), results)
    st.subheader("One Dice for the whole cohort, five ways", anchor=False)
    show_figures(results.pooled())
    text.show_quiet(
        "A macro average gives every label the same weight, and a micro average gives every voxel "
        "the same weight. “Per case” gives every case the same weight. “Pooled” adds the counts "
        "of all cases first, so large structures decide. Generalised Dice favours small labels. "
        "The filters do not apply here.",
        "pooled",
    )


def _show_disagreement(selection: Selection, results: Results, cohort: Cohort) -> None:
    rows, view = selection.sort(results), selection.view
    titles = {column: results.info.name_metric(column) for column in results.info.metrics}
    titles["size"] = f"Size of the reference ({results.info.size_unit})"
    left, right = st.columns([6, 5])
    with left:
        with st.container(horizontal=True):
            others = [column for column in titles if column != selection.metric]
            st.text(f"{titles[selection.metric]} against")
            across = next(x for x in (view.against, "hd95", *others) if x in others)
            st.selectbox(
                "Against",
                format_func=titles.__getitem__,
                label_visibility="collapsed",
                width=280,
                **link("against", across, partial(setattr, view, "against"), among=others),
            )
        columns = [across, selection.metric]
        cohort_rows.show_point_chart(
            charts.draw_scatter(
                rows, columns, [titles[c] for c in columns], results.info.segmenters
            ),
            rows,
            "scatter",
        )
    telling = {
        review.WRONG_OBJECTS: [review.find_object_score(results.info.metrics) or "dice"],
        review.BAD_BOUNDARY: ["hd95", "surface_dice"],
        review.BROKEN_TOPOLOGY: ["cldice"],
    }
    with right:
        for index, (title, found) in enumerate(
            review.find_disagreements(rows, selection.findings, results.info.metrics).items()
        ):
            st.markdown(f"**{title}** ({len(found):,})")
            if len(found):
                shown = [name for name in ("dice", *telling[title]) if name in results.info.metrics]
                cohort_rows.show_row_table(
                    found,
                    [*shown, "findings"],
                    results,
                    f"disagree-{index}",
                    min(220, 38 + 35 * len(found)),
                )


def _show_priorities(selection: Selection, results: Results, cohort: Cohort) -> None:
    if results._list_unexplainable():
        st.info(
            "The masks of some cases were not kept, so their findings are unknown. Give "
            "`findings=True` to the Evaluator."
        )
        return
    metric = selection.metric
    rows = results.info.averager.coverage.select(selection.rows)
    costs = review.tabulate_costs(rows, selection.findings, metric, results.info.get_metric(metric))
    if costs.empty:
        st.info("These rows have no findings: no error is deep or large enough to count as one.")
        return
    title = f"Gain in mean {results.info.name_metric(metric)} if that kind alone were repaired"
    left, right = st.columns([6, 5])
    with left:
        show_chart(charts.draw_cost_bars(costs, title, results.info.segmenters))
    with right:
        links = [
            urljoin(st.context.url or "", f"learn?lesson={find_lesson_on(kind)}")
            for kind in costs["finding"]
        ]
        show_figures(
            costs.assign(lesson=links),
            finding=st.column_config.TextColumn(width=190),
            lesson=st.column_config.LinkColumn("", display_text="Lesson"),
        )
        text.show_quiet(
            "Each finding was repaired by itself and scored again, so the gains need not add up.",
            "costs",
        )
