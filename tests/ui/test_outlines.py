"""The polygons that the viewer is sent."""

import json
import zlib

import numpy as np

from segviz.core.both import Both
from segviz.core.grid import Grid
from segviz.ui.viewer.outlines import pack_outlines
from segviz.ui.viewer.space import Space


def unpack(outlines, grid):
    body = zlib.decompress(pack_outlines(outlines, Space.of(grid), 0).body)
    start = 4 + int.from_bytes(body[:4], "little")
    header = json.loads(body[4:start])
    return header["facts"] | {
        name: np.frombuffer(body, each["type"], each["length"], start + each["offset"]).tolist()
        for name, each in header["arrays"].items()
    }


def test_a_pictures_polygon_is_on_its_only_slice_with_rows_first():
    ring = np.array([(0, 0), (2.25, 0), (0, 1)])
    sent = unpack(Both((), (ring,)), Grid.of_pixels((4, 3), "xy"))
    assert sent["points"] == [0.5, 0.5, 0.5, 0.5, 0.5, 2.75, 0.5, 1.5, 0.5]
    assert (sent["normals"], sent["referenceCount"], sent["slices"][0]) == ([None, 0], 0, 0)


def test_each_mask_keeps_its_own_plane_and_a_ring_takes_the_nearest_slice():
    ring = np.array([(2.6, 0, 0), (2.6, 3, 0), (2.6, 0, 3)])
    sent = unpack(Both((ring,), (ring[:, ::-1],)), Grid.of_pixels((5, 5, 5), "zyx"))
    assert (sent["normals"], sent["starts"]) == ([0, 2], [0, 3, 6])
    assert (sent["slices"][0], sent["slices"][5]) == (3, 3)
