"""Names of structures, as files and tables spell them."""

import numpy as np
import pytest

import segviz as sv
from segviz.io.datasets.manifest import read_manifest
from tests.io import writers
from tests.support import boxed, by_label, lps_nrrd

EYE = np.eye(4)
FIRST, SECOND, THIRD = (boxed((9, 4, 4), np.s_[at : at + 2, 1:3, 1:3]) for at in (0, 3, 6))


@pytest.mark.parametrize(
    ("ours", "theirs", "scores"),
    [
        ("Brainstem", "BrainStem", [1]),
        ("SpinalCord", "spinalcord", [1]),
        ("LeftLung", "leftlung", [1]),
        ("Optic_Nerve_L", "left opticnerve", [1]),
        ("PTV 70", "ptv70", [1]),
        ("rib 1 1", "rib 11", [0, 0]),
        ("lesion ≥5 mm", "lesion <5 mm", [0, 0]),
        ("Lens_L", "Lens_R", [0, 0]),
    ],
)
def test_which_spellings_are_one_structure(tmp_path, ours, theirs, scores):
    reference = writers.slicer(tmp_path / "a.seg.nrrd", FIRST, EYE, [ours])
    prediction = writers.slicer(tmp_path / "b.seg.nrrd", FIRST, EYE, [theirs])
    assert list(by_label(reference, prediction).values()) == scores


def test_options_and_verdicts_take_any_spelling():
    results = sv.score(FIRST, FIRST, names="1=BrainStem", labels="brainstem", tau="BRAINSTEM=3")
    results.set_verdict("case", "brainstem", "acceptable")
    assert results.with_verdicts().loc[0, ["tau", "verdict"]].tolist() == [3, "acceptable"]


@pytest.mark.parametrize("third", [2, 3])
def test_a_default_name_keeps_its_number_when_an_overlap_moves_it(tmp_path, third):
    names = ["Segment_1", "Segment_2", "Segment_3"]
    reference = writers.slicer(tmp_path / "a.seg.nrrd", FIRST + 2 * SECOND + 3 * THIRD, EYE, names)
    fields = {
        f"Segment{index}_{key}": fact
        for index, place in enumerate([(0, 1), (1, 1), (0, third)])
        for key, fact in zip(["Name", "Layer", "LabelValue"], [names[index], *place], strict=True)
    }
    layers = np.stack([FIRST + third * THIRD, FIRST + SECOND])
    prediction = lps_nrrd(tmp_path / "b.seg.nrrd", layers, EYE, **fields)
    assert by_label(reference, prediction) == pytest.approx({1: 1, 2: 2 * 8 / (8 + 16), 3: 1})


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("lesion ≥5 mm", each) for each in ("utf-8", "utf-8-sig", "utf-16")),
        *((each, "utf-8") for each in ("Ø", "肝", "#3", "#N/A", "# of cells")),
        ("Schädel – groß", "cp1252"),
    ],
)
def test_a_table_is_read_as_typed(tmp_path, name, encoding):
    table = tmp_path / "table.csv"
    table.write_text(f"name,label\n# a comment\n{name},1\n", encoding)
    assert sv.load(FIRST, names=table).names == {1: name}
    table.write_text(f"case,reference,prediction\n# a comment\n{name},a.png,b.png\n", encoding)
    assert [each.case for each in read_manifest(table)] == [name]
