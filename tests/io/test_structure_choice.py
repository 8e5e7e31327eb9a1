"""Which structures of a structure set pair with which, and which of them count."""

import random

import nibabel
import numpy as np
import pytest

import segviz as sv
from segviz.core.errors import AmbiguityError
from segviz.core.messages import Option
from segviz.io.alias_table import format_alias_table
from segviz.io.match.hand_matching import HandMatching
from segviz.io.options import ReadOptions
from tests.io.rtstruct_files import AFFINE, box, write_series, write_structure_set

# Places that do not touch, and the half of the first, whose Dice with it is 2/3.
A, B, C, D, E = (box((x, x + 4), (2, 6), [2, 3]) for x in range(1, 26, 6))
HALF_A = box((1, 3), (2, 6), [2, 3])
CLINIC = {"Lt Parotid": A, "Cord": B, "Cochlea_L": C, "Couch": D}
MODEL = {"Parotid_L": HALF_A, "SpinalCord": B, "Lips": E}
TWO_THIRDS = pytest.approx(2 / 3)


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    return write_series(tmp_path_factory.mktemp("scan") / "ct")


@pytest.fixture
def score(tmp_path, scan):
    def run(reference, prediction, **options):
        paths = [
            write_binary(tmp_path / f"{name}.nii")
            if given is None
            else write_structure_set(tmp_path / f"{name}.dcm", given)
            for name, given in (("clinic", reference), ("auto", prediction))
        ]
        return sv.score(*paths, "dice", image=scan, **options)

    return run


@pytest.fixture
def evaluate(tmp_path, scan):
    def run(references, models, **options):
        def write(source, cases):
            return {
                case: write_structure_set(tmp_path / source / f"{case}.dcm", structures)
                for case, structures in cases.items()
            }

        predictions = {model: write(model, cases) for model, cases in models.items()}
        images = dict.fromkeys(references, scan)
        return sv.evaluate(
            write("clinic", references), predictions, "dice", image=images, jobs=1, **options
        )

    return run


def write_binary(path):
    """The voxels of A."""
    mask = np.zeros((32, 24, 8), np.uint8)
    mask[1:5, 2:6, 2:4] = 1
    nibabel.save(nibabel.Nifti1Image(mask, AFFINE), path)
    return path


def dice(results, **where):
    table = results.table[results.table["status"] != "absent"]
    for column, value in where.items():
        table = table[table[column] == value]
    assert table["name"].is_unique
    return dict(zip(table["name"], table["dice"], strict=True))


def ask(run, *arguments, **options):
    with pytest.raises(AmbiguityError) as raised:
        run(*arguments, **options)
    return raised.value


def test_different_lists_are_a_question(score):
    question = ask(score, CLINIC, MODEL)
    assert question.remedies == (Option("labels", "shared"), Option("labels", "all"))
    assert "Only the reference lists Cochlea_L, Couch. Only the prediction lists Lips." in str(
        question
    )


def test_equal_lists_are_no_question_and_nor_is_an_empty_extra(score):
    results = score({"Cord": B, "Bolus": []}, {"SpinalCord": B})
    assert dice(results, status="ok") == {"Cord": 1}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("shared", {"Lt Parotid": TWO_THIRDS, "Cord": 1}),
        ("all", {"Lt Parotid": TWO_THIRDS, "Cord": 1, "Cochlea_L": 0, "Couch": 0, "Lips": 0}),
        ("SpinalCord,Lt Cochlea", {"Cord": 1, "Cochlea_L": 0}),
    ],
)
def test_the_answers(score, labels, expected):
    results = score(CLINIC, MODEL, labels=labels)
    assert dice(results) == expected
    lead = f"{len(expected)} of 5 structures"
    assert repr(results).startswith(lead)
    assert lead in sv.report.methods(results)


def test_the_command_asks_and_then_leads_with_the_count(tmp_path, scan, command):
    paths = [
        write_structure_set(tmp_path / f"{x}.dcm", y) for x, y in (("a", CLINIC), ("b", MODEL))
    ]
    status, _, message = command("score", *paths, "--image", scan)
    assert status == 2
    assert "--labels shared" in message
    status, text, _ = command("score", *paths, "--image", scan, "--labels", "shared")
    assert status == 0
    assert text.startswith("2 of 5 structures scored. Left out: Cochlea_L, Couch, Lips.")


