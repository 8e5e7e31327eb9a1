"""Annotations as pairs and cohorts: what pairs, which objects count, and what is stale."""

import json
import pickle
from itertools import product

import numpy as np
import pytest

import segviz as sv
from segviz import report
from segviz.io.datasets.listing import list_inputs
from segviz.io.file import File, Folder
from segviz.io.formats import coco
from segviz.io.options import ReadOptions
from tests.io.annotation_files import (
    IDS,
    corners,
    dump,
    make_feature,
    paint,
    write_coco,
    write_geojson,
    write_labelme,
    write_masks,
    write_photographs,
    write_results,
    write_yolo,
)
from tests.support import nifti

LEFT, SHIFTED, RIGHT = (2, 2, 10, 6), (6, 2, 14, 6), (20, 2, 30, 12)
TRUTH = {"a": [("cat", LEFT), ("dog", RIGHT)], "b": [("dog", LEFT)], "c": [], "d": [("cat", LEFT)]}
FOUND = {
    "a": [("cat", SHIFTED), ("dog", RIGHT)],
    "b": [("dog", LEFT)],
    "c": [("bird", LEFT)],
    "d": [],
}
DICE = {("a", "cat"): 0.5, ("a", "dog"): 1, ("b", "dog"): 1, ("c", "bird"): 0, ("d", "cat"): 0}
SCORED = {"a": [("cat", LEFT, {"score": 0.5}), ("dog", RIGHT, {"score": 0.2})]}
NAMED = write_coco, write_labelme, write_geojson, write_yolo
NAMES = {id: name for name, id in IDS.items()}


def list_dice(results):
    rows = results.table[results.table["status"] != "absent"]
    return {(row.case, row.name): row.dice for row in rows.itertuples()}


def upload(path):
    if path.is_file():
        return File(path.name, content=path.read_bytes())
    return Folder.of_uploads(path.name, map(upload, path.iterdir()))


@pytest.mark.parametrize(("ours", "theirs"), list(product(NAMED, NAMED)))
def test_the_form_does_not_matter(tmp_path, ours, theirs):
    paths = ours(tmp_path / "truth", TRUTH), theirs(tmp_path / "model", FOUND)
    image = write_photographs(tmp_path / "photos", TRUTH)
    results = sv.evaluate(*paths, "dice", image=image)
    assert list_dice(results) == DICE
    assert results.unpaired.empty
    assert results.table.groupby("name")["label"].nunique().max() == 1
    assert list_dice(sv.evaluate(*map(upload, paths), "dice", image=upload(image))) == DICE


@pytest.mark.parametrize("write", NAMED)
def test_masks_on_either_side_pair_by_their_names(tmp_path, write):
    masks = write_masks(tmp_path / "masks", TRUTH), write_masks(tmp_path / "found", FOUND)
    drawn = write(tmp_path / "truth", TRUTH), write(tmp_path / "model", FOUND)
    for paths in ((masks[0], drawn[1]), (drawn[0], masks[1])):
        assert list_dice(sv.evaluate(*paths, "dice", names=NAMES)) == DICE
        if write is not write_coco:
            with pytest.raises(sv.InputError, match=r"cannot be paired.*names"):
                sv.evaluate(*paths, "dice")


def test_a_category_without_annotations_keeps_its_id_and_can_be_chosen(tmp_path):
    truth, found = write_coco(tmp_path / "t", TRUTH), write_labelme(tmp_path / "l", FOUND)
    assert set(sv.evaluate(truth, found, "dice").table["label"]) == set(IDS.values())
    table = sv.evaluate(truth, truth, "dice", labels="bird").table
    assert table[["label", "status"]].to_numpy().tolist() == [[12, "absent"]] * 4
    with pytest.raises(sv.InputError, match=r"one image, write .*t\.json:a"):
        sv.evaluate(truth, found / "a.json")


def test_masks_pair_with_coco_only_by_its_ids(tmp_path):
    truth = write_coco(tmp_path / "truth", TRUTH)
    table = sv.evaluate(truth, write_masks(tmp_path / "ids", FOUND), "dice").table.dropna(
        subset="dice"
    )
    assert table[["label", "dice"]].to_numpy().tolist() == [
        [3, 0.5],
        [7, 1],
        [7, 1],
        [12, 0],
        [3, 0],
    ]
    counted = write_masks(tmp_path / "counted", FOUND, {"cat": 1, "dog": 2, "bird": 3})
    with pytest.raises(sv.InputError, match="category ids"):
        sv.evaluate(truth, counted, "dice")
    table = sv.evaluate(truth, counted, "dice", map="1=3,2=7,3=12").table.dropna(subset="dice")
    assert table["dice"].tolist() == [0.5, 1, 1, 0, 0]


