"""After installing, the slices and Dice of a volume do not wait for the compiler."""

import json

import numpy as np
import pytest

import segviz as sv
from segviz.core import compiled
from segviz.core.compiled import readiness
from segviz.core.compiled.readiness import _is_compiled as is_compiled
from segviz.ui import viewing
from segviz.ui.serving.launch import _warm_up
from tests.support import boxed
from tests.ui.test_scene_types import fetch

ROD = boxed((104, 7, 7), np.s_[2:102, 2:5, 2:5])
HALF = boxed((104, 7, 7), np.s_[2:52, 2:5, 2:5])


def forbid_compiled_code(patch):
    patch.setattr(readiness, "_is_compiled", lambda *_: False)
    for name in compiled.__all__:
        patch.setattr(compiled, name, lambda *_, name=name: pytest.fail(f"{name} was called"))


def test_the_first_picture_needs_no_compiled_code(monkeypatch):
    monkeypatch.setattr(viewing, "_is_notebook", lambda: True)
    with pytest.MonkeyPatch.context() as patch:
        forbid_compiled_code(patch)
        viewer = sv.view(ROD, HALF, image=ROD * 9.5, tau=1)
        scene, routes = json.loads(viewer._cell)["scene"], viewer._routes
        assert [x["headline"]["value"] for x in scene["panels"]] == ["0.667", "…", "…"]
        assert fetch(routes, scene["masks"]["url"])["opening"][0] >= 52  # where the errors are
        assert routes.take(scene["image"]["url"].rpartition("/")[2], 0)
    *panels, last = (fetch(routes, url) for url in scene["pendingUrls"])
    row = sv.score(ROD, HALF, tau=1).table.iloc[0]
    late = [each["panel"]["headline"]["value"] for each in panels]
    assert late == [f"{row[name]:.3f}" for name in ("surface_dice", "cldice")]
    assert (scene["isElongated"], last["isElongated"]) == (None, True)


def test_the_server_does_not_compile_before_the_first_picture(monkeypatch):
    launch = viewing._launch_pair(
        viewing._copy_inputs(ROD, HALF, None, options := viewing.ReadOptions()),
        viewing.ScoreSettings.of(None),
        options,
        1,
        [],
    )
    forbid_compiled_code(monkeypatch)
    _warm_up(launch)


def test_a_scored_volume_leaves_nothing_to_wait_for(monkeypatch):
    monkeypatch.setattr(readiness, "_is_compiled", is_compiled)
    sv.score(ROD, HALF, tau=1)
    assert readiness.can_measure_surfaces()
    assert readiness.can_thin()
