"""Names, structures, unions and protocols."""

import io
import json

import nibabel
import numpy as np
import openpyxl
import pandas as pd
import pytest

import segviz as sv
from tests.io import writers
from tests.support import boxed, by_label, lps_nrrd, nifti, npy

SHAPE, EYE = (9, 8, 7), np.eye(4)
FIRST, SECOND, BOTH = (
    boxed(SHAPE, box) for box in (np.s_[1:4, :, 1:6], np.s_[5:8, :, 1:6], np.s_[2:7, :, 2])
)
LABELS = FIRST + 2 * SECOND


def by_name(*masks, metric="dice", **options):
    table = sv.score(*masks, metric, **options).table
    return dict(zip(table["name"], table[metric], strict=True))


def folder(path, **masks):
    path.mkdir()
    for name, mask in masks.items():
        nifti(path / f"{name}.nii.gz", mask)
    return path


def test_slicer_segments_keep_names_colours_and_overlaps(tmp_path):
    mask = sv.load(
        writers.slicer(tmp_path / "a.seg.nrrd", np.stack([FIRST, BOTH]), EYE, ["Schädel", "肝"])
    )
    assert (mask.names, mask.colours[1]) == ({1: "Schädel", 2: "肝"}, "#ff8000")
    assert (mask.mask(1) == FIRST).all()
    assert (mask.mask(2) == BOTH).all()
    assert (mask.mask(0) == ((FIRST | BOTH) == 0)).all()


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_named_segments_match_by_name_not_number(tmp_path, kind):
    reference = writers.slicer(tmp_path / "a.seg.nrrd", LABELS, EYE, ["Kidney-Lt", "liver"])
    prediction = writers.dicom_seg(
        tmp_path / "b.dcm", SECOND + 2 * FIRST, EYE, ["Liver", "left kidney"], kind
    )
    assert by_name(reference, prediction) == {"Kidney-Lt": 1, "liver": 1}


def test_a_name_that_the_reference_lacks_is_spurious_until_mapped(tmp_path):
    reference = writers.slicer(tmp_path / "a.seg.nrrd", LABELS, EYE, ["liver", "spleen"])
    prediction = writers.slicer(tmp_path / "b.seg.nrrd", LABELS, EYE, ["liver", "Milz"])
    assert by_name(reference, prediction) == {"liver": 1, "spleen": 0, "Milz": 0}
    assert by_name(reference, prediction, map="Milz=spleen") == {"liver": 1, "spleen": 1}


def test_names_in_a_nifti_extension(tmp_path):
    table = (
        '<LabelTable><Label Key="2" Red="1" Green="0" Blue="0"><![CDATA[a&b]]></Label></LabelTable>'
    )
    image = nibabel.Nifti1Image(LABELS, EYE)
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension(0, table.encode()))
    image.to_filename(tmp_path / "A B.NII.GZ")
    assert by_name(next(tmp_path.iterdir()), LABELS) == {"": 1, "a&b": 1}


def test_structures(tmp_path, command):
    reference = folder(tmp_path / "a", liver=FIRST, spleen=SECOND, body=BOTH, brain=0 * BOTH)
    scan = np.arange(LABELS.size, dtype=np.int16).reshape(SHAPE) - 1000
    prediction = folder(
        tmp_path / "b", mask_Liver=255 * FIRST, mask_body=BOTH, mask_extra=SECOND, image=scan
    )
    (prediction / "notes.txt").write_text("not a mask")
    _, text, notes = command("score", reference, prediction, "--structures", "--format", "json")
    assert {each["name"]: (each["status"], each["dice"]) for each in json.loads(text)} == {
        "body": ("ok", 1),
        "brain": ("absent", None),
        "extra": ("spurious", 0),
        "liver": ("ok", 1),
        "spleen": ("missed", 0),
    }
    assert "image, which is an image" in notes


def test_structures_against_one_file(tmp_path):
    parts, whole = (
        folder(tmp_path / "a", spleen=SECOND, liver=FIRST),
        nifti(tmp_path / "b.nii", LABELS),
    )
    with pytest.raises(sv.InputError, match="structures="):
        sv.score(parts, whole)
    with pytest.raises(sv.InputError, match="names="):
        sv.score(parts, whole, structures=True)
    assert by_name(parts, whole, structures=True, names="1=liver,2=spleen") == {
        "liver": 1,
        "spleen": 1,
    }


@pytest.mark.parametrize(
    ("name", "complaint"), [("Liver.nrrd", "same structure"), ("all.nrrd", "2 labels")]
)
def test_an_ambiguous_folder_is_refused(tmp_path, name, complaint):
    parts = folder(tmp_path / "a", liver=FIRST)
    lps_nrrd(parts / name, LABELS if name == "all.nrrd" else FIRST)
    with pytest.raises(sv.InputError, match=complaint):
        sv.load(parts, structures=True)


@pytest.mark.parametrize(
    "labels", ["2,both=1+2", {"": 2, "both": [1, 2]}, ["spleen", "both = liver + spleen"]]
)
def test_choosing_labels_and_unions(labels):
    scores = by_name(LABELS, FIRST + SECOND, labels=labels, names={1: "liver", 2: "spleen"})
    assert scores == {"spleen": 0, "both": 1}


def test_the_background_is_the_same_whichever_labels_are_chosen():
    assert by_label(LABELS, FIRST, labels=[1], include_background=True)[0] == 2 * 264 / (264 + 384)


