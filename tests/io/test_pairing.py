import openpyxl
import pytest

import segviz as sv
from segviz.io.datasets.filenames import pair_names
from segviz.io.datasets.manifest import read_manifest


@pytest.mark.parametrize("count", [1, 2, 12])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("case_{}", "case_{}"),
        ("case_{}_0000", "case_{}"),
        ("Image_{}L_1stHO", "Image_{}L_2ndHO"),
        ("{}_manual1", "{}_manual2"),
        ("gt{}", "pred{}"),
        ("Patient-{}", "unet_patient_{}_mask"),
        ("Größe {} seg", "größe_{}"),
    ],
)
def test_shared_tags_do_not_matter(ours, theirs, count):
    expected = {ours.format(f"{n:03}"): theirs.format(n) for n in range(5, 5 + count)}
    assert pair_names(list(expected), sorted(expected.values())) == expected


def test_strays_and_gaps_stay_unpaired():
    ours, theirs = [f"c{n}_gt" for n in (1, 2, 3, 4)], ["c1_p", "c3_p", "c4_p", "c9_p", "overview"]
    assert pair_names(ours, theirs) == {"c1_gt": "c1_p", "c3_gt": "c3_p", "c4_gt": "c4_p"}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["case_01"], ["case_02"]),
        (["p1_L", "p1_R"], ["p2_L", "p2_R"]),
        (["a_1_frame1"], ["a_2_frame1"]),
        (["a", "b", "c"], ["d", "e", "f"]),
        (["c1", "c2", "c3"], ["c4", "c5", "c6"]),
    ],
)
def test_different_cases_are_never_paired_by_order(ours, theirs):
    assert pair_names(ours, theirs) == {}


@pytest.mark.parametrize("theirs", [["1_a", "1_b", "2_a", "2_b"], ["p_1", "p_01", "p_2"]])
def test_an_ambiguous_pairing_is_refused(theirs):
    with pytest.raises(sv.InputError, match=r"more than one way.*manifest="):
        pair_names(["1_gt", "2_gt"], theirs)


@pytest.mark.parametrize(
    "text",
    [
        "case,reference,prediction,site\n007,a/x.png,b/x.png,Zürich\n",
        "\ufeffOur cases\r\n\r\nCase ID;Reference; Prediction path;site;\r\n"
        "007;a\\x.png;b\\x.png; Zürich;\r\n;;;;\r\n",
        'site\tpred\tgt\tcase\nZürich\t"b/x.png"\ta/x.png\t007\n',
        None,
    ],
)
def test_manifests_as_spreadsheets_save_them(tmp_path, text):
    path = tmp_path / ("m.csv" if text else "m.xlsx")
    if text:
        path.write_bytes(text.encode())
    else:
        book = openpyxl.Workbook()
        for cells in (
            ["case", "reference", "prediction", "site"],
            ["007", "a/x.png", "b/x.png", "Zürich"],
        ):
            book.active.append(cells)
        book.save(path)
    (entry,) = read_manifest(path)
    assert (entry.case, entry.columns) == ("007", {"site": "Zürich"})
    assert (entry.reference.path, entry.prediction.path) == (
        tmp_path / "a/x.png",
        tmp_path / "b/x.png",
    )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("case,truth\n1,a\n", "no heading line"),
        ("reference,prediction\n", "no cases"),
        ("reference,prediction\na.png,b.png\na.png,c.png\n", "line 3 repeats"),
        (
            "reference,prediction\na.png,b.png\nc,1.png,d.png\ne.png,f.png\n",
            "line 3 has more cells",
        ),
    ],
)
def test_an_unclear_manifest(tmp_path, text, complaint):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(sv.InputError, match=complaint):
        read_manifest(tmp_path / "m.csv")
