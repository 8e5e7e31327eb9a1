"""One HTML file that needs nothing else, and runs no script."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from segviz.core.errors import InputError
from segviz.core.progress import Progress, ignore_progress
from segviz.formatting.numbers import format_score, format_signed
from segviz.formatting.seal import add_seal
from segviz.report import paper
from segviz.report.methods_text import write_methods
from segviz.report.object_section import build_object_section
from segviz.report.subgroup_section import build_subgroup_section
from segviz.report.subject import Subject
from segviz.results import Results
from segviz.stats.paired import SIGNIFICANT
from segviz.stats.review import ROW, sort_worst_first, tabulate_costs
from segviz.stats.summary import select_scored
from segviz.viz.object_codes import OBJECT_LABELS
from segviz.viz.palette import CATEGORIES, Category, Code, get_model_colour
from segviz.viz.thumbnail import draw_thumbnail, encode_data_uri

_WORST, _MOST_POINTS = 8, 400


def html(
    results: Results,
    group: str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str | None = None,
    by: str | None = None,
    with_images: bool = False,
    with_notes: bool = True,
    progress: Progress = ignore_progress,
) -> str:
    """Write a report as one HTML page, which opens offline and names no input by its path.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.
    models : sequence of str, optional
        The models to show, in this order. By default, all. Means cover the cases that they share.
    metric : str, optional
        The column that stands first, and by which models and cases are judged.
    by : str, optional
        A trait by which to give that metric, as in :meth:`segviz.Results.summary`.
    with_images : bool
        Whether to draw the scans under the masks. They are often patient data.
    with_notes : bool
        Whether to print the reviewers' notes. They appear exactly as they were typed.
    progress : callable, optional
        As in :func:`segviz.evaluate`.

    Returns
    -------
    str
        The page: summary, comparison, objects, findings, worst cases, verdicts and methods.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice")
    >>> sv.report.html(results).splitlines()[0]
    '<!doctype html>'
    """
    subject = Subject.of(results, group, models, metric)
    lines, metric = paper.build_lines(subject), subject.metric
    try:
        findings = results.findings
    except InputError:  # they need the masks as they were scored
        findings = None
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {
        "number": _format_number,
        "shorten": subject.shorten,
        "gain": lambda value: f"{value:+.4f}".replace("inf", "∞").replace("-", "−"),
        "signed": lambda value: format_signed(value).replace("nan", "–").replace("inf", "∞"),
    }
    costs = None
    if findings is not None:
        costs = tabulate_costs(subject.shared_rows, findings, metric, subject.metrics[metric])
    page = environment.get_template("report.html").render(
        subject=subject,
        version=results.versions["segviz"],
        info=subject.info,
        metric=metric,
        lines=lines,
        caption=paper.write_caption(subject, lines),
        strips=list(_build_strips(subject)),
        comparisons=list(_build_comparisons(subject)),
        objects=build_object_section(subject),
        subgroups=build_subgroup_section(subject, by),
        significant=SIGNIFICANT,
        costs=None if costs is None else costs.to_dict("records"),
        worst=list(_build_worst_cards(subject, findings, with_images, progress)),
        key=_list_colours(subject),
        verdicts=[
            row for row in _list_rows(results.verdicts, subject) if row["verdict"] or with_notes
        ],
        agreement=results.reviewer_agreement().to_dict("records"),
        with_notes=with_notes,
        failed=list(results.info.provenance.word_errors(subject.models)),
        unpaired=_list_rows(results.unpaired, subject),
        notes=results.info.provenance.word_notes(subject.models),
        methods=write_methods(subject),
    )
    return add_seal(f"{page}\n")


def _list_rows(table: pd.DataFrame, subject: Subject) -> list[dict[Any, Any]]:
    return table[table["model"].isin(subject.models)].to_dict("records")


def _list_colours(subject: Subject) -> list[Category]:
    codes = Code.AGREED, Code.MISSED, Code.SPURIOUS
    if not subject.info.has_instances:
        return [CATEGORIES[code] for code in codes]
    return [
        replace(CATEGORIES[code], label=OBJECT_LABELS.get(code, CATEGORIES[code].label))
        for code in (*codes, Code.SPLIT, Code.MERGED)
    ]


def _format_number(value: float) -> str:
    return format_score(value).replace("nan", "–").replace("inf", "∞")


def _build_strips(subject: Subject) -> Iterator[dict[str, Any]]:
    """Give each row's place from 0 to 1 along the metric; of very many, evenly by rank."""
    metric = subject.metric
    rows = select_scored(subject.shared_rows).dropna(subset=metric)
    finite = rows[metric][np.isfinite(rows[metric])].to_numpy()
    low, high = finite.min(initial=0), finite.max(initial=1)
    for (label, model), own in rows.groupby(["label", "model"], sort=False):
        values = np.sort(own[metric].to_numpy())
        places = (values[:: len(values) // _MOST_POINTS + 1].clip(low, high) - low) / (high - low)
        yield {
            "label": label,
            "title": own["name"].max() or f"Label {label}",
            "model": model,
            "colour": get_model_colour(str(model), subject.info.models),
            "points": zip(
                places.round(4), np.random.default_rng(0).integers(4, 17, len(places)), strict=True
            ),
            "range": (low, high),
        }


def _build_comparisons(subject: Subject) -> Iterator[dict[str, Any]]:
    if len(subject.models) < 2 or not subject.info.is_comparable or subject.table.empty:
        return
    results, quality = subject.results, subject.info.quality_metrics
    columns = [column for column in subject.metrics if column in quality]
    everyone = results.comparison(*subject.models, group=subject.group)
    table = everyone.tabulate().sort_values("metric", key=lambda x: x.map(columns.index))
    for first, second in combinations(subject.models, 2):
        comparison = results.comparison(first, second, group=subject.group)
        rows = table[(table["first"] == first) & (table["second"] == second)]
        yield {
            "first": first,
            "second": second,
            "text": (
                f"{comparison.describe_coverage([first, second])} "
                f"{comparison.conclude(columns[0], subject.info.name_metric(columns[0]))}"
            ),
            "family": everyone.describe_family(),
            "rows": rows.sort_values("label", kind="stable").to_dict("records"),
        }


def _build_worst_cards(
    subject: Subject,
    findings: pd.DataFrame | None,
    with_images: bool,
    progress: Progress,
) -> Iterator[dict[Any, Any]]:
    most = _WORST if len(subject.models) < 3 else _WORST // 2
    ranked = sort_worst_first(subject.table, subject.metric, subject.metrics[subject.metric])
    shown, results = ranked.groupby("model", sort=False).head(most), subject.results
    for done, row in enumerate(shown.to_dict("records")):
        progress(done / len(shown), "Drawing the worst cases")
        try:
            opened = results.open_case(row["case"], row["model"], with_image=with_images)
            pair, matcher = opened.pair(int(row["label"])), subject.info.object_metric
            picture = encode_data_uri(draw_thumbnail(pair, opened.image, matcher=matcher))
        except InputError:
            picture = ""  # the card says so
        own = []
        if findings is not None:
            is_own = (findings[ROW] == [row[name] for name in ROW]).all(axis=1)
            own = findings[is_own].to_dict("records")
        yield row | {"picture": Markup(picture), "found": own}
