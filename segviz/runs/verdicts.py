"""What a reviewer decided about each label of each case."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from segviz.core.errors import InputError
from segviz.core.label_names import normalise_name
from segviz.runs.records import CaseResult
from segviz.runs.store import Key, Store, Verdict

if TYPE_CHECKING:
    import pandas as pd

VERDICTS = ("acceptable", "model wrong", "reference wrong", "unsure")


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Verdicts in a saved run, read afresh each time; without one, in memory."""

    store: Store | None = None
    _unsaved: dict[Key, Verdict] = field(default_factory=dict)

    def all(self) -> dict[Key, Verdict]:
        return self.store.verdicts() if self.store else self._unsaved

    def get(self, record: CaseResult, label: int) -> Verdict:
        verdicts = self.all()
        return next((verdicts[key] for key in _keys(record, label) if key in verdicts), Verdict())

    def set(
        self, record: CaseResult, label: int, verdict: str | None = None, note: str | None = None
    ) -> None:
        """Change the verdict, the note or both."""
        if verdict and verdict not in VERDICTS:
            raise InputError(f"A verdict is one of {', '.join(VERDICTS)}, not {verdict!r}.")
        keys, verdicts = _keys(record, label), self.all()
        key = next((key for key in keys if key in verdicts), keys[0])
        if self.store:
            self.store.judge(key, inputs_of(record), verdict, note)
            return
        before = verdicts.get(key, Verdict(inputs=inputs_of(record)))
        given = {"verdict": verdict, "note": note}
        self._unsaved[key] = replace(
            before, **{name: text for name, text in given.items() if text is not None}
        )

    def copy_to(self, store: Store) -> None:
        present = store.verdicts()
        for key, each in self.all().items():
            if key not in present:
                store.judge(key, each.inputs, each.verdict, each.note)

    def joined(
        self, table: "pd.DataFrame", records: Sequence[CaseResult], *, always: bool = False
    ) -> "pd.DataFrame":
        if not (verdicts := self.all()) and not always:
            return table
        judged = {key[:2] for key in verdicts}
        found = {
            (*record.key, row["label"]): verdicts[key]
            for record in records
            if record.key in judged
            for row in record.rows
            for key in reversed(_keys(record, row["label"]))
            if key in verdicts
        }
        given = [
            found.get(row, Verdict())
            for row in zip(table["model"], table["case"], table["label"].fillna(-1), strict=True)
        ]
        return table.assign(
            **{
                "verdict": [each.verdict for each in given],
                "verdict note": [each.note for each in given],
            }
        )


def inputs_of(record: CaseResult) -> str:
    """Short, and different as soon as either mask is."""
    return "".join(record.digests.get(role, "")[:12] for role in ("reference", "prediction"))


def _keys(record: CaseResult, label: int) -> list[Key]:
    """By name first, since a new structure can renumber the others; by number if never named."""
    names = [normalise_name(row["name"]) for row in record.rows if row["name"]]
    own = [
        normalise_name(row["name"]) for row in record.rows if row["label"] == label and row["name"]
    ]
    structures = [f"name {name}" for name in own if names.count(name) == 1] + [f"label {label}"]
    return [(*record.key, structure) for structure in structures]
