"""The downloads that take a cohort to other people."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from segviz import report
from segviz.core.errors import InputError
from segviz.io.file import File
from segviz.report.figure_files import check_figures, zip_figures
from segviz.report.subject import Subject
from segviz.results import Results
from segviz.scoring.tau_file import TABLE_SUFFIXES
from segviz.ui.state.binding import bind
from segviz.ui.state.open_row import get_row_view
from segviz.ui.state.tab import get_tab
from segviz.ui.widgets import text
from segviz.ui.widgets.uploads import offer_upload

_TEXTS = {
    "LaTeX table": (report.latex, "segviz-table.tex"),
    "Markdown table": (report.markdown, "segviz-table.md"),
    "CSV table": (report.csv, "segviz-table.csv"),
    "Methods": (report.methods, "segviz-methods.txt"),
}


def offer_report(
    results: Results,
    group: str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str | None = None,
) -> None:
    with st.popover("Publish", icon=":material/description:"):
        by = get_row_view().by or None
        try:
            if by:
                results.assign_subgroups(by)  # which refuses a trait that the run lacks
            subject = Subject.of(results, group, models, metric)
        except InputError as error:
            text.show_problem(error, "publish")
            return
        chosen = get_tab().publishing
        with_images = st.checkbox(
            "Draw the scans in the report and the figures",
            help="Scans are patient data. Leave this off if the people who get the report may not "
            "see them.",
            **bind(chosen, "with_images"),
        )
        with_notes = st.checkbox(
            "Print the reviewers' notes in the report",
            help="The notes appear exactly as typed, so check them for patient data.",
            **bind(chosen, "with_notes"),
        )
        with_robustness = len(subject.models) > 1 and st.checkbox(
            "Test robustness in the report",
            help="The report then compares the first two models under other ways of scoring. For "
            "that, segviz reads all their masks again.",
            **bind(chosen, "with_robustness"),
        )
        limits = _choose_limits(subject)
        if by:
            text.show_quiet(f"The report prints the values of {by}, as chosen under By.", "by")
        page = partial(
            report.html,
            results,
            group,
            models=models,
            metric=metric,
            by=by,
            require=limits,
            with_images=with_images,
            with_notes=with_notes,
            with_robustness=with_robustness,
        )
        st.download_button(
            "Download the report",
            page,
            "segviz-report.html",
            "text/html",
            type="primary",
            on_click="ignore",
        )
        with st.container(horizontal=True):
            for label, (write, name) in _TEXTS.items():
                make = partial(write, results, group, models=models, metric=metric)
                st.download_button(label, make, name, "text/plain", on_click="ignore")
        _offer_figures(replace(subject, with_images=with_images))


def _choose_limits(subject: Subject) -> list[str]:
    """An upload wins over the limits that the run remembers, and leaves those as they are."""
    uploads, results = get_tab().publishing.uploads, subject.results
    offer_upload(
        "Limits per organ (optional)",
        "publish",
        uploads,
        "require",
        type=list(TABLE_SUFFIXES),
        help="Upload a table with columns such as organ, dice and hd95. The report then has a "
        "page per case, with pass or fail for each organ.",
    )
    file = uploads.get("require")
    require = file if isinstance(file, File) else results.limits
    if not require:
        return []
    try:
        check = results.check_limits(require, models=subject.models)
    except InputError as error:
        text.show_problem(InputError(*error.message, " The report will have no limits."), "limits")
        return []
    source = "the file" if file else "the run"
    said = f"By the limits of {source}, {check.describe()} {subject.describe_changes()}"
    text.show_quiet(subject.shorten(said), "limits")
    return check.limits


def _offer_figures(subject: Subject) -> None:
    try:
        check_figures(subject)
    except InputError as error:
        text.show_quiet(str(error), "figures")
        return
    with st.container(horizontal=True):
        for format in ("pdf", "svg"):
            st.download_button(
                f"Figures as {format.upper()}",
                partial(zip_figures, subject, format),
                f"segviz-figures-{format}.zip",
                "application/zip",
                on_click="ignore",
            )
