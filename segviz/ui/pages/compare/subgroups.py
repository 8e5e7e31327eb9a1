"""The tab in which two models are compared within each subgroup."""

import streamlit as st

from segviz.formatting.tables import to_csv
from segviz.stats.staleness import mark_comparison
from segviz.stats.subgroup_comparison import compare_in_subgroups, describe_subgroup_tests
from segviz.ui.pages.compare.choices import Choices
from segviz.ui.state import cohort_choice
from segviz.ui.widgets import text
from segviz.ui.widgets.subgroups import assign_subgroups, choose_by
from segviz.ui.widgets.tables import offer_table_download, show_chart, show_figures
from segviz.viz.subgroup_charts import draw_subgroup_differences


def show_subgroups(choices: Choices) -> None:
    results, controls = choices.results, st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        by = choose_by(results, cohort_choice.get_view().compare)
    if by is None or (subgroups := assign_subgroups(results, by)) is None:
        return
    with st.spinner("Comparing"):
        table = choices.cohort.remember(
            ("subgroups", *choices.models, choices.group, by),
            lambda: compare_in_subgroups(choices.comparison, subgroups),
        )
    with controls:
        offer_table_download(
            lambda: to_csv(mark_comparison(table.assign(by=by), results.changed())),
            f"{choices.cohort.title} comparison by {by}",
            label="Download the subgroups",
        )
    if len(own := table[table["metric"] == choices.metric]):
        title = f"{choices.title}: {choices.second} minus {choices.first}"
        show_chart(draw_subgroup_differences(own, list(subgroups.cat.categories), title))
    shown = table.assign(metric=table["metric"].map(results.info.name_metric))
    show_figures(shown[[*shown.loc[:, :"losses"], "note"]])
    text.show_quiet(
        f"Differences are over all labels, with 95% intervals. Each {choices.group or 'case'} "
        f"counts once, and wins are the second model's. {describe_subgroup_tests(table)}",
        "subgroups",
    )
