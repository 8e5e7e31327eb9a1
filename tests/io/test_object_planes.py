"""Stacks with one plane per object raise a question, and volumes do not."""

import nibabel
import numpy as np
import pytest
import tifffile
from scipy import ndimage

import segviz as sv
from segviz.core.errors import AmbiguityError
from segviz.io.decode.object_planes import has_unrelated_planes
from tests.metrics.test_objects import COUNTS, score
from tests.support import blobs, boxed, nifti

# Three cells. The prediction has the first two, in other planes, and one elsewhere.
CELLS = [boxed((40, 40), np.s_[y : y + 6, x : x + 6]) for y in (2, 20) for x in (2, 20)]
REFERENCE, PREDICTION = np.stack(CELLS[:3]), np.stack([CELLS[3], *CELLS[:2]])


def count(*masks, **options):
    row = score(*masks, **options)
    return [row[name] for name in COUNTS]


def list_answers(*masks):
    with pytest.raises(AmbiguityError, match="share no pixel") as question:
        score(*masks)
    return [each.value for each in question.value.remedies]


@pytest.mark.parametrize(("axis", "stack", "volume"), [(0, "CHW", "DHW"), (-1, "HWC", "HWD")])
@pytest.mark.parametrize("padding", [0, 5])
def test_each_answer_gives_its_own_counts(axis, stack, volume, padding):
    padded = (np.pad(x, [(0, padding), (0, 0), (0, 0)]) for x in (REFERENCE, PREDICTION))
    masks = [np.moveaxis(x, 0, axis).astype(bool) for x in padded]
    assert list_answers(*masks) == [stack, volume]
    assert count(*masks, axes=stack) == [2, 1, 1]
    assert count(*masks, axes=volume) == [0, 3, 3]  # no cell is in the same slice in both


def test_in_a_cohort_of_tiff_pages_the_case_fails_with_the_question(tmp_path):
    for side, stack in (("labels", REFERENCE), ("unet", PREDICTION)):
        (tmp_path / side).mkdir()
        tifffile.imwrite(tmp_path / side / "a.tif", stack, photometric="minisblack")
    table = sv.evaluate(tmp_path / "labels", tmp_path / "unet", instances=True).table
    assert list(table["status"]) == ["failed"]
    assert "If each plane is one object" in table["notes"][0]


def test_a_few_objects_may_overlap():
    stack = np.stack([np.roll(CELLS[0], 3, 0), *CELLS])
    assert list_answers(stack, stack) == ["CHW", "DHW"]


def test_nothing_is_asked_about_a_scan_or_about_classes(tmp_path):
    scans = nifti(tmp_path / "a.nii", REFERENCE), nifti(tmp_path / "b.nii", PREDICTION)
    assert count(*scans) == [0, 3, 3]
    assert list(sv.score(REFERENCE, PREDICTION, "dice").table["dice"]) == [0]


def test_lesions_of_one_slice_each_are_a_volume():
    lesions = np.stack([CELLS[0], 0 * CELLS[0], CELLS[1], CELLS[2], 0 * CELLS[0]])
    assert count(lesions, lesions) == [3, 0, 0]


@pytest.mark.parametrize("seed", range(10))
def test_random_solids_are_volumes(seed):
    rng = np.random.default_rng(seed)
    solids = blobs(rng, (rng.integers(2, 12), 24, 24), share=rng.uniform(0.02, 0.5))
    assert not any(has_unrelated_planes(solids, axis) for axis in (0, -1))


def test_real_masks_are_volumes_even_when_cropped_to_one_structure(real_data):
    for name in ("abdomen/example_seg.nii.gz", "spine/ref.nii.gz"):
        mask = np.asarray(nibabel.load(real_data / name).dataobj).astype(int)
        for label, box in enumerate(ndimage.find_objects(mask), 1):
            if box:
                assert not any(has_unrelated_planes(mask[box] == label, x) for x in (0, -1))