@pytest.mark.parametrize("write", NAMED)
@pytest.mark.parametrize("white", [1, 255])
def test_one_class_pairs_with_a_binary_mask(tmp_path, write, white):
    drawn = write(tmp_path / "drawn", {"a": [("cat", LEFT)], "b": [("cat", LEFT)]})
    masks = write_masks(tmp_path / "masks", {"a": [("cat", SHIFTED)], "b": []}, {"cat": white})
    for paths in ((drawn, masks), (masks, drawn)):
        assert sv.evaluate(*paths, "dice").table["dice"].tolist() == [0.5, 0]


def test_a_models_output_has_the_classes_of_a_reference_in_its_format(tmp_path):
    for ids in (IDS, {"cat": 0, "dog": 1, "bird": 2}):
        truth = write_coco(tmp_path / "truth", TRUTH, ids)
        found = write_results(tmp_path / "found", FOUND, ids)
        assert list_dice(sv.evaluate(truth, found, "dice")) == DICE
        assert list_dice(sv.evaluate(upload(truth), upload(found), "dice")) == DICE
    with pytest.raises(sv.InputError, match="has the class 1, which the list of classes lacks"):
        sv.evaluate(write_coco(tmp_path / "other", TRUTH), found, "dice")

    labels = write_yolo(tmp_path / "set/val/labels", TRUTH)
    names = (labels / "data.yaml").rename(tmp_path / "set/data.yaml")
    write_photographs(tmp_path / "set/val/images", TRUTH)
    output = write_yolo(tmp_path / "predict/labels", FOUND, has_names=False)
    assert list_dice(sv.evaluate(labels, output, "dice")) == DICE
    with pytest.raises(sv.InputError, match="YOLO's class numbers"):
        sv.evaluate(truth, output, "dice")
    assert list_dice(sv.evaluate(truth, output, "dice", names=names)) == DICE
    with pytest.raises(sv.InputError, match="Number the names from 1"):
        sv.score(f"{truth}:a", output / "a.txt", names="0=dog,1=cat")


def test_one_image_of_a_coco_file_is_a_pair_or_a_row_of_a_manifest(tmp_path):
    truth, found = write_coco(tmp_path / "t", TRUTH), write_results(tmp_path / "f", FOUND)
    for name in ("a", "a.jpg", "1"):
        assert sv.score(f"{truth}:{name}", found, "dice").table["dice"].tolist() == [0.5, 1]
    with pytest.raises(sv.InputError, match=r"holds 4 images.*t\.json:a"):
        sv.score(truth, found)
    rows = ["case,reference,prediction", *(f"{case},t.json,f.json" for case in TRUTH)]
    (tmp_path / "list.csv").write_text("\n".join(rows))
    assert list_dice(sv.evaluate(manifest=tmp_path / "list.csv", metrics="dice")) == DICE


def test_annotations_lie_on_a_mask_whose_first_axis_is_x(tmp_path):
    mask = nifti(tmp_path / "a.nii", paint([("cat", SHIFTED)], {"cat": 1}).T)
    drawn = write_geojson(tmp_path, {"a": [("cat", LEFT)]}) / "a.geojson"
    assert sv.score(mask, drawn, "dice").table["dice"].tolist() == [0.5]


def test_strays_are_no_cases_but_a_damaged_file_is(tmp_path):
    masks, drawn = write_masks(tmp_path / "m", TRUTH), write_labelme(tmp_path / "l", TRUTH)
    write_photographs(drawn, TRUTH)
    for folder in (masks, drawn, yolo := write_yolo(tmp_path / "y", TRUTH)):
        (folder / "dataset.json").write_text('{"name": "pets", "labels": {"cat": 3}}')
        (folder / "spacing.json").write_text('{"spacing": [1, 1, 1]}')
        (folder / "classes.txt").write_text("dog\ncat\nbird")
        (folder / "README.txt").write_text("4 pictures of pets")
    write_coco(masks / "annotations", TRUTH)
    (drawn / "d.json").write_text('{"vers')
    results = sv.evaluate(drawn, [masks, yolo], "dice", names=NAMES)
    assert results.unpaired.empty
    assert set(results.table.query("status == 'failed'")["case"]) == {"d"}
    assert set(results.table["dice"].dropna()) == {1}
    assert results.open_case("a", "m").image.is_colour


