"""Synthetic cases on disk."""

import os
from pathlib import Path

import nibabel
import numpy as np

from benchmarks.phantom import SPACING, abdomen


def write_ct(folder: Path, shape: tuple[int, int, int], labels: int) -> list[Path]:
    """A reference, a prediction and a noisy image, as compressed NIfTI."""
    reference, prediction = abdomen(shape, labels)
    image = np.random.default_rng(0).integers(-20, 20, shape, np.int16) + reference % 9 * np.int16(
        25
    )
    image[:, :40] = -1000
    paths = [folder / f"{name}.nii.gz" for name in ("reference", "prediction", "image")]
    for path, array in zip(paths, (reference, prediction, image), strict=True):
        nibabel.Nifti1Image(array.T, np.diag([*SPACING[::-1], 1])).to_filename(path)
    return paths


def write_cohort(folder: Path, files: list[Path], cases: int) -> list[Path]:
    """One folder per file, with that many links to it."""
    folders = [folder / f"{path.name.partition('.')[0]}_{cases}" for path in files]
    for target, path in zip(folders, files, strict=True):
        target.mkdir()
        for case in range(cases):
            os.link(path, target / f"case_{case:04}{''.join(path.suffixes)}")
    return folders
