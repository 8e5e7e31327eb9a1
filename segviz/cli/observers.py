"""What ``segviz score`` and ``segviz compare`` say of a run's observers."""

from typing import TYPE_CHECKING

from segviz import stats
from segviz.cli import terminal
from segviz.core.errors import InputError
from segviz.core.messages import FrontEnd, Option

if TYPE_CHECKING:
    from segviz.results import Results


def show_observers(results: "Results", *, is_aside: bool) -> None:
    try:
        _show_agreement(results, is_aside=is_aside)
        _tell_tau(results)
    except InputError as error:  # a saved run can be compared far from its masks
        terminal.say(f"note: The observers cannot be compared with each other. {error}")


def _show_agreement(results: "Results", *, is_aside: bool) -> None:
    info = results.info
    metric, title = info.leading_metric, info.name_metric(info.leading_metric)
    with terminal.show_progress() as progress:
        pairs = results.agreement(metric, progress=progress)
    if pairs.empty:
        return
    means = info.drop_own_numbers(stats.summarise_pairs(pairs, metric))
    terminal.show_table(means, title=f"Mean {title} between observers:", is_aside=is_aside)
    if len(standings := results.observer_range(metric)):
        meaning = stats.describe_range(has_consensus=bool(info.consensus))
        heading = " ".join([*stats.conclude_range(standings, title), meaning])
        terminal.show_table(info.drop_own_numbers(standings), title=heading, is_aside=is_aside)


def _tell_tau(results: "Results") -> None:
    with terminal.show_progress() as progress:
        taus = results.estimate_tau(progress=progress)
    option = "none, as they share no structure"
    if taus:
        option = Option("tau", results.info.format_taus(taus)).spell(FrontEnd.TERMINAL)
    observers = results.info.observers
    whom = "the two" if len(observers) == 1 else f"all pairs of the {len(observers) + 1}"
    terminal.say(f"tau from {whom} observers, in {results.info.choose_unit(observers)}: {option}")
