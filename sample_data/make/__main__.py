"""Rewrite every sample and the catalogue that lists them."""

import json
from pathlib import Path

from . import abdomen, airways, cells, vessels
from .files import write_sample

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    makers = (vessels.make, abdomen.make, airways.make, cells.make)
    catalogue = [write_sample(make(), ROOT) for make in makers]
    (ROOT / "samples.json").write_text(json.dumps(catalogue, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
