"""The threshold of each model's maps, as it is typed and as it is looked up."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.probability import HALF, format_threshold

_DEFAULT = "default"


@dataclass(frozen=True)
class ModelThresholds:
    """``shared`` holds for every model that has no threshold of its own in ``by_model``.

    There, None leaves each file of a model its own default: half for a map, and 0 for detections.
    """

    shared: float = HALF
    by_model: Mapping[str, float | None] = field(default_factory=dict)

    @classmethod
    def of(cls, given: object, default: float = HALF) -> "ModelThresholds":
        """Parse a number, a text such as ``0.4,unet=0.3``, or a dict by model."""
        if given is None:
            return cls(default)
        if isinstance(given, Mapping):
            entries = list(given.items())
        else:
            # A comma that follows no number belongs to a model's name, and one in 0,3 is a slip.
            parts = re.split(r"(?<=[\d.])\s*,(?!\d+(?:,|$))", str(given))
            entries = [part.rpartition("=")[::2] for part in parts]
        found: dict[str, float | None] = {}
        for name, typed in entries:
            model = str(name).strip()
            is_default = model and (typed is None or str(typed).strip() == _DEFAULT)
            threshold = None if is_default else _parse_probability(typed)
            if found.setdefault(model, threshold) != threshold:
                both = " and ".join(map(format_model_threshold, (found[model], threshold)))
                subject = f" for {model}" if model else ""
                raise InputError(Option("threshold"), f" gives both {both}{subject}. Keep one.")
        shared = found.pop("", None)
        return cls(default if shared is None else shared, found)

    def get(self, model: str, default: float = HALF) -> float:
        own = self.by_model.get(model, self.shared)
        return default if own is None else own

    def with_model(self, model: str, threshold: float | None) -> "ModelThresholds":
        return replace(self, by_model={**self.by_model, model: threshold})

    def list_exceptions(self) -> dict[str, float | None]:
        """Give the thresholds that differ from the shared one, in an order that never varies."""
        return {model: own for model, own in sorted(self.by_model.items()) if own != self.shared}

    def to_option(self) -> float | dict[str, float | None]:
        return {"": self.shared, **self.by_model} if self.by_model else self.shared

    def require_models(self, models: Collection[str]) -> None:
        if unknown := [model for model in self.by_model if model not in models]:
            raise InputError(
                Option("threshold"),
                f" names {unknown[0]!r}, which is no model here. Choose from {', '.join(models)}.",
            )

    def __str__(self) -> str:
        own = [
            f"{model}={format_model_threshold(x)}" for model, x in self.list_exceptions().items()
        ]
        is_implied = own and self.shared == HALF
        return ",".join(own if is_implied else [format_threshold(self.shared), *own])


def format_model_threshold(threshold: float | None) -> str:
    return _DEFAULT if threshold is None else format_threshold(threshold)


def _parse_probability(typed: object) -> float:
    with suppress(ValueError, ZeroDivisionError, OverflowError):
        if 0 <= (threshold := float(Fraction(str(typed)))) <= 1:
            return threshold
    raise InputError(
        "threshold must be a probability from 0 to 1, such as 0.3 or 223/255, "
        f"also for logits and attention; not {typed!r}."
    )
