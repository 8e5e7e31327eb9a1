"""nnU-Net's archives of probabilities, written as its exporter writes them."""

import json

import nibabel
import numpy as np
import pytest

import segviz as sv
from segviz.io.options import ReadOptions
from segviz.io.sources import make_source
from segviz.runs.open_case import OpenCase
from tests.support import boxed, by_label, folders, lps_nrrd, nifti

SHAPE = (12, 12, 12)
LABELS = sum(
    boxed(SHAPE, box) for box in (np.s_[1:5, 1:5, 0:8], np.s_[1:5, 1:5, 0:4], np.s_[1:5, 1:5, 0:2])
)  # 64 voxels of label 1, and 32 each of 2 and 3
CLASSES = {"background": 0, "oedema": 1, "necrosis": 2, "enhancing": 3}
REGIONS = {"background": 0, "whole": [1, 2, 3], "core": [2, 3], "enhancing": 3}
REORIENT = {"overwrite_image_reader_writer": "NibabelIOWithReorient"}
AFFINES = {
    "LPS": np.diag([-1.0, -1, 2, 1]),
    "PIR": np.array([[0, 0, 2.0, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]]),
}


def write_archive(folder, labels, classes):
    members = list(classes.values())[classes is REGIONS :]
    channels = np.stack([np.isin(labels.T, each) for each in members])
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "case.npz", probabilities=0.8 * channels + 0.05)
    return folder / "case.npz"


def write_dataset(folder, classes, **fields):
    (folder / "dataset.json").write_text(json.dumps({"labels": classes, **fields}))
    return folder / "dataset.json"


def by_name(*masks, metric="dice", **options):
    table = sv.score(*masks, metric, **options).table
    return dict(zip(table["name"], table[metric], strict=True))


@pytest.fixture
def reference(tmp_path):
    return nifti(tmp_path / "reference.nii", LABELS)


def test_each_channel_is_scored_against_its_own_region(tmp_path, reference):
    names = write_dataset(tmp_path, REGIONS)
    archive = write_archive(tmp_path / "out", np.minimum(LABELS, 2), REGIONS)
    assert by_name(reference, archive, names=names) == {"whole": 1, "core": 1, "enhancing": 0}
    assert by_name(reference, archive, names=names, labels="core") == {"core": 1}
    assert set(by_name(reference, archive, names=names, threshold=0.9).values()) == {0}
    soft = by_name(reference, archive, names=names, metric="soft_dice")
    assert soft["core"] == pytest.approx(2 * 0.85 * 64 / (64 + 0.8 * 64 + 0.05 * 12**3))
    assert by_label(reference, archive, names=names, include_background=True)[0] == 1
    with pytest.raises(sv.InputError, match="1 is none of them"):
        sv.score(reference, archive, names=names, labels="1")


def test_regions_need_not_end_in_the_highest_label(tmp_path, reference):
    kits = {"background": 0, "kidney": [1, 2, 3], "masses": [2, 3], "tumour": 2}
    channels = np.stack([LABELS > 0, LABELS > 1, LABELS == 2]).transpose(0, 3, 2, 1)
    np.savez(tmp_path / "case.npz", probabilities=channels.astype(np.float16))
    scores = by_name(reference, tmp_path / "case.npz", names=write_dataset(tmp_path, kits))
    assert scores == {"kidney": 1, "masses": 1, "tumour": 1}


@pytest.mark.parametrize("place", ["", "fold_0/validation"])
def test_the_question_about_regions_offers_the_dataset_that_lies_near(tmp_path, reference, place):
    archive = write_archive(tmp_path / place, LABELS, REGIONS)
    with pytest.raises(sv.InputError, match=r"dataset\.json") as question:
        sv.score(reference, archive)
    assert [each.name for each in question.value.remedies] == ["values"]
    write_dataset(tmp_path, REGIONS)
    with pytest.raises(sv.InputError) as question:
        sv.score(reference, archive)
    names = question.value.remedies[0].value
    assert by_name(reference, archive, names=names) == {"whole": 1, "core": 1, "enhancing": 1}


def test_a_softmax_is_not_taken_for_as_many_typed_unions(tmp_path, reference):
    archive = write_archive(tmp_path, LABELS, CLASSES)
    names = {"a": 1, "b": 2, "c": 3, "all": [1, 2, 3]}
    assert by_name(reference, archive, names=names) == dict.fromkeys(names, 1)


