"""What a lesson is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from segviz.core.arrays import Mask
from segviz.findings.kinds import FindingKind
from segviz.lessons.controls import Control
from segviz.lessons.scene import Scene
from segviz.viz.pictures import Picture

TIE = "They tie"


@dataclass(frozen=True)
class Chart:
    """Lines by name, each from x to y. ``at`` marks the x on show."""

    x: str
    y: str
    lines: Mapping[str, Mapping[float, float]]
    at: float


@dataclass(frozen=True, eq=False)
class Board:
    """A small grid with the arithmetic behind it. ``control`` names the cells that a click sets."""

    title: str
    cells: Mask
    code: str
    control: str = ""


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A lesson at one setting of its controls.

    ``right`` is the guess that the numbers bear out, and ``facts`` are those in ``answer``.
    """

    scene: Scene
    right: str
    answer: str
    facts: Mapping[str, float]
    table: Sequence[Mapping[str, Any]] = ()
    chart: Chart | None = None
    view: Literal["sides", "metrics", "map"] = "sides"
    pictures: Sequence[Picture] = ()
    boards: Sequence[Board] = ()
    formulas: Sequence[str] = ()


Facts = Callable[..., Mapping[str, float]]


@dataclass(frozen=True, eq=False)
class Lesson:
    """A question about a scene, with the controls that let a student test the answer.

    ``setup`` describes the scene at the default settings, and ``prompt`` is the one sentence that
    asks about it. ``holds`` checks ``claim`` on any settings.
    """

    title: str
    setup: str
    prompt: str
    guesses: Sequence[str]
    controls: Mapping[str, Control]
    build: Callable[..., Exhibit]
    advice: str
    claim: str
    holds: Callable[[Facts], bool]
    explains: Sequence[FindingKind] = ()

    @property
    def question(self) -> str:
        return f"{self.setup} {self.prompt}"

    def settings(self, texts: Mapping[str, str]) -> dict[str, Any]:
        return {name: each.parse(texts.get(name, "")) for name, each in self.controls.items()}

    def exhibit(self, **settings: Any) -> Exhibit:
        return self.build(**(self.settings({}) | settings))


def pick_highest(scores: Mapping[str, float]) -> str:
    """The name of the highest score as it is shown, to three decimals."""
    shown = {name: round(score, 3) for name, score in scores.items()}
    best = [name for name, score in shown.items() if score == max(shown.values())]
    return best[0] if len(best) == 1 else TIE


def describe_preference(metric: str, scores: Mapping[str, float]) -> str:
    """Such as ``Dice prefers **thin** (0.9 against 0.8)``."""
    low, high = sorted(scores.values())
    best = pick_highest(scores)
    if best == TIE:
        return f"{metric} gives both {high:.3f}"
    return f"{metric} prefers **{best.lower()}** ({high:.3f} against {low:.3f})"
