"""The text of a lesson is true at every setting, and uses no term before its lesson."""

import math
import re
from itertools import product

import numpy as np
import pytest

from segviz.lessons.controls import Cells, Slider
from segviz.lessons.glossary import TERMS, find_terms
from segviz.lessons.lesson import list_texts
from segviz.lessons.registry import load_lessons

LESSONS = load_lessons()

# What the sentences that are always shown say, in terms of the settings and the numbers.
ALWAYS = {
    "counting": lambda s, f: not f["iou"] > f["dice"],
    "one_ranking": lambda s, f: math.isclose(f["ratio"], 80 / (40 + s["shift"])),
    "small_structures": lambda s, f: f["small"] <= f["generalised"] < f["macro"] < f["micro"],
    "too_large": lambda s, f: (
        f["dice lead"] > 0
        and (s["alpha"] != 0.5 or math.isclose(f["tversky lead"], f["dice lead"]))
    ),
    "equal_dice": lambda s, f: abs(f["dice gap"]) < 5e-4,
    "millimetres": lambda s, f: f == {"along": 0.5, "across": s["thickness"], "dice gap": 0},
    "severed": lambda s, f: f["betti"] == 1 and f["cldice lead"] <= 0,
    "cldice_fails": lambda s, f: (
        f["Dice"] > 0.98
        if s["structure"] == "Blob"
        else f["clDice"] == (s["moved"] == 0) and f["Surface Dice"] >= (s["moved"] <= 1)
    ),
    "lesions": lambda s, f: f["dice"] > 0.98 and f["hd"] > 10 and not 0 < f["hd95"] < 10,
    "touching_cells": lambda s, f: f["dice"] > 0.95,
    "wrong_label": lambda s, f: f["merged"] > f["mean"] + 0.2,
    "background": lambda s, f: (
        f["mean dice"] < 0.5
        if s["found"] == "Nothing"
        else f["cldice gain"] > 0 and f["surface gain"] > 0
    ),
    "empty_masks": lambda s, f: (
        f["smoothed"] >= f["honest"] and (f["dropped"] > f["honest"]) == (not s["found"])
    ),
    "accuracy": lambda s, f: min(f["f1 lead"], f["mcc lead"]) > 0,
    "tiles": lambda s, f: any(f.values()) == (s["tile"] != "128"),
    "soft_scores": lambda s, f: s["threshold"] >= s["haze"] or f["hit"] == f["area"] == 1,
    "peeling": lambda s, f: math.isnan(f["segviz"]) or math.isclose(f["segviz"], f["score"]),
}


def list_values(control):
    if isinstance(control, Slider):
        count = round((control.high - control.low) / control.step) + 1
        return [control.parse(str(x)) for x in np.linspace(control.low, control.high, count)]
    if isinstance(control, Cells):
        return [
            *control.ends,
            *(f"{x:016b}" for x in np.random.default_rng(0).integers(2**16, size=4)),
        ]
    return control.ends


def sweep(id):
    """Each control takes all its values with the other at its default, and both take their ends."""
    controls, usual = LESSONS[id].controls, LESSONS[id].settings({})
    corners = product(*(control.ends for control in controls.values()))
    settings = [dict(zip(controls, ends, strict=True)) for ends in corners]
    settings += [usual | {name: x} for name, each in controls.items() for x in list_values(each)]
    return [(each, LESSONS[id].exhibit(**each)) for each in settings]


@pytest.mark.parametrize("id", LESSONS)
def test_the_text_holds_and_explains_its_terms_over_the_controls_range(id):
    order = list(LESSONS)
    for settings, exhibit in sweep(id):
        assert ALWAYS[id](settings, exhibit.facts), (settings, exhibit.facts)
        assert exhibit.right in LESSONS[id].guesses
        text = " ".join(list_texts(LESSONS[id], exhibit, with_answer=True))
        assert not re.search(r" 1 (pixels|iterations|tiles)\b", text)
        assert [x.name for x in find_terms(text) if order.index(x.lesson) > order.index(id)] == []


def test_each_term_is_one_sentence_that_its_lesson_shows():
    for term in TERMS:
        lesson = LESSONS[term.lesson]
        assert term in find_terms(" ".join(list_texts(lesson, lesson.exhibit(), with_answer=True)))
        assert ". " not in term.definition
        assert term.definition.endswith(".")


@pytest.mark.parametrize(("tau", "word"), [(0, "none of"), (1, "only part of"), (2, "the whole")])
def test_the_rim_is_forgiven_as_far_as_tau_reaches(tau, word):
    assert f"forgives {word}" in LESSONS["equal_dice"].exhibit(tau=tau).answer