def test_nothing_shared_offers_to_pair_two_lone_names(score):
    question = ask(score, {"GTV-1": A}, {"Tumour": HALF_A}, labels="shared")
    assert question.remedies == (Option("labels", "all"), Option("map", "Tumour=GTV-1"))
    assert dice(score({"GTV-1": A}, {"Tumour": HALF_A}, map="Tumour=GTV-1")) == {
        "GTV-1": TWO_THIRDS
    }


def test_a_name_with_a_plus_is_no_union(score):
    structures = {"PTV": A, "PTV+1": B, "Cord": C}
    assert dice(score(structures, structures | {"PTV": D}, labels="PTV+1")) == {"PTV+1": 1}


def test_a_lone_structure_pairs_with_a_binary_mask(score):
    assert dice(score({"GTV": HALF_A, "Unused": []}, None), status="ok") == {"GTV": TWO_THIRDS}
    assert dice(score(None, {"GTV": HALF_A})) == {"GTV": TWO_THIRDS}


@pytest.mark.parametrize("value", [np.uint8(255), np.float32(0.8)])
def test_the_binary_mask_may_be_white_or_a_map(tmp_path, value):
    binary = nibabel.load(write_binary(tmp_path / "ones.nii")).get_fdata()
    nibabel.save(
        nibabel.Nifti1Image(binary.astype(value.dtype) * value, AFFINE), tmp_path / "b.nii"
    )
    paths = write_structure_set(tmp_path / "a.dcm", CLINIC), tmp_path / "b.nii"
    assert dice(sv.score(*paths, "dice", labels="Parotid_L")) == {"Lt Parotid": 1}


def test_a_label_map_takes_its_names_from_the_option(tmp_path):
    ones = nibabel.load(write_binary(tmp_path / "ones.nii")).get_fdata().astype(np.uint8)
    nibabel.save(nibabel.Nifti1Image(ones + 2 * np.roll(ones, 6, 0), AFFINE), tmp_path / "b.nii")
    paths = write_structure_set(tmp_path / "a.dcm", CLINIC), tmp_path / "b.nii"
    with pytest.raises(sv.InputError, match="names="):
        sv.score(*paths)
    results = sv.score(
        *paths, "dice", names="1=Parotid_L,2=SpinalCord,3=Cochlea_L", labels="shared"
    )
    assert dice(results) == {"Lt Parotid": 1, "Cord": 1, "Cochlea_L": 0}


def test_a_binary_mask_is_the_one_chosen_structure(score):
    assert dice(score(CLINIC, None, labels="Parotid_L")) == {"Lt Parotid": 1}
    for labels in (None, "shared", "all", "Cord,Couch", "Liver"):
        question = ask(score, CLINIC, None, labels=labels)
        assert "Lt Parotid, Cord, Cochlea_L, Couch" in str(question)
        assert Option("labels", "Cord") in question.remedies


@pytest.mark.parametrize("names", [("Mandible", "Bone_Mandible"), ("PTV 1", "ptv_1")])
@pytest.mark.parametrize("exact", [0, 1])
def test_of_twins_the_exact_partner_wins(score, names, exact):
    twins = {names[exact]: A, names[1 - exact]: B}
    assert dice(score(twins, {names[exact]: A}, labels="all")) == {
        names[exact]: 1,
        names[1 - exact]: 0,
    }
    assert dice(score({names[exact]: A}, twins, labels="shared")) == {names[exact]: 1}
    assert dice(score(twins, dict(reversed(twins.items())))) == dict.fromkeys(names, 1)


@pytest.mark.parametrize("names", [("Mandible", "Bone_Mandible"), ("Mandible", "Mandible")])
@pytest.mark.parametrize("side", [1, -1])
def test_twins_are_a_question_only_where_it_matters(score, names, side):
    twins = [(names[0], A), (names[1], B), ("Cord", C)]
    files = (twins, {"Mandible_Bone": B, "Cord": C})[::side]
    assert dice(score(*files, labels="Cord")) == {"Cord": 1}
    first, second = ask(score, *files, labels="shared").remedies
    for remedy, expected in ((first, [0, 1]), (second, [1, 1])):
        for labels in ("shared", "Cord,Mandible_Bone"):
            assert sorted(dice(score(*files, labels=labels, map=remedy.value)).values()) == expected


def test_an_empty_twin_gives_way(score):
    results = score({"Mandible": [], "Bone_Mandible": A}, {"Mandible": A}, labels="shared")
    assert dice(results) == {"Bone_Mandible": 1}