TABLES = {
    "dataset.json": '{"labels": {"background": 0, "Léber": 1, "a, b": 2}}',
    "decathlon.json": '{"labels": {"0": "background", "1": "Léber", "2": "a, b"}}',
    "snap.label": '#\n0 0 0 0 0 0 0 "-"\n 1 255 0 0 1 1 1 "Léber"\n 2 0 9 0 1.0 1 1 "a, b"\n',
    "plain.csv": '1,Léber\n2,"a, b"\n',
    "titled.csv": "sep=;\r\nOur labels;\r\n;\r\nname;label\r\nLéber;1,0\r\na, b;2,0\r\n",
    "tabs.txt": "id\tname\n1\tLéber\n2\ta, b\n",
    "indexed.csv": ',value,name\n0,1,Léber\n1,2,"a, b"\n',
    "slicer.csv": 'LabelValue,Name,Color_R\n1,Léber,3\n2,"a, b",4\n',
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", TABLES)
def test_label_tables(tmp_path, name, encoding):
    (tmp_path / name).write_bytes(TABLES[name].encode(encoding))
    assert sv.load(LABELS, names=tmp_path / name).names == {1: "Léber", 2: "a, b"}


def test_slicers_colour_table_and_a_workbook(tmp_path):
    (tmp_path / "a.ctbl").write_text(
        "# Color table\n0 Background 0 0 0 0\n1 liver 221 130 101 255\n"
    )
    assert sv.load(LABELS, names=tmp_path / "a.ctbl").colours[1] == "#dd8265"
    book = openpyxl.Workbook()
    book.active.append([1, "liver"])
    book.save(tmp_path / "a.xlsx")
    assert sv.load(LABELS, names=tmp_path / "a.xlsx").names == {1: "liver"}


def test_nnunets_regions_and_ignore_label(tmp_path):
    labels = {"background": 0, "whole": [1, 2], "core": 2, "ignore": 3}
    (tmp_path / "dataset.json").write_text(json.dumps({"labels": labels}))
    outside = boxed(SHAPE, np.s_[0])
    scores = by_name(
        LABELS + 3 * outside, FIRST + SECOND + outside, names=tmp_path / "dataset.json"
    )
    assert scores == {"whole": 1, "core": 0}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("1,a\n1,b\n", "line 2 calls label 1"),
        ("1,a\n2.5,b\n", "line 2 has '2.5'"),
        ("a,b\n", "names no label"),
        ("label,name\n1,a\n,b\n", "line 3 has no number for 'b'"),
        ("name,label\na,\nb,2\n", "line 2 has no number for 'a'"),
        ("name,label,colour\na,1,red\nb,,blue\n", "line 3 has no number for 'b'"),
        (",a\n2,b\n", "line 1 has no number for 'a'"),
        ("1 a 255 0 0 255\nb 0 255 0 255\n", "line 2 is not like"),
        ("label,name\nn/a,a\n2,b\n", "line 2 has 'n/a'"),
    ],
)
def test_an_unclear_table_names_the_line(tmp_path, content, complaint):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(sv.InputError, match=complaint):
        sv.load(LABELS, names=tmp_path / "a.csv")


def test_kits_gives_its_regions_their_tolerances():
    regions = "kidney=1,kidney and masses=1+2+3,2+3,Tumor=2"
    results = sv.score(LABELS, LABELS, tau="kits23", labels=regions, spacing=1)
    expected = [np.nan, 1.0330772532390826, 1.1328796488598762, 1.1498198361434828]
    np.testing.assert_array_equal(results.table["tau"], expected)
    assert all(
        words in " ".join(results.notes)
        for words in ("neheller/kits23", "Tumor 1.15 mm", "tau only")
    )


def test_flare_matches_by_name_in_the_masks_unit():
    names = {1: "adrenal_gland_right", 2: "Duodenum"}
    assert list(
        sv.score(LABELS, LABELS, tau="flare22", names=names, spacing="500um").table["tau"]
    ) == [2000, 7000]
    assert list(
        sv.score(LABELS, LABELS, tau="FLARE22,2=4", names=names, spacing=1).table["tau"]
    ) == [2, 4]
    assert "no label matches" in sv.score(LABELS, LABELS, tau="flare22", spacing=1).notes[0]
    with pytest.raises(sv.InputError, match="spacing="):
        sv.score(LABELS, LABELS, tau="flare22", names=names)


def test_names_stay_text_in_a_spreadsheet_and_a_terminal(tmp_path, command):
    path = npy(tmp_path / "=1+1.npy", LABELS)
    names = "1=@SUM(A1),2=[red]x\x1b[2J"
    _, text, _ = command("score", path, path, "--names", names, "--format", "csv")
    assert list(pd.read_csv(io.StringIO(text)).loc[0, ["model", "case", "name"]]) == [
        "'=1+1",
        "'=1+1",
        "'@SUM(A1)",
    ]
    _, text, _ = command("score", path, path, "--names", names)
    assert r"[red]x\x1b[2J" in text


def test_a_name_in_the_map_may_be_missing_from_one_case(tmp_path):
    reference = writers.slicer(tmp_path / "a.seg.nrrd", LABELS, EYE, ["liver", "spleen"])
    both = writers.slicer(tmp_path / "b.seg.nrrd", LABELS, EYE, ["liver", "Milz"])
    one = writers.slicer(tmp_path / "c.seg.nrrd", FIRST, EYE, ["liver"])
    masks = {"x": reference, "y": reference}, {"x": both, "y": one}
    results = sv.evaluate(*masks, "dice", map="Milz=spleen,Niere=liver")
    assert list(results.table["dice"]) == [1, 1, 1, 0]
    assert "renumbers Niere, but no prediction" in results.notes[0]
