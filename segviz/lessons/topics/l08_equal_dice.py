"""The same Dice for a harmless and a harmful boundary, and where tau comes from."""

import numpy as np

from segviz.findings.kinds import FindingKind
from segviz.lessons import shapes
from segviz.lessons.controls import Slider
from segviz.lessons.lesson import TIE, Chart, Exhibit, Lesson, pick_highest
from segviz.lessons.scene import Scene
from segviz.scoring.observers import estimate_tolerance, measure_spread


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
    )
    dice, other_dice, _ = scene.score_each("dice")
    surface, other_surface, _ = scene.score_each("surface_dice")
    volume, other_volume, _ = scene.score_each("volume_error")
    agreed = estimate_tolerance([measure_spread(scene.pair("Second observer"))])
    stops = np.arange(0, 10.1, 0.5).tolist()
    return Exhibit(
        scene,
        pick_highest({"Even rim": dice, "Bite and spike": other_dice}),
        f"Dice is {dice:.3f} and {other_dice:.3f}. Yet one is {volume:.0%} too large, and the "
        f"other has the right size but strays {scene.score('hd', 'Bite and spike'):.0f} px.\n\n"
        "Surface Dice is the share of boundary within tau: the part that nobody needs to redraw. "
        f"At {tau:g} px it gives {surface:.3f} and {other_surface:.3f}. "
        "A tau under the rim's width forgives none of it.\n\n"
        "Tau should forgive what experts disagree on anyway. Here 95% of the two observers' "
        f"boundaries lie within **{agreed:.1f} px** of each other.",
        {
            "dice gap": dice - other_dice,
            "surface gap": surface - other_surface,
            "volume gap": volume - other_volume,
            "tau": agreed,
        },
        scene.tabulate("dice", "surface_dice", "hd95", "volume_error"),
        Chart(
            "tau (px)",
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
    setup=(
        "One prediction is a little too large all round. The next has a deep bite and a long spike."
    ),
    prompt="Which has the higher Dice?",
    guesses=["Even rim", "Bite and spike", TIE],
    controls={
        "tau": Slider("tau in pixels", 0.0, 10.0, 2.0, 0.5),
        "wobble": Slider("How much the observers differ", 1.0, 6.0, 2.0, 0.5),
    },
    build=build,
    advice=(
        "Surface Dice with its tau and where that came from, and the volume error if size matters."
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