def test_a_listed_structure_without_a_contour_is_an_empty_mask(score):
    results = score({"Cord": A, "SMG_L": []}, {"Cord": A, "Glnd_Submand_L": B}, labels="shared")
    assert dice(results) == {"Cord": 1, "SMG_L": 0}
    assert "Spurious, as the reference lists them without a contour: SMG_L." in results.notes


def test_a_verdict_outlasts_an_alias(evaluate, tmp_path):
    (table := tmp_path / "aliases.csv").write_text("Kiefer,Jaw\n")
    files = {"one": {"Kiefer": A}}, {"auto": {"one": {"Kiefer": HALF_A}}}
    before, after = evaluate(*files), evaluate(*files, map=table)
    before.set_verdict("one", "Kiefer", "model wrong")
    (saved := tmp_path / "review.csv").write_text(before.export_review())
    after.import_review(saved)
    assert after.with_verdicts()[["name", "verdict"]].to_numpy().tolist() == [
        ["Jaw", "model wrong"]
    ]


def test_a_hint_speaks_of_names(score):
    files = {"Parotid_L": A, "Parotid_R": B}, {"Rt Parotid": A, "Lt Parotid": B}
    (note,) = (x for x in score(*files).info.notes if x.remedies)
    assert note.word().startswith("Labels Parotid_L and Parotid_R seem to be swapped.")
    assert note.option == Option("map", "Lt Parotid=Parotid_R,Rt Parotid=Parotid_L")
    assert dice(score(*files, map=note.option.value)) == {"Parotid_L": 1, "Parotid_R": 1}


def test_under_shared_a_model_misses_what_it_leaves_out_in_one_patient(evaluate, score):
    clinic = {"one": CLINIC, "two": CLINIC, "three": {"Cord": B}}
    whole = MODEL | {"Cochlea_L": C}
    results = evaluate(
        clinic, {"auto": {"one": whole, "two": MODEL, "three": whole}}, labels="shared"
    )
    assert dice(results, case="two") == {"Lt Parotid": TWO_THIRDS, "Cord": 1, "Cochlea_L": 0}
    # What the clinic did not draw for a patient is no error of the model.
    assert dice(results, case="three") == {"Cord": 1}
    assert str(results.info.structures) == "3 of 5 structures"
    (listing,) = results.info.read_options["auto"]
    assert dice(score(CLINIC, MODEL, labels=listing.value)) == dice(results, case="two")
    assert dice(score(clinic["three"], whole, labels=listing.value)) == {"Cord": 1}


@pytest.mark.parametrize("labels", ["shared", "Cord,Parotid_L"])
def test_a_missing_prediction_misses_the_chosen_structures(evaluate, labels):
    results = evaluate(
        {"one": CLINIC, "two": CLINIC}, {"auto": {"one": MODEL}}, labels=labels, missing="empty"
    )
    assert dice(results, case="two") == {"Lt Parotid": 0, "Cord": 0}


def test_models_that_share_different_structures_need_a_list(evaluate, tmp_path):
    clinic, lazy, keen = {"one": CLINIC}, {"one": MODEL}, {"one": MODEL | {"Cochlea_L": D}}
    question = ask(evaluate, clinic, {"lazy": lazy, "keen": keen}, labels="shared")
    assert "lazy never draws Cochlea_L" in str(question)
    union, common = (each.value for each in question.remedies)
    assert common == "Lt Parotid,Cord"
    results = evaluate(clinic, {"lazy": lazy, "keen": keen}, labels=union)
    assert dice(results, model="lazy")["Cochlea_L"] == 0
    evaluate(clinic, {"keen": keen}, labels="shared", out=tmp_path / "run")
    ask(evaluate, clinic, {"lazy": lazy}, labels="shared", out=tmp_path / "run")


@pytest.mark.parametrize("consensus", [None, "majority"])
def test_an_observers_couch_is_no_miss_of_a_model(evaluate, consensus):
    models = {"auto": {"one": MODEL}, "second": {"one": CLINIC}}
    results = evaluate(
        {"one": CLINIC}, models, labels="shared", observers=["second"], consensus=consensus
    )
    assert dice(results, model="auto") == {"Lt Parotid": TWO_THIRDS, "Cord": 1}


