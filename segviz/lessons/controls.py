"""What a student can change. Each reads its value from a link, and ignores what it cannot use."""

import math
import re
from dataclasses import dataclass

import numpy as np

from segviz.core.arrays import Mask


@dataclass(frozen=True)
class Slider:
    label: str
    low: float
    high: float
    default: float
    step: float = 1

    @property
    def ends(self) -> tuple[float, ...]:
        return self.low, self.high

    def parse(self, text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            return self.default
        if not math.isfinite(value):
            return self.default
        steps = round((min(max(value, self.low), self.high) - self.low) / self.step)
        return round(self.low + steps * self.step, 6)


@dataclass(frozen=True)
class Choice:
    label: str
    ends: tuple[str, ...]

    @property
    def default(self) -> str:
        return self.ends[0]

    def parse(self, text: str) -> str:
        return text if text in self.ends else self.default


@dataclass(frozen=True)
class Cells:
    """A 4×4 mask, written row by row as 16 digits."""

    label: str
    default: str
    ends = ("0" * 16, "1" * 16)

    def parse(self, text: str) -> str:
        return text if re.fullmatch("[01]{16}", text) else self.default

    @staticmethod
    def mask(digits: str) -> Mask:
        return np.array([digit == "1" for digit in digits]).reshape(4, 4)


Control = Slider | Choice | Cells
