"""Other people's masks, against other people's tools."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

import segviz as sv
from segviz.core.components import Components
from segviz.core.connectivity import Connectivity
from segviz.core.label_names import make_structure_key
from segviz.io.options import ReadOptions
from segviz.runs.open_case import OpenCase
from tests.support import by_label

METRICS = ["dice", "iou", "cldice", "surface_dice", "hd", "hd95", "assd"]
CONVENTIONS = {
    "surface_dice:convention=monai": "monai_surface_dice",
    "hd95:convention=monai": "monai_hd95",
    "hd95:convention=medpy": "medpy_hd95",
}


@pytest.mark.parametrize(
    ("folder", "rows"),
    [("retina", 28), ("hippocampus", 104), ("head_neck", 41), ("abdomen", 41), ("spine", 14)],
)
def test_expected_values(real_data, folder, rows):
    answers = pd.read_csv(real_data / "expected.csv")
    answers = answers[answers["reference"].str.startswith(folder)]
    assert len(answers) == rows
    metrics = [metric for metric in METRICS if answers[metric].notna().any()]
    for (reference, prediction, tau), expected in answers.groupby(
        ["reference", "prediction", "tau"]
    ):
        table = sv.score(
            real_data / reference, real_data / prediction, [*metrics, *CONVENTIONS], tau=tau
        ).table
        assert list(table["label"]) == list(expected["label"])
        assert table[metrics].to_numpy() == pytest.approx(expected[metrics].to_numpy(), abs=1e-6)
        theirs = expected[list(CONVENTIONS.values())].to_numpy()
        is_ok = (table["status"] == "ok").to_numpy()  # the libraries give no answer for a miss
        assert table[list(CONVENTIONS)].to_numpy()[is_ok] == pytest.approx(theirs[is_ok], abs=1e-4)


CHEST = [8487, 1216, 2712, 3259, 34450, 33700, 154589]


def sizes(path):
    mask = sv.load(path)
    return [int(mask.mask(label).sum()) for label in mask.labels]


def test_the_chest_is_one_object_in_every_format(real_data):
    original = real_data / "formats/slicer/Segmentation.seg.nrrd"
    copies = [
        path for path in (real_data / "formats/rewritten").iterdir() if "raw" not in path.suffix
    ]
    assert len(copies) == 8
    for path in [original, *copies]:
        assert sizes(path) == CHEST
        assert sorted(sv.load(path).grid.spacing) == pytest.approx([3.04688, 3.04688, 10], abs=1e-5)
        assert (
            set(by_label(original, path).values()) == set(by_label(path, copies[0]).values()) == {1}
        )
    assert sizes(original.with_name("SegmentationOverlapping.seg.nrrd")) == [*CHEST, 19139]


def test_dicom_seg_equals_its_twins(real_data):
    folder = real_data / "formats/dicom_seg"
    assert sizes(folder / "liver.dcm") == [107098]
    assert sizes(folder / "partial_overlaps.dcm") == [9602, 11888, 10743, 6693, 4713]
    assert by_label(folder / "liver_seg.nrrd", folder / "liver.dcm") == {1: 1}
    for twin in folder.glob("partial_overlaps-*.nrrd"):
        scores = by_label(twin, folder / "partial_overlaps.dcm")
        assert {scores[label] for label in sv.load(twin).labels} == {1}


def test_nuclei_are_instances(real_data):
    assert [len(sizes(real_data / f"formats/nuclei/mask{n}d.tif")) for n in (2, 3)] == [125, 51]


def test_axons_under_two_codes(real_data):
    paths = real_data / "axons/mask.png", real_data / "axons/AxonDeepSeg_seg-axonmyelin.png"
    assert "map='127=128'" in sv.score(*paths, "dice").notes[0]
    assert by_label(*paths, map="127=128") == pytest.approx({128: 0.839, 255: 0.924}, abs=5e-4)


def test_stares_probability_maps(real_data):
    maps = sorted((real_data / "stare/driu").iterdir())
    dice = [by_label(real_data / "stare/observer1" / path.name, path)[1] for path in maps]
    assert sum(dice) / 10 == pytest.approx(0.7613, abs=5e-5)
    for path in maps:
        with pytest.raises(sv.InputError, match="probably an image"):
            sv.load(path)


def test_organ_files_match_the_named_label_map(real_data):
    paths = real_data / "abdomen/example_seg_fast.nii.gz", real_data / "abdomen/example_seg_fast"
    table = sv.score(*paths, "dice", structures=True, labels="liver,spleen,aorta,brain").table
    assert list(table["status"]) == ["ok", "ok", "ok", "absent"]
    assert table["dice"].min() > 0.98


def test_a_jpeg_2000_series_lies_under_its_labels(real_data):
    labels = real_data / "abdomen/example_seg_dicom.nii.gz"
    opened = OpenCase.open(labels, labels, real_data / "abdomen/example_ct_dicom", ReadOptions())
    liver = opened.image.values[opened.case.reference.mask(5)]
    assert opened.image.notes == ()
    assert 30 < liver.mean() < 150
    assert liver.std() < 40


def test_hippocampus_gives_nnunets_own_values(real_data):
    folder = real_data / "hippocampus"
    results = sv.evaluate(folder / "labels", folder / "nnunet", "dice")
    summary = json.loads((folder / "nnunet/summary.json").read_text())
    theirs = {
        (Path(case["prediction_file"]).name.removesuffix(".nii.gz"), int(label)): scores["Dice"]
        for case in summary["metric_per_case"]
        for label, scores in case["metrics"].items()
    }
    assert results.table.set_index(["case", "label"])["dice"].to_dict() == pytest.approx(theirs)
    assert list(results.summary().loc[0, ["cases", "n", "dice"]]) == [
        "52 of 55",
        104,
        pytest.approx(0.8920046),
    ]


def test_retina_pairs_all(real_data):
    results = sv.evaluate(real_data / "retina/observer1", real_data / "retina/observer2", "dice")
    assert list(results.summary().loc[0, ["cases", "dice"]]) == [
        "28 of 28",
        pytest.approx(0.7765, abs=5e-5),
    ]


def test_head_and_neck_has_one_absent_and_one_missed_gland(real_data):
    sides = real_data / "head_neck/oncologist", real_data / "head_neck/radiographer"
    table = sv.evaluate(*sides, "dice", structures=True).table
    odd = table[table["status"] != "ok"][["name", "status"]].to_numpy().tolist()
    assert odd == [["Submandibular-Lt", "absent"], ["Submandibular-Rt", "missed"]]


def test_head_and_neck_pairs_with_tg263_names(real_data, tmp_path):
    tg263 = {
        "Mandible": "Bone_Mandible",
        "Lacrimal-Lt": "Glnd_Lacrimal_L",
        "Optic-Nerve-Lt": "OpticNrv_L",
        "Optic-Nerve-Rt": "OpticNrv_R",
        "Parotid-Lt": "L_Parotid",
        "Spinal-Canal": "SpinalCanal",
        "Spinal-Cord": "Cord",
        "Submandibular-Lt": "Glnd_Submand_L",
        "Submandibular-Rt": "SMG_R",
    }
    reference = real_data / "head_neck/oncologist/0522c0251"
    for name, new in tg263.items():
        (tmp_path / f"{new}.nrrd").symlink_to(reference / f"{name}.nrrd")
    results = sv.score(reference, tmp_path, "dice", structures=True, labels="shared")
    assert results.table.set_index("name")["dice"].to_dict() == dict.fromkeys(tg263, 1)
    assert str(results.info.structures) == "9 of 21 structures"


def test_totalsegmentators_names_stay_apart_and_answer_to_tg263(real_data):
    path = real_data / "abdomen/example_seg.nii.gz"
    names = sv.load(path).names.values()
    assert len(set(map(make_structure_key, names))) == len(names) > 100
    labels = "Glnd_Adrenal_L,V_Venacava_I,Bowel_Small,VB_L1,Rib11_R,Lung_LLL"
    assert list(sv.score(path, path, "dice", labels=labels).table["name"]) == [
        "adrenal_gland_left",
        "inferior_vena_cava",
        "small_bowel",
        "vertebrae_L1",
        "rib_right_11",
        "lung_lower_lobe_left",
    ]


def test_findings_on_spine_and_abdomen(real_data):
    (swap,) = sv.explain(
        sv.Pair(real_data / "spine/ref.nii.gz", real_data / "spine/pred.nii.gz", 60)
    ).findings
    assert str(swap).startswith("Labels swapped: label 60 and label 61")
    paths = real_data / "abdomen/example_seg.nii.gz", real_data / "abdomen/example_seg_fast.nii.gz"
    explanation = sv.explain(sv.Pair(*paths, 18))
    (fragments,) = explanation.findings
    assert "small fragments of the reference" in fragments.text
    assert explanation.effect(fragments)["hd95"] < -80


def test_stare_soft_scores_and_the_best_cut(real_data):
    stare, specs = real_data / "stare", ["dice", "soft_dice", "auc", "mcc"]
    results = sv.evaluate(stare / "observer1", stare / "driu", specs)
    first = results.table.set_index("case").loc["im0162", specs]
    assert list(first) == pytest.approx([0.753846, 0.718523, 0.989481, 0.752662], abs=1e-6)
    best = results.best_thresholds().iloc[0]
    assert [best["at 0.5"], best["best"]] == pytest.approx([0.7613, 0.8268], abs=5e-5)
    assert best["as typed"] == "223/255"


def test_stare_the_model_beats_the_observer_only_at_its_best_cut(real_data):
    folders = [real_data / "stare" / name for name in ("observer1", "observer2", "driu")]
    half, best = (
        sv.evaluate(folders[0], folders[1:], "dice", threshold=cut)
        .compare("observer2", "driu")
        .iloc[0]
        for cut in (0.5, "223/255")
    )
    assert half["p"] == pytest.approx(0.770, abs=5e-4)
    assert (best["wins"], best["n"]) == (10, 10)


def test_the_atm22_protocol_gives_the_challenges_numbers(real_data, command):
    expected = pd.read_csv(real_data / "airway" / "expected.csv", index_col="prediction")
    paths = (real_data / "airway" / x / "ATM_305_0000.nii.gz" for x in ("timi", *expected.index))
    status, text, _ = command("score", *paths, "--protocol", "atm22", "--format", "csv")
    table = pd.read_csv(io.StringIO(text), index_col="model")
    assert status == 0
    for column, theirs, digits in (
        ("tree_length", "TD", 2),
        ("branch_recall", "BD", 2),
        ("dice", "DSC", 2),
        ("precision", "precision", 3),
    ):
        assert (100 * table[column]).round(digits).to_dict() == expected[theirs].to_dict()
    for model, pieces in expected["components6"].items():
        note = f"prediction's label 1 kept the largest of {pieces} pieces"
        assert (note in table.loc[model, "notes"]) == (pieces > 1)


def test_an_airway_is_many_pieces_by_faces_and_one_by_corners(real_data):
    expected = pd.read_csv(real_data / "airway" / "expected.csv", index_col="prediction")
    for model, answers in expected.iterrows():
        mask = sv.load(real_data / "airway" / model / "ATM_305_0000.nii.gz").region(1)
        for neighbours in (6, 26):
            found = Components.of(mask, Connectivity.of(neighbours)).count
            assert found == answers[f"components{neighbours}"]