@pytest.mark.parametrize("orientation", AFFINES)
@pytest.mark.parametrize("classes", [CLASSES, REGIONS], ids=["classes", "regions"])
@pytest.mark.parametrize("witness", ["dataset beside", "names", "mask beside", "not turned"])
def test_an_archive_in_ras_is_turned_back(tmp_path, orientation, classes, witness):
    reference = nifti(tmp_path / "reference.nii", LABELS, AFFINES[orientation])
    in_ras = np.asarray(nibabel.as_closest_canonical(nibabel.load(reference)).dataobj)
    out = tmp_path / "out"
    archive = write_archive(out, LABELS if witness == "not turned" else in_ras, classes)
    names = write_dataset(tmp_path, classes, **(REORIENT if witness == "names" else {}))
    if witness == "dataset beside":
        write_dataset(out, classes, **REORIENT)
    elif witness != "names":
        nifti(out / "case.nii.gz", LABELS, AFFINES[orientation])
    assert list(by_name(reference, archive, names=names).values()) == [1, 1, 1]


def test_a_saved_run_remembers_that_the_dataset_is_turned(tmp_path):
    reference = nifti(tmp_path / "reference.nii", LABELS, AFFINES["LPS"])
    archive = write_archive(tmp_path / "out", LABELS[::-1, ::-1], CLASSES)
    results = sv.score(reference, archive, names=write_dataset(tmp_path, CLASSES, **REORIENT))
    assert results.settings["names"]["is_ras"]
    assert "is_ras" not in sv.score(LABELS, LABELS, names=CLASSES).settings["names"]


@pytest.mark.parametrize(("is_turned", "scores"), [(False, [1, 0]), (True, [0, 1])])
def test_an_archive_of_unknown_orientation_is_a_question(tmp_path, is_turned, scores):
    reference = nifti(tmp_path / "reference.nii", LABELS, AFFINES["LPS"])
    archive = write_archive(tmp_path / "out", LABELS[::-1, ::-1] if is_turned else LABELS, CLASSES)
    with pytest.raises(sv.InputError, match="no orientation") as question:
        sv.score(reference, archive)
    answers = [by_label(reference, archive, axes=each.value) for each in question.value.remedies]
    assert answers == [dict.fromkeys([1, 2, 3], score) for score in scores]


@pytest.mark.parametrize("witness", ["dataset beside", "names", "nrrd", "empty mask", "shape"])
def test_the_default_reader_needs_no_question(tmp_path, witness):
    labels = LABELS[:, :, :9] if witness == "shape" else LABELS
    affine, out = AFFINES["PIR"], tmp_path / "out"
    reference = nifti(tmp_path / "reference.nii", labels, affine)
    score = int(witness != "empty mask")
    archive = write_archive(out, score * labels, CLASSES)
    names = write_dataset(tmp_path, CLASSES) if witness == "names" else None
    if witness == "dataset beside":
        write_dataset(out, CLASSES)
    elif witness == "nrrd":
        lps_nrrd(out / "case.nrrd", labels, affine)
    elif witness == "empty mask":
        nifti(out / "case.nii.gz", 0 * labels, affine)
    sv.evaluate(reference, archive, "dice", names=names, out=tmp_path / "run", jobs=1)
    results = sv.Results.load(tmp_path / "run")
    assert results.table["dice"].tolist() == [score] * 3
    assert results.open_case("reference").pair(1).counts.tp == 64 * score


@pytest.mark.parametrize("change", ["NibabelIOWithReorient", "SimpleITKIOWithReorient", "mask"])
def test_a_run_scores_again_when_a_file_beside_an_archive_changes(tmp_path, change):
    reference = nifti(tmp_path / "reference.nii", LABELS, AFFINES["LPS"])
    archive = write_archive(out := tmp_path / "out", LABELS[::-1, ::-1], CLASSES)

    def resume():
        results = sv.evaluate(reference, archive, "dice", out=tmp_path / "run", jobs=1)
        return results.table["dice"].tolist()

    write_dataset(out, CLASSES)
    assert resume() == [0, 0, 0]
    if change == "mask":
        nifti(out / "case.nii.gz", LABELS, AFFINES["LPS"])
    else:
        write_dataset(out, CLASSES, overwrite_image_reader_writer=change)
    assert resume() == [1, 1, 1]


