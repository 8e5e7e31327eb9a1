"""A table of scores with the settings and versions that produced it."""

import html
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from segviz.analysis import export
from segviz.analysis.scoring import Row
from segviz.analysis.summary import summarise
from segviz.core.segmentation import Note

if TYPE_CHECKING:
    import pandas as pd

_LEADING = {
    "model": "str",
    "case": "str",
    "label": "Int64",
    "name": "str",
    "status": "str",
    "unit": "str",
    "tau": "float64",
}


def current_versions() -> dict[str, str]:
    """The versions of segviz and of the libraries on which a score depends."""
    libraries = {name: version(name) for name in ("numpy", "scipy", "scikit-image")}
    return {"segviz": version("segviz-diagnostics"), **libraries}


@dataclass(frozen=True)
class Scored:
    """One model's rows on one case, and the notes on how the case was read."""

    model: str
    case: str
    rows: Sequence[Row]
    notes: Sequence[Note] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """``table`` has one row per model, case and label. ``notes`` lists each note in it once."""

    table: "pd.DataFrame"
    settings: Mapping[str, Any]
    versions: Mapping[str, str] = field(default_factory=current_versions)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, scored: Iterable[Scored], settings: Mapping[str, Any]) -> "Results":
        import pandas as pd

        scored = list(scored)
        records = []
        for each in scored:
            for row in each.rows:
                shared = [
                    note for note in each.notes if not note.labels or row["label"] in note.labels
                ]
                notes = " ".join([*row["notes"], *shared])
                records.append({"model": each.model, "case": each.case, **row, "notes": notes})
        types = {**_LEADING, **dict.fromkeys(settings["metrics"], "float64"), "notes": "str"}
        table = pd.DataFrame(records, columns=list(types)).astype(types)
        return cls(table, settings, notes=_distinct_notes(scored))

    @property
    def metrics(self) -> list[str]:
        """The columns that hold scores."""
        return list(self.settings["metrics"])

    def summary(self, *, by_label: bool = False) -> "pd.DataFrame":
        """Means per model, with how many rows were missed, spurious, absent or failed.

        With a background row in the table, each model gets the mean without and with it.
        """
        return summarise(self.table, self.metrics, by_label=by_label)

    def to_csv(self) -> str:
        """The table at full precision, safe to open in a spreadsheet."""
        return export.to_csv(self.table)

    def to_json(self) -> str:
        """The table as a list of rows; infinity is ``"inf"`` and NaN is ``null``."""
        return export.to_json(self.table)

    def _sections(self) -> list["pd.DataFrame"]:
        tables = [self.table.drop(columns="notes")]
        if len(self.table) > 1:
            tables.append(self.summary())
        return [export.readable(table) for table in tables]

    def __repr__(self) -> str:
        tables = (table.to_string(index=False, max_rows=60) for table in self._sections())
        return "\n\n".join([*tables, *self.notes])

    def _repr_html_(self) -> str:
        tables = (table.to_html(index=False, max_rows=60, border=0) for table in self._sections())
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(tables)}<ul>{notes}</ul></div>'


def _distinct_notes(scored: Sequence[Scored]) -> tuple[str, ...]:
    """Each note once, after the cases and labels that it concerns unless that is all of them."""
    places: dict[str, list[str]] = defaultdict(list)
    for each in scored:
        labels = defaultdict(list)
        for row in each.rows:
            for note in row["notes"]:
                labels[note].append(str(row["label"]))
        texts = [
            note if len(where) == len(each.rows) else f"Label {_some(where)}: {note}"
            for note, where in labels.items()
        ]
        for text in dict.fromkeys([*each.notes, *texts]):
            places[text].append(f"{each.model}/{each.case}")
    return tuple(
        str(text) if len(where) == len(scored) else f"{_some(where)}: {text}"
        for text, where in places.items()
    )


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
