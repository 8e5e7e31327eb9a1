"""The pairs that can be opened: samples, files from the command line, and uploads."""

import json
import threading
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from segviz.io.options import Reading
from segviz.io.sources import Source, distinct_names, short_name
from segviz.metrics.tolerance import Tolerances
from segviz.runs.open_case import Inspection
from segviz.runs.plan import Task
from segviz.ui.resources import bundled


@dataclass(eq=False)
class Subject:
    """A pair with the settings that it opens with. A cohort's case has a ``task`` instead."""

    id: str
    title: str
    reference: Source
    prediction: Source
    image: Source | None = None
    reading: Reading = field(default_factory=Reading)
    tolerances: Tolerances = field(default_factory=Tolerances)
    label: int | None = None
    description: str = ""
    task: Task | None = None
    is_sample: bool = False
    _shared: "Callable[[], Inspection | None]" = lambda: None
    _opening: threading.Lock = field(default_factory=threading.Lock)

    def open(self, reading: Reading) -> Inspection:
        """Under its own reading a subject is measured once for all who have it open.

        Only samples stay in memory after that.
        """
        if reading is not self.reading:
            return self._opened(reading)
        with self._opening:
            if (opened := self._shared()) is None:
                opened = self._opened(reading)
                self._shared = (lambda: opened) if self.is_sample else weakref.ref(opened)
            return opened

    def _opened(self, reading: Reading) -> Inspection:
        if self.task:
            return Inspection.of_task(self.task)
        opened = Inspection.open(self.reference, self.prediction, self.image, reading)
        return replace(opened, name=self.id) if self.is_sample else opened


@cache
def samples() -> tuple[Subject, ...]:
    folder = bundled("sample_data")
    return tuple(
        Subject(
            entry["id"],
            f"Sample: {entry['title']}",
            folder / entry["reference"],
            folder / entry["prediction"],
            folder / entry["image"],
            Reading(names=entry["names"], **entry.get("reading", {})),
            Tolerances.of(entry["tau"]),
            entry["label"],
            entry["description"],
            is_sample=True,
        )
        for entry in json.loads((folder / "samples.json").read_text(encoding="utf-8"))
    )


def of_files(
    reference: str,
    predictions: Sequence[str],
    image: str | None,
    reading: Reading,
    tolerances: Tolerances,
) -> list[Subject]:
    return [
        Subject(
            f"file-{index}", title_of(reference, model), reference, path, image, reading, tolerances
        )
        for index, (model, path) in enumerate(distinct_names(predictions).items())
    ]


def title_of(reference: Source, model: str) -> str:
    name = short_name(reference, "reference")
    return name if name == model else f"{name} against {model}"
