"""``segviz compare``."""

from itertools import combinations
from typing import TYPE_CHECKING, Annotated

import typer

from segviz import api, formatting, stats
from segviz.cli import legends, options, subgroups, terminal
from segviz.cli.observers import show_observers
from segviz.cli.options import Format
from segviz.core.messages import FrontEnd
from segviz.runs.store import Store

if TYPE_CHECKING:
    from segviz.results import Results


def compare(
    run: options.Run,
    models: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MODEL]...", help="Name the models to compare. By default, all are compared."
        ),
    ] = None,
    *,
    by: options.By = None,
    group: options.Group = None,
    observers: options.Observers = None,
    robustness: Annotated[
        bool,
        typer.Option(
            "--robustness",
            help="Also check whether the result holds with other values of tau, other averages and "
            "other tools' conventions.",
        ),
    ] = False,
    format: options.Tabular = Format.TABLE,
) -> None:
    """Compare the models of a saved run.

    For each label and metric, the table gives the difference between two models, its 95%
    interval and a paired test. Only the cases that both models have are counted.

    These examples run in the folder sample_data/cohort:

    \b
      # Save a run, and compare its models.
      segviz score --manifest manifest.csv --out by_patient
      segviz compare by_patient
      # Treat each patient as one sample, and look at each site by itself.
      segviz compare by_patient unet swin --group patient --by site
    """
    results, is_aside = api.open_run(Store(run), FrontEnd.TERMINAL), format is not Format.TABLE
    tell_changes(results)
    subgroups.tell_group(results, group)
    marked = api.mark_observers(results, observers or ())
    if marked.info.observers:
        show_observers(marked, is_aside=is_aside)
        if len(results.info.models) < 2 and not models:
            if by:
                subgroups.show_subgroup_means(results, [], by, group, is_aside=is_aside)
            return
    if len(marked.info.models) > 1:  # otherwise the one model is compared with the observers
        results = marked
    if is_aside:
        table = results.compare(*models or (), group=group, by=by)
        print(
            formatting.to_csv(table) if format is Format.CSV else f"{formatting.to_json(table)}\n",
            end="",
        )
    else:
        show_comparison(results, models or [], group, legend=legends.explain_metrics(results.info))
        if by:
            subgroups.show_subgroup_means(results, models or [], by, group, is_aside=False)
            subgroups.show_subgroup_tests(results, models or [], by, group, is_aside=False)
    for two in combinations(models or results.info.models, 2) if robustness else ():
        with terminal.show_progress() as progress:
            table = results.robustness(*two, group=group, progress=progress)
        terminal.show_table(
            table, title=f"{two[1]} minus {two[0]}: {stats.conclude(table)}", is_aside=is_aside
        )


def show_comparison(
    results: "Results",
    models: list[str],
    group: str | None,
    *,
    legend: str = "",
    is_aside: bool = False,
) -> None:
    comparison = results.comparison(*models, group=group)
    table = stats.mark_comparison(comparison.tabulate(), results.changed())
    for two, rows in table.groupby(["first", "second"], sort=False):
        first, second = map(str, two)
        title = f"{second} minus {first}. {comparison.describe_coverage([first, second])}"
        shown = rows.drop(columns=["first", "second", "left_out", "statistic", "holm_family"])
        terminal.show_table(
            results.info.drop_own_numbers(shown),
            title=f"{title} {comparison.describe_family()}",
            legend=f"{legend} {legends.COMPARISON.format(first=first, second=second)}".strip(),
            is_aside=is_aside,
        )


def tell_changes(results: "Results") -> None:
    if text := stats.describe_changes(results.changed()):
        terminal.say(f"note: {text}")
