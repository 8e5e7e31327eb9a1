"""A folder per patient, as a planning system exports it."""

import shutil

import nibabel
import numpy as np
import pydicom
import pytest

import segviz as sv
from tests.io import writers
from tests.io.rtstruct_files import AFFINE, PATIENT, box, write_series, write_structure_set

CLINICAL = {"Brainstem": box((4, 14), (5, 11), range(2, 6))}
AUTO = {"Brainstem": box((4, 14), (5, 11), range(2, 4))}
DICE = 2 * 120 / (240 + 120)


def export(folder, structures, scan="", contours=""):
    """The dose has pixels too, and the structure set's file is named after the patient."""
    write_series(folder / scan)
    dose = pydicom.dcmread(next((folder / scan).iterdir()))
    dose.Modality, dose.SeriesInstanceUID = "RTDOSE", "1.7"
    dose.save_as(folder / scan / "RD.dcm")
    return write_structure_set(folder / contours / f"RS.{PATIENT['PatientID']}.dcm", structures)


@pytest.fixture
def cohort(tmp_path):
    for patient in ("p1", "p2"):
        export(tmp_path / "clinic" / patient, CLINICAL)
        write_structure_set(tmp_path / "auto" / patient / "rs.dcm", AUTO)
    return tmp_path / "clinic", tmp_path / "auto"


@pytest.mark.parametrize(("scan", "contours"), [("", ""), ("CT", ""), ("CT", "RTSTRUCT")])
def test_a_patients_folder_is_one_case_and_a_folder_of_those_a_cohort(tmp_path, scan, contours):
    export(tmp_path / "clinic/p1", CLINICAL, scan, contours)
    write_series(tmp_path / "clinic/p1" / scan, (8, 8, 3), series="1.8", name="PT")
    auto = write_structure_set(tmp_path / "auto/p1.dcm", AUTO)
    for masks in ((tmp_path / "clinic/p1", auto), (tmp_path / "clinic", auto.parent)):
        table = sv.evaluate(*masks, "dice", jobs=1).table
        assert table[["case", "name", "dice"]].to_numpy().tolist() == [["p1", "Brainstem", DICE]]


def test_flat_folders_of_contours_take_their_scans_by_name(tmp_path):
    for patient in ("p1", "p2"):
        write_structure_set(tmp_path / "clinic" / f"{patient}.dcm", CLINICAL)
        write_structure_set(tmp_path / "auto" / f"{patient}.dcm", AUTO)
        write_series(tmp_path / "ct" / patient)
    masks = tmp_path / "clinic", tmp_path / "auto"
    assert (
        sv.evaluate(*masks, "dice", image=tmp_path / "ct", jobs=1).table["dice"].tolist()
        == [DICE] * 2
    )
    with pytest.raises(sv.InputError, match="on which they were drawn with image"):
        sv.evaluate(*masks)


def test_a_patient_with_two_structure_sets_or_none_fails_by_name(cohort):
    clinic, auto = cohort
    write_structure_set(clinic / "p1/RS.old.dcm", AUTO)
    next((clinic / "p2").glob("RS*")).unlink()
    first, second = sv.evaluate(clinic, auto, "dice", jobs=1).table["notes"]
    assert "holds 2 structure sets" in first
    assert "no structure set" in second


def test_the_scan_is_an_input_of_the_run_and_the_dose_is_not(cohort, tmp_path):
    run = tmp_path / "run"
    sv.evaluate(*cohort, "dice", out=run, jobs=1)
    (cohort[0] / "p1/RD.dcm").unlink()
    assert not sv.Results.load(run).changed()
    write_series(cohort[0] / "p2", affine=AFFINE @ np.diag([2, 2, 1, 1]))
    write_structure_set(next((cohort[0] / "p1").glob("RS*")), AUTO)
    assert sv.Results.load(run).changed() == {
        ("auto", "p1"): ["reference"],
        ("auto", "p2"): ["image"],
    }
    again = sv.evaluate(*cohort, "dice", out=run, jobs=1)
    assert again.table["dice"].tolist() == [1, DICE]
    assert sv.Pair(cohort[0] / "p2", cohort[1] / "p2").counts.tp == 5 * 3 * 2


def test_a_scan_from_memory_leaves_only_its_grid_in_the_run(tmp_path):
    values = np.random.default_rng(0).integers(1, 1000, (32, 24, 8)).astype(np.int16)
    masks = [write_structure_set(tmp_path / f"{i}.dcm", x) for i, x in enumerate((CLINICAL, AUTO))]
    sv.evaluate(*masks, "dice", image=nibabel.Nifti1Image(values, AFFINE), out=tmp_path / "run")
    (saved,) = (tmp_path / "run/arrays").iterdir()
    assert not np.load(saved)["values"].any()
    assert not sv.Results.load(tmp_path / "run").changed()
    assert sv.Results.load(tmp_path / "run").open_case("0").pair(1).counts.tp == 120


