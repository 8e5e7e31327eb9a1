"""The pairs that can be opened: samples, files from the command line, and uploads."""

import json
import threading
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from segviz.io.datasets.collections import name_paths
from segviz.io.options import ReadOptions
from segviz.io.sources import MaskLike, make_source
from segviz.metrics.tolerance import Tolerances
from segviz.runs.open_case import OpenCase
from segviz.ui.resources import find_bundled


@dataclass(eq=False)
class CaseChoice:
    """A pair with the settings that it opens with. A cohort's case has ``open_scored`` instead."""

    id: str
    title: str
    reference: MaskLike
    prediction: MaskLike
    image: MaskLike | None = None
    read_options: ReadOptions = field(default_factory=ReadOptions)
    tolerances: Tolerances = field(default_factory=Tolerances)
    label: int | None = None
    description: str = ""
    open_scored: Callable[[], OpenCase] | None = None
    is_sample: bool = False
    _shared: "Callable[[], OpenCase | None]" = lambda: None
    _opening: threading.Lock = field(default_factory=threading.Lock)

    def open(self, options: ReadOptions) -> OpenCase:
        """With its own options a case is measured once for all who have it open.

        Only samples stay in memory after that.
        """
        if options is not self.read_options:
            return self._read(options)
        with self._opening:
            if (opened := self._shared()) is None:
                opened = self._read(options)
                self._shared = (lambda: opened) if self.is_sample else weakref.ref(opened)
            return opened

    def _read(self, options: ReadOptions) -> OpenCase:
        if self.open_scored:
            return self.open_scored()
        opened = OpenCase.open(self.reference, self.prediction, self.image, options)
        return (
            replace(opened, inputs=replace(opened.inputs, case=self.id))
            if self.is_sample
            else opened
        )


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
        for index, (model, path) in enumerate(name_paths(predictions).items())
    ]


def name_case(reference: MaskLike, model: str) -> str:
    name = make_source(reference, "the reference").stem or "reference"
    return name if name == model else f"{name} against {model}"
