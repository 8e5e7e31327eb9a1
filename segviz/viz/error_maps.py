"""Error maps as files, to open over the reference in 3D Slicer or ITK-SNAP."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from isal import igzip

from segviz.core.case import Case
from segviz.core.error_map import Outcome, classify_voxels
from segviz.core.errors import InputError
from segviz.core.progress import Progress, ignore_progress
from segviz.io.options import ReadOptions
from segviz.io.writing import Placement
from segviz.runs.plan import get_versions
from segviz.runs.serialisation import to_plain
from segviz.scoring.pair import Pair
from segviz.viz.overlays import OUTCOME_CODES
from segviz.viz.palette import CATEGORIES, parse_colour

if TYPE_CHECKING:
    from segviz.results import Results

_COLOURS = {
    outcome: CATEGORIES[code].colour if code else "#000000"
    for outcome, code in OUTCOME_CODES.items()
}
LEGEND = ", ".join(f"{each.value} {each.word}" for each in Outcome if each)
_TITLE = f"segviz errors: {LEGEND}"  # NIfTI has room for 79 letters
_SUFFIXES = ".nii.gz", ".nii", ".png"
_LONGEST_NAME = 60  # letters, of up to four bytes each


@dataclass(frozen=True)
class ErrorMap:
    """The errors on some labels of a case that was read with ``options``."""

    case: Case
    labels: Sequence[int]
    options: ReadOptions
    model: str = ""

    @property
    def suffix(self) -> str:
        """That of the format which suits the reference."""
        return ".png" if Placement.of(self.case).is_picture else ".nii.gz"

    def encode(self, suffix: str) -> bytes:
        placement, outcomes = Placement.of(self.case), classify_voxels(self.case, self.labels)
        comment = json.dumps(self._describe())
        if suffix == ".png":
            palette = [parse_colour(_COLOURS[each]) for each in Outcome]
            return placement.encode_png(outcomes, palette, _TITLE, comment)
        content = placement.encode_nifti(outcomes, _TITLE, comment)
        return bytes(igzip.compress(content, mtime=0)) if suffix == ".nii.gz" else content

    def save(self, path: Path) -> None:
        """No file is ever replaced, so that a slip of the hand cannot cost a mask."""
        suffix = next((each for each in _SUFFIXES if path.name.lower().endswith(each)), None)
        if suffix is None:
            raise InputError(f"{path} must end in one of {', '.join(_SUFFIXES)}.")
        content = self.encode(suffix)
        try:
            with path.open("xb") as stream:
                stream.write(content)
        except FileExistsError:
            raise InputError(
                f"{path} exists, and an error map replaces no file. Choose another name."
            ) from None
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None

    def _describe(self) -> dict[str, Any]:
        """Error maps get passed around, so this holds no folder and nothing from a header."""
        case, settings = self.case, self.options.to_settings()
        for name in {"roi", "names", "aliases"} & settings.keys():  # a path, or a whole table
            settings[name] = True
        if not case.prediction.maps:
            del settings["threshold"]
        return {
            "segviz": get_versions()["segviz"],
            "values": {each.value: each.word for each in Outcome},
            "reference": PurePath(case.reference.source).name,
            "prediction": PurePath(case.prediction.source).name,
            **({"model": self.model} if self.model else {}),
            "labels": {label: case.name(label) for label in self.labels},
            "settings": to_plain(settings),
        }


def save_error_map(pair: Pair, path: str | os.PathLike[str], *, all_labels: bool = False) -> None:
    """Write which voxels were agreed, missed and spurious, on the grid of the reference's file.

    The values are 0 for the background, 1 for agreed, 2 for missed, 3 for spurious, 4 for a wrong
    label and 5 for ignored.

    Parameters
    ----------
    pair : Pair
        The label whose errors to write.
    path : path
        A new file that ends in ``.nii.gz`` or ``.nii``, or for 2D masks in ``.png``.
    all_labels : bool
        Whether to write all labels of the pair's masks at once. Only then does 4 occur, where the
        two masks have different labels.

    Raises
    ------
    InputError
        If the file exists. No file is replaced.

    Examples
    --------
    >>> import numpy as np
    >>> import segviz as sv
    >>> from PIL import Image
    >>> sv.save_error_map(sv.Pair([[1, 1], [0, 0]], [[1, 0], [1, 0]]), "errors.png")
    >>> np.asarray(Image.open("errors.png")).tolist()
    [[1, 2], [3, 0]]
    """
    labels = pair.case.classes if all_labels else (pair.label,)
    ErrorMap(pair.case, labels, pair.read_options).save(Path(path))


def save_error_maps(
    results: "Results", folder: str | os.PathLike[str], progress: Progress = ignore_progress
) -> list[Path]:
    """Write one error map of all labels for each model and case that has scores.

    Parameters
    ----------
    results : Results
        The run. Its masks are read again, and must not have changed. Of an :class:`Evaluator`'s
        results, only the kept cases are written.
    folder : path
        A new or empty folder. It gets a folder for each model, with a PNG for each case that is a
        picture and a NIfTI file for each other case. See :func:`save_error_map` for the values.
    progress : callable, optional
        As in :func:`evaluate`.

    Returns
    -------
    list of pathlib.Path
        The files, in the order of the table.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.evaluate({"a": [[1, 1], [0, 0]]}, {"unet": {"a": [[1, 0], [1, 0]]}})
    >>> [path.as_posix() for path in sv.save_error_maps(results, "errors")]
    ['errors/unet/a.png']
    """
    require_empty_folder(Path(folder))
    scored = results.table[results.table["status"] != "failed"]
    keys = list(dict.fromkeys(zip(scored["model"], scored["case"], strict=True)))
    keys = [key for key in keys if key not in results._plan.dropped]
    if changed := [case for model, case in results.changed() if (model, case) in keys]:
        raise InputError(f"The files of {changed[0]} have changed or gone since they were scored.")
    short = results.info.provenance.shorten_models()
    folders = dict(_name_files(short.get(model, model) for model in results.info.segmenters))
    stems, paths = dict(_name_files(dict.fromkeys(scored["case"]))), []
    for done, (model, case) in enumerate(keys):
        progress(done / len(keys), f"Writing the error map of {case}")
        opened, name = results.open_case(case, model, with_image=False), short.get(model, model)
        error_map = ErrorMap(opened.case, opened.case.classes, opened.read_options, name)
        path = Path(folder, folders[name], stems[case] + error_map.suffix)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{path.parent} cannot be made: {error.strerror}.") from None
        error_map.save(path)
        paths.append(path)
    return paths


def require_empty_folder(folder: Path) -> None:
    """Error maps must neither land among masks, nor beside older maps that would look current."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder. Choose a new one for the error maps.")


def _name_files(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Give each name a file name of its own, which cannot lead out of the folder."""
    taken = set()
    for name in names:
        plain = re.sub(r"[^\w.+ -]+", "_", name)[:_LONGEST_NAME].strip(". ") or "_"
        stem, repeats = plain, 1
        while stem.casefold() in taken:
            repeats += 1
            stem = f"{plain}-{repeats}"
        taken.add(stem.casefold())
        yield name, stem
