"""Names of structures, as files and tables spell them."""

import numpy as np
import pytest

import segviz as sv
from segviz.core.messages import Option
from segviz.io.datasets.manifest import read_manifest
from segviz.io.options import ReadOptions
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


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({"map": "7=1"}, "map= renumbers 7, but no prediction has such a label."),
        ({"tau": "2,7=1"}, "tau is given for 7, but no label has that name or number."),
        ({"names": "1=a,7=b"}, "names= has a name for 7, which no mask has, and none for 2."),
        ({"map": "2=1"}, None),
        ({"tau": "2,2=3"}, None),
        ({"tau": "2,b=3", "names": "1=a,2=b,7=c"}, None),
    ],
)
def test_an_option_for_a_label_that_the_whole_run_lacks_gets_a_note(options, note):
    masks = [FIRST, FIRST + 2 * SECOND]
    notes = sv.evaluate(masks, masks, "dice", jobs=1, **options).notes
    assert [each for each in notes if "lies where" not in each] == ([note] if note else [])


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--spacing 1 --spacing=2", "--spacing is given 2 times."),
        ("--names 1=a --names 2=b", "--names is given 2 times."),
        ("--smooth 1 --smooth 2", "--smooth is given 2 times."),
        ("--map 1=2 --map 1=3", "--map gives both 2 and 3 for 1."),
        ("--names 1=a,01=b", "--names gives both a and b for 1."),
        ("--values labels --values logits", "--values gives both labels and logits."),
        ("--axes prediction=CHW,prediction=HWC", "--axes gives both CHW and HWC for prediction."),
        ("--tau liver=1,Liver=2", "--tau gives both 1.0 and 2.0 for Liver."),
    ],
)
def test_nothing_that_is_given_twice_is_dropped(command, tmp_path, words, complaint):
    np.save(path := tmp_path / "a.npy", FIRST)
    status, _, error = command("score", path, path, *words.split())
    assert status == 2
    assert complaint in error


def test_a_remedy_replaces_what_was_typed_for_its_key():
    options = ReadOptions(values="logits,reference=labels").with_remedy(Option("values", "grey"))
    assert options.values == "reference=labels,grey"


@pytest.mark.parametrize("text", [",organs\n0,bg\n1,a\n", ",name\n1,a\n", "Our labels\na,1\n"])
def test_a_title_is_no_row_without_a_number(tmp_path, text):
    (table := tmp_path / "table.csv").write_text(text)
    assert sv.load(FIRST, names=table).names == {1: "a"}


@pytest.mark.parametrize("names", ["1=spleen,2=liver", "1=liver"])
def test_an_option_may_name_a_label_that_only_the_table_has(tmp_path, names):
    reference = writers.slicer(tmp_path / "a.seg.nrrd", FIRST, EYE, ["spleen"])
    prediction = lps_nrrd(tmp_path / "b.nrrd", 4 * FIRST + 3 * SECOND, EYE)
    table = sv.score(reference, prediction, "dice", names=names, map="3=liver,4=spleen").table
    assert table.set_index("name")["status"].to_dict() == {"spleen": "ok", "liver": "spurious"}
    table = sv.score(reference, reference, "dice", names=names, labels="liver").table
    assert table[["name", "status"]].to_numpy().tolist() == [["liver", "absent"]]


def test_an_option_may_name_a_label_that_only_another_case_has(tmp_path):
    references = {
        "a": writers.slicer(tmp_path / "a.seg.nrrd", FIRST, EYE, ["spleen"]),
        "b": writers.slicer(tmp_path / "b.seg.nrrd", FIRST + 2 * SECOND, EYE, ["spleen", "liver"]),
    }
    predictions = dict.fromkeys("ab", lps_nrrd(tmp_path / "p.nrrd", FIRST + 3 * SECOND, EYE))
    sv.evaluate(references, predictions, "dice", map="3=liver", out=tmp_path / "run", jobs=1)
    results = sv.Results.load(tmp_path / "run")
    assert results.table[["case", "label", "name", "dice"]].to_numpy().tolist() == [
        ["a", 1, "spleen", 1], ["a", 2, "liver", 0], ["b", 1, "spleen", 1], ["b", 2, "liver", 1]
    ]  # fmt: skip
    assert results.open_case("a").pair("liver").counts.fp == 8
    table = sv.evaluate(references, references, "dice", labels="liver", jobs=1).table
    assert table["status"].tolist() == ["absent", "ok"]
    with pytest.raises(sv.InputError, match="No label is called 'lung'"):
        sv.score(references["b"], predictions["b"], map="3=lung")
