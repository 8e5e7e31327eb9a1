"""The synthetic samples that come with segviz, wherever it is installed."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segviz.core.arrays import Array
from segviz.core.errors import InputError
from segviz.io.match.images import read_image
from segviz.ui.resources import find_bundled

__all__ = [
    "Sample",
    "SampleCohort",
    "abdomen",
    "airways",
    "attention",
    "cardiac",
    "cells",
    "cultures",
    "probability",
    "radiotherapy",
    "touching",
    "vessels",
]


@dataclass(frozen=True)
class Sample:
    """The files of one synthetic case.

    Attributes
    ----------
    reference, prediction, image : pathlib.Path
        The two masks, and the scan or photograph.
    options : dict
        The reading options that the masks need, and the names of their labels.
    tau : str
        Tolerances that suit the labels.
    description : str
        What the sample shows.

    Examples
    --------
    >>> import segviz as sv
    >>> sample = sv.data.cells()
    >>> sv.score(*sample.masks, "dice", **sample.options).table["name"].tolist()
    ['cytoplasm', 'nucleus', 'nucleolus']
    """

    reference: Path
    prediction: Path
    image: Path
    options: dict[str, Any]
    tau: str
    description: str

    @property
    def masks(self) -> tuple[Path, Path]:
        """The reference and the prediction."""
        return self.reference, self.prediction

    def read_arrays(self) -> tuple[Array, Array, Array]:
        """Read the reference, the prediction and the image as stored, without their spacing."""
        if self.image.is_dir():
            raise InputError("Contours have no array. Read them with load(path, image=...).")
        reference, prediction, image = (read_image(x).array for x in (*self.masks, self.image))
        return reference.copy(), prediction.copy(), image.copy()  # which the caller may change


@dataclass(frozen=True)
class SampleCohort:
    """The folders of many synthetic cases.

    Attributes
    ----------
    reference, image : pathlib.Path
        The folders of the references and of the images.
    predictions : dict
        Each model's folder, by its name.
    options : dict
        The reading options that the masks need, and the names of their labels.
    manifest : pathlib.Path or None
        A table with further columns for each case.

    Examples
    --------
    >>> import segviz as sv
    >>> cohort = sv.data.cardiac()
    >>> sv.evaluate(cohort.reference, cohort.predictions, "dice", **cohort.options).info.models
    ['unet', 'swin']
    """

    reference: Path
    predictions: dict[str, Path]
    image: Path
    options: dict[str, Any]
    manifest: Path | None = None


def abdomen() -> Sample:
    """Give a CT with 5 mm slices and nine labels."""
    return _find_sample("abdomen")


def airways() -> Sample:
    """Give an airway tree whose prediction misses distal branches."""
    return _find_sample("airways")


def attention() -> Sample:
    """Give a chest film with a 14×14 attention map."""
    return _find_sample("attention")


def cells() -> Sample:
    """Give a stained smear with three classes."""
    return _find_sample("cells")


def probability() -> Sample:
    """Give the retinal vessels with a probability map as their prediction."""
    return _find_sample("probability")


def radiotherapy() -> Sample:
    """Give two DICOM structure sets on their CT. Reading them needs the extra ``dicom``."""
    return _find_sample("radiotherapy")


def touching() -> Sample:
    """Give touching cells, each with its own number."""
    return _find_sample("touching")


def vessels() -> Sample:
    """Give retinal vessels whose prediction misses thin branches."""
    return _find_sample("vessels")


def cardiac() -> SampleCohort:
    """Give cardiac MR slices with the predictions of two models, ``unet`` and ``swin``."""
    folder = find_bundled("sample_data") / "cohort"
    return SampleCohort(
        folder / "labels",
        {name: folder / name for name in ("unet", "swin")},
        folder / "images",
        {"spacing": 1.4, "names": folder / "dataset.json"},
        folder / "manifest.csv",
    )


def cultures() -> SampleCohort:
    """Give touching cells with the predictions of two models, ``merging`` and ``separating``."""
    folder = find_bundled("sample_data") / "cultures"
    return SampleCohort(
        folder / "labels",
        {name: folder / name for name in ("merging", "separating")},
        folder / "images",
        {"instances": True, "names": {1: "cells"}},
    )


def _find_sample(name: str) -> Sample:
    folder = find_bundled("sample_data")
    entries = json.loads((folder / "samples.json").read_text(encoding="utf-8"))
    entry = next(each for each in entries if each["id"] == name)
    options = entry.get("reading", {})
    if entry["names"]:
        options["names"] = {int(label): text for label, text in entry["names"].items()}
    reference, prediction, image = (folder / entry[x] for x in ("reference", "prediction", "image"))
    return Sample(reference, prediction, image, options, entry["tau"], entry["description"])
