"""The rasteriser, against hand counts and against Shapely."""

import numpy as np
import pytest
import shapely

from segviz.core import boxes
from segviz.core.errors import InputError
from segviz.core.polygons import fill_polygons, measure_share_outside

SHAPE = 20, 26


def fill(rings, shape=SHAPE):
    return fill_polygons([np.array(x, float) for x in rings], shape).mask(boxes.whole(shape))


def square(low, high):
    return [(low, low), (low, high), (high, high), (high, low)]


def draw_star(rng, is_on_lattice):
    """A polygon that does not cross itself, and may reach beyond the picture."""
    while True:
        angles = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(3, 12)))
        radii = rng.uniform(1, 14, (len(angles), 1))
        ring = rng.uniform(0, 22, 2) + radii * np.c_[np.cos(angles), np.sin(angles)]
        ring = np.rint(2 * ring) / 2 if is_on_lattice else ring
        if shapely.Polygon(ring).is_valid:
            return ring


@pytest.mark.parametrize("is_on_lattice", [False, True])
def test_the_pixels_are_those_whose_centres_shapely_finds_inside(is_on_lattice):
    rng, centres = np.random.default_rng(0), np.indices(SHAPE)
    for _ in range(150):
        ring = draw_star(rng, is_on_lattice)
        assert (fill([ring]) == shapely.intersects_xy(shapely.Polygon(ring), *centres)).all()


def test_rings_combine_by_the_even_odd_rule():
    rng, centres = np.random.default_rng(1), np.indices(SHAPE)
    for _ in range(40):
        rings = [draw_star(rng, False) for _ in range(3)]
        count = sum(shapely.contains_xy(shapely.Polygon(x), *centres).astype(int) for x in rings)
        assert (fill(rings) == (count % 2 == 1)).all()


def test_turning_the_picture_turns_the_pixels_even_where_centres_lie_on_the_outline():
    rng = np.random.default_rng(2)
    for _ in range(60):
        ring = rng.integers(-2, 24, (7, 2))  # it may cross itself
        turned = np.c_[SHAPE[1] - 1 - ring[:, 1], ring[:, 0]]
        assert (fill([turned], SHAPE[::-1]) == np.rot90(fill([ring]))).all()


def test_a_keyhole_gives_the_same_hole_as_two_rings():
    outer, inner = square(1.5, 11.5), square(4.5, 8.5)
    keyhole = [*outer, outer[0], inner[0], *inner[::-1]]  # its channel meets three centres
    assert fill([outer, inner]).sum() == 100 - 16
    assert (fill([keyhole]) == fill([outer, inner])).all()


def test_a_point_or_a_line_encloses_nothing_but_the_centres_on_it():
    assert not fill([[(1.2, 1.5)], [(2.5, 1.1), (2.5, 9)], []]).any()
    assert np.argwhere(fill([[(1, 1)], [(3, 2), (3, 4)]])).tolist() == [
        [1, 1],
        [3, 2],
        [3, 3],
        [3, 4],
    ]


def test_far_coordinates_are_cut_to_the_picture():
    assert fill([square(-1e9, 1e9)]).all()
    assert fill([square(15.5, 1e9)]).sum() == 4 * 10
    assert not fill([square(1e8, 1e9)]).any()


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
def test_coordinates_that_place_nothing_are_refused(value):
    with pytest.raises(InputError, match="not numbers, or absurdly large"):
        fill([square(0, value)])


def test_a_million_vertices_give_the_disc_unless_they_are_a_tangle():
    angles = np.linspace(0, 2 * np.pi, 1_000_000)
    ring = 100 + 90.3 * np.c_[np.cos(angles), np.sin(angles)]
    disc = np.hypot(*(np.indices((200, 200)) - 100)) < 90.3
    assert (fill([ring], (200, 200)) == disc).all()
    with pytest.raises(InputError, match="past the limit"):
        fill([np.random.default_rng(3).permutation(ring)], (200, 200))


def test_the_share_outside_counts_pixels_and_slices():
    ring = np.array(square(-2.5, 7.5))
    assert measure_share_outside([ring], SHAPE) == pytest.approx(1 - 64 / 100)
    rings = [np.c_[[z] * 4, ring + 3] for z in (-1, 0, 1, 2)]
    assert measure_share_outside(rings, (3, *SHAPE)) == 0.25
    assert measure_share_outside(rings[1:], (3, *SHAPE)) == 0
