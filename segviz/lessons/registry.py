"""Every lesson, found by its file."""

import pkgutil
from functools import cache
from importlib import import_module

from segviz.lessons import topics
from segviz.lessons.lesson import Lesson


@cache
def load_lessons() -> dict[str, Lesson]:
    """By the file's name without its number, such as ``counting``."""
    names = sorted(module.name for module in pkgutil.iter_modules(topics.__path__))
    return {
        name.partition("_")[2]: import_module(f"{topics.__name__}.{name}").LESSON for name in names
    }


def find_lesson_on(finding: str) -> str | None:
    return next((id for id, lesson in load_lessons().items() if finding in lesson.explains), None)