def test_aliases_rename_both_sides_and_the_run_keeps_them(evaluate, tmp_path):
    table, run = tmp_path / "aliases.csv", tmp_path / "run"
    table.write_text("alias,name\nParotis li,Parotid_L\nspeichel 1,Parotid_L\n")
    clinic = {"one": {"Parotis li": A}, "two": {"Lt Parotid": A}}
    models = {"auto": {case: {"Speichel_1": HALF_A} for case in clinic}}
    results = evaluate(clinic, models, map=table, out=run)
    assert results.table["label"].nunique() == 1
    assert dice(results, case="one") == {"Parotid_L": TWO_THIRDS}
    moved = table.rename(tmp_path / "moved.csv")
    assert sv.Results.load(run).open_case("one").pair("Parotid_L").counts.tp == 16
    assert evaluate(clinic, models, map=str(moved), out=run).table.equals(results.table)
    assert "aliases.csv" not in (run / "settings.json").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "Kiefer,Jaw\n",
        "Our names\n\nName;Alias 1;Alias 2\nJaw;Unterkiefer;Kiefer\nLips;;\n",
        "reference,prediction\nJaw,Kiefer\nCouch,\n",
        "side,alias,name\nprediction,Kiefer,Jaw\nprediction,Jaw,Other\n",
    ],
)
def test_the_forms_of_a_table_of_aliases(score, tmp_path, text):
    (table := tmp_path / "a, b.csv").write_text(text)
    assert dice(score({"Jaw": A}, {"Kiefer": A}, map=str(table))) == {"Jaw": 1}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "holds no alias"),
        ("60,61\n", "holds numbers"),
        ("a,b\na,c\n", "line 2 calls 'a' 'c', but it is already 'b'"),
        ("a,b\nb,c\n", "itself an alias"),
        ("a,b,c\n", "no heading"),
        ("alias,name,side\na,b,left\n", "has the side 'left'"),
    ],
)
def test_a_bad_table_of_aliases(tmp_path, text, complaint):
    (table := tmp_path / "aliases.csv").write_text(text)
    with pytest.raises(sv.InputError, match=complaint):
        ReadOptions(map=table)


def test_an_alias_never_merges_two_structures(score, tmp_path):
    (table := tmp_path / "aliases.csv").write_text("Kiefer,Jaw\nUnterkiefer,Jaw\n")
    files = {"Kiefer": A, "Unterkiefer": B}, {"Jaw": B}
    question = ask(score, *files, map=table, labels="shared")
    assert "Kiefer (as Jaw [1 of 2]) and Unterkiefer (as Jaw [2 of 2])" in str(question)
    results = score(*files, map=f"{table},{question.remedies[1].value}", labels="shared")
    assert list(dice(results).values()) == [1]


@pytest.mark.parametrize("seed", range(25))
def test_whatever_is_paired_by_hand_pairs_under_the_saved_table(score, tmp_path, seed):
    chance = random.Random(seed)
    pool = [
        "Mandible",
        "Bone_Mandible",
        "Mandible",
        "Parotid_L",
        "Lt Parotid",
        "Parotid_R",
        "=x, y",
    ]
    ours, theirs = ([*chance.sample(pool, 3), own] for own in ("Couch", "Lips"))
    order, places = chance.sample(range(4), 4), [A, B, C, D]
    files = (
        list(zip(ours, places, strict=True)),
        [(x, places[at]) for x, at in zip(theirs, order, strict=True)],
    )
    roster = ask(score, *files).roster
    matching = HandMatching.of(roster, ReadOptions())
    ours, theirs = (
        [x.name for x in roster if x.role == role] for role in ("reference", "prediction")
    )
    for match in matching.matches:
        place = ours.index(match.names[0])
        matching.set_partners(match, [theirs[order.index(place)]] if place else [])
    if seed % 2:
        matching.set_scope("list")
    (table := tmp_path / "saved.csv").write_text(format_alias_table(matching.list_aliases()))
    results = score(*files, map=table, labels=matching.format_labels())
    assert list(results.table["dice"]) == [1, 1, 1]


def test_by_hand_one_partner_joins_the_clinics_names(evaluate, tmp_path):
    clinic = {"one": {"Kiefer": A, "Couch": B}, "two": {"Unterkiefer": A}}
    models = {"auto": {case: {"Mandible": A} for case in clinic}}
    matching = HandMatching.of(ask(evaluate, clinic, models).roster, ReadOptions())
    for match in matching.matches:  # the couch comes first, and loses its partner to the next
        matching.set_partners(match, ["Mandible"])
    (table := tmp_path / "saved.csv").write_text(format_alias_table(matching.list_aliases()))
    results = evaluate(clinic, models, map=table, labels="shared")
    assert results.table[["name", "dice"]].to_numpy().tolist() == [["Kiefer", 1]] * 2
