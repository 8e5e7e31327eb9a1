"""Each reader of annotations gives the pixels that another tool or a hand calculation gives."""

import base64
import json
import subprocess
import sys

import numpy as np
import pytest
import shapely
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO

import segviz as sv
from tests.io.annotation_files import (
    HEIGHT,
    WIDTH,
    corners,
    dump,
    make_feature,
    make_labelme,
    write_coco,
)
from tests.support import blobs, boxed, picture

SIZE = HEIGHT, WIDTH
BLANK = np.zeros(SIZE, np.uint8)
ROWS, COLUMNS = np.indices(SIZE) + 0.5
SEEDS = range(12)
# pycocotools' own decoder warns under NumPy 2.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")


def make_star(rng, reach=14):
    """A polygon that does not cross itself, and may leave the picture."""
    count = rng.integers(4, 12)
    angles = (np.arange(count) + rng.uniform(0, 0.8, count)) * 2 * np.pi / count
    offsets = np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(reach / 2, reach, (count, 1))
    return rng.uniform((0, 0), (WIDTH, HEIGHT)) + offsets


def contains(*rings):
    return shapely.contains_xy(shapely.Polygon(rings[0], rings[1:]), COLUMNS, ROWS)


def write_one_coco(path, *segmentations, size=SIZE):
    image = {"id": 1, "file_name": "a.jpg", "height": size[0], "width": size[1]}
    objects = [{"image_id": 1, "category_id": 1, "segmentation": x} for x in segmentations]
    return dump(path, {"images": [image], "annotations": objects})


def load_labelme(tmp_path, *shapes, **options):
    return sv.load(dump(tmp_path / "a.json", make_labelme(list(shapes))), **options)


def by_name(mask):
    return {name: mask.mask(label) for label, name in mask.names.items()}


def test_real_coco_masks_equal_those_of_pycocotools(real_data):
    paths = [
        real_data / "coco" / f"instances_val2014_{x}.json" for x in (100, "fakesegm100_results")
    ]
    truth = COCO(paths[0])
    counts = []
    for path, coco in zip(paths, (truth, truth.loadRes(str(paths[1]))), strict=True):
        counts.append(0)
        for id, listed in coco.imgToAnns.items():
            mask = sv.load(f"{path}:{id}", instances=True)
            objects = {abs(x): y for own in mask.instances.values() for x, y in own.items()}
            expected = [(x["category_id"], coco.annToMask(x) > 0) for x in listed]
            expected = [(category, pixels) for category, pixels in expected if pixels.any()]
            assert len(objects) == len(expected)
            for number, (_, pixels) in enumerate(expected, 1):
                assert objects[number].size == pixels.sum()
                assert (objects[number].mask() == pixels[objects[number].box]).all()
            for label in mask.labels:
                own = [pixels for category, pixels in expected if category == label]
                assert (mask.mask(label) == np.logical_or.reduce(own)).all()
            counts[-1] += len(listed)
    assert counts == [839, 734]


