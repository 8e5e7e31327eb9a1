"""The report's overview of the limits, and its page for each case."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from segviz.core.errors import InputError
from segviz.core.pair import Status
from segviz.io.datasets.inputs import CaseKey
from segviz.report.review_sections import list_colours
from segviz.report.subject import Subject
from segviz.scoring.limits import format_beside, format_bound, format_relation
from segviz.stats.limit_check import LimitCheck, Row, combine_outcomes
from segviz.stats.organ_limits import IN_ONE_MASK, Outcome, format_value, name_organ
from segviz.viz.thumbnail import draw_thumbnail, encode_data_uri

_MOST_PICTURES = 6  # which fill one row of a page
_MOST_DRAWN_CASES = 30  # each is read again
_PICTURE_SIDE = 200


def build_limit_section(subject: Subject) -> dict[str, Any] | None:
    if (check := subject.check) is None:
        return None
    means = [
        row | _word_limit(row, subject) | {"shown": _format_mean(row)}
        for row in check.means.to_dict("records")
    ]
    cases = check.cases.to_dict("records")
    if not check.has_organs:
        cases = [row for row in cases if row["outcome"] == Outcome.FAIL]
    return {"check": check, "cases": cases, "means": means, "organs": list(_tally_organs(check))}


def build_case_pages(subject: Subject) -> dict[str, Any] | None:
    if (check := subject.check) is None or not check.has_organs:
        return None
    verdicts: dict[CaseKey, list[Row]] = defaultdict(list)
    for row in subject.results.verdicts.to_dict("records"):
        if row["verdict"] or subject.with_notes:
            verdicts[row["model"], row["case"]].append(row)
    scored: dict[CaseKey, list[Row]] = defaultdict(list)
    for row in subject.table[["model", "case", "label", "name", "status"]].to_dict("records"):
        if row["status"] != Status.FAILED:
            scored[row["model"], row["case"]].append(row)
    pages: list[Row] = []
    for case in check.cases.to_dict("records"):
        key = case["model"], case["case"]
        judged = check.rows_by_organ[key]
        organs = [
            _build_organ(rows, [x for x in verdicts[key] if x["label"] == label], subject)
            for label, rows in judged.items()
            if label is not None
        ]
        unjudged = [
            name_organ(row["label"], row["name"])
            + (f" ({row['status']})" if row["status"] in IN_ONE_MASK else "")
            for row in scored[key]
            if row["label"] not in judged and row["status"] in (Status.OK, *IN_ONE_MASK)
        ]
        is_stale = key in check.changed
        pages.append(case | {"organs": organs, "unjudged": unjudged, "is_stale": is_stale})
    failing = [page for page in pages if page["failed"] and not page["is_stale"]]
    for done, page in enumerate(drawn := failing[:_MOST_DRAWN_CASES]):
        subject.progress(done / len(drawn), "Drawing the organs that fail")
        page["pictures"] = _draw_failures(page, subject)
    limited = set(check.table["metric"])
    return {
        "pages": pages,
        "metrics": [column for column in subject.metrics if column in limited],
        "has_tau": bool(check.table["tau"].notna().any()),
        "settings": subject.list_other_settings(
            ["metrics", "tau", "average", "include_background"]
        ),
        "inputs": {
            x: subject.info.provenance.name_inputs("prediction", [x]) for x in subject.models
        },
        "key": list_colours(subject),
    }


def _build_organ(rows: Sequence[Row], verdicts: Sequence[Row], subject: Subject) -> Row:
    cells = defaultdict(list)
    for row in rows:
        shown = format_value(row["value"], row["limit"], subject.metrics[row["metric"]])
        cells[row["metric"]].append(row | _word_limit(row, subject) | {"shown": shown})
    taus = dict.fromkeys(f"{row['tau']:.4g}" for row in rows if not math.isnan(row["tau"]))
    # A finite score beside its limit explains itself.
    reasons = (
        row["reason"]
        for row in rows
        if not math.isfinite(row["value"]) or row["reason"] in IN_ONE_MASK.values()
    )
    return {
        "label": rows[0]["label"],
        "name": rows[0]["name"],
        "outcome": combine_outcomes(rows),
        "cells": dict(cells),
        "tau": ", ".join(taus),
        "reasons": list(dict.fromkeys(reasons)),
        "verdicts": verdicts,
    }


def _word_limit(row: Row, subject: Subject) -> dict[str, str]:
    bound = format_bound(row["limit"])
    if subject.metrics[row["metric"]].is_signed:
        return {"wanted": f"size {format_relation(row['relation'])} {bound}"}
    return {"wanted": f"{format_relation(row['relation'])} {bound}"}


def _format_mean(row: Row) -> str:
    if math.isnan(row["value"]):
        return "undefined"
    return format_beside(row["value"], row["limit"]).replace("inf", "∞")


def _tally_organs(check: LimitCheck) -> Iterator[Row]:
    """Count in how many cases each organ fails, if it fails in any."""
    outcomes: dict[tuple[str, int, str], list[Outcome]] = defaultdict(list)
    for (model, _), organs in check.rows_by_organ.items():
        for label, rows in organs.items():
            if label is not None:
                outcomes[model, label, rows[0]["name"]].append(combine_outcomes(rows))
    for (model, label, name), own in outcomes.items():
        if (failed := own.count(Outcome.FAIL)) and len(own) > 1:
            judged = len(own) - own.count(Outcome.ABSENT)
            yield {"model": model, "label": label, "name": name, "failed": failed, "of": judged}


def _draw_failures(page: Mapping[str, Any], subject: Subject) -> list[Row]:
    failing = [organ for organ in page["organs"] if organ["outcome"] is Outcome.FAIL]
    try:
        case = subject.results.open_case(
            page["case"], page["model"], with_image=subject.with_images
        )
        pictures = []
        for organ in failing[:_MOST_PICTURES]:
            pair, matcher = case.pair(organ["label"]), subject.info.object_metric
            png = draw_thumbnail(pair, case.image, _PICTURE_SIDE, matcher=matcher)
            pictures.append(organ | {"picture": Markup(encode_data_uri(png))})
    except InputError:  # the masks are not at hand
        return []
    return pictures
