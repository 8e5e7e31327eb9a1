"""The options that say how to read masks. They take Python values or command-line text."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from fractions import Fraction
from numbers import Real
from typing import Any, Literal, TypedDict

from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey, parse_label
from segviz.core.lazy import lazy
from segviz.core.probability import HALF
from segviz.io.file import File, Folder
from segviz.io.label_table import LabelTable, read_label_table
from segviz.io.raster import parse_length_unit

Role = Literal["reference", "prediction"]
ROLES: tuple[Role, Role] = ("reference", "prediction")
VALUES = ("labels", "probability", "logits", "sigmoid", "attention", "independent", "grey")
AS_STORED = "stored"

HELP = {
    "spacing": "Voxel size in the reference's axis order: 2.5,0.8,0.8 (mm) or 0.07um.",
    "values": "What the values are, for one side as in reference=labels: "
    "labels, probability, logits, sigmoid or attention.",
    "threshold": "A map's mask is what lies above this: 0.5 by default, or such as 223/255.",
    "axes": "The axes of a bare array, or stored to pair voxels by index: CHW, zyx or stored.",
    "ignore": "Reference values to leave out of every count: 255, nan, or none.",
    "roi": "A mask outside which nothing is counted.",
    "map": "Renumber the prediction, as predicted=reference: 60=61,61=60.",
    "resample": "Put the prediction on the reference's grid (a mask by nearest neighbour).",
    "labels": "Which labels to score, and unions: 1,liver,tumour=2+3.",
    "names": "Label names: dataset.json, an ITK-SNAP or Slicer label table, or a CSV.",
    "structures": "A folder is one case, with one binary file per structure.",
}
SWITCHES = ("resample", "structures")


class ReadingOptions(TypedDict, total=False):
    """The keywords of :class:`ReadOptions`, for the functions that pass them on."""

    spacing: float | Sequence[float] | str | None
    values: str | Mapping[str, str] | None
    axes: str | Mapping[str, str] | None
    ignore: float | Sequence[float] | str | None
    roi: Any
    map: Mapping[Any, Any] | str | None
    resample: bool
    labels: Any
    names: Mapping[Any, Any] | str | os.PathLike[str] | File | None
    structures: bool
    threshold: float | str | None


@dataclass(frozen=True)
class ReadOptions:
    """The options as given, with methods that parse them."""

    spacing: float | Sequence[float] | str | None = None
    values: str | Mapping[str, str] | None = None
    axes: str | Mapping[str, str] | None = None
    ignore: float | Sequence[float] | str | None = None
    roi: Any = None
    map: Mapping[Any, Any] | str | None = None
    resample: bool = False
    labels: Any = None
    names: Mapping[Any, Any] | str | os.PathLike[str] | File | LabelTable | None = None
    structures: bool = False
    threshold: float | str | None = None

    def __post_init__(self) -> None:
        # A mistyped option should not wait for the files to be read.
        (
            self.parse_spacing(),
            self.parse_ignore(),
            self.parse_map(),
            self.parse_labels(),
            self.parse_threshold(),
        )
        for meaning in _parse_by_role("values", self.values).values():
            if meaning not in VALUES:
                raise InputError(f"values must be one of {', '.join(VALUES)}, not {meaning!r}.")

    @property
    def settings(self) -> dict[str, Any]:
        """The options that were given, as plain data: a path for a file, and never an array."""
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        given = {
            name: value
            for name, value in values.items()
            if value is not None and value is not False
        }
        if self.roi is not None and not isinstance(self.roi, str | os.PathLike | File | Folder):
            given["roi"] = "an array"
        if self.names is not None:  # the table itself, which outlives its file
            given["names"] = asdict(self.label_table)
        given["threshold"] = self.parse_threshold()
        return {name: _plain(value) for name, value in given.items()}

    def for_case(self, roi: Any, meanings: Mapping[str, str]) -> "ReadOptions":
        """With one case's region of interest, and what its cohort has settled about values."""
        values = {**_parse_by_role("values", self.values), **meanings} or None
        return replace(self, roi=roi, values=values, names=self.names and self.label_table)

    @lazy
    def label_table(self) -> LabelTable:
        return LabelTable() if self.names is None else read_label_table(self.names)

    def parse_spacing(self) -> tuple[tuple[float, ...], str] | None:
        """The spacing and its unit."""
        if self.spacing is None:
            return None
        steps: Any = self.spacing
        unit: str | None = "mm"
        if isinstance(steps, str):
            numbers, word = re.fullmatch(r"(?s)(.*?)([^\W\d]*)", steps.strip()).groups()  # type: ignore[union-attr]
            steps, unit = (
                re.split(r"\s*[,x×]\s*|\s+", numbers.strip()),
                parse_length_unit(word or "mm"),
            )
        values = _parse_numbers([steps] if isinstance(steps, Real) else steps)
        if not values or unit is None or not all(0 < value < math.inf for value in values):
            raise InputError(
                "spacing must be positive numbers in array-axis order, with an optional unit, "
                f"such as 2.5,0.8,0.8 or 0.07um; not {self.spacing!r}."
            )
        return values, unit

    def parse_threshold(self) -> float:
        """The threshold as a number."""
        with suppress(ValueError, ZeroDivisionError):
            threshold = HALF if self.threshold is None else float(Fraction(str(self.threshold)))
            if 0 <= threshold <= 1:
                return threshold
        raise InputError(
            "threshold must be a probability from 0 to 1, such as 0.3 or 223/255, "
            f"also for logits and attention; not {self.threshold!r}."
        )

    def get_values(self, role: Role) -> str | None:
        """What one side's values mean. A bare ``probability`` speaks of the prediction alone."""
        stated = _parse_by_role("values", self.values)
        general = stated.get("")
        return stated.get(role, general if role == "prediction" or general == "labels" else None)

    def get_axes(self, role: Role) -> tuple[str | None, bool]:
        """One side's axis letters, and whether they were given for that side by name."""
        stated = _parse_by_role("axes", self.axes)
        letters = stated.get(role, stated.get(""))
        return None if letters == AS_STORED else letters, role in stated

    @property
    def as_stored(self) -> bool:
        """Whether to pair voxels by index, whatever the headers say."""
        return AS_STORED in _parse_by_role("axes", self.axes).values()

    def parse_ignore(self) -> tuple[float, ...] | None:
        """``None`` leaves it to segviz whether 255 is void; an empty tuple says that it is not."""
        if self.ignore is None:
            return self.label_table.ignored or None
        entries: Any = [self.ignore] if isinstance(self.ignore, Real) else self.ignore
        if isinstance(entries, str):
            entries = [] if entries.strip().lower() == "none" else entries.split(",")
        values = _parse_numbers(entries)
        if values is None:
            raise InputError(f"ignore takes numbers, nan or none, not {self.ignore!r}.")
        return values

    def parse_map(self) -> dict[LabelKey, LabelKey]:
        """Labels of the prediction, and the reference's label that each stands for."""
        if not isinstance(self.map, str):
            return {parse_label(old): parse_label(new) for old, new in (self.map or {}).items()}
        pairs = [re.split(r"[=:]", entry) for entry in self.map.split(",")]
        if any(len(pair) != 2 or not all(map(str.strip, pair)) for pair in pairs):
            raise InputError(
                f"map takes predicted=reference pairs, such as 60=61,61=60; not {self.map!r}."
            )
        return {parse_label(old): parse_label(new) for old, new in pairs}

    def parse_labels(self) -> list[tuple[str, tuple[LabelKey, ...]]] | None:
        """The labels to score: for each, the name given to it and its members."""
        unions = self.label_table.unions
        if self.labels is None:
            return list(unions.items()) or None
        entries: list[tuple[str, Any]] = []
        if isinstance(self.labels, Mapping):
            entries = list(self.labels.items())
        else:
            is_several = isinstance(self.labels, Iterable) and not isinstance(self.labels, str)
            text = ",".join(map(str, self.labels)) if is_several else str(self.labels)
            entries = [entry.rpartition("=")[::2] for entry in text.split(",")]
        chosen = []
        for name, members in entries:
            is_listed = isinstance(members, Iterable) and not isinstance(members, str)
            keys = tuple(map(parse_label, members if is_listed else str(members).split("+")))
            if not keys or "" in keys or any(isinstance(key, int) and key < 0 for key in keys):
                raise InputError(
                    f"labels takes numbers, names and unions, such as 1,liver,tumour=2+3; "
                    f"not {self.labels!r}."
                )
            if keys[0] in unions and len(keys) == 1:
                name, keys = name or str(keys[0]), unions[str(keys[0])]
            chosen.append((str(name).strip(), keys))
        return chosen


def _parse_by_role(option: str, value: str | Mapping[str, str] | None) -> dict[str, str]:
    """``"prediction=CHW"`` as a mapping. A value for both sides has the key ``""``."""
    if isinstance(value, str):
        value = dict(entry.replace(" ", "").rpartition("=")[::2] for entry in value.split(","))
    if unknown := set(value or {}) - {"", *ROLES}:
        raise InputError(f"{option} can be set for reference or prediction, not {min(unknown)!r}.")
    return dict(value or {})


def _plain(value: Any) -> Any:
    if isinstance(value, File | Folder | os.PathLike):
        return value.name if isinstance(value, File | Folder) else os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(entry) for entry in value]
    return value.item() if hasattr(value, "item") else value


def _parse_numbers(entries: Any) -> tuple[float, ...] | None:
    try:
        return tuple(float(entry) for entry in entries)
    except (TypeError, ValueError):
        return None
