"""Small annotation files. An object is a class name and a box (left, top, right, bottom)."""

import json

import numpy as np

from tests.support import picture

HEIGHT, WIDTH = 20, 40
CLASSES = ("dog", "cat", "bird")
IDS = {"cat": 3, "dog": 7, "bird": 12}


def corners(box):
    left, top, right, bottom = box
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def paint(objects, values):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    for name, (left, top, right, bottom), *_ in objects:
        mask[top:bottom, left:right] = values[name]
    return mask


def dump(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def list_coco_objects(cases, ids=IDS):
    """What follows an object's box is a dict of further fields."""
    return [
        {
            "image_id": id,
            "category_id": ids[name],
            "segmentation": [np.ravel(corners(box)).tolist()],
        }
        | dict(*more)
        for id, objects in enumerate(cases.values(), 1)
        for name, box, *more in objects
    ]


def write_coco(path, cases, ids=IDS):
    images = [
        {"id": id, "file_name": f"{case}.jpg", "height": HEIGHT, "width": WIDTH}
        for id, case in enumerate(cases, 1)
    ]
    categories = [{"id": id, "name": name} for name, id in ids.items()]
    content = {"images": images, "annotations": list_coco_objects(cases, ids)}
    return dump(path.with_suffix(".json"), content | {"categories": categories})


def write_results(path, cases, ids=IDS):
    return dump(path.with_suffix(".json"), list_coco_objects(cases, ids))


def make_labelme(shapes):
    return {"shapes": shapes, "imageData": None, "imageHeight": HEIGHT, "imageWidth": WIDTH}


def write_labelme(folder, cases):
    for case, objects in cases.items():
        shapes = [{"label": name, "points": corners(box)} for name, box, *_ in objects]
        dump(folder / f"{case}.json", make_labelme(shapes))
    return folder


def make_feature(kind, coordinates, name=None, **properties):
    properties |= {"classification": {"name": name, "color": [200, 0, 0]}} if name else {}
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def write_geojson(folder, cases):
    for case, objects in cases.items():
        features = [make_feature("Polygon", [corners(box)], name) for name, box, *_ in objects]
        dump(folder / f"{case}.geojson", {"type": "FeatureCollection", "features": features})
    return folder


def write_yolo(folder, cases, *, has_names=True):
    folder.mkdir(parents=True, exist_ok=True)
    for case, objects in cases.items():
        lines = [
            [
                CLASSES.index(name),
                *np.divide(corners(box), (WIDTH, HEIGHT)).flat,
                *dict(*more).values(),
            ]
            for name, box, *more in objects
        ]
        if lines:
            (folder / f"{case}.txt").write_text("\n".join(" ".join(map(str, x)) for x in lines))
    if has_names:
        (folder / "data.yaml").write_text(f"names: [{', '.join(CLASSES)}]")
    return folder


def write_masks(folder, cases, values=IDS):
    folder.mkdir(parents=True, exist_ok=True)
    for case, objects in cases.items():
        picture(folder / f"{case}.png", paint(objects, values))
    return folder


def write_photographs(folder, cases):
    folder.mkdir(parents=True, exist_ok=True)
    for case in cases:
        noise = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
        picture(folder / f"{case}.jpg", noise)
    return folder