def test_nothing_of_the_patient_reaches_a_run_or_a_report(cohort, tmp_path):
    export(cohort[0] / "p3", CLINICAL).write_bytes(
        next((cohort[0] / "p1").glob("RS*")).read_bytes()[:-9]
    )
    shutil.copytree(cohort[1] / "p1", cohort[1] / "p3")
    results = sv.evaluate(*cohort, "dice", out=tmp_path / "run", jobs=1)
    assert results.table["status"].tolist() == ["ok", "ok", "failed"]
    (tmp_path / "run/report.html").write_text(sv.report.html(results), "utf-8")
    written = b"".join(x.read_bytes() for x in (tmp_path / "run").rglob("*") if x.is_file())
    written += (results.to_csv() + results.to_json()).encode()
    assert not [secret for secret in ("Synthetic", *PATIENT.values()) if secret.encode() in written]


def test_the_methods_say_how_contours_were_filled(cohort):
    assert "whose centre lay inside" in sv.report.methods(sv.evaluate(*cohort, "dice", jobs=1))


def test_a_case_opens_without_its_scan_as_a_backdrop(cohort):
    opened = sv.evaluate(*cohort, "dice", jobs=1).open_case("p1", with_image=False)
    assert (opened.pair(1).counts.tp, opened.image) == (120, None)


@pytest.mark.parametrize(
    "study", ["01-01-2000-NA-CT-48213", "2000-01__Studies", "1.3.6.1.4", "DICOM"]
)
def test_a_patient_with_a_folder_per_study_is_one_case(tmp_path, study):
    export(tmp_path / "clinic/p1", CLINICAL, f"{study}/2-CT", f"{study}/1-RS")
    auto = write_structure_set(tmp_path / "auto/p1.dcm", AUTO)
    for masks in ((tmp_path / "clinic/p1", auto), (tmp_path / "clinic", auto.parent)):
        table = sv.evaluate(*masks, "dice", jobs=1).table
        assert table[["case", "dice"]].to_numpy().tolist() == [["p1", DICE]]


def test_an_export_with_a_dose_and_no_scan_is_one_case(cohort, tmp_path):
    scan = write_series(tmp_path / "ct")
    for file in (cohort[0] / "p1").glob("CT*"):
        file.unlink()
    table = sv.evaluate(cohort[0] / "p1", cohort[1] / "p1", "dice", image=scan).table
    assert table[["case", "dice"]].to_numpy().tolist() == [["p1", DICE]]


def test_one_file_among_the_patients_folders_hides_none_of_them(cohort, tmp_path):
    clinic, auto = cohort
    write_structure_set(clinic / "p3.dcm", CLINICAL, frame="1.9")
    write_structure_set(auto / "p3.dcm", AUTO, frame="1.9")
    write_series(tmp_path / "ct/p3", frame="1.9")
    table = sv.evaluate(clinic, auto, "dice", image=tmp_path / "ct", jobs=1).table
    assert dict(zip(table["case"], table["dice"], strict=True)) == dict.fromkeys(
        ["p1", "p2", "p3"], DICE
    )


def test_flat_structure_sets_pair_with_a_folder_of_structures_per_patient(tmp_path):
    mask = np.zeros((32, 24, 8), np.uint8)
    mask[4:14, 5:11, 2:4] = 1
    for patient in ("p1", "p2"):
        write_structure_set(tmp_path / "clinic" / f"{patient}.dcm", CLINICAL)
        (folder := tmp_path / "auto" / patient).mkdir(parents=True)
        nibabel.save(nibabel.Nifti1Image(mask, AFFINE), folder / "brainstem.nii.gz")
    results = sv.evaluate(tmp_path / "clinic", tmp_path / "auto", "dice", structures=True, jobs=1)
    assert results.table["dice"].tolist() == [DICE] * 2


def test_a_seg_of_another_scan_is_asked_about_though_the_image_gives_the_grid(cohort, tmp_path):
    mask = np.zeros((32, 24, 8), np.uint8)
    mask[4:14, 5:11, 2:4] = 1
    masks = cohort[0] / "p1", writers.dicom_seg(tmp_path / "seg.dcm", mask, AFFINE, ["Brainstem"])
    with pytest.raises(sv.InputError, match="another DICOM frame of reference"):
        sv.score(*masks, "dice")
    assert sv.score(*masks, "dice", same_frame=True).table["dice"].tolist() == [DICE]


def test_an_observer_who_does_not_list_an_organ_is_not_rated_on_it(tmp_path):
    both = CLINICAL | {"Chiasm": box((20, 24), (2, 6), [3])}
    reference = export(tmp_path / "p1", both).parent
    drawn = {"ann": both, "ben": CLINICAL}
    masks = {x: write_structure_set(tmp_path / f"{x}.dcm", drawn[x]) for x in drawn}
    results = sv.score(reference, masks, "dice", observers=[*masks], labels="Brainstem,Chiasm")
    assert results.staple().query("name == 'Chiasm'")["observer"].tolist() == ["reference", "ann"]
    assert results.agreement("dice").query("name == 'Chiasm'")["dice"].tolist() == [1]
