"""Synthetic tables of scores whose traits mean nothing. Run as a module, this measures the scan."""

import numpy as np
import pandas as pd

from segviz.metrics.overlap import Dice
from segviz.scoring.average import Average
from segviz.stats.averaging import Averager
from segviz.stats.coverage import Coverage
from segviz.stats.standouts import scan_subgroups
from segviz.stats.subgroups import divide

DESIGNS = {
    "24 patients, 1 case, 1 label": (24, 1, 1),
    "12 patients, 1 to 4 cases, 3 labels": (12, 4, 3),
    "40 patients, 1 to 4 cases, 3 labels": (40, 4, 3),
}


def scan_cohort(seed, patients, most_cases, labels, *, effect=0.0):
    """Patients and cases have levels of their own, labels differ, and 3% of the rows are missed.

    The first quarter of the patients are from site A, and lose ``effect`` standard deviations.
    """
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, most_cases + 1, patients)
    case = np.repeat(np.arange(counts.sum()), labels)
    patient = np.repeat(np.arange(patients), counts)[case]
    label = np.tile(np.arange(1, labels + 1), counts.sum())
    site = np.array(list("ABCD"))[4 * patient // patients]

    def draw(places):
        return rng.normal(size=places.max() + 1)[places]

    noise = 0.5**0.5 * draw(patient) + 0.5 * draw(case) + 0.5 * rng.normal(size=len(case))
    is_missed = rng.random(len(case)) < 0.03
    dice = 1 / (1 + np.exp(-(3 - label / 2 + noise - effect * (site == "A"))))
    rows = pd.DataFrame({"model": "unet", "case": case, "label": label})
    rows = rows.assign(
        status=np.where(is_missed, "missed", "ok"),
        dice=np.where(is_missed, 0, dice),
        group=patient,
    )
    traits = {
        "site": site,
        "age": draw(patient),
        "visits": counts[patient],  # which goes with how much a patient's mean varies
        "contrast": np.where(draw(case) > 0, "yes", "no"),
        "size": label + rng.normal(size=len(case)),
    }
    divisions = [divide(pd.Series(own, name=name), rows["case"]) for name, own in traits.items()]
    averager = Averager(Average.ROWS, {"dice": Dice()}, pd.DataFrame, Coverage.of_rows(rows))
    return scan_subgroups(rows, divisions, averager, "dice", seed)


def is_quiet(scan):
    return not scan["stands_out"].any()


def finds_site_a(scan):
    return scan.loc[scan["subgroup"] == "A", "stands_out"].any()


if __name__ == "__main__":
    for title, design in DESIGNS.items():
        quiet = np.mean([is_quiet(scan_cohort(seed, *design)) for seed in range(500)])
        found = np.mean([finds_site_a(scan_cohort(x, *design, effect=2)) for x in range(100)])
        print(f"| {title} | {quiet:.1%} | {found:.0%} |", flush=True)
