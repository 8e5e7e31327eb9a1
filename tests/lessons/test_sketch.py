import zipfile
from io import BytesIO

import numpy as np
import pytest

import segviz as sv
from segviz.lessons.challenges import CHALLENGES
from segviz.lessons.registry import load_lessons
from segviz.lessons.scene import Scene
from segviz.lessons.sketch import EDITS, Sketch
from tests.support import boxed

BAR = boxed((50, 50), np.s_[10:14, 5:45]) > 0
SOLUTIONS = {
    "Challenge: ruin the boundary": ["Grow", "Grow"],
    "Challenge: break the vessel": [
        ([(52, 35), (34, 38), (12, 58)], 4),
        ([(20, 110), (110, 110)], 3),
    ],
    "Challenge: fool clDice": ["Grow"] * 5,
    "Challenge: blow up HD95": ["Add island", "Add island"],
    "Challenge: lose the lesions": [([(20, 108), (70, 112), (110, 90)], 5)],
}


def sketch_of(mask):
    return Sketch.of(Scene(mask, {"any": mask}))


@pytest.mark.parametrize("name", [name for name, each in CHALLENGES.items() if each.goals])
def test_a_challenge_starts_open_and_can_be_solved(name):
    goals, sketch = CHALLENGES[name].goals, Sketch.of(CHALLENGES[name].scene)
    assert not all(goal.is_met(sketch.scene) for goal in goals)
    for step in SOLUTIONS[name]:
        sketch.edit(1, step) if isinstance(step, str) else sketch.paint(1, *step, erases=True)
    assert [
        (str(goal), sketch.scene.score(goal.spec))
        for goal in goals
        if not goal.is_met(sketch.scene)
    ] == []


@pytest.mark.parametrize(
    ("edit", "missed", "spurious"),
    [("Shift", 4, 4), ("Grow", 0, 88), ("Shrink", 84, 0), ("Cut", 12, 0), ("Add island", 0, 5)],
)
def test_edits_by_hand_and_their_undoing(edit, missed, spurious):
    sketch = sketch_of(BAR)
    sketch.edit(1, edit)
    assert (sketch.scene.pair().counts.fn, sketch.scene.pair().counts.fp) == (missed, spurious)
    sketch.undo()
    sketch.undo()
    assert sketch.scene.score("dice") == 1


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("filled", [False, True])
def test_edits_take_an_empty_or_a_full_mask(edit, filled):
    sketch = sketch_of(np.full((4, 4), filled))
    sketch.edit(0, edit)
    assert (sketch.masks[1] == filled).all()


def test_the_download_scores_as_the_sketch(tmp_path):
    sketch = sketch_of(BAR)
    sketch.paint(0, [(30, 10), (30, 19)], 0.5, erases=False)
    zipfile.ZipFile(BytesIO(sketch.archive())).extractall(tmp_path)
    pair = sv.Pair(tmp_path / "reference.png", tmp_path / "prediction.png")
    assert sv.Dice()(pair).value == 320 / 330


def test_the_downloads_command_gives_the_score_on_screen(command, tmp_path, monkeypatch):
    sketch = Sketch.of(load_lessons()["millimetres"].exhibit().scene, "Across slices")
    zipfile.ZipFile(BytesIO(sketch.archive())).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    status, printed, _ = command(*(tmp_path / "command.txt").read_text().split()[1:])
    assert status == 0
    assert " mm " in printed
    assert f"{sketch.scene.score('surface_dice'):.3f}" in printed.split()


@pytest.mark.parametrize("id", load_lessons())
def test_a_lesson_keeps_its_scores_in_the_sketchpad_or_says_why_not(id):
    scene = load_lessons()[id].exhibit().scene
    for name in scene.predictions:
        sketch = Sketch.of(scene, name)
        if id in ("touching_cells", "background", "peeling"):
            assert sketch.remark
        else:
            for spec in ("dice", "cldice", "surface_dice"):
                assert sketch.scene.score(spec) == scene.score(spec, name)


def test_a_mirrored_kidney_is_still_wrong_in_the_sketchpad():
    sketch = Sketch.of(load_lessons()["wrong_label"].exhibit(fault="Mirrored").scene)
    assert (sketch.scene.score("dice"), sketch.remark) == (0, "These masks are of the left kidney.")
