"""The lessons in their order, in which no term is used before it is explained."""

from functools import cache
from importlib import import_module
from typing import NamedTuple

from segviz.lessons.lesson import Lesson


class Chapter(NamedTuple):
    """Each of the ``lessons`` is a file in ``topics``. ``cover`` is a lesson and its prediction."""

    title: str
    summary: str
    lessons: tuple[str, ...]
    cover: tuple[str, str]


CHAPTERS = (
    Chapter(
        "Overlap",
        "How two scores, Dice and IoU, count shared pixels, and which errors they favour.",
        ("counting", "one_ranking", "small_structures", "too_large"),
        ("small_structures", "Shifted"),
    ),
    Chapter(
        "Outlines and distances",
        "The same overlap can hide very different outlines. Distances tell them apart.",
        ("equal_dice", "millimetres"),
        ("equal_dice", "Bite and spike"),
    ),
    Chapter(
        "Vessels and other tubes",
        "For a tube, staying connected matters more than having the right width.",
        ("severed", "cldice_fails"),
        ("severed", "Severed"),
    ),
    Chapter(
        "Several objects",
        "Small objects get lost, touching ones get merged, and names get mixed up.",
        ("lesions", "touching_cells", "wrong_label"),
        ("lesions", "Small lesions missed"),
    ),
    Chapter(
        "Averages that mislead",
        "Four ways in which an average gives a false picture of the model.",
        ("background", "empty_masks", "accuracy", "tiles"),
        ("tiles", "Prediction"),
    ),
    Chapter(
        "Training a model",
        "The scores that are used in training differ from those that you should report.",
        ("soft_scores", "peeling"),
        ("peeling", "Beside it"),
    ),
)
ONE_HOUR = "counting", "small_structures", "equal_dice", "millimetres", "severed", "background"


@cache
def load_lessons() -> dict[str, Lesson]:
    """By the name that links use, such as ``counting``."""
    return {
        id: import_module(f"segviz.lessons.topics.{id}").LESSON
        for chapter in CHAPTERS
        for id in chapter.lessons
    }


def find_lesson_on(finding: str) -> str | None:
    return next((id for id, lesson in load_lessons().items() if finding in lesson.explains), None)
