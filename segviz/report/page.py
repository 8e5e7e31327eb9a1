"""One HTML file that needs nothing else, and runs no script."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

from segviz.core.errors import InputError
from segviz.core.progress import Progress, ignore_progress
from segviz.formatting.numbers import format_score, format_signed
from segviz.report import paper
from segviz.report.methods_text import methods
from segviz.report.privacy import make_path_scrubber
from segviz.results.results import Results
from segviz.runs.open_case import OpenCase
from segviz.stats.comparison import SIGNIFICANT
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
    """Scans appear only ``with_images``. No absolute path does."""
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    scrub, changed = make_path_scrubber(results), results.changed()
    lines, judged = paper.build_lines(results, group), results.with_verdicts()
    # Findings need the masks as they were scored.
    is_explained = all(each.is_explained for each in results.records) or (
        not changed and len(results.job.due) == len(results.records)
    )
    metric = results.metrics[0]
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
    paragraph, _, *references = methods(results, group).splitlines()
    return environment.get_template("report.html").render(
        results=results,
        metric=metric,
        lines=lines,
        caption=paper.write_caption(results, lines),
        strips=list(_build_strips(results, metric)),
        comparisons=list(_build_comparisons(results, group)),
        significant=SIGNIFICANT,
        costs=results.costs(metric).to_dict("records") if is_explained else None,
        worst=list(
            _build_worst_cards(results, metric, set(changed), with_images, is_explained, progress)
        ),
        key=[CATEGORIES[code] for code in (Code.AGREED, Code.MISSED, Code.SPURIOUS)],
        verdicts=judged[(judged["verdict"] + judged["verdict note"]) != ""].to_dict("records")
        if "verdict" in judged
        else [],
        failed=results.table[results.table["status"] == "failed"].to_dict("records"),
        unpaired=results.unpaired.to_dict("records"),
        changed=sorted({case for _, case in changed}),
        paragraph=paragraph,
        references=references,
    )


def _format_number(value: float) -> str:
    return format_score(value).replace("nan", "–").replace("inf", "∞")


def _build_strips(results: Results, metric: str) -> Iterator[dict[str, Any]]:
    """Each row's place from 0 to 1 along the metric; of very many, evenly by rank."""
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
            "colour": MODEL_COLOURS[results.models.index(str(model)) % len(MODEL_COLOURS)],
            "points": zip(
                places.round(4), np.random.default_rng(0).integers(4, 17, len(places)), strict=True
            ),
            "range": (low, high),
        }


def _build_comparisons(results: Results, group: str | None) -> Iterator[dict[str, Any]]:
    if not results.is_comparable:
        return
    table = results.compare(group=group)
    for first, second in combinations(results.models, 2):
        comparison = results.comparison(first, second, group=group)
        column = next(iter(comparison.metrics))
        yield {
            "first": first,
            "second": second,
            "text": (
                f"{comparison.coverage([first, second])} "
                f"{comparison.sentence(column, results.metric_title(column))}"
            ),
            "rows": table[(table["first"] == first) & (table["second"] == second)].to_dict(
                "records"
            ),
        }


def _build_worst_cards(
    results: Results,
    metric: str,
    changed: set[tuple[str, str]],
    with_images: bool,
    is_explained: bool,
    progress: Progress,
) -> Iterator[dict[Any, Any]]:
    from markupsafe import Markup

    rows = results.worst(metric, len(results.table))
    shown = (
        rows.groupby("model", sort=False)
        .head(_WORST if len(results.models) < 3 else _WORST // 2)
        .to_dict("records")
    )
    due = {entry.key for entry in results.job.due} - changed
    for done, row in enumerate(shown):
        progress(done / len(shown), "Drawing the worst cases")
        picture, key = "", (row["model"], row["case"])
        if key in due:
            try:
                opened = OpenCase.of_task(results.task(*key), with_image=with_images)
                picture = encode_data_uri(
                    draw_thumbnail(opened.pair(int(row["label"])), opened.image)
                )
            except InputError:
                picture = ""  # the card says so
        found = results.findings if is_explained else None
        own = (
            []
            if found is None
            else found[
                (found["model"] == key[0])
                & (found["case"] == key[1])
                & (found["label"] == row["label"])
            ].to_dict("records")
        )
        yield row | {"picture": Markup(picture), "found": own}