@pytest.mark.parametrize("write", [write_results, write_yolo])
def test_every_detection_counts_unless_a_threshold_is_given(tmp_path, write):
    truth, found = write_coco(tmp_path / "t", TRUTH), write(tmp_path / "found", SCORED)
    for threshold, expected in {None: [1, 1], 0.2: [1, 1], 0.5: [1, 0], 0.51: [0, 0]}.items():
        run = tmp_path / f"run {threshold}"
        scored = sv.evaluate(truth, found, "dice", threshold=threshold, out=run)
        assert scored.table["dice"].tolist()[:2] == expected
        opened = sv.Results.load(run).open_case("a")
        assert [int(opened.pair(name).counts.tp > 0) for name in ("cat", "dog")] == expected
    assert opened.cut(0.3).pair("cat").counts.tp == 32
    with pytest.raises(sv.InputError, match="threshold"):
        sv.evaluate(truth, found, "dice", threshold=0.5, out=tmp_path / "run None")


def test_a_map_keeps_its_default_beside_detections(tmp_path):
    truth = write_coco(tmp_path / "t", {"a": [("dog", RIGHT)], "b": []})
    found = write_results(tmp_path / "f", {"a": [("dog", RIGHT, {"score": 0.2})]})
    maps = {"a": 0.1 + 0.7 * paint([("dog", RIGHT)], {"dog": 1})}
    table = sv.evaluate(truth, {"detector": found, "map": maps}, "dice").table
    assert table.query("case == 'a' and label == 7")["dice"].tolist() == [1, 1]


def test_a_loaded_mask_keeps_its_objects_and_their_scores(tmp_path):
    truth = sv.load(write_coco(tmp_path / "t", {"a": TRUTH["a"]}))
    found = sv.load(write_coco(tmp_path / "f", SCORED))
    table = sv.score(truth, found, "object_f1", threshold=0.5, instances=True).table
    assert table["object_f1"].tolist() == [1, 0]


def test_objects_are_matched_by_class_and_crowds_count_neither_way(tmp_path):
    inside_crowd = (21, 3, 24, 6)
    objects = [("cat", LEFT), ("cat", SHIFTED), ("cat", RIGHT, {"iscrowd": 1})]
    truth = write_coco(tmp_path / "t", {"a": objects})
    found = [("cat", LEFT), ("cat", inside_crowd), ("dog", SHIFTED), ("dog", inside_crowd)]
    results = sv.score(truth, write_results(tmp_path / "f", {"a": found}), instances=True)
    counts = results.table[["objects_found", "objects_missed", "objects_spurious"]]
    assert counts.to_numpy().tolist() == [[1, 1, 0], [0, 0, 2]]
    assert results.table["dice"][0] == pytest.approx(2 * 41 / (48 + 100 + 41))
    assert results.objects["outcome"].tolist().count("left out") == 2
    assert not results.findings.empty


def test_objects_without_classes_ask_before_they_meet_several(tmp_path):
    truth = write_labelme(tmp_path, TRUTH) / "a.json"
    cells = paint(TRUTH["a"], {"cat": 9, "dog": 4})
    with pytest.raises(sv.InputError, match="whatever their class") as asked:
        sv.score(truth, cells, instances=True)
    (remedy,) = asked.value.remedies
    table = sv.score(truth, cells, instances=True, labels=remedy.value).table
    assert table[["objects_found", "pq"]].to_numpy().tolist() == [[2, 1]]


@pytest.mark.parametrize("write", [write_coco, write_results, write_yolo])
def test_an_edit_concerns_only_its_own_image(tmp_path, write):
    truth, found = write_coco(tmp_path / "truth", TRUTH), write(tmp_path / "found", FOUND)
    results = sv.evaluate(truth, found, "dice", out=tmp_path / "run")
    for case in "ad":
        results.set_verdict(case, 3, "model wrong")
    truth.write_text(json.dumps(json.loads(truth.read_text()), indent=2, sort_keys=True))
    write(tmp_path / "found", FOUND | {"d": TRUTH["d"]})
    assert sv.Results.load(tmp_path / "run").changed() == {("found", "d"): ["prediction"]}
    steps = []
    results = sv.evaluate(
        truth, found, "dice", out=tmp_path / "run", progress=lambda _, text: steps.append(text)
    )
    assert steps[0] == "Scoring 1 of 4"
    assert list_dice(results) == DICE | {("d", "cat"): 1}
    assert results.verdicts.set_index("case")["outdated"].to_dict() == {"a": False, "d": True}


