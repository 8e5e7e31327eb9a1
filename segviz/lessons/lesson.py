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

    ``setup`` describes the scene as it is at this setting. ``right`` is the guess that the numbers
    bear out, and ``facts`` are those in ``answer``.
    """

    scene: Scene
    setup: str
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

    ``prompt`` is the question, which must make sense at every setting. ``advice`` says what to
    report. ``holds`` checks ``claim``.
    """

    title: str
    prompt: str
    guesses: Sequence[str]
    controls: Mapping[str, Control]
    build: Callable[..., Exhibit]
    advice: str
    claim: str
    holds: Callable[[Facts], bool]
    explains: Sequence[FindingKind] = ()

    def settings(self, texts: Mapping[str, str]) -> dict[str, Any]:
        return {name: each.parse(texts.get(name, "")) for name, each in self.controls.items()}

    def exhibit(self, **settings: Any) -> Exhibit:
        return self.build(**(self.settings({}) | settings))


def list_texts(lesson: Lesson, exhibit: Exhibit, *, with_answer: bool) -> list[str]:
    """List all that a student reads, to find the terms in it."""
    texts = [exhibit.setup, lesson.prompt, *lesson.guesses]
    if with_answer:
        texts += [exhibit.answer, lesson.advice, *(x.label for x in lesson.controls.values())]
        texts += [str(part) for row in exhibit.table for cell in row.items() for part in cell]
        texts += [metric.title for metric in exhibit.scene.list_panels()]
    return texts


def count_pixels(count: float) -> str:
    return f"{count:,g} pixel{'' if count == 1 else 's'}"


def pick_highest(scores: Mapping[str, float]) -> str:
    """The name of the highest score as it is shown, to three decimals."""
    shown = {name: round(score, 3) for name, score in scores.items()}
    best = [name for name, score in shown.items() if score == max(shown.values())]
    return best[0] if len(best) == 1 else TIE


def describe_preference(metric: str, scores: Mapping[str, float]) -> str:
    """Such as ``Dice prefers **Thin**, with 0.9 against 0.8``."""
    low, high = sorted(scores.values())
    best = pick_highest(scores)
    if best == TIE:
        return f"{metric} gives both predictions {high:.3f}"
    return f"{metric} prefers **{best}**, with {high:.3f} against {low:.3f}"