def test_a_sidecar_does_not_hide_which_array_was_chosen(tmp_path):
    write_dataset(tmp_path, CLASSES)
    np.savez(tmp_path / "p.npz", raw=LABELS, post=LABELS)
    raw, post = (make_source(f"{tmp_path}/p.npz:{name}", "") for name in ("raw", "post"))
    assert raw.compute_fingerprint({}) != post.compute_fingerprint({})


def test_the_protocol_finds_the_dataset_of_the_references(tmp_path):
    paths = folders(tmp_path, {"case": (LABELS, np.minimum(LABELS, 2))}, ".nii")
    write_dataset(tmp_path, REGIONS)
    write_dataset(paths[1], CLASSES)
    results = sv.evaluate(*paths, "dice", protocol="nnunet", jobs=1)
    scores = results.table.set_index("name")["dice"].to_dict()
    assert scores == {"whole": 1, "core": 1, "enhancing": 0}
    assert any("dataset.json beside the references" in note for note in results.notes)
    masks = [path / "case.nii" for path in paths]
    assert sv.Pair(*masks, "core", protocol="nnunet").counts.tp == 64
    assert list(by_name(*masks, protocol="nnunet", names="1=a,2=b,3=c")) == ["a", "b", "c"]
    assert list(by_label(*masks)) == [1, 2, 3]


def test_the_dataset_of_a_model_is_only_offered(tmp_path):
    paths = folders(tmp_path, {"case": (LABELS, LABELS)}, ".nii")
    masks = [path / "case.nii" for path in paths]
    write_dataset(paths[1], CLASSES)
    assert by_label(*masks, protocol="nnunet") == {1: 1, 2: 1, 3: 1}
    write_dataset(paths[1], REGIONS)
    with pytest.raises(sv.InputError, match="belongs to a model") as question:
        sv.score(*masks, protocol="nnunet")
    names = question.value.remedies[0].value
    assert by_name(*masks, protocol="nnunet", names=names) == dict.fromkeys(list(REGIONS)[1:], 1)


def test_an_open_case_finds_the_dataset_too(tmp_path, reference):
    write_dataset(tmp_path, CLASSES)
    opened = OpenCase.open(reference, reference, None, ReadOptions(protocol="nnunet"))
    assert opened.case.name(1) == "oedema"


@pytest.mark.parametrize("scan", [*AFFINES, "RAS"])
@pytest.mark.parametrize("stored", ["RAS", "LPS", "SLA"])
def test_an_archive_lies_on_the_grid_of_the_mask_beside_it(tmp_path, scan, stored):
    archive = write_archive(tmp_path / "out", LABELS, CLASSES)
    beside = nibabel.load(nifti(tmp_path / "out/case.nii.gz", LABELS, AFFINES.get(scan, (1, 1, 2))))
    turn = nibabel.orientations.ornt_transform(
        nibabel.io_orientation(beside.affine), nibabel.orientations.axcodes2ornt(stored)
    )
    beside.as_reoriented(turn).to_filename(tmp_path / "reference.nii")
    assert by_label(tmp_path / "reference.nii", archive) == {1: 1, 2: 1, 3: 1}


def test_the_ignore_label_of_the_references_is_left_out(tmp_path, monkeypatch):
    paths = folders(tmp_path, {"case": (np.minimum(LABELS, 2), np.minimum(LABELS, 1))}, ".nii")
    masks = [path / "case.nii" for path in paths]
    classes, as_given = {"background": 0, "tumour": 1, "ignore": 2}, {1: 2 * 64 / 192, 2: 0}
    write_dataset(paths[1], classes)
    assert by_label(*masks) == as_given  # a model does not decide how the references are read
    write_dataset(tmp_path, classes)
    results = sv.evaluate(*paths, "dice", jobs=1)
    assert results.table["dice"].tolist() == [1]
    assert any("2 is the ignore label" in note for note in results.notes)
    assert by_label(*masks, names="1=tumour") == {1: 1}
    assert sv.Pair(*masks).counts.fp == 0
    assert by_label(*masks, ignore="none") == as_given
    monkeypatch.chdir(paths[0])
    assert by_label("case.nii", masks[1]) == {1: 1}
    (tmp_path / "dataset.json").write_text("[1, 2]")
    assert by_label(*masks) == as_given
