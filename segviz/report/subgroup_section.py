"""The report's section on subgroups: those that stand out, and the scores by some traits."""

from dataclasses import dataclass
from typing import Any

from segviz.report.subject import Subject
from segviz.stats.standouts import conclude_scan, describe_standouts
from segviz.stats.subgroup_comparison import compare_in_subgroups, describe_subgroup_tests


@dataclass(frozen=True)
class Breakdown:
    """The leading metric by one trait. ``tests`` compare the models within each subgroup."""

    by: str
    scores: list[dict[Any, Any]]
    tests: list[dict[Any, Any]]
    family: str


@dataclass(frozen=True)
class SubgroupSection:
    unit: str  # what is counted once
    conclusion: str
    standouts: list[str]
    breakdowns: list[Breakdown]


def build_subgroup_section(subject: Subject) -> SubgroupSection | None:
    """Break the scores down by the trait that was asked for, and by each that stands out."""
    results, by, metric = subject.results, subject.by, subject.metrics[subject.metric]
    if subject.shared_rows.empty:
        return None
    group = subject.group or results.patient_column
    conclusion, lines, traits = "", [], [] if by is None else [by]
    if metric.is_quality and metric.has_direction:
        scan = results.scan_subgroups(subject.metric, group=group, rows=subject.table)
        title = subject.info.name_metric(subject.metric)
        if len(scan):
            conclusion, lines = conclude_scan(scan, title, group), describe_standouts(scan, title)
        traits += scan.loc[scan["stands_out"], "by"].tolist()
    if not (conclusion or traits):
        return None
    breakdowns = [_build_breakdown(subject, each) for each in dict.fromkeys(traits)]
    return SubgroupSection(subject.group or "case", conclusion, lines, breakdowns)


def _build_breakdown(subject: Subject, by: str) -> Breakdown:
    results, subgroups = subject.results, subject.results.assign_subgroups(by)
    scores = results.subgroups(by, subject.metric, group=subject.group, rows=subject.table)
    orders = {"subgroup": list(subgroups.cat.categories), "model": subject.models}
    scores = scores.sort_values(list(orders), key=lambda x: x.map(orders[str(x.name)].index))
    tests, family = [], ""
    if len(subject.models) > 1 and subject.metric in subject.info.quality_metrics:
        comparison = results.comparison(*subject.models, group=subject.group)
        table = compare_in_subgroups(comparison, subgroups)
        tests = table[table["metric"] == subject.metric].to_dict("records")
        family = describe_subgroup_tests(table)
    return Breakdown(by, scores.to_dict("records"), tests, family)
