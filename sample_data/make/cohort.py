"""A cardiac MR test set, with the predictions of two models and a second observer."""

from pathlib import Path

from .faults import FAULTS, NAMES, outline
from .files import write_json, write_picture, write_table
from .heart import SPACING, Heart

CASES = 24
SITE_NOISE = {"A": 3.5, "B": 6.0}
# How far boundaries stray, in mm.
WOBBLE = {"unet": 0.95, "swin": 0.55, "observer2": 1.35}
# The cases on which the better model does badly.
HARD = {("swin", 3), ("swin", 12), ("swin", 18)}
PLANTED = {
    "unet": {
        2: "missed", 5: "too thick", 7: "severed", 9: "swapped", 11: "shifted", 14: "leak",
        16: "too thin", 19: "mirrored", 21: "confused", 23: "hole",
    },
    "swin": {3: "island", 7: "island", 12: "severed", 14: "island", 18: "leak", 23: "island"},
}  # fmt: skip


def case_name(number: int) -> str:
    return f"case_{number:03}"


def write_case(folder: Path, number: int) -> list[dict[str, str]]:
    """Write the image and every outline of a case, and return its rows of the manifest."""
    case, patient = case_name(number), (number + 1) // 2
    site = "A" if number <= CASES / 2 else "B"
    heart = Heart(patient, level=(number + 1) % 2)
    image, reference = f"images/{case}_0000.jpg", f"labels/{case}.png"
    write_picture(folder / image, heart.scan(SITE_NOISE[site]))
    write_picture(folder / reference, outline(heart))
    difficulty = heart.grid.rng.uniform(0.8, 1.2)
    paths = {source: f"{source}/{case}.png" for source in WOBBLE}
    for source, wobble in WOBBLE.items():
        fault = PLANTED.get(source, {}).get(number)
        stray = difficulty * wobble * (2 if (source, number) in HARD else 1)
        write_picture(folder / paths[source], outline(heart, stray, fault))
    return [
        {
            "case": case,
            "model": model,
            "reference": reference,
            "prediction": paths[model],
            "image": image,
            "patient": f"patient_{patient:02}",
            "site": site,
        }
        for model in PLANTED
    ]


def write(root: Path) -> None:
    folder = root / "cohort"
    manifest = [row for number in range(1, CASES + 1) for row in write_case(folder, number)]
    write_table(folder / "manifest.csv", manifest)
    planted = [
        {"case": case_name(number), "model": model, "label": label, "fault": fault}
        for model, faults in PLANTED.items()
        for number, fault in faults.items()
        for label in FAULTS[fault]
    ]
    write_table(folder / "planted.csv", planted)
    dataset = {
        "description": f"Synthetic short-axis cardiac MR slices with {SPACING} mm pixels",
        "channel_names": {"0": "cine MR"},
        "labels": {name: label for label, name in enumerate(("background", *NAMES))},
        "numTraining": CASES,
        "file_ending": ".png",
    }
    write_json(folder / "dataset.json", dataset)
