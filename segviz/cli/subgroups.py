"""What ``--by`` prints, and the warning for a ``--group`` that was meant as ``--by``."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from segviz import formatting, stats
from segviz.cli import terminal
from segviz.cli.score_tables import arrange_means
from segviz.core.errors import InputError
from segviz.core.messages import Option

if TYPE_CHECKING:
    from segviz.results import Results


def tell_group(results: "Results", group: str | None) -> None:
    if group and (warning := results.check_group(group)):
        terminal.say(f"warning: {warning}")


def show_subgroup_means(
    results: "Results", models: Sequence[str], by: str, group: str | None, *, is_aside: bool
) -> None:
    means = results.summary(*models, by=by, group=group)
    if means.empty:
        return
    averager = results.info.averager.among(models or results.info.models)
    title = f"By {by}, with 95% intervals from resampling each {group or 'case'}."
    constant = [name for name in ("model", "labels") if means[name].nunique() == 1]
    shown = arrange_means(means.drop(columns=[*constant, "average"]), results.info)
    terminal.show_table(shown, title=f"{title} {averager.describe()}", is_aside=is_aside)


def show_subgroup_tests(
    results: "Results", models: Sequence[str], by: str, group: str | None, *, is_aside: bool
) -> None:
    comparison = results.comparison(*models, group=group)
    table = stats.compare_in_subgroups(comparison, results.assign_subgroups(by))
    table = stats.mark_comparison(table, results.changed())
    for two, rows in table.groupby(["first", "second"], sort=False):
        first, second = map(str, two)
        title = f"{second} minus {first} by {by}, over all labels."
        shown = rows.drop(columns=["first", "second", "statistic", "holm_family"])
        terminal.show_table(
            shown, title=f"{title} {stats.describe_subgroup_tests(rows)}", is_aside=is_aside
        )


def write_each_subgroup(
    results: "Results", by: str, format: str, write: Callable[["Results"], str]
) -> str:
    """Write the paper's table once per subgroup. Each names its subgroup among its settings."""
    if format not in ("latex", "markdown", "csv"):
        raise InputError(Option("by"), " is for the formats html, latex, markdown and csv.")
    subgroups = results.assign_subgroups(by)
    is_scored = ~results.table["status"].isin(["absent", "failed"])
    names = subgroups[is_scored].cat.remove_unused_categories().cat.categories
    if names.empty:
        return write(results)
    tables = {name: write(results.filter(**{str(subgroups.name): name})) for name in names}
    if format == "csv":
        return formatting.join_csv(tables, "subgroup")
    return "\n".join(tables.values())
