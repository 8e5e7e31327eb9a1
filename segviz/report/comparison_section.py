"""The report's comparison of every two models."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from segviz.report.subject import Subject


def build_comparison_section(subject: Subject) -> list[dict[str, Any]]:
    return list(_build_comparisons(subject))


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
