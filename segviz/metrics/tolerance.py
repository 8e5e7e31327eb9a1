"""Which tau each label gets."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from segviz.core.errors import InputError
from segviz.core.grid import MILLIMETRES_PER, Grid
from segviz.core.label_names import LabelKey, make_structure_key, parse_label, refuse_repeated_keys
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import RegionPair
from segviz.core.surface import TAU_SLACK
from segviz.metrics.base import require_number
from segviz.metrics.tolerance_tables import TOLERANCE_TABLES

UNITS = (*MILLIMETRES_PER, "px")


@dataclass(frozen=True)
class Tolerances:
    """A tau per label number or name, then that of a published ``table``, then the default.

    ``unit`` is the one that a file stated, which the masks must then have.
    """

    default: float | None = None
    by_label: Mapping[LabelKey, float] = field(default_factory=dict)
    table: str = ""
    unit: str = ""

    def __post_init__(self) -> None:
        # A run saves the text, in which commas part the entries. No name is matched by its commas.
        vars(self)["by_label"] = {
            " ".join(key.replace(",", " ").split()) if isinstance(key, str) else key: tau
            for key, tau in self.by_label.items()
        }

    @classmethod
    def of(cls, tau: "TauLike") -> "Tolerances":
        """From a number, a mapping, or text such as ``"2,liver=5,7=1.5"`` or ``"flare22"``."""
        if isinstance(tau, Tolerances):
            return tau
        if tau is None:
            return cls()
        entries: list[tuple[object, object]]
        table = unit = ""
        if isinstance(tau, Mapping):
            entries = list(tau.items())
        elif isinstance(tau, str):
            parts = [part.strip() for part in tau.split(",")]
            table = next((part.lower() for part in parts if part.lower() in TOLERANCE_TABLES), "")
            unit = next((each for each in UNITS if f"in {each}" in parts), "")
            entries = [
                part.rpartition("=")[::2]
                for part in parts
                if not (table and part.lower() == table) and part != f"in {unit}"
            ]
        else:
            entries = [("", tau)]
        taus = {parse_label(key): _parse_tau(value) for key, value in entries}
        if len(taus) < len(entries):
            raise InputError(
                f"tau {tau!r} gives two values for one label. Write decimals with a point (1.5), "
                "and values per label as 1=2,2=3."
            )
        refuse_repeated_keys("tau", taus.items())
        return cls(taus.pop("", None), taus, table, unit)

    def __bool__(self) -> bool:
        return self.default is not None or bool(self.by_label or self.table)

    def __str__(self) -> str:
        own = {"": self.default, **{f"{key}=": tau for key, tau in self.by_label.items()}}
        parts = [f"{key}{tau!r}".removesuffix(".0") for key, tau in own.items() if tau is not None]
        return ", ".join(filter(None, [self.table, *parts, self.unit and f"in {self.unit}"]))

    @property
    def is_shared(self) -> bool:
        return not (self.by_label or self.table)

    def find_tau(self, pair: RegionPair) -> float | None:
        """In the pair's unit. A label's number wins over its name."""
        for tau in (self._find_given(pair), self._find_published(pair)):
            if tau is not None:
                return tau
        return self.default

    def note_unused(self, labels: Collection[tuple[int, str]]) -> Iterator[Note]:
        """Say which tolerances are for none of these labels, each a number with its name."""
        known = {key for label, name in labels for key in (label, make_structure_key(name))}
        unused = [
            str(key)
            for key in self.by_label
            if (key if isinstance(key, int) else make_structure_key(key)) not in known
        ]
        if unused:
            yield Note(NoteCode.UNUSED_TAU, {"names": ", ".join(unused)})

    def list_notes(self, pairs: Sequence[RegionPair], *, has_protocol: bool) -> Iterator[Note]:
        """Say which label got what from the table, and without its protocol, what is lacking."""
        if not self.table:
            return
        table = TOLERANCE_TABLES[self.table]
        facts = {"protocol": table.title, "source": table.source}
        assigned = [
            f"{pair.name} {tau:.4g} mm"
            for pair in pairs
            if self._find_given(pair) is None
            and (tau := table.find_tau(pair.label, pair.name)) is not None
        ]
        if assigned:
            yield Note(NoteCode.PUBLISHED_TAU, facts | {"tolerances": ", ".join(assigned)})
        else:
            yield Note(NoteCode.NO_PUBLISHED_TAU, facts, table.naming_option)
        if not has_protocol:
            yield Note(NoteCode.TAU_ONLY, facts, Option("protocol", self.table))

    def check(self, grid: Grid) -> None:
        if self.unit not in ("", grid.unit):
            raise InputError(
                f"The tolerances are in {self.unit}, but the masks are in {grid.unit}. "
                "Give them in the masks' unit, or set the size of a voxel with ",
                Option("spacing"),
                ".",
            )
        if self.table and not grid.is_physical:
            raise InputError(
                f"The tolerances of {TOLERANCE_TABLES[self.table].title} are in mm, but the masks "
                "have no spacing. Give it with ",
                Option("spacing"),
                ".",
            )

    def _find_given(self, pair: RegionPair) -> float | None:
        named = (
            tau
            for key, tau in self.by_label.items()
            if isinstance(key, str)
            and pair.name
            and make_structure_key(key) == make_structure_key(pair.name)
        )
        return self.by_label.get(pair.label, next(named, None))

    def _find_published(self, pair: RegionPair) -> float | None:
        self.check(pair.grid)
        table = TOLERANCE_TABLES.get(self.table)
        tau = table.find_tau(pair.label, pair.name) if table else None
        return None if tau is None else tau / MILLIMETRES_PER[pair.grid.unit]


TauLike = float | str | Mapping[int, float] | Mapping[str, float] | Tolerances | None


def note_coarseness(tau: float, grid: Grid) -> Note | None:
    """Warn if the grid is too coarse for this tau."""
    for code, spacing in (
        (NoteCode.TAU_BELOW_SPACING, min(grid.spacing)),
        (NoteCode.TAU_BELOW_ONE_AXIS, max(grid.spacing)),
    ):
        if tau * TAU_SLACK < spacing:
            return Note(code, {"element": grid.element, "spacing": spacing, "unit": grid.unit})
    return None


def _parse_tau(value: object) -> float:
    try:
        tau = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        raise InputError(
            f"tau must be a number without a unit (2, or liver=5), one of the tables "
            f"{' and '.join(TOLERANCE_TABLES)}, or a table of your own; not {value!r}."
        ) from None
    require_number("tau", tau, 0)
    return tau