def test_a_coco_file_is_parsed_once_and_no_task_carries_it(tmp_path, monkeypatch):
    cases = {f"picture {number}": TRUTH["a"] for number in range(200)}
    truth, parsed, parse = write_coco(tmp_path / "t", cases), [], coco.CocoFile.parse
    for given in (truth, upload(truth)):
        inputs = list_inputs(given, given, None, None, ReadOptions())
        assert len(pickle.dumps(inputs[0])) < truth.stat().st_size / 20
    monkeypatch.setattr(coco.CocoFile, "parse", lambda file: parsed.append(file) or parse(file))
    paths = write_coco(tmp_path / "u", TRUTH), write_results(tmp_path / "f", FOUND)
    sv.evaluate(*paths, "dice", out=tmp_path / "run")
    assert len(parsed) == 2
    assert list_dice(sv.evaluate(*paths, "dice", jobs=2)) == DICE


def test_the_command_line_and_the_report_say_which_detections_counted(tmp_path, command):
    paths = write_coco(tmp_path / "t", TRUTH), write_results(tmp_path / "f", SCORED)
    status, _, said = command("score", *paths, "--threshold", 0.5, "--out", tmp_path / "run")
    assert (status, "a score of at least 0.5" in said) == (0, True)
    assert command("report", tmp_path / "run", "--out", tmp_path / "a.html")[0] == 0
    assert "counted from a score of 0.5" in (tmp_path / "a.html").read_text()
    assert np.isclose(sv.Results.load(tmp_path / "run").summary()["dice"][0], 1 / 4)


def test_each_file_of_a_mixed_model_has_its_own_default_threshold(tmp_path):
    write_coco(tmp_path / "t", TRUTH)
    write_results(tmp_path / "f", SCORED)
    np.save(tmp_path / "b.npy", 0.6 * paint([("dog", LEFT)], {"dog": 1}).astype(float) + 0.1)
    np.save(tmp_path / "truth.npy", paint([("dog", LEFT)], {"dog": 1}))
    manifest = tmp_path / "list.csv"
    manifest.write_text("case,reference,prediction\na,t.json,f.json\nb,truth.npy,b.npy")

    def evaluate(**options):
        return sv.evaluate(manifest=manifest, metrics="dice", **options)

    for results in (evaluate(out=tmp_path / "run"), sv.Results.load(tmp_path / "run")):
        assert results.table["dice"].dropna().tolist() == [1, 1, 1]
        assert "All detections counted" in report.methods(results)
        assert results.findings.empty  # which reads the files again
    assert evaluate(threshold=0.5).table["dice"].dropna().tolist() == [1, 0, 1]
    with pytest.raises(sv.InputError, match="threshold"):
        evaluate(threshold=0.5, out=tmp_path / "run")


@pytest.mark.parametrize("threshold", [None, 0.6, "model=0.1,first=0.9"])
def test_no_threshold_moves_a_consensus_of_detections(tmp_path, threshold):
    """Two observers outvote the reference, with a cat that the model finds exactly."""
    truth = write_coco(tmp_path / "truth", {"a": [("cat", LEFT)], "b": []})
    scores = {"model": 1, "first": 0.3, "second": 0.3}
    found = {
        name: write_results(tmp_path / name, {"a": [("cat", SHIFTED, {"score": score})]})
        for name, score in scores.items()
    }
    options = {"observers": ["first", "second"], "consensus": "majority", "threshold": threshold}
    assert sv.evaluate(truth, found, "dice", **options).table["dice"][0] == 1


def test_a_confidence_and_the_track_id_1_are_no_point(tmp_path):
    truth, labels = paint([("cat", LEFT)], {"cat": 1}), tmp_path / "a.txt"
    traced = "0 0.05 0.1 0.05 0.3 0.25 0.3 0.25 0.1"
    labels.write_text(f"{traced} 0.87 1\n")
    with pytest.raises(sv.InputError, match="track id 1"):
        sv.score(truth, labels)
    labels.write_text(f"{traced} 0.87\n")
    assert sv.score(truth, labels, "dice").table["dice"][0] == 1
    labels.write_text("0 0 0 0.5 0 1 0 1 1 0 1\n")  # the whole picture
    assert sv.score(np.ones_like(truth), labels, "dice").table["dice"][0] == 1


