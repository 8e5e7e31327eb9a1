"""The pairs that can be opened: samples, files from the command line, and uploads."""

import json
import threading
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from segviz.io.options import ReadOptions
from segviz.io.sources import Source, name_distinctly, short_name
from segviz.metrics.tolerance import Tolerances
from segviz.runs.open_case import OpenCase
from segviz.runs.plan import Task
from segviz.ui.resources import find_bundled


@dataclass(eq=False)
class CaseChoice:
    """A pair with the settings that it opens with. A cohort's case has a ``task`` instead."""

    id: str
    title: str
    reference: Source
    prediction: Source
    image: Source | None = None
    read_options: ReadOptions = field(default_factory=ReadOptions)
    tolerances: Tolerances = field(default_factory=Tolerances)
    label: int | None = None
    description: str = ""
    task: Task | None = None
    is_sample: bool = False
    _shared: "Callable[[], OpenCase | None]" = lambda: None
    _opening: threading.Lock = field(default_factory=threading.Lock)

    def open(self, options: ReadOptions) -> OpenCase:
        """Under its own reading a choice is measured once for all who have it open.

        Only samples stay in memory after that.
        """
        if options is not self.read_options:
            return self._opened(options)
        with self._opening:
            if (opened := self._shared()) is None:
                opened = self._opened(options)
                self._shared = (lambda: opened) if self.is_sample else weakref.ref(opened)
            return opened

    def _opened(self, options: ReadOptions) -> OpenCase:
        if self.task:
            return OpenCase.of_task(self.task)
        opened = OpenCase.open(self.reference, self.prediction, self.image, options)
        return replace(opened, name=self.id) if self.is_sample else opened


@cache
def list_samples() -> tuple[CaseChoice, ...]:
    folder = find_bundled("sample_data")
    return tuple(
        CaseChoice(
            entry["id"],
            f"Sample: {entry['title']}",
            folder / entry["reference"],
            folder / entry["prediction"],
            folder / entry["image"],
            ReadOptions(names=entry["names"], **entry.get("reading", {})),
            Tolerances.of(entry["tau"]),
            entry["label"],
            entry["description"],
            is_sample=True,
        )
        for entry in json.loads((folder / "samples.json").read_text(encoding="utf-8"))
    )


def list_file_cases(
    reference: str,
    predictions: Sequence[str],
    image: str | None,
    options: ReadOptions,
    tolerances: Tolerances,
) -> list[CaseChoice]:
    return [
        CaseChoice(
            f"file-{index}",
            name_case(reference, model),
            reference,
            path,
            image,
            options,
            tolerances,
        )
        for index, (model, path) in enumerate(name_distinctly(predictions).items())
    ]


def name_case(reference: Source, model: str) -> str:
    name = short_name(reference, "reference")
    return name if name == model else f"{name} against {model}"
