import numpy as np
import pytest

import segviz as sv
from segviz.viz import meshes
from segviz.viz.palette import CATEGORIES, Code
from tests.viz.test_figures import list_legend, read_pixels
from tests.viz.test_volumes import get_points, measure_volume

# Two cells that are found, two that are merged, and one that is split.
REFERENCE = np.array([[1, 1, 2, 2, 3, 3, 4, 4, 5, 5]] * 2)
PREDICTION = np.array([[7, 7, 6, 6, 1, 1, 1, 1, 2, 3]] * 2)


def test_each_touching_cell_has_an_outline():
    figure = sv.plot(sv.Pair(REFERENCE, PREDICTION, instances=True), "pq")
    pixels, picture = read_pixels(figure), figure.data[0]
    row = pixels[len(pixels) // 2]
    places = picture.x0 + picture.dx * np.arange(len(row))

    def find_lines(code):
        return set(np.round(places[(row == CATEGORIES[code].rgb).all(axis=1)], 1))

    assert find_lines(Code.AGREED) == {-0.5, 1.5, 3.5}
    assert find_lines(Code.MISSED) == {5.5}
    assert find_lines(Code.SPURIOUS) == {3.5, 7.5, 8.5, 9.5}
    merged, split = (row[np.abs(places - x).argmin()] for x in (5, 8))
    assert (merged.argmax(), split.argmax()) == (0, 1)  # reddish purple, and green
    assert list_legend(figure)[-2:] == ["Split: 1 object", "Merged: 1 object"]


def test_in_3d_a_line_parts_touching_cells_and_a_merge_covers_its_parts():
    reference, prediction = (np.stack([each] * 2) for each in (REFERENCE, PREDICTION))
    prediction[0, 0, 4] = 0
    figure = sv.plot(sv.Pair(reference, prediction, instances=True, axes="zyx"), "pq", plane="3d")
    traces = {trace.name.partition(":")[0]: trace for trace in figure.data}
    volumes = [abs(measure_volume(traces[name])) for name in ("Found", "Merged", "Split")]
    assert volumes == pytest.approx([16, 16, 8])
    # Each of the three borders is a ring of eight edges.
    points = get_points(traces["Borders between objects"])
    assert np.isfinite(points).all(axis=1).sum() == 3 * 8 * 2


@pytest.mark.parametrize("step", [1, 2])
def test_a_seam_runs_around_the_face_that_two_objects_share(step):
    numbers = np.ones((2, 2, 4), np.uint32)
    numbers[..., 2:] = 2
    starts, ends, gaps = meshes.trace_seams(numbers, step).reshape(-1, 3, 3).transpose(1, 0, 2)
    assert np.isnan(gaps).all()
    assert (starts[:, 2] == 2).all()
    assert np.abs(ends - starts).sum() == 8
