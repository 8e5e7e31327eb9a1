"""The pairs that can be opened: samples, files from the command line, and uploads."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from segviz.analysis.cohort.job import Task
from segviz.analysis.inspection import Inspection
from segviz.io.options import Reading
from segviz.io.sources import Source, distinct_names, short_name
from segviz.metrics.tolerance import Tolerances
from segviz.ui.bundled import bundled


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
    _shared: Inspection | None = None
    _opening: threading.Lock = field(default_factory=threading.Lock)

    def open(self, reading: Reading) -> Inspection:
        """Under its own reading a subject is measured once, for every visitor who may see it."""
        if reading is not self.reading:
            return self._opened(reading)
        with self._opening:
            if self._shared is None:
                self._shared = self._opened(reading)
            return self._shared

    def _opened(self, reading: Reading) -> Inspection:
        if self.task:
            return Inspection.of_task(self.task)
        opened = Inspection.open(self.reference, self.prediction, self.image, reading)
        return replace(opened, name=self.id) if self.description else opened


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
