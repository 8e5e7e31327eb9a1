"""Opening a synthetic COCO file of 5,000 images, beside pycocotools: python -m benchmarks.coco"""

import contextlib
import io
import json
import tempfile
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO

from benchmarks.measuring import measure
from segviz.api import plan_run
from segviz.io.options import ReadOptions
from segviz.scoring.settings import ScoreSettings

_IMAGES, _OBJECTS, _CATEGORIES, _CORNERS = 5000, 7, 80, 24  # about as in COCO's validation set


def write_dataset(path: Path) -> None:
    rng = np.random.default_rng(17)
    angles = np.linspace(0, 2 * np.pi, _CORNERS, endpoint=False)
    ring = np.c_[np.cos(angles), np.sin(angles)]
    objects = []
    for id in range(_IMAGES * _OBJECTS):
        points = rng.uniform(100, 380, 2) + ring * rng.uniform(40, 90, (_CORNERS, 1))
        objects.append({
            "id": id,
            "image_id": id // _OBJECTS,
            "category_id": int(rng.integers(_CATEGORIES)) + 1,
            "segmentation": [points.round(2).ravel().tolist()],
            "bbox": np.r_[points.min(axis=0), np.ptp(points, axis=0)].round(2).tolist(),
            "iscrowd": 0,
        })  # fmt: skip
    images = [
        {"id": id, "file_name": f"{id:012}.jpg", "height": 480, "width": 640}
        for id in range(_IMAGES)
    ]
    categories = [{"id": id, "name": f"class {id}"} for id in range(1, _CATEGORIES + 1)]
    path.write_text(
        json.dumps({"images": images, "annotations": objects, "categories": categories})
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_dataset(path := Path(folder) / "instances.json")
        (results := Path(folder) / "results.json").write_text("[]")

        def load_with_pycocotools() -> int:
            with contextlib.redirect_stdout(io.StringIO()):
                return len(COCO(path).imgs)

        def list_cases() -> int:
            path.touch()  # so that it is parsed again
            return len(plan_run(path, results, ScoreSettings.of(), ReadOptions()).due)

        theirs, ours = measure(load_with_pycocotools), measure(list_cases)
        assert theirs.outcome == ours.outcome == _IMAGES
        print(f"{_IMAGES:,} images in {path.stat().st_size / 1e6:.0f} MB")
        print(f"pycocotools loads the file: {theirs}")
        print(f"segviz parses it and pairs its cases: {ours}")
        print(f"ratio: {ours.seconds / theirs.seconds:.2f}")


if __name__ == "__main__":
    main()
