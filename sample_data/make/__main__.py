"""Rewrite the named samples, or all of them."""

import argparse
import json
from pathlib import Path

from . import (
    abdomen,
    airways,
    attention,
    cells,
    cohort,
    probability,
    radiotherapy,
    touching,
    vessels,
)
from .files import write_json, write_sample

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE = ROOT / "samples.json"
# Single scenes, which the catalogue lists.
SCENES = {
    "vessels": vessels.make,
    "abdomen": abdomen.make,
    "airways": airways.make,
    "cells": cells.make,
    "touching": touching.make,
}
OTHERS = {
    "probability": probability.write,
    "cohort": cohort.write,
    "attention": attention.write,
    "cultures": touching.write_cohort,
    "radiotherapy": radiotherapy.write,
}


def write_scene(name: str) -> None:
    """Write a scene and replace its entry in the catalogue."""
    listed = json.loads(CATALOGUE.read_text(encoding="utf-8")) if CATALOGUE.exists() else []
    entries = {entry["id"]: entry for entry in listed}
    entries[name] = write_sample(SCENES[name](), ROOT)
    write_json(CATALOGUE, list(entries.values()))


def main() -> None:
    known = [*SCENES, *OTHERS]
    parser = argparse.ArgumentParser(prog="python -m sample_data.make", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no sample named {', '.join(unknown)}; choose from {', '.join(known)}")
    for name in names:
        if name in SCENES:
            write_scene(name)
        else:
            OTHERS[name](ROOT)


if __name__ == "__main__":
    main()
