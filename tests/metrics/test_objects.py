"""Objects and their matching, against hand counts, a brute-force search and StarDist."""

import itertools
import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import segviz as sv
from segviz.core.region import Region
from tests.support import boxed, nifti

COUNTS = ["objects_found", "objects_missed", "objects_spurious"]
ALL = ["object_f1", "pq", "sq", "splits", "merges", "object_jaccard", "lesion_dice", *COUNTS]


def numbered(shape, *places):
    labels = np.zeros(shape, np.uint16)
    for number, place in enumerate(places, 1):
        labels[place] = number
    return labels


def score(reference, prediction, metrics=None, **options):
    (row,) = sv.score(reference, prediction, metrics, instances=True, **options).table.to_dict(
        "records"
    )
    return row


def draw_scene(rng, shape):
    def draw_box():
        starts = [rng.integers(0, length - 1) for length in shape]
        return tuple(slice(at, at + rng.integers(2, 6)) for at in starts)

    return [numbered(shape, *(draw_box() for _ in range(rng.integers(2, 6)))) for _ in range(2)]


# Five cells of 4 × 4. The first is found with IoU 3/4, the next two are merged, the fourth is
# split in halves, and the fifth is missed. One object is spurious.
CELLS = numbered((12, 30), *(np.s_[1:5, x : x + 4] for x in (1, 6, 10, 16, 22)))
PREDICTED = numbered(
    (12, 30),
    np.s_[1:5, 1:4],
    np.s_[1:5, 6:14],
    np.s_[1:5, 16:18],
    np.s_[1:5, 18:20],
    np.s_[8:10, 3:5],
)


def test_the_default_table_has_one_row_with_the_counts():
    row = score(CELLS, PREDICTED)
    assert list(row)[7:-1] == ["dice", "object_f1", "pq", "sq", "splits", "merges", *COUNTS]
    assert [row[name] for name in (*COUNTS, "splits", "merges")] == [1, 4, 4, 1, 1]
    assert (row["object_f1"], row["pq"], row["sq"]) == pytest.approx((2 / 10, 0.75 / 5, 0.75))
    assert row["dice"] == pytest.approx(2 * 60 / (80 + 64))


def test_stardist_also_matches_at_an_iou_of_exactly_a_half():
    assert (
        score(CELLS, PREDICTED, "objects_found:convention=stardist")[
            "objects_found:convention=stardist"
        ]
        == 3
    )


def test_every_object_has_a_row():
    table = sv.score(CELLS, PREDICTED, instances=True, spacing=0.5).objects.set_index(
        ["role", "object"]
    )
    assert table["outcome"].tolist() == ["matched", *["missed"] * 4, "matched", *["spurious"] * 4]
    assert table.index[table["split"] | table["merged"]].tolist() == [
        ("reference", 4),
        ("prediction", 2),
    ]
    first = table.loc["reference", 1]
    assert (first["partner"], first["iou"], first["voxels"], first["size"]) == (1, 0.75, 16, 4)
    assert table.loc["prediction", 1]["position"] == (2, 2)
    assert table["partner"].isna().tolist() == [False] * 4 + [True] + [False] * 4 + [True]


def test_findings_are_about_objects_and_their_repair_is_scored():
    explanation = sv.explain(sv.Pair(CELLS, PREDICTED, instances=True))
    gains = {str(x.kind): explanation.effect(x)["object_f1"] + 0.2 for x in explanation.findings}
    assert gains == pytest.approx(
        {
            "objects merged": 6 / 11,
            "object split": 4 / 9,
            "object missed": 4 / 11,
            "spurious object": 2 / 9,
        }
    )


@pytest.mark.parametrize("seed", range(40))
def test_the_matching_is_the_best_that_a_search_finds(seed):
    rng = np.random.default_rng(seed)
    reference, prediction = draw_scene(rng, (7, 9) if seed % 2 else (4, 5, 6))
    ours, theirs = ([each == x for x in np.unique(each) if x] for each in (reference, prediction))
    ious = np.array([[(a & b).sum() / (a | b).sum() for b in theirs] for a in ours])
    pair = sv.Pair(reference, prediction, instances=True, values="labels")
    for least in (0, 0.05, 0.2, 0.5):
        choices = itertools.permutations([*range(len(theirs)), *[None] * len(ours)], len(ours))
        kept = (
            [ious[i, j] for i, j in enumerate(choice) if j is not None and ious[i, j] > least]
            for choice in set(choices)
        )
        found, total = max((len(each), sum(each)) for each in kept)
        tally = sv.PQ(least).select_objects(pair).tally
        assert tally == pytest.approx((found, len(ours) - found, len(theirs) - found, total))
    assert sv.Splits()(pair).value == ((ious > 0.1).sum(axis=1) > 1).sum()
    assert sv.Merges()(pair).value == ((ious > 0.1).sum(axis=0) > 1).sum()


