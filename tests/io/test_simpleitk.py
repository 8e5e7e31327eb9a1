"""SimpleITK's images. The stand-in answers as SimpleITK 2.6 does, which is no dependency."""

import sys
from dataclasses import dataclass
from types import SimpleNamespace

import nibabel
import numpy as np
import pytest

from tests.support import boxed, by_label, nifti, row


@dataclass
class Image:
    array: np.ndarray
    spacing: tuple

    def __post_init__(self):
        self.GetSpacing = lambda: self.spacing
        self.GetOrigin = lambda: (0.0,) * len(self.spacing)
        self.GetDirection = lambda: tuple(np.eye(len(self.spacing)).ravel())


@pytest.fixture(autouse=True)
def simpleitk(monkeypatch):
    module = SimpleNamespace(GetArrayFromImage=lambda image: image.array.copy())
    monkeypatch.setitem(sys.modules, "SimpleITK", module)


@pytest.mark.parametrize("shape", [(9, 9), (9, 12), (9, 9, 9), (7, 9, 12)])
def test_an_image_equals_its_own_array(shape):
    array = boxed(shape, np.s_[1:3, 2:8])
    image = Image(array, (1.0,) * len(shape))
    assert by_label(image, array) == by_label(array, image) == {1: 1}
    assert by_label(nibabel.Nifti1Image(array, np.eye(4)), array) == {1: 1}


def test_an_image_keeps_its_spacing_and_its_place(tmp_path):
    array = boxed((9, 9, 9), np.s_[1:3, 2:8, 4:5])
    image = Image(array, (1.0, 2.0, 5.0))
    assert row(image, np.roll(array, 1, 0), "hd")["hd"] == 5
    assert by_label(nifti(tmp_path / "a.nii", array.T, (-1, -2, 5)), image) == {1: 1}


def test_the_components_of_an_image_are_classes_or_colours():
    mask = boxed((9, 9), np.s_[1:3, 2:8])
    for components in ([1 - mask, mask], [255 * mask] * 3):
        assert by_label(Image(np.stack(components, -1), (1.0, 1.0)), mask) == {1: 1}
