"""A NIfTI header can place its voxels twice, by the sform and by the qform.

SimpleITK 2.6 follows the sform where its code is 1, and otherwise the qform. It writes what it
followed into both forms.
"""

import nibabel
import numpy as np
import pytest

import segviz as sv
from segviz.io.arrays import convert, load_raster, save_raster

MASK = np.zeros((10, 12, 8), np.uint8)
MASK[1:4, 2:7, 1:3] = 1


def make_qform(spacing, origin=(30, 40, -20)):
    qform = np.diag([-spacing[0], -spacing[1], spacing[2], 1.0])
    qform[:3, 3] = origin
    return qform


def write(path, qform, sform, sform_code=1):
    image = nibabel.Nifti1Image(MASK, None)
    image.set_qform(qform, 1)
    image.set_sform(sform, sform_code)
    image.to_filename(path)
    return path


def score_both_ways(first, second):
    return [
        sv.score(*pair, "dice").table["dice"].item() for pair in ((first, second), (second, first))
    ]


@pytest.mark.parametrize("spacing", [(0.8, 0.8, 3), (1, 1, 1)])
@pytest.mark.parametrize("sform_code", [1, 2, 4])
@pytest.mark.parametrize("followed", ["qform", "sform"])
def test_a_prediction_may_follow_either_form(tmp_path, spacing, sform_code, followed):
    qform = make_qform(spacing)
    reference = write(tmp_path / "a.nii", qform, np.eye(4), sform_code)
    kept = qform if followed == "qform" else np.diag([*spacing, 1])
    prediction = write(tmp_path / "b.nii", kept, kept)
    assert score_both_ways(reference, prediction) == [1, 1]
    assert score_both_ways(nibabel.load(reference), prediction) == [1, 1]
    assert sv.load(reference).grid.spacing == pytest.approx(spacing)


def test_an_unset_sform_does_not_mirror_the_prediction(tmp_path):
    qform = make_qform((2, 2, 3), origin=(18, 22, 0))  # the same box as the sform's, mirrored
    reference = write(tmp_path / "a.nii", qform, np.eye(4), sform_code=2)
    assert score_both_ways(reference, write(tmp_path / "b.nii", qform, qform)) == [1, 1]


def test_a_prediction_that_follows_neither_form_is_refused(tmp_path):
    reference = write(tmp_path / "a.nii", make_qform((2, 2, 3)), np.eye(4), sform_code=2)
    elsewhere = make_qform((2, 2, 3), origin=(34, 40, -20))
    with pytest.raises(sv.InputError, match="grids differ"):
        sv.score(reference, write(tmp_path / "b.nii", elsewhere, elsewhere))


def test_a_saved_image_keeps_both_forms(tmp_path):
    qform = make_qform((1, 1, 1))
    reference = nibabel.load(write(tmp_path / "a.nii", qform, np.eye(4), sform_code=2))
    image = nibabel.Nifti1Image(MASK, reference.affine, reference.header)
    save_raster(convert(image), tmp_path / "a.npz")
    saved = load_raster(tmp_path / "a.npz")
    assert score_both_ways(saved, write(tmp_path / "b.nii", qform, qform)) == [1, 1]