@pytest.mark.parametrize("seed", range(15))
def test_renumbering_and_storage_change_nothing(seed, tmp_path):
    rng = np.random.default_rng(seed)
    masks = draw_scene(rng, (8, 9, 7))
    metrics = [*ALL, "pq:iou=0.1"]
    expected = score(*masks, metrics)
    numbers = [np.r_[0, rng.choice(np.arange(300, 70_000), 5, replace=False)] for _ in masks]
    changed = [new[mask].astype(np.int32) for new, mask in zip(numbers, masks, strict=True)]
    files = [nifti(tmp_path / f"{i}.nii", mask) for i, mask in enumerate(changed)]
    for given in (changed, [np.asfortranarray(changed[0]), changed[1]], files):
        row = score(*given, metrics)
        assert [row[name] for name in metrics] == [expected[name] for name in metrics]


def test_objects_mostly_in_void_count_neither_way():
    reference = numbered((10, 30), np.s_[1:5, 1:5])
    reference[:, 10:20] = 99
    # One lies in void but for a column, and one has a single column in it.
    prediction = numbered((10, 30), np.s_[1:5, 1:5], np.s_[1:5, 9:13], np.s_[6:9, 19:23])
    results = sv.score(reference, prediction, instances=True, ignore=99)
    assert results.table[COUNTS].to_numpy().tolist() == [[1, 0, 1]]
    assert results.objects["outcome"].tolist() == ["matched", "matched", "left out", "spurious"]
    repair = results.findings.set_index("finding").loc["spurious object", "object_f1"]
    assert repair == pytest.approx(1 - 2 / 3)


def test_objects_at_the_edge_can_be_left_out_with_their_partners():
    reference = numbered((10, 30), np.s_[0:4, 1:5], np.s_[5:9, 8:12], np.s_[5:9, 20:24])
    prediction = numbered((10, 30), np.s_[1:4, 1:5], np.s_[5:10, 8:12], np.s_[2:4, 27:30])
    assert [score(reference, prediction)[name] for name in COUNTS] == [2, 1, 1]
    row = score(reference, prediction, drop_edge_objects=True)
    assert [row[name] for name in COUNTS] == [1, 1, 0]
    only_edge = score(reference == 1, reference == 1, drop_edge_objects=True)
    assert math.isnan(only_edge["pq"])
    assert "every object is left out" in only_edge["notes"]


def test_objects_may_overlap_as_channels_or_as_files(tmp_path):
    places = np.s_[1:7, 1:7], np.s_[3:9, 3:9], np.s_[10:12, 10:12]
    stack = np.stack([boxed((14, 14), place) for place in places])
    row = score(stack, stack[[1, 0]], axes="CHW")
    assert [row[name] for name in (*COUNTS, "sq")] == [2, 1, 0, 1]
    for role, masks in (("a", stack), ("b", stack[[1, 0]])):
        (tmp_path / role).mkdir()
        for number, mask in enumerate(masks):
            Image.fromarray(mask).save(tmp_path / role / f"{role}{number}.png")
    from_files = score(tmp_path / "a", tmp_path / "b", structures=True)
    assert from_files["pq"] == row["pq"] == 0.8


def test_objects_that_carry_a_class_are_matched_within_it():
    def load(by_class):
        instances = {
            label: {x: Region.of_mask(x == CELLS) for x in own} for label, own in by_class.items()
        }
        regions = {label: Region.union(list(own.values())) for label, own in instances.items()}
        return replace(sv.load(CELLS > 0), regions=regions, instances=instances)

    masks = load({1: [1, 2, 3], 2: [4, 5]}), load({1: [1, 2], 2: [3, 4, 5]})
    table = sv.score(*masks, instances=True, labels="1,2,all=1+2").table
    assert table[COUNTS].to_numpy().tolist() == [[2, 1, 0], [2, 0, 1], [5, 0, 0]]


def test_a_binary_mask_has_its_components_as_objects_unless_its_source_is_numbered():
    row = score(CELLS, (CELLS > 0).astype(np.uint8) * 255)
    assert [row[name] for name in (*COUNTS, "merges")] == [3, 2, 1, 1]
    assert "each of its connected components" in row["notes"]
    in_two_pieces = np.isin(CELLS, [1, 5]).astype(np.uint8) * 7
    cohort = sv.evaluate([CELLS, in_two_pieces], [CELLS, in_two_pieces], instances=True)
    assert cohort.table["objects_found"].tolist() == [5, 1]


def test_a_map_has_its_components_as_objects_at_every_threshold():
    probabilities = np.where(CELLS > 0, 0.9, 0.0)
    probabilities[:, 9] *= 0.7
    assert score(CELLS, probabilities)["objects_found"] == 3
    assert score(CELLS, probabilities, threshold=0.8)["objects_found"] == 5


def test_255_beside_small_numbers_is_asked_about():
    outlined = np.where(CELLS == 5, 255, CELLS).astype(np.uint8)
    with pytest.raises(sv.InputError, match="255 marks what nobody labelled"):
        score(outlined, CELLS)
    assert score(outlined, CELLS, ignore=255)["objects_found"] == 4
    assert score(outlined, CELLS, ignore="none")["objects_found"] == 5


