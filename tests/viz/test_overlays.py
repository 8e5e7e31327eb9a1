import numpy as np
import pytest

import segviz as sv
from segviz.core import boxes
from segviz.core.grid import Grid
from segviz.viz import overlays
from segviz.viz.palette import Code
from segviz.viz.planes import find_world_steps, list_planes
from segviz.viz.section import Section
from segviz.viz.tau_stops import list_tau_stops
from tests.support import boxed, random_pair


def summed_over_slices(pair, plane, total_on):
    slices = 1 if plane.normal is None else pair.grid.shape[plane.normal]
    return {code: sum(total_on(index, code) for index in range(slices)) for code in Code}


@pytest.mark.parametrize("seed", range(6))
def test_each_score_is_rebuilt_from_its_overlay_in_every_plane(seed):
    reference, prediction, spacing = random_pair(seed)
    pair = sv.Pair(reference, prediction, spacing=spacing)
    skeletons, surfaces = (
        overlays.mark_skeletons(pair, sv.ClDice()),
        overlays.mark_surfaces(pair.surfaces, 1.5),
    )
    for plane in list_planes(pair.grid):

        def drawn(index, code, plane=plane):
            filled = Section.of(pair, plane, index).cut_overlap().get(code, np.zeros(1)).sum()
            return filled + sum(
                m.cut_slice(plane.normal, index).total(code) for m in (skeletons, surfaces)
            )

        n = summed_over_slices(pair, plane, drawn)
        dice = 2 * n[Code.AGREED] / (2 * n[Code.AGREED] + n[Code.MISSED] + n[Code.SPURIOUS])
        found = n[Code.REFERENCE_COVERED] / (
            n[Code.REFERENCE_COVERED] + n[Code.REFERENCE_UNCOVERED]
        )
        right = n[Code.PREDICTION_COVERED] / (
            n[Code.PREDICTION_COVERED] + n[Code.PREDICTION_UNCOVERED]
        )
        within = n[Code.REFERENCE_WITHIN] + n[Code.PREDICTION_WITHIN]
        beyond = n[Code.REFERENCE_BEYOND] + n[Code.PREDICTION_BEYOND]
        assert dice == pytest.approx(sv.Dice()(pair).value)
        assert 2 * found * right / (found + right) == pytest.approx(sv.ClDice()(pair).value)
        assert within / (within + beyond) == pytest.approx(sv.SurfaceDice(1.5)(pair).value)


@pytest.mark.parametrize("axis", range(3))
def test_an_element_is_drawn_where_it_touches_its_own_mask(axis):
    reference, prediction, _ = random_pair(1)
    surface, padded = sv.Pair(reference, prediction).surfaces.reference, np.pad(reference, 1)
    for corner, index in zip(surface.corners, surface.slices(axis), strict=True):
        around = [slice(at, at + 2) for at in corner]
        assert corner[axis] - index in (0, 1)
        around[axis] = index + 1
        assert padded[tuple(around)].any()


@pytest.mark.parametrize("seed", range(4))
def test_the_band_holds_the_centres_within_tau_of_the_faces(seed):
    mask, _, spacing = random_pair(seed)
    mask = mask[(slice(9),) * mask.ndim]
    pair, padded = sv.Pair(mask, mask, spacing=spacing), np.pad(mask, 1)
    expected = np.zeros(mask.shape, bool)
    for voxel in np.ndindex(mask.shape):
        opposite = np.argwhere(padded != mask[voxel]) - 1
        gaps = np.maximum(abs(opposite - voxel) - 0.5, 0) * spacing
        expected[voxel] = np.linalg.norm(gaps, axis=1).min() <= 1.3
    assert (
        overlays.find_tau_band(pair.reference, pair.grid, boxes.whole(mask.shape), 1.3) == expected
    ).all()


def test_a_volume_opens_on_its_worst_slice():
    reference = boxed((9, 8, 8), np.s_[1:8, 2:6, 2:6])
    pair = sv.Pair(reference, reference - boxed((9, 8, 8), (2, 2, 2), np.s_[6, 2:4, 2]))
    assert Section.of(pair, list_planes(pair.grid)[0]).index == 6


@pytest.mark.parametrize(
    ("columns", "spacing", "first"),
    [
        (np.eye(3), (1, 1, 1), ("axial", 2, 1, 0, True, True, "ALPR")),
        (np.diag([-1, -1, 1]), (1, 1, 5), ("axial", 2, 1, 0, False, False, "ALPR")),
        (
            [[0, 0, 1], [-1, 0, 0], [0, -1, 0]],
            (1, 1, 3),
            ("sagittal", 2, 1, 0, False, False, "SPIA"),
        ),
        (np.eye(3), (1, 4, 1), ("coronal", 1, 2, 0, True, True, "SLIR")),
    ],
)
def test_planes_follow_the_radiological_convention(columns, spacing, first):
    affine = np.eye(4)
    affine[:3, :3] = np.multiply(columns, spacing)
    assert tuple(vars(list_planes(sv.Grid((4, 4, 4), spacing, "mm", affine))[0]).values()) == first


@pytest.mark.parametrize("step", [0.0001, 0.07, 1, 5])
def test_the_tau_stops_rise_from_zero_past_the_far_surface(step):
    far = boxed((20, 400), np.s_[2:6, 2:6]), boxed((20, 400), np.s_[2:6, 390:394])
    stops = list_tau_stops(sv.Pair(*far, spacing=step))
    assert stops[0] == 0
    assert (np.diff(stops) > 0).all()
    assert 388 * step <= stops[-1] < 450 * step


def test_a_volume_without_orientation_looks_from_the_front_as_its_slices_do():
    steps = find_world_steps(Grid((4, 5, 6), (3.0, 2.0, 1.0)))
    # From the front, the patient's left is to the right, the feet are down and the back is away.
    assert steps.T.tolist() == [[0, -3, 0], [0, 0, -2], [-1, 0, 0]]


def test_all_labels_at_once_tell_a_wrong_label_from_a_miss():
    case = sv.Pair([[0, 1, 1, 1, 0, 9]] * 2, [[0, 1, 0, 2, 2, 1]] * 2, 1, ignore=9).case
    assert overlays.encode_all_labels(case, boxes.whole((2, 6)))[0].tolist() == [
        Code.NOTHING,
        Code.AGREED,
        Code.MISSED,
        Code.CONFUSED,
        Code.SPURIOUS,
        Code.IGNORED,
    ]


def test_a_volume_opens_where_the_boundary_strays_and_not_on_a_thin_rim():
    reference = np.pad(np.ones((9, 20, 20), bool), 10)
    prediction = reference.copy()
    prediction[12, 9, 10:30] = prediction[16, 20, 30:38] = True
    pair = sv.Pair(reference, prediction)
    codes = overlays.encode_overlap(pair, pair.box)
    errors = overlays.count_errors_by_slice(pair.grid, codes, pair.box)[0]
    assert overlays.find_worst_slice(errors, pair.box[0]) == 12
    assert overlays.find_telling_slice(pair, errors, 0) == 16
