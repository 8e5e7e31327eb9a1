"""The report's section on subgroups: those that stand out, and the scores by some traits."""

from dataclasses import dataclass
from typing import Any

from segviz.formatting.text import join_with_and
from segviz.report.subject import Subject
from segviz.results.traits import OWN_TRAITS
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
    """Break the scores down by the trait that was asked for, and by our own that stand out."""
    results, by, metric = subject.results, subject.by, subject.metrics[subject.metric]
    if subject.shared_rows.empty:
        return None
    group = subject.group or results.patient_column
    conclusion, lines, traits = "", [], [] if by is None else [by]
    if metric.is_quality and metric.has_direction:
        scan = results.scan_subgroups(subject.metric, group=group, rows=subject.table)
        title = subject.info.name_metric(subject.metric)
        # All traits are tested, so that each p is the same as in the app.
        found = scan[scan["stands_out"]]
        is_shown = found["by"].isin(_list_shown_traits(subject))
        conclusion = conclude_scan(scan, title, group) if len(scan) else ""
        lines = describe_standouts(found[is_shown], title)
        if withheld := found.loc[~is_shown, "by"].unique().tolist():
            lines.append(
                f"Subgroups of {join_with_and(withheld)} stand out. The manifest's values are "
                "left out of this report, unless --by names their column."
            )
        traits += found.loc[
            is_shown & (found["by"].str.lower() != (by or "").lower()), "by"
        ].tolist()
    if not (conclusion or traits):
        return None
    breakdowns = [_build_breakdown(subject, each) for each in dict.fromkeys(traits)]
    return SubgroupSection(subject.group or "case", conclusion, lines, breakdowns)


def _list_shown_traits(subject: Subject) -> list[str]:
    """Reports get mailed, and a manifest may hold patient data that nobody chose to share."""
    listed = {name.casefold() for name in subject.info.manifest_columns}
    asked = [str(subject.results.assign_subgroups(subject.by).name)] if subject.by else []
    return [*asked, *(name for name in OWN_TRAITS if name not in listed)]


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