def test_an_empty_prediction_misses_every_object():
    row = score(CELLS, np.zeros_like(CELLS))
    assert [row[name] for name in ("object_f1", "pq", "sq", *COUNTS)] == [0, 0, 0, 0, 5, 0]


def test_pooling_adds_the_objects_of_all_cases_and_a_saved_run_keeps_them(tmp_path):
    results = sv.evaluate(
        [CELLS] * 2, [PREDICTED, CELLS * (CELLS < 3)], instances=True, out=tmp_path
    )
    for each in (results, sv.Results.load(tmp_path)):
        # Together they have 3 found, 7 missed and 4 spurious, with IoUs of 3/4, 1 and 1.
        pooled = each.summary(average="pooled").iloc[0]
        assert pooled[["object_f1", "pq", "sq"]].tolist() == pytest.approx(
            [6 / 17, 2.75 / 8.5, 2.75 / 3]
        )
        curve = each.object_curve().set_index("iou")
        assert curve["found"].tolist() == [3] * 5 + [2] * 5
        assert curve.loc[0.5, "pq"] == pytest.approx(pooled["pq"])
        assert len(each.object_curve(by_case=True)) == 20
        assert len(each.objects) == 17


def test_class_masks_have_their_components_in_the_table_of_objects():
    table = sv.score(CELLS > 0, PREDICTED > 0, "dice").objects
    assert table["outcome"].value_counts().to_dict() == {"matched": 6, "missed": 1, "spurious": 1}


def test_options_of_classes_are_refused():
    with pytest.raises(sv.InputError, match="speaks of classes"):
        score(CELLS, PREDICTED, largest_component="both")


def test_memory_follows_the_objects_that_touch():
    labels = np.arange(1, 10_001, dtype=np.uint16).reshape(100, 100).repeat(4, 0).repeat(4, 1)
    pair = sv.Pair(labels, np.roll(labels, 1, axis=1), instances=True, values="labels")
    tracemalloc.start()
    found = sv.ObjectsFound()(pair).value
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == 10_000
    assert peak < 10_000**2 / 4  # a table of all couples would take a byte each at the least


def test_the_question_on_numbers_offers_instances(real_data):
    paths = (real_data / "instances" / role / "dsb.tif" for role in ("reference", "prediction"))
    with pytest.raises(sv.InputError, match="If they number objects, give instances=True"):
        sv.score(*paths)


def test_stardists_numbers_are_reproduced(real_data):
    folder = real_data / "instances"
    columns = {
        "tp": "objects_found", "fp": "objects_spurious", "fn": "objects_missed",
        "precision": "object_precision", "recall": "object_recall", "accuracy": "object_jaccard",
        "f1": "object_f1", "mean_matched_score": "sq", "panoptic_quality": "pq",
    }  # fmt: skip
    for row in pd.read_csv(folder / "expected.csv").to_dict("records"):
        specs = [f"{name}:iou={row['thresh']},convention=stardist" for name in columns.values()]
        paths = (folder / role / f"{row['case']}.tif" for role in ("reference", "prediction"))
        results = sv.score(*paths, specs, instances=True)
        scores = results.table[specs].iloc[0].tolist()
        assert scores == pytest.approx([row[name] for name in columns], abs=1e-6)
        truth = results.objects.query("role == 'reference'")
        matched = truth["iou"][truth["outcome"] == "matched"].sum()
        assert (len(truth), matched / len(truth)) == pytest.approx(
            (row["n_true"], row["mean_true_score"]), abs=1e-6
        )
    dsb = score(folder / "reference" / "dsb.tif", folder / "prediction" / "dsb.tif")
    assert (dsb["merges"], dsb["splits"]) == (9, 2)


def test_cellposes_pickle_is_refused_with_its_own_remedy(tmp_path):
    np.save(tmp_path / "cells_seg.npy", {"masks": CELLS})
    with pytest.raises(
        sv.InputError, match=r"Cellpose.s _seg\.npy, export the masks as PNG or TIFF"
    ):
        score(tmp_path / "cells_seg.npy", CELLS)


def test_the_command_writes_the_objects_and_replaces_no_file(tmp_path, command):
    for name, labels in (("a", CELLS), ("b", PREDICTED)):
        np.save(tmp_path / f"{name}.npy", labels)
    words = (
        "score",
        tmp_path / "a.npy",
        tmp_path / "b.npy",
        "--instances",
        "--objects",
        tmp_path / "o.csv",
    )
    status, text, _ = command(*words)
    rows = [lines.splitlines()[2].split() for lines in text.split("\n\n")]  # of each block
    counts = [cell for row in rows for cell in row[1:] if cell.isdigit()]
    assert (status, counts) == (0, ["1", "1", "1", "4", "4"])
    assert len(pd.read_csv(tmp_path / "o.csv")) == 10
    assert command(*words)[0] == 2
