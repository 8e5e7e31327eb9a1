"""The tabs of a comparison."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from segviz.formatting.tables import to_csv
from segviz.stats.robustness import conclude
from segviz.stats.staleness import mark_comparison
from segviz.ui.pages.compare.choices import Choices
from segviz.ui.pages.compare.objects import show_objects
from segviz.ui.pages.compare.observers import show_observers
from segviz.ui.pages.compare.subgroups import show_subgroups
from segviz.ui.widgets import cohort_rows, text
from segviz.ui.widgets.progress import show_progress
from segviz.ui.widgets.tables import show_chart, show_figures
from segviz.viz import comparison_charts

GAINS = "Largest gains"
_MOST_CARDS = 6


def list_paired_rows(choices: Choices) -> pd.DataFrame:
    """The paired rows, as the second model's, the largest regression first."""
    return choices.comparison.pairs(choices.metric).assign(model=choices.second)


def _show_differences(choices: Choices) -> None:
    table = choices.cohort.remember(
        ("compare", *choices.models, choices.group), choices.comparison.tabulate
    )
    rows, own = list_paired_rows(choices), table[table["metric"] == choices.metric]
    if len(rows):
        title = f"{choices.title}: {choices.second} minus {choices.first}"
        cohort_rows.show_point_chart(
            comparison_charts.draw_differences(rows, own, title), rows, "differences"
        )
        text.show_quiet(
            "Each point is a case, which you can click to open. The bar is the 95% interval.",
            "differences",
        )
    shown = table.assign(metric=table["metric"].map(choices.results.info.name_metric))
    leading = ["label", "name", "metric"]
    show_figures(shown[[*leading, *shown.loc[:, "n":"losses"], "note"]])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download as CSV",
            lambda: to_csv(mark_comparison(table, choices.results.changed())).encode("utf-8-sig"),
            "segviz-comparison.csv",
            "text/csv",
            on_click="ignore",
        )
        text.show_quiet(
            f"Wins are the second model's. {choices.comparison.describe_family()}", "holm"
        )


def _show_changes(choices: Choices, *, are_gains: bool) -> None:
    rows, metric = list_paired_rows(choices), choices.results.info.get_metric(choices.metric)
    gains = rows["difference"] if metric.is_higher_better else -rows["difference"]
    listed = rows[gains > 0].iloc[::-1] if are_gains else rows[gains < 0]
    word, name = ("better", "gains") if are_gains else ("worse", "regressions")
    if listed.empty:
        st.info(f"The second model is nowhere {word} by this metric.")
        return
    cohort_rows.show_change_gallery(
        listed.head(_MOST_CARDS), listed, choices.first, choices.results, choices.cohort
    )
    views = cohort_rows.explain_views(choices.results, "where the two models differ most")
    colours = "Mint is what it fixed, magenta what it broke, brown is wrong in both"
    if choices.results.info.has_instances:
        colours = "Mint objects are gained, magenta ones lost, brown ones missed by both"
    text.show_quiet(
        f"Where {choices.second} is {word} than {choices.first}. {colours} and blue is found by "
        f"both. {views}"
        "Click a picture or a row to open it.",
        name,
    )
    titles = {"first": choices.first, "second": choices.second, "difference": "Difference"}
    formats = {
        side: st.column_config.NumberColumn(title, format="%.3f") for side, title in titles.items()
    }
    cohort_rows.show_row_table(listed, list(titles), choices.results, name, **formats)


def _show_ranking(choices: Choices) -> None:
    everyone = choices.results.comparison(group=choices.group)
    left, right = st.columns([6, 5])
    with left:
        show_chart(comparison_charts.draw_ranks(everyone.ranking(choices.metric)))
    with right:
        st.text(everyone.describe_ranking(choices.metric, choices.title))
        text.show_quiet(
            "A model gets the worst score on a case that it lacks. Equal models share the better "
            "rank.",
            "ranking",
        )


def _show_robustness(choices: Choices) -> None:
    with show_progress() as progress:
        table = choices.cohort.remember(
            ("robustness", *choices.models, choices.group),
            lambda: choices.results.robustness(
                *choices.models, group=choices.group, progress=progress
            ),
        )
    st.text(conclude(table))
    show_figures(table, height="content", note=st.column_config.TextColumn(width=260))
    text.show_quiet(
        f"Differences are {choices.second} minus {choices.first}, over all labels. Clear means "
        "that the interval excludes 0 and p is under 0.05, uncorrected. Whatever the median, "
        "the model with fewer infinite scores is ahead.",
        "survival",
    )


VIEWS: dict[str, Callable[[Choices], None]] = {
    "Differences": _show_differences,
    "Largest regressions": partial(_show_changes, are_gains=False),
    GAINS: partial(_show_changes, are_gains=True),
    "Objects": show_objects,
    "Subgroups": show_subgroups,
    "Ranking": _show_ranking,
    "Does it survive?": _show_robustness,
    "Observers": lambda choices: show_observers(choices.cohort, choices.results, choices.metric),
}
