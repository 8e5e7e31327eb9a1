"""The report's sections on what went wrong: findings, worst cases, verdicts and notes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
from markupsafe import Markup

from segviz.core.errors import InputError
from segviz.report.subject import Subject
from segviz.stats.review import ROW, sort_worst_first, tabulate_costs
from segviz.viz.object_codes import OBJECT_LABELS
from segviz.viz.palette import CATEGORIES, Category, Code
from segviz.viz.thumbnail import draw_thumbnail, encode_data_uri

_WORST = 8


def build_finding_section(subject: Subject) -> dict[str, Any] | None:
    if subject.metrics[subject.metric].is_size:
        return None
    if subject.findings is None:
        return {"costs": None, "unknown": 0}
    if unknown := subject.results._list_unexplainable():
        return {"costs": None, "unknown": len(unknown)}
    column = subject.metric
    costs = tabulate_costs(subject.shared_rows, subject.findings, column, subject.metrics[column])
    return {"costs": costs.to_dict("records"), "unknown": 0}


def build_worst_section(subject: Subject) -> dict[str, Any] | None:
    if subject.metrics[subject.metric].is_size:
        return None
    return {"cards": list(_build_worst_cards(subject)), "key": list_colours(subject)}


def build_verdict_section(subject: Subject) -> dict[str, Any]:
    rows = _list_rows(subject.results.verdicts, subject)
    return {
        "verdicts": [row for row in rows if row["verdict"] or subject.with_notes],
        "agreement": subject.results.reviewer_agreement().to_dict("records"),
    }


def build_note_section(subject: Subject) -> dict[str, Any] | None:
    provenance = subject.info.provenance
    section = {
        "failed": list(provenance.word_errors(subject.models)),
        "unpaired": _list_rows(subject.results.unpaired, subject),
        "notes": provenance.word_notes(subject.models),
    }
    return section if any(section.values()) else None


def _list_rows(table: pd.DataFrame, subject: Subject) -> list[dict[Any, Any]]:
    return table[table["model"].isin(subject.models)].to_dict("records")


def list_colours(subject: Subject) -> list[Category]:
    codes = Code.AGREED, Code.MISSED, Code.SPURIOUS
    if not subject.info.has_instances:
        return [CATEGORIES[code] for code in codes]
    return [
        replace(CATEGORIES[code], label=OBJECT_LABELS.get(code, CATEGORIES[code].label))
        for code in (*codes, Code.SPLIT, Code.MERGED)
    ]


def _build_worst_cards(subject: Subject) -> Iterator[dict[Any, Any]]:
    findings = subject.findings
    most = _WORST if len(subject.models) < 3 else _WORST // 2
    ranked = sort_worst_first(subject.table, subject.metric, subject.metrics[subject.metric])
    shown, results = ranked.groupby("model", sort=False).head(most), subject.results
    for done, row in enumerate(shown.to_dict("records")):
        subject.progress(done / len(shown), "Drawing the worst cases")
        try:
            opened = results.open_case(row["case"], row["model"], with_image=subject.with_images)
            pair, matcher = opened.pair(int(row["label"])), subject.info.object_metric
            picture = encode_data_uri(draw_thumbnail(pair, opened.image, matcher=matcher))
        except InputError:
            picture = ""  # the card says so
        own = []
        if findings is not None:
            is_own = (findings[ROW] == [row[name] for name in ROW]).all(axis=1)
            own = findings[is_own].to_dict("records")
        yield row | {"picture": Markup(picture), "found": own}
