import json
import math

import numpy as np
import pytest
from scipy import ndimage

import segviz as sv
from tests.support import boxed, folders, nifti, npy

SQUARE, EMPTY = boxed((30, 30), np.s_[5:15, 5:15]), boxed((30, 30))
OTHER = boxed((30, 30), np.s_[20:25, 20:24])


def moved(steps):
    return np.roll(SQUARE, steps, 0)


def scores(results, metric="dice"):
    table = results.table[results.table["status"] != "absent"]
    return dict(zip(zip(table["case"], table["label"], strict=True), table[metric], strict=True))


def test_a_spurious_case_halves_a_perfect_mean(tmp_path):
    results = sv.evaluate(*folders(tmp_path, {"a": (SQUARE, SQUARE), "b": (EMPTY, SQUARE)}))
    assert results.summary()["dice"][0] == 0.5


def test_emptying_the_worse_prediction_improves_nothing(tmp_path):
    metrics = ["dice", "hd95", "assd", "betti_error", "volume_error"]
    before, after = (
        sv.evaluate(
            *folders(tmp_path / name, {"a": (SQUARE, moved(1)), "b": (SQUARE, worse)}), metrics
        )
        for name, worse in (("before", moved(5)), ("after", EMPTY))
    )
    assert list(before.summary().loc[0, ["dice", "hd95"]]) == [0.7, 3]
    assert list(after.summary().loc[0, ["dice", "hd95", "hd95 median", "betti_error"]]) == [
        0.45,
        *[math.inf] * 3,
    ]
    assert {after.worst(metric, 1)["case"].item() for metric in metrics} == {"b"}


def test_unpaired_and_broken_files_stop_nothing(tmp_path, command):
    cases = {"1": (SQUARE, SQUARE), "2": (SQUARE, None), "3": (None, SQUARE), "4": (SQUARE, SQUARE)}
    paths = folders(tmp_path, cases)
    (paths[1] / "log.txt").write_text("skipped")
    status, out, err = command("score", *paths)
    assert (status, "2 of 3" in out) == (0, True)
    assert "no prediction for 2" in err
    assert "no reference for 3" in err
    (paths[1] / "4.npy").write_bytes(b"broken")
    status, out, err = command("score", *paths, "--missing", "empty", "--format", "json")
    assert (status, [row["status"] for row in json.loads(out)]) == (1, ["ok", "missed", "failed"])
    assert "4.npy cannot be read" in err


def test_a_label_that_one_case_lacks_is_absent_there(tmp_path):
    cases = {"a": (2 * SQUARE + 5 * OTHER,) * 2, "b": (2 * SQUARE,) * 2, "c": (EMPTY, EMPTY)}
    table = sv.evaluate(*folders(tmp_path, cases), tau=1).table
    assert list(table["label"]) == [2, 5] * 3
    assert list(table["status"]) == ["ok"] * 3 + ["absent"] * 3


def test_a_cohort_is_interpreted_once(tmp_path):
    greys = {"a": (128 * OTHER + 255 * SQUARE,) * 2, "b": (255 * SQUARE,) * 2}
    assert set(scores(sv.evaluate(*folders(tmp_path / "greys", greys, ".png")))) == {
        ("a", 128),
        ("a", 255),
        ("b", 255),
    }
    void = dict.fromkeys("ab", (SQUARE + 255 * OTHER, SQUARE | OTHER)) | {"c": (255 * OTHER, OTHER)}
    assert scores(sv.evaluate(*folders(tmp_path / "void", void, ".png"))) == {
        ("a", 1): 1,
        ("b", 1): 1,
    }
    smooth = (ndimage.gaussian_filter(255.0 * SQUARE, 3)).astype(np.uint8)
    maps = {"a": (smooth > 127, smooth), "b": (SQUARE == 1, 3 * SQUARE)}
    assert scores(sv.evaluate(*folders(tmp_path / "maps", maps, ".png"))) == {
        ("a", 1): 1,
        ("b", 1): 0,
    }