@pytest.mark.parametrize(
    ("names", "has_file_names"), [("012", False), ("312", True), ("abc", False)]
)
def test_ultralytics_writes_names_where_coco_has_ids(tmp_path, names, has_file_names):
    boxes = dict(zip(names, (LEFT, SHIFTED, RIGHT), strict=True))
    truth = write_coco(tmp_path / "truth", {x: [("cat", box)] for x, box in boxes.items()})
    found = {
        name: [("cat", box, {"image_id": int(name) if name.isdecimal() else name})]
        for name, box in boxes.items()
    }
    for name in names if has_file_names else ():
        found[name][0][2]["file_name"] = f"{name}.jpg"
    found = write_results(tmp_path / "found", found)
    for paths in ((truth, found), (upload(truth), upload(found))):
        assert sv.evaluate(*paths, "dice").table["dice"].tolist() == [1, 1, 1]
    assert sv.score(f"{truth}:{names[1]}.jpg", found, "dice").table["dice"].tolist() == [1]


def test_ids_that_are_also_other_pictures_names_get_a_note(tmp_path):
    cases = {"2": [("cat", LEFT)], "1": [("cat", RIGHT)]}
    paths = write_coco(tmp_path / "truth", cases), write_results(tmp_path / "found", cases)
    results = sv.evaluate(*paths, "dice")
    assert results.table["dice"].tolist() == [1, 1]
    assert any("1 is the picture 2" in note for note in results.notes)


def test_a_model_that_counts_from_1_is_not_paired_with_categories_from_0(tmp_path):
    truth = write_coco(tmp_path / "truth", TRUTH, {"cat": 0, "dog": 1})
    ids = {"cat": 1, "dog": 2}
    with pytest.raises(sv.InputError, match="has the class 2, which the list of classes lacks"):
        sv.evaluate(truth, write_results(tmp_path / "found", TRUTH, ids), "dice")
    masks = write_masks(tmp_path / "masks", TRUTH, ids)
    with pytest.raises(sv.InputError, match="cannot be paired"):
        sv.evaluate(truth, masks, "dice")
    assert set(list_dice(sv.evaluate(truth, masks, "dice", names="1=cat,2=dog")).values()) == {1}


def test_a_model_that_counts_from_0_is_not_paired_with_roboflows_heading(tmp_path):
    ids = {"cat": 1, "dog": 2}
    truth = write_coco(tmp_path / "truth", TRUTH, {"pets": 0, **ids})
    content = json.loads(truth.read_text())
    for category in content["categories"]:
        category["supercategory"] = "pets" if category["id"] else "none"
    truth.write_text(json.dumps(content))
    from_zero = write_results(tmp_path / "zero", TRUTH, {"cat": 0, "dog": 1})
    with pytest.raises(sv.InputError, match="has the class 0, which the list of classes lacks"):
        sv.evaluate(truth, from_zero, "dice")
    results = sv.evaluate(truth, write_results(tmp_path / "one", TRUTH, ids), "dice")
    assert set(list_dice(results).values()) == {1}


def test_verdicts_hold_when_the_categories_get_other_ids(tmp_path):
    found = write_labelme(tmp_path / "found", FOUND)

    def evaluate(cases, ids):
        truth = write_coco(tmp_path / "truth", cases, ids)
        return sv.evaluate(truth, found, "dice", out=tmp_path / "run")

    evaluate(TRUTH, IDS).set_verdict("a", "cat", "unsure")
    ids = {"dog": 3, "cat": 7, "bird": 1}
    results = evaluate(TRUTH, ids)
    assert list_dice(results) == DICE
    assert results.verdicts[["label", "outdated"]].to_numpy().tolist() == [[7, False]]
    results = evaluate(TRUTH | {"a": [("dog", LEFT), ("cat", RIGHT)]}, ids)
    assert list_dice(results)["a", "cat"] == 0
    assert results.verdicts["outdated"].tolist() == [True]


@pytest.mark.parametrize("name", ["Tumor", None])
def test_the_annotation_in_which_cells_were_detected_is_no_cell(tmp_path, name):
    """The second cell was added by hand, and stays."""
    features = [
        make_feature("Polygon", [corners((0, 0, 40, 20))], "Tumor", objectType="annotation"),
        make_feature("Polygon", [corners(LEFT)], name, objectType="detection"),
        make_feature("Polygon", [corners(RIGHT)], name or "Unclassified", objectType="annotation"),
    ]
    cells = paint([("one", LEFT), ("two", RIGHT)], {"one": 1, "two": 2})
    results = sv.score(dump(tmp_path / "a.geojson", features), cells, instances=True)
    assert results.table[["objects_found", "objects_missed"]].to_numpy().tolist() == [[2, 0]]
    assert "where to analyse (1)" in results.notes[0]
