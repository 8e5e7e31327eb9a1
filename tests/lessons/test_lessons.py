import re
import shlex
from itertools import cycle, product

import pytest

from segviz.findings.kinds import RULES
from segviz.lessons import guide
from segviz.lessons.registry import find_lesson_on, load_lessons
from tests.support import boxed, folders

BY_HAND = {
    "counting": ("Dice", {"dice": 6 / 9, "iou": 3 / 6}),
    "one_ranking": ("IoU", {"dice": 39 / 40, "iou": 39 / 41}),
    "severed": ("Severed", {"dice lead": 18 / 19 - 14 / 16}),
    "peeling": ("Near 1", {"score": 1}),
    "cldice_fails": ("Surface Dice", {}),
    "background": ("Between 0.25 and 0.75", {"mean dice": 10500 / (10500 + 12100)}),
    "empty_masks": ("Higher", {"honest": (0.9 + 0.8) / 3, "dropped": 0.85}),
    "equal_dice": ("They tie", {}),
    "millimetres": ("Across slices", {}),
    "small_structures": ("The smallest", {"small": 3 / 4, "micro": 1 - 68 / 2576}),
    "lesions": ("Above 0.9", {"objects": 2 / 8, "lesion_dice": 1 / 7}),
    "too_large": ("Too large", {"dice lead": 1152 / 1600 - 512 / 832}),
    "soft_scores": ("Hard Dice", {}),
    "accuracy": ("Always no", {"accuracy lead": (40 - 122) / 2500}),
    "tiles": ("No", {}),
    "wrong_label": ("Below 0.5", {}),
    "touching_cells": ("Above 0.95", {"object_f1": 12 / (12 + 18 + 9)}),
}


@pytest.mark.parametrize("id", load_lessons())
def test_the_claim_holds(id):
    lesson = load_lessons()[id]
    assert lesson.holds(lambda **settings: lesson.exhibit(**settings).facts), lesson.claim
    assert lesson.exhibit().right in lesson.guesses


@pytest.mark.parametrize("id", BY_HAND)
def test_answers_by_hand(id):
    exhibit, (right, facts) = load_lessons()[id].exhibit(), BY_HAND[id]
    assert exhibit.right == right
    assert {name: exhibit.facts[name] for name in facts} == pytest.approx(facts)


@pytest.mark.parametrize("id", load_lessons())
def test_every_end_of_every_control_reads_sensibly(id):
    lesson = load_lessons()[id]
    for ends in product(*(control.ends for control in lesson.controls.values())):
        settings = dict(zip(lesson.controls, ends, strict=True))
        assert lesson.settings({name: str(value) for name, value in settings.items()}) == settings
        exhibit = lesson.exhibit(**settings)
        assert not re.search(
            r"\b(nan|inf)\b", f"{exhibit.answer} {exhibit.table} {exhibit.formulas}"
        )
        assert len(exhibit.pictures or exhibit.scene.pictures()) == 3


@pytest.mark.parametrize("text", ["nan", "1e999", "-5", "9999", "", "<b>"])
def test_a_mangled_link_gives_settings_in_range(text):
    shift = load_lessons()["one_ranking"].settings({"shift": text})["shift"]
    assert shift in (1, 40)


@pytest.mark.parametrize("rows", range(5))
@pytest.mark.parametrize(
    ("fault", "merges", "splits"), [("Merged in pairs", 3, 0), ("Split in half", 0, 6)]
)
def test_the_lesson_on_cells_is_true_at_every_setting(fault, merges, splits, rows):
    exhibit = load_lessons()["touching_cells"].exhibit(fault=fault, rows=rows)
    found, missed, spurious = 24 - 6 * rows, 6 * rows, (merges + 2 * splits) * rows
    # A predicted cell lies inside its reference, so their IoU is the ratio of the areas.
    iou = (exhibit.scene.predictions["Prediction"] > 0).sum() / (exhibit.scene.reference > 0).sum()
    f1 = 2 * found / (2 * found + missed + spurious)
    assert exhibit.facts == pytest.approx(
        {
            "dice": 2 * iou / (1 + iou),
            "object_f1": f1,
            "pq": f1 * iou,
            "objects_found": found,
            "objects_missed": missed,
            "objects_spurious": spurious,
            "merges": merges * rows,
            "splits": splits * rows,
        }
    )
    assert exhibit.right == "Above 0.95"
    assert (f"Here {missed} cells" if rows else "every cell is found") in exhibit.answer


@pytest.mark.parametrize("finding", ["objects merged", "object split"])
def test_merges_and_splits_lead_to_the_lesson_on_cells(finding):
    assert find_lesson_on(finding) == "touching_cells"


def test_every_finding_has_a_lesson():
    assert [kind for kind in RULES if find_lesson_on(kind) is None] == []


@pytest.mark.parametrize("structure", guide.STRUCTURES)
def test_the_guides_command_runs(structure, command, tmp_path):
    square = boxed((12, 12), (slice(3, 8),) * 2)
    paths = map(str, folders(tmp_path / "my $(data)", {"a": (square, square)}))
    reference, prediction = paths
    for purpose, (output, size) in product(guide.PURPOSES, zip(guide.OUTPUTS, cycle(guide.SIZES))):
        answers = guide.Answers(structure, purpose, output, True, 1.5, reference, prediction, size)
        status, printed, _ = command(*shlex.split(answers.command())[1:])
        assert status == 0
        for reason in answers.reasons():
            assert reason.lesson in load_lessons()
            assert all(spec in printed for spec in reason.specs)


def test_the_guide_heeds_the_size_and_a_typed_tau():
    assert "reference_volume" in guide.Answers(size="small").command()
    assert "reference_volume" not in guide.Answers().command()
    assert "surface_dice" in guide.Answers(purpose="volume", tau=2).command()
    assert "--tau 2" in guide.Answers(purpose="volume", tau=2).command()
