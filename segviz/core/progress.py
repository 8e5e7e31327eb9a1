"""How long work reports on itself: with the share done, and a line of text."""

from collections.abc import Callable
from typing import Any

Progress = Callable[[float, str], Any]


def ignore_progress(share: float, text: str) -> None:
    """Progress that goes nowhere."""
