"""One HTML file that needs nothing else, and runs no script."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from segviz.core.errors import InputError
from segviz.core.progress import Progress, ignore_progress
from segviz.formatting.numbers import format_score, format_signed
from segviz.report import paper
from segviz.report.methods_text import write_methods
from segviz.report.privacy import make_path_scrubber
from segviz.results import Results
from segviz.stats.paired import SIGNIFICANT
from segviz.stats.review import ROW
from segviz.stats.summary import select_scored
from segviz.viz.palette import CATEGORIES, MODEL_COLOURS, Code
from segviz.viz.thumbnail import draw_thumbnail, encode_data_uri

_WORST, _MOST_POINTS = 8, 400


def html(
    results: Results,
    group: str | None = None,
    *,
    with_images: bool = False,
    progress: Progress = ignore_progress,
) -> str:
    """Write a report as one HTML page, which opens offline and holds no absolute path.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.
    with_images : bool
        Whether to draw the scans under the masks. They are often patient data.
    progress : callable, optional
        As in :func:`segviz.evaluate`.

    Returns
    -------
    str
        The page: summary, comparison, findings, worst cases, verdicts and methods.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice")
    >>> sv.report.html(results).splitlines()[0]
    '<!doctype html>'
    """
    scrub, lines = make_path_scrubber(results), paper.build_lines(results, group)
    metric = next(iter(results.info.metrics))
    try:
        findings = results.findings
    except InputError:  # they need the masks as they were scored
        findings = None
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: (
            scrub(value) if isinstance(value, str) and not isinstance(value, Markup) else value
        ),
    )
    environment.filters |= {
        "number": _format_number,
        "gain": lambda value: f"{value:+.4f}".replace("inf", "∞").replace("-", "−"),
        "signed": lambda value: format_signed(value).replace("nan", "–").replace("inf", "∞"),
    }
    return environment.get_template("report.html").render(
        results=results,
        info=results.info,
        metric=metric,
        lines=lines,
        caption=paper.write_caption(results, lines),
        strips=list(_build_strips(results, metric)),
        comparisons=list(_build_comparisons(results, group)),
        significant=SIGNIFICANT,
        costs=None if findings is None else results.costs(metric).to_dict("records"),
        worst=list(_build_worst_cards(results, metric, findings, with_images, progress)),
        key=[CATEGORIES[code] for code in (Code.AGREED, Code.MISSED, Code.SPURIOUS)],
        verdicts=[
            row
            for row in results.with_verdicts().to_dict("records")
            if row.get("verdict") or row.get("verdict note")
        ],
        failed=results.table[results.table["status"] == "failed"].to_dict("records"),
        unpaired=results.unpaired.to_dict("records"),
        changed=sorted({case for _, case in results.changed()}),
        methods=write_methods(results, group),
    )


def _format_number(value: float) -> str:
    return format_score(value).replace("nan", "–").replace("inf", "∞")


def _build_strips(results: Results, metric: str) -> Iterator[dict[str, Any]]:
    """Give each row's place from 0 to 1 along the metric; of very many, evenly by rank."""
    rows = select_scored(results.table).dropna(subset=metric)
    finite = rows[metric][np.isfinite(rows[metric])].to_numpy()
    low, high = finite.min(initial=0), finite.max(initial=1)
    for (label, model), own in rows.groupby(["label", "model"], sort=False):
        values = np.sort(own[metric].to_numpy())
        places = (values[:: len(values) // _MOST_POINTS + 1].clip(low, high) - low) / (high - low)
        yield {
            "label": label,
            "title": own["name"].max() or f"Label {label}",
            "model": model,
            "colour": MODEL_COLOURS[results.info.models.index(str(model)) % len(MODEL_COLOURS)],
            "points": zip(
                places.round(4), np.random.default_rng(0).integers(4, 17, len(places)), strict=True
            ),
            "range": (low, high),
        }


def _build_comparisons(results: Results, group: str | None) -> Iterator[dict[str, Any]]:
    if not results.info.is_comparable:
        return
    table = results.compare(group=group)
    for first, second in combinations(results.info.models, 2):
        comparison = results.comparison(first, second, group=group)
        column = next(iter(comparison.metrics))
        yield {
            "first": first,
            "second": second,
            "text": (
                f"{comparison.describe_coverage([first, second])} "
                f"{comparison.conclude(column, results.info.name_metric(column))}"
            ),
            "rows": table[(table["first"] == first) & (table["second"] == second)].to_dict(
                "records"
            ),
        }


def _build_worst_cards(
    results: Results,
    metric: str,
    findings: pd.DataFrame | None,
    with_images: bool,
    progress: Progress,
) -> Iterator[dict[Any, Any]]:
    most = _WORST if len(results.info.models) < 3 else _WORST // 2
    shown = results.worst(metric, len(results.table)).groupby("model", sort=False).head(most)
    for done, row in enumerate(shown.to_dict("records")):
        progress(done / len(shown), "Drawing the worst cases")
        try:
            opened = results.open_case(row["case"], row["model"], with_image=with_images)
            picture = encode_data_uri(draw_thumbnail(opened.pair(int(row["label"])), opened.image))
        except InputError:
            picture = ""  # the card says so
        own = []
        if findings is not None:
            is_own = (findings[ROW] == [row[name] for name in ROW]).all(axis=1)
            own = findings[is_own].to_dict("records")
        yield row | {"picture": Markup(picture), "found": own}
