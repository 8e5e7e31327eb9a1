"""Scenes and file writers that several test modules use."""

import os
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import segviz as sv

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_data"


def need(condition, reason):
    """Skip for want of something optional; in CI nothing is optional."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def boxed(shape, *boxes, value=1):
    mask = np.zeros(shape, np.uint8)
    for box in boxes:
        mask[box] = value
    return mask


def blobs(rng, shape, sigma=1.5, share=0.3):
    field = ndimage.gaussian_filter(rng.standard_normal(shape), sigma)
    return field > np.quantile(field, 1 - share)


def random_pair(seed):
    """Two overlapping masks and a spacing; 2D for even seeds and 3D for odd ones."""
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(9, 22, 2 + seed % 2))
    reference = blobs(rng, shape)
    prediction = np.roll(reference, 1, 0) ^ blobs(rng, shape, share=0.08)
    return reference, prediction, tuple(rng.uniform(0.3, 3, len(shape)).tolist())


def row(reference, prediction, metrics="dice", **options):
    """The only row of a result."""
    (only,) = sv.score(reference, prediction, metrics, **options).table.to_dict("records")
    return only


def by_label(reference, prediction, metric="dice", **options):
    table = sv.score(reference, prediction, metric, **options).table
    return dict(zip(table["label"], table[metric], strict=True))


def picture(path, array, mode=None, palette=None, **options):
    image = Image.fromarray(np.asarray(array))
    if palette is not None:
        image.putpalette(np.ravel(palette).tolist())
    (image.convert(mode) if mode else image).save(path, **options)
    return path


def nifti(path, array, affine=(1, 1, 1), unit="mm", kind=nibabel.Nifti1Image):
    image = kind(array, np.diag([*affine, 1.0]) if len(affine) == 3 else np.asarray(affine, float))
    image.header.set_xyzt_units(unit)
    image.to_filename(path)
    return path


def lps_nrrd(path, array, affine=(1, 1, 1), **fields):
    """``affine`` is RAS, as for :func:`nifti`."""
    affine = np.diag([*affine, 1.0]) if len(affine) == 3 else np.asarray(affine, float)
    lps = np.diag([-1, -1, 1, 1]) @ affine
    directions = np.vstack([np.full((array.ndim - 3, 3), np.nan), lps[:3, :3].T])
    header = {"space": "left-posterior-superior", "space directions": directions}
    nrrd.write(str(path), array, header | {"space origin": lps[:3, 3]} | fields)
    return path


def npy(path, array):
    np.save(path, array)
    return path


def folders(root, cases, suffix=".npy"):
    """``cases`` maps names to a reference and predictions, any of which may be None."""
    sides = max(map(len, cases.values()))
    paths = [root / name for name in ("labels", "unet", "swin")[:sides]]
    write = {".npy": npy, ".png": picture, ".nii": nifti}[suffix]
    for side, folder in enumerate(paths):
        folder.mkdir(parents=True, exist_ok=True)
        for name, masks in cases.items():
            if masks[side] is not None:
                write(folder / f"{name}{suffix}", masks[side])
    return paths
