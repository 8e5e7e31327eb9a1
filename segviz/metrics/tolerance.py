"""Which tau each label gets."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from segviz.core.errors import InputError
from segviz.core.grid import Grid
from segviz.core.naming import LabelKey, label_key, name_key
from segviz.core.surface import TAU_SLACK
from segviz.metrics.base import require_number


@dataclass(frozen=True)
class Tolerances:
    """A tau per label number or name, and one for all the rest."""

    default: float | None = None
    by_label: Mapping[LabelKey, float] = field(default_factory=dict)

    @classmethod
    def of(cls, tau: "TauLike") -> "Tolerances":
        """From a number, a mapping, or text such as ``"2,liver=5,7=1.5"``."""
        if isinstance(tau, Tolerances):
            return tau
        if tau is None:
            return cls()
        entries: list[tuple[object, object]]
        if isinstance(tau, Mapping):
            entries = list(tau.items())
        elif isinstance(tau, str):
            entries = [part.rpartition("=")[::2] for part in tau.split(",")]
        else:
            entries = [("", tau)]
        taus = {label_key(key): _number(value) for key, value in entries}
        if len(taus) < len(entries):
            raise InputError(
                f"tau {tau!r} gives two values for one label. Write decimals with a point (1.5), "
                "and values per label as 1=2,2=3."
            )
        return cls(taus.pop("", None), taus)

    def __bool__(self) -> bool:
        return self.default is not None or bool(self.by_label)

    def __str__(self) -> str:
        own = [f"{key}={tau!r}" for key, tau in self.by_label.items()]
        return ",".join(own if self.default is None else [repr(self.default), *own])

    def key_for(self, label: int, name: str = "") -> LabelKey | None:
        """The entry of ``by_label`` that applies. A number wins over a name."""
        if label in self.by_label:
            return label
        named = (key for key in self.by_label if isinstance(key, str))
        return next((key for key in named if name and name_key(key) == name_key(name)), None)

    def for_label(self, label: int, name: str = "") -> float | None:
        key = self.key_for(label, name)
        return self.default if key is None else self.by_label[key]


TauLike = float | str | Mapping[int, float] | Mapping[str, float] | Tolerances | None


def coarseness_note(tau: float, grid: Grid) -> str:
    """A warning when the grid is too coarse for this tau; otherwise empty."""
    finest, coarsest = min(grid.spacing), max(grid.spacing)
    start = f"tau is below the {grid.element} size"
    if tau * TAU_SLACK < finest:
        return f"{start} ({finest:.3g} {grid.unit}): only exact matches count"
    if tau * TAU_SLACK < coarsest:
        return f"{start} on one axis ({coarsest:.3g} {grid.unit})"
    return ""


def _number(value: object) -> float:
    try:
        tau = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(
            f"tau must be a number without a unit, such as 2 or liver=5, not {value!r}."
        ) from None
    require_number("tau", tau, 0)
    return tau
