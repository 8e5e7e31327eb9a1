"""What a sample holds, and how it is written to disk."""

import csv
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from nibabel.nifti1 import Nifti1Image
from PIL import Image

from .grid import Array, Grid


@dataclass(frozen=True)
class Sample:
    id: str
    title: str
    description: str
    names: Sequence[str]  # of labels 1, 2, ...
    label: int
    tau: str
    grid: Grid
    reference: Array
    prediction: Array
    image: Array
    reading: Mapping[str, object] = field(default_factory=dict)  # options that the files need


def write_sample(sample: Sample, root: Path) -> dict[str, object]:
    """Write the three files of a sample and return its catalogue entry."""
    (root / sample.id).mkdir(exist_ok=True)
    paths = {}
    for role in ("reference", "prediction", "image"):
        stem, data = root / sample.id / role, getattr(sample, role)
        if len(sample.grid.shape) == 3:
            path = write_volume(stem, data, sample.grid)
        else:
            path = write_picture(stem.with_suffix(".jpg" if data.ndim == 3 else ".png"), data)
        paths[role] = path.relative_to(root).as_posix()
    return {
        "id": sample.id,
        "title": sample.title,
        "description": sample.description,
        **paths,
        "names": {str(label): name for label, name in enumerate(sample.names, start=1)},
        "label": sample.label,
        "tau": sample.tau,
        **({"reading": sample.reading} if sample.reading else {}),
    }


def write_picture(path: Path, data: Array) -> Path:
    """Write an 8-bit picture in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(data.clip(0, 255).astype(np.uint8)).save(path, quality=92, optimize=True)
    return path


def write_volume(stem: Path, data: Array, grid: Grid) -> Path:
    affine = np.diag([*grid.spacing, 1])
    affine[:3, 3] = grid.origin
    volume = Nifti1Image(data, affine)
    volume.set_sform(affine, code="scanner")
    volume.set_qform(affine, code="scanner")
    volume.header.set_xyzt_units("mm")
    path = stem.with_suffix(".nii.gz")
    path.write_bytes(gzip.compress(volume.to_bytes(), mtime=0))
    return path


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
