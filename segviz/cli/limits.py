"""What ``--require`` prints, and its exit status."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import typer

from segviz.cli import terminal

if TYPE_CHECKING:
    from segviz.stats.limit_check import LimitCheck

FELL_SHORT = 3


def show_limits(check: "LimitCheck", *, is_aside: bool) -> None:
    terminal.show_table(
        check.cases, title=f"Limits per organ. {check.describe()}", is_aside=is_aside
    )


def exit_on_shortfalls(shortfalls: Iterable[str]) -> None:
    problems = dict.fromkeys(filter(None, shortfalls))
    for problem in problems:
        terminal.say(f"requirement not met: {problem}")
    if problems:
        raise typer.Exit(FELL_SHORT)