@pytest.mark.parametrize("seed", SEEDS)
def test_coco_polygons_and_both_kinds_of_run_lengths(tmp_path, seed):
    rng = np.random.default_rng(seed)
    polygons = [rng.uniform(-5, 45, 2 * rng.integers(3, 9)).tolist() for _ in range(2)]
    expected = coco_masks.decode(coco_masks.frPyObjects(polygons, *SIZE)).any(axis=2)
    assert (sv.load(write_one_coco(tmp_path / "a.json", polygons)).mask() == expected).all()

    size = rng.integers(2, 300, 2).tolist()
    expected = blobs(rng, size, rng.uniform(0.5, 9), rng.uniform(0.01, 0.99))
    text = coco_masks.encode(np.asfortranarray(expected, np.uint8))["counts"].decode()
    flat = np.r_[False, expected.ravel("F")]
    listed = np.diff(np.r_[0, np.flatnonzero(flat[1:] != flat[:-1]), expected.size]).tolist()
    for name, counts in {"text": text, "listed": listed}.items():
        path = write_one_coco(
            tmp_path / f"{name}.json", {"counts": counts, "size": size}, size=size
        )
        assert (sv.load(path).mask() == expected).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_labelme_yolo_and_geojson_polygons_hold_the_centres_that_shapely_finds(tmp_path, seed):
    rng = np.random.default_rng(seed)
    first, second = make_star(rng, 9), make_star(rng, 9)
    expected = contains(first) | contains(second)
    shapes = ({"label": "cat", "points": x.tolist()} for x in (first, second))
    lines = (" ".join(map(str, [0, *(x / (WIDTH, HEIGHT)).flat])) for x in (first, second))
    (tmp_path / "b.txt").write_text("\n".join(lines))
    features = [make_feature("Polygon", [x.tolist()], "cat") for x in (first, second)]
    for mask in (
        load_labelme(tmp_path, *shapes),
        sv.load(tmp_path / "b.txt", image=BLANK),
        sv.load(dump(tmp_path / "c.geojson", features), image=BLANK),
    ):
        assert (mask.mask() == expected).all()
        np.testing.assert_allclose(mask.outlines[1][0], first[:, ::-1] - 0.5, atol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_file_gives_a_mask_or_one_line(tmp_path, seed):
    rng, box = np.random.default_rng(seed), corners((2, 2, 9, 8))
    runs = {"counts": "Z16>000000000V4", "size": SIZE}
    texts = {
        "a.json": write_one_coco(tmp_path / "a.json", [np.ravel(box).tolist()], runs).read_text(),
        "b.json": json.dumps(make_labelme([{"label": "cat", "points": box}])),
        "c.geojson": json.dumps([make_feature("MultiPolygon", [[box]], "cat")]),
        "d.txt": "0 0.1 0.1 0.5 0.1 0.5 0.5 0.9\n",
    }
    for name, text in texts.items():
        for trial in range(12):
            at, path = rng.integers(len(text)), tmp_path / f"{trial}{name}"
            word = rng.choice(["", "-", "9e99", "null", "[", "]", ",", '"', "NaN", "0", "[]"])
            path.write_text(text[:at] + word + text[at + rng.integers(3) :])
            try:
                outcome = str(sv.load(path, image=BLANK))
            except sv.InputError as error:
                outcome = str(error)
            assert str(path) in outcome
            assert "\n" not in outcome


def test_each_shape_of_labelme(tmp_path):
    patch = picture(tmp_path / "patch.png", np.eye(3, dtype=np.uint8))
    mask = load_labelme(
        tmp_path,
        {"label": "box", "shape_type": "rectangle", "points": [[9, 8], [2, 3]]},
        {"label": "_background_", "shape_type": "rectangle", "points": [[0, 0], [4, 20]]},
        {"label": "later", "shape_type": "oriented_rectangle", "points": corners((0, 0, 2, 2))},
        {"label": "disc", "shape_type": "circle", "points": [[30, 3], [33, 7]]},
        {"label": "dot", "shape_type": "point", "points": [[5, 5]]},
        {"label": "two", "shape_type": "polygon", "points": [[5, 5], [9, 9]]},
        {"label": "__ignore__", "shape_type": "rectangle", "points": [[8, 0], [12, 20]]},
        {"label": "patch", "shape_type": "mask", "points": [[38, 15], [40, 17]]}
        | {"mask": base64.b64encode(patch.read_bytes()).decode()},
    )
    masks = by_name(mask)
    assert list(masks) == ["box", "disc", "later", "patch"]
    assert (masks["box"] == boxed(SIZE, np.s_[3:8, 4:8])).all()
    assert (masks["disc"] == (np.hypot(COLUMNS - 30, ROWS - 3) <= 5)).all()
    assert masks["later"].sum() == 4
    assert np.argwhere(masks["patch"]).tolist() == [[15, 38], [16, 39]]
    assert mask.ignored.size == 80
    assert "under three points (2)" in mask.notes[0]


def test_a_group_of_labelme_is_one_object(tmp_path):
    shapes = [
        {"label": "cat", "points": corners((4 * at, 0, 4 * at + 2, 2)), "group_id": group}
        for at, group in enumerate([0, None, 0, None])
    ]
    objects = load_labelme(tmp_path, *shapes, instances=True).instances[1]
    assert sorted(region.size for region in objects.values()) == [4, 4, 8]


def test_a_typed_label_is_one_class_whatever_its_capitals(tmp_path):
    shapes = [{"label": x, "points": corners((0, 0, 2, 2))} for x in ("Café", " cafe\u0301 ", "")]
    assert load_labelme(tmp_path, *shapes).names == {1: "café", 2: "Unclassified"}


def test_outlines_of_a_larger_picture_do_not_pass_in_silence(tmp_path):
    near, far = (make_feature("Polygon", [corners((x, 0, x + 20, 5))]) for x in (30, 900))
    mask = sv.load(dump(tmp_path / "a.geojson", near), image=BLANK)
    assert (mask.region(1).size, "with 1 of its 1 objects" in mask.notes[0]) == (50, True)
    with pytest.raises(sv.InputError, match="all its objects outside"):
        sv.load(dump(tmp_path / "b.geojson", far), image=BLANK)


def test_qupath_holes_parts_cells_and_frames(tmp_path):
    outer, hole, island = (corners(x) for x in [(0, 0, 10, 10), (2, 2, 8, 8), (4, 4, 6, 6)])
    cell = make_feature("Polygon", [corners((20, 0, 24, 4))], objectType="cell")
    cell["nucleusGeometry"] = {"type": "Polygon", "coordinates": [corners((21, 1, 22, 2))]}
    cell["properties"] |= {"name": "cell 1", "measurements": {"Area": float("nan")}}
    derived = make_feature("Polygon", [corners((30, 0, 33, 1))], objectType="detection")
    derived["properties"]["classification"] = {"names": ["Tumor", "Positive"]}
    features = [
        make_feature("MultiPolygon", [[outer, hole], [island]], "Tumor", objectType="annotation"),
        make_feature("Polygon", [corners((0, 0, 40, 20))], childObjects=[cell, derived]),
        make_feature("LineString", outer, "Tumor"),
        make_feature("Polygon", [corners((0, 18, 40, 20))], "Ignore*"),
    ]
    path = dump(tmp_path / "a.json", {"type": "FeatureCollection", "features": features})
    mask = sv.load(path, image=BLANK, instances=True)
    sizes = {name: pixels.sum() for name, pixels in by_name(mask).items()}
    assert sizes == {"Tumor": 100 - 36 + 4, "Tumor: Positive": 3, "Unclassified": 16}
    assert [len(each) for each in mask.instances.values()] == [1, 1, 1]
    assert (mask.colours, mask.ignored.size, len(mask.notes)) == ({1: "#c80000"}, 80, 2)


def test_yolo_takes_its_names_and_its_picture_from_the_dataset(tmp_path):
    for folder in ("images/val", "labels/val"):
        (tmp_path / folder).mkdir(parents=True)
    picture(tmp_path / "images/val/a.png", BLANK)
    (tmp_path / "data.yaml").write_text("nc: 2\nnames:\n  0: no\n  1: 3\n")
    (path := tmp_path / "labels/val/a.txt").write_text(
        "0 0 0 .5 0 .5 .5 0 .5\n1 .5 .5 1 .5 1 1 .5 1"
    )
    mask = sv.load(path)
    assert mask.names == {1: "no", 2: "3"}
    assert (mask.mask(1) == boxed(SIZE, np.s_[:10, :20])).all()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.txt", "0 .1 .1 .2 .1 .2 .2\n0 .5 .5 .2 .2", "line 2 is a box"),
        ("a.txt", "0 .5 .5 .2 .2 .9", "line 1 is a box"),
        ("a.txt", "0 10 10 20 10 20 20", "run from 0 to 1"),
        ("a.txt", "Read me", "line 1 is not a class"),
        ("a.txt", "0 0 1 1 0 0 0\n" * 4, "table of pixels"),
        ("a.json", '{"images": [{"id": 1,\n', "not valid JSON .* line 2"),
        ("a.json", '{"labels": {}}', "none of COCO, labelme and GeoJSON"),
        ("a.json", '[{"image_id": 1, "category_id": 1, "bbox": [1, 1, 2, 2]}]', "holds boxes"),
        ("a.json", '{"shapes": [{"label": "a"}]}', "missing required field points"),
        ("a.geojson", '{"type": "FeatureCollection", "crs": {"a": 1}}', "map coordinates"),
    ],
)
def test_a_file_that_holds_no_masks_says_why(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(sv.InputError, match=words):
        sv.load(tmp_path / name, image=BLANK)


@pytest.mark.parametrize("counts", [[5, 5], [900], [-100, 900], [10**30], "", "é", "o" * 99 + "0"])
def test_run_lengths_must_make_up_the_picture(tmp_path, counts):
    with pytest.raises(sv.InputError, match="run lengths"):
        sv.load(write_one_coco(tmp_path / "a.json", {"counts": counts, "size": SIZE}))


def test_coco_polygons_name_their_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pycocotools.mask", None)
    with pytest.raises(sv.InputError, match=r'pip install "\.\[coco\]"'):
        sv.load(write_coco(tmp_path / "a", {"a": [("cat", (1, 1, 5, 5))]}))


def test_hostile_polygons_get_their_mask_or_one_line_within_two_gigabytes(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 10**6, endpoint=False)
    zigzag = np.c_[np.linspace(0, 1000, 10**5), np.arange(10**5) % 2 * 1000]
    polygons = {
        "two": np.array([[1.0, 1], [9, 9]]),
        "far": np.array([[0, 0], [1e9, 0], [1e9, 1e9]]),
        "round": (500 + 400 * np.c_[np.cos(angles), np.sin(angles)]).round(3),
        "zigzag": zigzag.round(3),
    }
    for name, points in polygons.items():
        listed = points.tolist()
        write_one_coco(tmp_path / f"{name}-coco.json", [points.ravel().tolist()], size=(1000, 1000))
        labelme = make_labelme([{"label": "a", "points": listed}])
        dump(tmp_path / f"{name}-labelme.json", labelme | {"imageHeight": 1000, "imageWidth": 1000})
        dump(tmp_path / f"{name}.geojson", make_feature("Polygon", [listed]))
        numbers = (points / 1000).round(6).ravel().tolist()
        (tmp_path / f"{name}.txt").write_text(" ".join(map(str, [0, *numbers])))
    (tmp_path / "nested.json").write_text("[" * 10**5)
    script = """
import json, resource, sys, numpy, segviz
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
for path in sys.argv[1:]:
    try:
        print(segviz.load(path, image=numpy.zeros((1000, 1000))).region(1).size)
    except segviz.InputError as error:
        print(error)
"""
    paths = sorted(tmp_path.iterdir())
    lines = subprocess.check_output([sys.executable, "-c", script, *paths], text=True).splitlines()
    for path, line in zip(paths, lines, strict=True):
        if path.name.startswith("round"):
            assert int(line) == pytest.approx(np.pi * 400**2, rel=1e-3)
        elif path.name.startswith("two"):
            assert line == "0" or (path.suffix == ".txt" and "is a box" in line)
        else:
            words = {"far": "has the", "zig": "limit", "nes": "is not valid"}[path.name[:3]]
            assert words in line