def test_structures_keep_one_number_across_cases(tmp_path):
    for case, names in {"a": ["spleen"], "b": ["liver", "spleen"]}.items():
        (tmp_path / case).mkdir()
        for name in names:
            npy(tmp_path / case / f"{name}.npy", SQUARE)
    table = sv.evaluate(tmp_path, tmp_path, "dice", structures=True).table
    assert (
        list(zip(table["label"], table["name"], strict=True)) == [(1, "liver"), (2, "spleen")] * 2
    )


def test_a_case_in_another_unit_fails_rather_than_joining_the_mean(tmp_path):
    paths = folders(tmp_path, {name: (SQUARE, moved(1)) for name in "ab"}, ".nii")
    for folder in paths:
        nifti(folder / "c.nii", SQUARE, unit="micron")
    assert list(sv.evaluate(*paths).table["status"]) == ["ok", "ok", "failed"]


def test_images_and_rois_pair_by_name_and_a_manifest_adds_columns(tmp_path):
    paths = folders(tmp_path, {"07": (SQUARE, SQUARE | OTHER), "08": (SQUARE, SQUARE | OTHER)})
    (rois,) = folders(tmp_path / "rois", {"07_fov": (1 - OTHER,), "08_fov": (1 - EMPTY,)})
    (tmp_path / "m.csv").write_text("case;site;dice\n7;north;x\n8;south;y\n")
    table = sv.evaluate(*paths, "dice", roi=rois, manifest=tmp_path / "m.csv").table
    assert table[["dice", "site", "manifest dice"]].to_numpy().tolist() == [
        [1, "north", "x"],
        [200 / 220, "south", "y"],
    ]


def test_pooling_by_hand(tmp_path):
    cases = {"a": (SQUARE + 2 * OTHER, moved(5) + 2 * OTHER), "b": (OTHER, EMPTY)}
    plain, padded = sv.evaluate(*folders(tmp_path, cases), "dice").pooled().to_dict("records")
    assert plain["macro per case"] == (0.5 + 1 + 0) / 3
    assert plain["macro pooled"] == (100 / 220 + 1) / 2
    assert plain["micro per case"] == (140 / 240 + 0) / 2
    assert plain["micro pooled"] == 140 / 260
    weighted = 2 * (50 / 100**2 + 20 / 20**2) / (200 / 100**2 + 40 / 20**2)
    assert plain["generalised"] == pytest.approx(weighted / 2)
    assert padded["macro per case"] == pytest.approx((1.5 + 1460 / 1560 + 1760 / 1780) / 5)


def test_what_each_finding_costs(tmp_path):
    cases = {
        "a": (SQUARE, SQUARE | OTHER),
        "b": (SQUARE, EMPTY),
        "c": (SQUARE, SQUARE),
        "d": (SQUARE, EMPTY),
    }
    costs = sv.evaluate(*folders(tmp_path, cases), "dice").costs()
    assert costs[["finding", "rows"]].to_numpy().tolist() == [
        ["structure missed", 2],
        ["stray island", 1],
    ]
    assert list(costs["gain"]) == pytest.approx([2 / 4, (20 / 220) / 4])


def test_processes_and_a_cluster_give_the_same_table(tmp_path):
    from distributed import LocalCluster

    paths = folders(tmp_path, {str(n): (SQUARE, moved(n)) for n in range(6)})
    expected = sv.evaluate(*paths, "dice", jobs=1).table
    assert list(expected["dice"]) == [1, 0.9, 0.8, 0.7, 0.6, 0.5]
    assert sv.evaluate(*paths, "dice", jobs=2).table.equals(expected)
    local = {
        "host": "127.0.0.1",
        "protocol": "tcp",
        "dashboard_address": "127.0.0.1:0",
        "processes": False,
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        assert sv.evaluate(*paths, "dice", scheduler=cluster.scheduler_address).table.equals(
            expected
        )
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 6
