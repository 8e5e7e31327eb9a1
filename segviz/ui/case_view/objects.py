"""The objects of the label on show: their table, and their scores against the IoU threshold."""

import streamlit as st

from segviz.results import Results
from segviz.stats.object_faults import sort_objects
from segviz.ui.state.views import CaseView, RowView
from segviz.ui.state.workbench import Workbench
from segviz.ui.widgets import text
from segviz.ui.widgets.objects import offer_objects
from segviz.ui.widgets.tables import show_chart, show_clickable_table
from segviz.viz.object_charts import draw_case_curves
from segviz.viz.object_codes import name_object

_HEIGHT = 320
_COLUMNS = ["role", "object", "outcome", "split", "merged", "partner", "iou", "size"]


def show_objects(bench: Workbench, results: Results, chooser: RowView | CaseView) -> None:
    """``results`` are those of the open case."""
    rows = results.table[results.table["label"] == bench.shown_label]
    objects = sort_objects(results.find_objects(rows=rows))
    if objects.empty:
        return
    keys = list(map(name_object, objects["role"], objects["object"]))

    def select(position: int) -> None:
        chooser.object, bench.view.all_labels = keys[position], False
        st.rerun()  # the viewer lies outside this fragment

    config = st.column_config
    columns = {name: config.Column(name.capitalize()) for name in _COLUMNS} | {
        "iou": config.NumberColumn("IoU", format="%.3f"),
        "size": config.NumberColumn(f"Size ({results.info.size_unit})", format="localized"),
    }
    st.subheader("Objects", anchor=False)
    left, right = st.columns([7, 5])
    with left:
        show_clickable_table(
            objects[_COLUMNS],
            ["●" if key == chooser.object else "" for key in keys],
            select,
            # A table remembers the cell that was clicked, and would ignore the same click.
            f"objects-{bench.routes.token}-{bench.shown_label}-{bool(chooser.object)}",
            columns,
            min(_HEIGHT, 38 + 35 * len(objects)),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            offer_objects(results.find_objects, " ".join(bench.open_case.inputs.key[::-1]))
            text.show_quiet(
                "Objects with a fault come first. Click a row to choose that object.", "objects"
            )
    with right:
        show_chart(draw_case_curves(results.object_curve(rows=rows)))
        if not results.info.has_instances:
            text.show_quiet(
                "For these curves, each connected piece of a mask is an object, however small. "
                "Each object is matched with at most one other.",
                "curves",
            )
