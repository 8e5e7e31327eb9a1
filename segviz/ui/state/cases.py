"""The pairs that can be opened: samples, files from the command line, and uploads."""

import hashlib
import json
import os
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from segviz.io.datasets.collections import name_paths
from segviz.io.datasets.inputs import CaseInputs, CaseKey
from segviz.io.file import File, Folder
from segviz.io.formats.dicom_folders import PATIENT_DEPTH
from segviz.io.options import ReadOptions
from segviz.io.sources import FileSource, MaskLike, get_folder, make_source
from segviz.metrics.tolerance import Tolerances
from segviz.runs.open_case import OpenCase
from segviz.ui.resources import find_bundled
from segviz.ui.state.views import ScoringView


@dataclass(eq=False)
class CaseChoice:
    """A pair with the settings that it opens with.

    Choices with one ``scene`` are models of the same case, and share their view. A cohort's case
    has ``open_scored``, which reads it as it was read for the table of that ``edition``.
    """

    id: str
    title: str
    reference: MaskLike
    prediction: MaskLike
    image: MaskLike | None = None
    read_options: ReadOptions = field(default_factory=ReadOptions)
    tolerances: Tolerances = field(default_factory=Tolerances)
    label: int | None = None
    description: str = ""
    scene: str = ""
    names: CaseKey | None = None  # of the model and the case, if not those of the files
    row: CaseInputs | None = None  # of a cohort, whose reference may be a consensus
    open_scored: Callable[[], OpenCase] | None = None
    edition: object = None
    is_sample: bool = False
    scoring: ScoringView | None = None  # a lesson's, which must not reach the user's own cases
    _shared: "tuple[object, Callable[[], OpenCase | None]]" = (None, lambda: None)
    _opening: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self.scene = self.scene or self.id

    def open(self, options: ReadOptions) -> OpenCase:
        """With its own options a case is measured once for all who have it open.

        Only samples stay in memory after that.
        """
        if options is not self.read_options:
            return self._read(options)
        with self._opening:
            stamp = self.stamp_files()
            if stamp != self._shared[0] or (opened := self._shared[1]()) is None:
                opened = self._read(options)
                self._shared = stamp, (lambda: opened) if self.is_sample else weakref.ref(opened)
            return opened

    def is_same_edition(self, other: "CaseChoice") -> bool:
        return self.edition == other.edition and self.image is other.image

    def stamp_files(self, *more: MaskLike | None) -> object:
        """Give something that differs once a file of the scores, or of ``more``, is written to."""
        paths = []
        voters = self.row.voters.values() if self.row else ()
        image = self.image if make_source(self.reference, "").needs_grid else None
        for given in (
            self.reference,
            self.prediction,
            image,
            self.read_options.roi,
            *voters,
            *more,
        ):
            if isinstance(given, str | os.PathLike | FileSource):
                source = make_source(given, "")
                folder = get_folder(source)
                paths += (
                    [each.path for each in folder.walk(PATIENT_DEPTH)] if folder else [source.path]
                )
        return [_stamp_file(path) for path in paths if path]

    def _read(self, options: ReadOptions) -> OpenCase:
        if self.open_scored and options is self.read_options:
            return self.open_scored()
        if self.row and self.row.observers:
            return OpenCase.read_alone(self.row, options)
        opened = OpenCase.open(self.reference, self.prediction, self.image, options)
        if self.names or self.is_sample:
            model, case = self.names or (opened.inputs.model, self.id)
            opened.inputs = replace(opened.inputs, model=model, case=case)
        return opened


def _stamp_file(path: Path) -> object:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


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
        if "needs" not in entry or find_spec(entry["needs"])
    )


def list_file_cases(
    reference: str,
    predictions: Sequence[str],
    image: str | None,
    options: ReadOptions,
    tolerances: Tolerances,
) -> list[CaseChoice]:
    paths = name_paths(predictions)
    options.parse_thresholds().require_models(paths)
    return [
        CaseChoice(
            identify(reference, path),
            name_case(reference, model),
            reference,
            path,
            image,
            options.for_model(model),
            tolerances,
            scene=identify(reference),
        )
        for model, path in paths.items()
    ]


def identify(*given: str | File | Folder) -> str:
    """Make an id from where files lie, or from what uploads hold. It tells of neither."""
    hashed = hashlib.sha256()
    for each in given:
        if isinstance(each, str):
            hashed.update(os.fsencode(os.path.realpath(each)) + b"\0")
        elif isinstance(each, Folder):
            hashed.update(identify(*each.files, *each.uploaded_subfolders).encode())
        else:
            hashed.update(each.name.encode() + hashlib.sha256(each.content).digest())
    return hashed.hexdigest()[:12]


def name_case(reference: MaskLike, model: str) -> str:
    name = make_source(reference, "the reference").stem or "reference"
    return name if name == model else f"{name} against {model}"
