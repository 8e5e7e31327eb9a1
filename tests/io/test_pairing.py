import random

import numpy as np
import openpyxl
import pytest

import segviz as sv
from segviz.io.datasets.filenames import pair_names
from segviz.io.datasets.manifest import read_manifest
from tests.support import folders, npy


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


def spell(pattern, count):
    return [pattern.format(n) for n in range(1, count + 1)]


@pytest.mark.parametrize(("ours", "theirs"), [("", ""), ("_gt", "_pred"), ("_gt", "")])
@pytest.mark.parametrize(("one", "other"), [("L", "R"), ("ED", "ES"), ("frame01", "frame12")])
@pytest.mark.parametrize("count", [4, 5])
def test_a_side_or_phase_is_never_scored_against_another(ours, theirs, one, other, count):
    references = spell(f"eye{{}}_{one}{ours}", 5) + spell(f"eye{{}}_{other}{ours}", count)
    predictions = spell(f"eye{{}}_{other}{theirs}", 5)
    assert pair_names(references, predictions) == dict(
        zip(references[5:], predictions, strict=False)
    )


@pytest.mark.parametrize(
    ("one", "other"), [("{}_L", "{}_R"), ("right_{}", "left{}_p"), ("{}ED", "{}ES")]
)
def test_opposites_are_never_both_dropped(one, other):
    assert pair_names(spell(one, 5), spell(other, 5)) == {}


@pytest.mark.parametrize("stray", ["c1_pred copy", "Copy of c1_pred", "overview"])
def test_a_stray_is_no_twin(stray):
    ours, theirs = spell("c{}_gt", 3), spell("c{}_pred", 3)
    expected = dict(zip(ours, theirs, strict=True))
    assert pair_names(ours, [*theirs, stray]) == expected
    assert pair_names([*ours, "key"], [*theirs, stray, "key"]) == expected | {"key": "key"}


@pytest.mark.parametrize("twin", ["c{}_old", "c{}", "c{}_pred_post"])
def test_a_tag_that_tells_two_files_apart_is_not_dropped(twin):
    with pytest.raises(sv.InputError, match="more than one way"):
        pair_names(spell("c{}_gt", 4), spell("c{}_pred", 4) + spell(twin, 4))


@pytest.mark.parametrize("seed", range(200))
def test_any_subset_pairs_with_its_own_cases(seed):
    rng = random.Random(seed)
    form = rng.choice(["p{0}_{1}", "{1}_p{0}", "case_{0:03}_{1}"])
    parts = rng.choice([("L", "R"), ("ED", "ES"), ("frame01", "frame12"), ("a", "b", "c")])
    cases = [form.format(n, part) for n in range(1, rng.randint(4, 8)) for part in parts]
    ours, theirs = rng.choice(["{}", "{}_gt", "gt_{}"]), rng.choice(["{}", "{}_pred", "unet_{}"])
    subset = rng.choice([rng.sample(cases, rng.randint(3, len(cases))), cases[1 :: len(parts)]])
    rng.shuffle(cases)
    found = pair_names(list(map(ours.format, cases)), list(map(theirs.format, subset)))
    assert found == {ours.format(case): theirs.format(case) for case in subset}


@pytest.mark.parametrize("seed", range(200))
def test_equal_names_are_partners_and_no_file_has_two(seed):
    rng = random.Random(seed)
    names = [f"c{n}{tag}" for n in (1, "01", 2, 3, 4) for tag in ("", "_L", "_R", "_gt", "_1")]
    ours, theirs = (rng.sample(names, rng.randint(1, 12)) for _ in range(2))
    try:
        found = pair_names(ours, theirs)
    except sv.InputError:
        return
    assert all(found[name] == name for name in set(ours) & set(theirs))
    assert len(set(found.values())) == len(found)
    assert found == pair_names(ours[::-1], theirs[::-1])


@pytest.mark.parametrize("count", [1, 2, 30])
@pytest.mark.parametrize("channels", [["0000", "0001", "0002", "0003"], ["flair", "t1", "t2"]])
def test_the_first_channel_is_the_image(count, channels):
    cases = spell("BraTS_{:03}", count)
    images = [f"{case}_{channel}" for case in cases for channel in channels]
    found = pair_names(cases, images, are_images=True)
    assert found == {case: f"{case}_{channels[0]}" for case in cases}


def test_an_image_may_be_one_of_twins_but_a_roi_may_not(tmp_path):
    paths = folders(tmp_path, dict.fromkeys(["c1", "c2", "c3"], (np.eye(2),) * 2))
    (extra := tmp_path / "extra").mkdir()
    for name in spell("c{}_body", 2) + spell("c{}_lung", 2):
        npy(extra / f"{name}.npy", np.eye(2))
    notes = sv.evaluate(*paths, "dice", image=extra, jobs=1).notes
    assert "The image of c1, for example, is c1_body." in notes[0]
    assert notes[1] == "No image has a name that matches c3."
    with pytest.raises(sv.InputError, match="only a tag tells c1_body from c1_lung"):
        sv.evaluate(*paths, roi=extra)


