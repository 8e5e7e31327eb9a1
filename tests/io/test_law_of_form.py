"""The same masks give the same scores in any file format, type or layout of channels."""

import numpy as np
import pytest
import tifffile

import segviz as sv
from tests.io.writers import metaimage, npz
from tests.support import blobs, lps_nrrd, nifti, npy, picture

METRICS = ["dice", "hd95", "assd"]
PALETTE = [[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 128, 0], [0, 0, 128], [128, 0, 128]]


def encode(labels, classes, axis, kind):
    return np.moveaxis(np.eye(classes, dtype=kind)[labels], -1, axis)


def tiff(path, array):
    tifffile.imwrite(path, array, photometric="minisblack")
    return path


# A form takes a path without a suffix, the labels, and the number of classes.
FORMS = {
    **{
        kind: lambda p, m, c, kind=kind: m.astype(kind)
        for kind in ("uint8", "int8", "uint16", ">i4", "int64", "float16", "float64")
    },
    "Fortran order": lambda p, m, c: np.asfortranarray(m),
    "batch of one": lambda p, m, c: m[None, None],
    "trailing channel": lambda p, m, c: m[..., None],
    "one-hot first": lambda p, m, c: encode(m, c, 0, bool),
    "one-hot last": lambda p, m, c: encode(m, c, -1, np.uint8),
    "one-hot of 255": lambda p, m, c: 255 * encode(m, c, 0, np.uint8),
    "one-hot in a batch": lambda p, m, c: encode(m, c, 0, np.int64)[None],
    "softmax first": lambda p, m, c: 0.8 * encode(m, c, 0, np.float16) + 0.2 / c,
    "softmax last": lambda p, m, c: (0.8 * encode(m, c, -1, float) + 0.2 / c)[None],
    "npy": lambda p, m, c: npy(p.with_suffix(".npy"), m),
    "one-hot npz": lambda p, m, c: npz(p.with_suffix(".npz"), encode(m, c, 0, np.float32)),
}
FLAT_FORMS = {
    "png": lambda p, m, c: picture(p.with_suffix(".png"), m),
    "palette": lambda p, m, c: picture(p.with_suffix(".png"), m, palette=PALETTE),
    "RGB png": lambda p, m, c: picture(p.with_suffix(".png"), m, "RGB"),
    "tiff": lambda p, m, c: tiff(p.with_suffix(".tif"), m),
    "one-hot tiff": lambda p, m, c: tiff(p.with_suffix(".tif"), encode(m, c, 0, np.uint8)),
    "one-hot tiff, last": lambda p, m, c: tiff(p.with_suffix(".tif"), encode(m, c, -1, "f4")),
    "OpenCV": lambda p, m, c: np.stack([m] * 3, -1),
    "OpenCV as floats": lambda p, m, c: np.stack([m] * 3, -1).astype(np.float32),
}
VOLUME_FORMS = {
    "NIfTI": lambda p, m, c: nifti(p.with_suffix(".nii.gz"), m),
    "one-hot NIfTI": lambda p, m, c: nifti(p.with_suffix(".nii"), encode(m, c, -1, np.uint8)),
    "NRRD": lambda p, m, c: lps_nrrd(p.with_suffix(".nrrd"), m),
    "MetaImage": lambda p, m, c: metaimage(p.with_suffix(".mha"), m, np.eye(4)),
}


def draw_labels(rng, shape, classes):
    labels = np.zeros(shape, np.uint8)
    for label in range(1, classes):
        labels[blobs(rng, shape, share=0.15)] = label
    return labels


def measure(reference, prediction):
    table = sv.score(reference, prediction, METRICS).table
    return table[["label", *METRICS]].to_numpy(float)


@pytest.mark.parametrize("seed", range(12))
def test_the_form_does_not_matter(tmp_path, seed):
    rng = np.random.default_rng(seed)
    is_flat, classes = seed % 2, int(rng.integers(2, 6))
    shape = tuple(rng.integers(8, 20, 2 if is_flat else 3))
    if seed % 3 == 0:  # where a transposition would go unnoticed
        shape = shape[:1] * len(shape)
    reference, prediction = (draw_labels(rng, shape, classes) for _ in range(2))
    if seed % 4 == 3 or seed % 6 == 2:
        prediction[:] = 0
    elif seed % 6 == 4 or seed == 5:
        reference[:] = 0
    expected = measure(reference, prediction)
    # Dice by its definition shows that the plain form itself is read rightly.
    sides = [(reference == label, prediction == label) for label in range(1, classes)]
    dice = [2 * (one & other).sum() / (one.sum() + other.sum()) for one, other in sides]
    np.testing.assert_allclose(expected[:, 1], dice)

    forms = FORMS | (FLAT_FORMS if is_flat else VOLUME_FORMS)
    pairs = [*zip(forms, forms, strict=True), *zip(forms, rng.permutation([*forms]), strict=True)]
    for first, second in pairs:
        found = measure(
            forms[first](tmp_path / "reference", reference, classes),
            forms[second](tmp_path / "prediction", prediction, classes),
        )
        np.testing.assert_allclose(found, expected, err_msg=f"{first} against {second}")
