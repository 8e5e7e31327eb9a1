"""The same Dice for a harmless and a harmful boundary, and where tau comes from."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Chart, Exhibit, Lesson, count_pixels, pick_highest
from segviz.lessons.scene import Scene
from segviz.scoring.observers import estimate_tolerance, measure_spread


def _describe_tau(rim_score: float) -> str:
    if rim_score == 1:
        return "This tau forgives the whole rim."
    return f"This tau forgives {'only part' if rim_score else 'none'} of the rim."


def build(tau: float, wobble: float) -> Exhibit:
    shape, centre = (110, 120), (55, 52)
    radius = shapes.measure_distance(shape, centre)
    organ, rim = radius <= 30, radius <= 31.5
    size, extra = int(organ.sum()), int((rim & ~organ).sum())
    moved = round(size * extra / (2 * size + extra))  # as many wrong pixels as give the same Dice
    bite = shapes.select_nearest(organ, shapes.measure_distance(shape, (55, 26)), moved)
    spike = shapes.select_nearest(~organ & shapes.draw_box(shape, 53, 60, 5, 60), radius, moved)
    angle = np.arctan2(*(np.indices(shape) - np.reshape(centre, (2, 1, 1))))
    colleague = radius <= 30 + wobble * np.sin(5 * angle)
    scene = Scene(
        organ,
        {"Even rim": rim, "Bite and spike": organ & ~bite | spike, "Second observer": colleague},
        tau=tau,
        panels=("dice", "surface_dice"),
    )
    dice, other_dice, _ = scene.score_each("dice")
    surface, other_surface, _ = scene.score_each("surface_dice")
    volume, other_volume, _ = scene.score_each("volume_error")
    agreed = estimate_tolerance([measure_spread(scene.pair("Second observer"))])
    stops = np.arange(0, 10.1, 0.5).tolist()
    return Exhibit(
        scene,
        "The first prediction has an even rim: it is a little too large all round. The second "
        "lacks a deep piece, the bite, and has a long extra piece, the spike. The third picture "
        "shows how another person drew the same organ.",
        pick_highest({"Even rim": dice, "Bite and spike": other_dice}),
        f"Dice is {dice:.3f} for the even rim, and {other_dice:.3f} for the bite and spike. Yet "
        f"the rim is nowhere more than {scene.score('hd'):.1f} pixels off, and the spike reaches "
        f"{scene.score('hd', 'Bite and spike'):.0f} pixels out. Dice counts wrong pixels, and "
        "does not ask where they are.\n\n"
        "Surface Dice does ask. You choose a tolerance, tau. On each of the two boundaries, mark "
        "the parts that lie within tau of the other one. So small an error needs no correction. "
        "Surface Dice is the marked length divided by the length of both boundaries. It has its "
        f"name from 3D, where a boundary is a surface. With a tau of {count_pixels(tau)}, the rim "
        f"scores {surface:.3f}, and the bite and spike {other_surface:.3f}. "
        f"{_describe_tau(surface)} Choose **Metrics** under the picture to see the tau-band.\n\n"
        "Surface Dice can mislead too. A larger tau never lowers it, so a generous tau flatters "
        "any model. And an error just beyond tau costs as much as an error far away.\n\n"
        "Two experts never draw the same outline, and tau should forgive their usual "
        "differences. The third picture shows a second observer against the reference. Here at "
        "least 95% "
        f"of their boundaries lie within **{agreed:.1f} pixels** of each other, so that would be "
        "a fair tau. Each organ needs its own. Without a second observer, take a published "
        "value, or the error that your task can bear.",
        {
            "dice gap": dice - other_dice,
            "surface gap": surface - other_surface,
            "volume gap": volume - other_volume,
            "tau": agreed,
            "rim": surface,
        },
        scene.tabulate("dice", "surface_dice", "volume_error"),
        Chart(
            "tau in pixels",
            "Surface Dice",
            {
                name: {stop: scene.score(f"surface_dice:tau={stop}", name) for stop in stops}
                for name in scene.predictions
            },
            tau,
        ),
    )


LESSON = Lesson(
    title="Equal Dice, different boundary",
    prompt="Which of the two predictions has the higher Dice?",
    guesses=["Even rim", "Bite and spike", TIE],
    controls={
        "tau": Slider("Tau in pixels", 0.0, 10.0, 2.0, 0.5),
        "wobble": Slider("How far the second observer differs, in pixels", 1.0, 6.0, 2.0, 0.5),
    },
    build=build,
    advice=(
        "Report surface Dice beside Dice. Give its tau, and say how you chose it. Add the volume "
        "error if the size matters."
    ),
    claim=(
        "Equal Dice hides different boundaries and volumes, and tau grows with the observers' "
        "disagreement."
    ),
    holds=lambda facts: (
        abs(facts()["dice gap"]) < 5e-4
        and facts()["surface gap"] > 0.15
        and facts()["volume gap"] > 0.09
        and facts(wobble=5)["tau"] > facts()["tau"]
    ),
    explains=[FindingKind.PART_MISSED, FindingKind.LEAK],
)