def test_one_example_pair_is_shown_and_saved(tmp_path):
    cases = dict.fromkeys(spell("c{}_gt", 2), (np.eye(2), None))
    cases |= dict.fromkeys(spell("c{}_pred", 2), (None, np.eye(2)))
    results = sv.evaluate(*folders(tmp_path, cases), "dice", out=tmp_path / "run", jobs=1)
    (note,) = results.notes
    assert "The prediction of c1_gt, for example, is c1_pred." in note
    assert sv.Results.load(tmp_path / "run").notes == (note,)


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


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("p{}_day1", "p{}_day2"),
        ("p{}_run1", "p{}_run2"),
        ("sub-{}_echo-1_gt", "sub-{}_echo-2_pred"),
        ("p{}_gt_2CH", "p{}_pred_4CH"),
        ("patient1_s{}", "patient2_s{}"),
        ("p{}_1st_visit", "p{}_2nd_visit"),
        ("p{}_run1_rater1", "p{}_run2_rater2"),
        ("p{}_run1", "p{}_run2_fold1"),
        ("gt_{}_7", "pred_{}_8"),
        ("mask_07_slice_{}", "pred_08_slice_{}"),
        ("mask07_slice_{}", "pred08_slice_{}"),
        ("img_07_slice_{}", "out_08_slice_{}"),
        ("s{}_left_7", "s{}_out_8"),
        ("p{}_v1", "p{}_v2"),
        ("p{}_v1_gt", "p{}_v2_pred"),
        ("p{}_seg_v1", "p{}_seg_v2"),
    ],
)
def test_another_number_is_another_case(ours, theirs, count):
    assert pair_names(spell(ours, count), spell(theirs, count)) == {}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("p{}_rater1_seg", "p{}_rater2_seg"),
        ("p{}_observer_1", "p{}_observer_2"),
        ("p{}_1st_manual", "p{}_2nd_manual"),
        ("p{}_run1_seg", "p{}_run1_fold0_seg"),
        ("{}_manual1", "{}_epoch_100"),
        ("p{}_0000", "p{}_100"),
        ("mask_{}", "mask_0_{}"),
        ("c{}_gt_v1", "c{}_unet_v2"),
        ("c{}_3d_gt", "c{}_2d"),
        ("c{}_t1_seg", "c{}_resnet50"),
        ("c_2021_{}", "c_2021_{}_fold_3"),
        ("mask_{}", "case_{}_pred_1"),
    ],
)
def test_a_number_of_an_author_or_of_one_side_is_a_tag(ours, theirs):
    references, predictions = spell(ours, 5), spell(theirs, 5)
    assert pair_names(references, predictions) == dict(zip(references, predictions, strict=True))


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_number_of_one_word_is_never_paired_with_that_of_another(count):
    ours, theirs = spell("sub-0{}_ses-01_mask", count), spell("sub-01_ses-0{}_pred", count)
    assert pair_names(ours, theirs) == {ours[0]: theirs[0]}
    assert pair_names(spell("{}_1_gt", count), spell("1_{}_pred", count)) == {"1_1_gt": "1_1_pred"}
    for gap in ("", "_"):
        slices, cases = spell(f"case{gap}1_{{}}", count), spell(f"case{gap}{{}}", count)
        assert pair_names(slices, cases) == pair_names(cases, slices) == {}


def test_two_runs_are_refused_with_the_way_to_pair_them(tmp_path):
    cases = dict.fromkeys(spell("p{}_run1", 2), (np.eye(2), None))
    cases |= dict.fromkeys(spell("p{}_run2", 2), (None, np.eye(2)))
    with pytest.raises(sv.InputError, match=r"p1_run2 and p1_run1.*A number.*manifest="):
        sv.evaluate(*folders(tmp_path, cases))


def test_a_manifest_of_columns_shows_an_example_pair(tmp_path):
    paths = folders(tmp_path, dict.fromkeys(spell("c{}_seg", 2), (np.eye(2),) * 2))
    (manifest := tmp_path / "m.csv").write_text("case,site\nc1,A\nc2,B\n")
    (note,) = sv.evaluate(*paths, "dice", manifest=manifest, jobs=1).notes
    assert "The manifest row of c1_seg, for example, is c1." in note
    manifest.write_text("case,site\nc1_seg,A\nc2_seg,B\n")
    assert not sv.evaluate(*paths, "dice", manifest=manifest, jobs=1).notes


def test_a_bit_depth_is_no_case_number():
    ours = ["far_gtFine_labelIds", "near_gtFine_labelIds"]
    theirs = ["far_leftImg8bit", "near_leftImg8bit"]
    assert pair_names(ours, theirs) == dict(zip(ours, theirs, strict=True))
    assert pair_names(ours, ["far_8_leftImg8bit", "near_8_leftImg8bit"]) == {}
