"""Which tau each label gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from segviz.core.errors import InputError
from segviz.core.grid import MILLIMETRES_PER, Grid
from segviz.core.label_names import LabelKey, normalise_name, parse_label
from segviz.core.pair import RegionPair
from segviz.core.surface import TAU_SLACK
from segviz.metrics.base import require_number
from segviz.metrics.protocols import PROTOCOLS


@dataclass(frozen=True)
class Tolerances:
    """A tau per label number or name, then a protocol's, then one for all the rest."""

    default: float | None = None
    by_label: Mapping[LabelKey, float] = field(default_factory=dict)
    protocol: str = ""

    @classmethod
    def of(cls, tau: "TauLike") -> "Tolerances":
        """From a number, a mapping, or text such as ``"2,liver=5,7=1.5"`` or ``"flare22"``."""
        if isinstance(tau, Tolerances):
            return tau
        if tau is None:
            return cls()
        entries: list[tuple[object, object]]
        protocol = ""
        if isinstance(tau, Mapping):
            entries = list(tau.items())
        elif isinstance(tau, str):
            parts = [part.strip() for part in tau.split(",")]
            protocol = next((part.lower() for part in parts if part.lower() in PROTOCOLS), "")
            entries = [
                part.rpartition("=")[::2]
                for part in parts
                if not protocol or part.lower() != protocol
            ]
        else:
            entries = [("", tau)]
        taus = {parse_label(key): _parse_tau(value) for key, value in entries}
        if len(taus) < len(entries):
            raise InputError(
                f"tau {tau!r} gives two values for one label. Write decimals with a point (1.5), "
                "and values per label as 1=2,2=3."
            )
        return cls(taus.pop("", None), taus, protocol)

    def __bool__(self) -> bool:
        return self.default is not None or bool(self.by_label or self.protocol)

    def __str__(self) -> str:
        own = {"": self.default, **{f"{key}=": tau for key, tau in self.by_label.items()}}
        parts = [f"{key}{tau!r}".removesuffix(".0") for key, tau in own.items() if tau is not None]
        return ", ".join(filter(None, [self.protocol, *parts]))

    @property
    def is_shared(self) -> bool:
        return not (self.by_label or self.protocol)

    def find_tau(self, pair: RegionPair) -> float | None:
        """In the pair's unit. A label's number wins over its name."""
        for tau in (self._own(pair), self._published(pair)):
            if tau is not None:
                return tau
        return self.default

    def notes(self, pairs: Sequence[RegionPair]) -> list[str]:
        """Which label got what from the protocol, and which names matched no label."""
        names = {normalise_name(pair.name) for pair in pairs}
        idle = [
            key
            for key in self.by_label
            if isinstance(key, str) and normalise_name(key) not in names
        ]
        notes = [f"tau is given for {', '.join(idle)}, but no label has that name."] if idle else []
        if not self.protocol:
            return notes
        protocol = PROTOCOLS[self.protocol]
        assigned = [
            f"{pair.name} {protocol.find_tau(pair.name):.4g} mm"
            for pair in pairs
            if self._own(pair) is None and protocol.find_tau(pair.name) is not None
        ]
        assignment = (
            f"{', '.join(assigned)}." if assigned else f"no label matches by name. {protocol.hint}"
        )
        return [
            *notes,
            f"Tolerances of {protocol.title} ({protocol.source}): {assignment} "
            "This sets tau only; the challenge has further rules.",
        ]

    def check(self, grid: Grid) -> None:
        if self.protocol and not grid.is_physical:
            raise InputError(
                f"The tolerances of {PROTOCOLS[self.protocol].title} are in mm, but the masks "
                "have no spacing. Give it with --spacing."
            )

    def _own(self, pair: RegionPair) -> float | None:
        named = (
            tau
            for key, tau in self.by_label.items()
            if isinstance(key, str)
            and pair.name
            and normalise_name(key) == normalise_name(pair.name)
        )
        return self.by_label.get(pair.label, next(named, None))

    def _published(self, pair: RegionPair) -> float | None:
        self.check(pair.grid)
        tau = PROTOCOLS[self.protocol].find_tau(pair.name) if self.protocol else None
        return None if tau is None else tau / MILLIMETRES_PER[pair.grid.unit]


TauLike = float | str | Mapping[int, float] | Mapping[str, float] | Tolerances | None


def describe_coarseness(tau: float, grid: Grid) -> str:
    """A warning when the grid is too coarse for this tau; otherwise empty."""
    finest, coarsest = min(grid.spacing), max(grid.spacing)
    start = f"tau is below the {grid.element} size"
    if tau * TAU_SLACK < finest:
        return f"{start} ({finest:.3g} {grid.unit}): only exact matches count"
    if tau * TAU_SLACK < coarsest:
        return f"{start} on one axis ({coarsest:.3g} {grid.unit})"
    return ""


def _parse_tau(value: object) -> float:
    try:
        tau = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(
            f"tau must be a number without a unit (2, or liver=5) or one of the protocols "
            f"{' and '.join(PROTOCOLS)}; not {value!r}."
        ) from None
    require_number("tau", tau, 0)
    return tau
