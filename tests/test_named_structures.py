"""What is said of structures that have names and no numbers."""

import pytest

import segviz as sv
from segviz.cli import main
from tests.io.rtstruct_files import box, write_series, write_structure_set

CORD, EYE = box((4, 14), (5, 11), range(2, 6)), box((20, 24), (5, 9), range(2, 4))
CLINICAL = {"Spinal Cord": CORD, "Eye_L": EYE}


@pytest.fixture
def write(tmp_path):
    write_series(tmp_path / "ct")
    return lambda name, structures: write_structure_set(tmp_path / f"{name}.dcm", structures)


@pytest.fixture
def evaluate(write, tmp_path):
    """The model gets half of the eye. The clinic did not list it for the second patient."""
    write("clinic/p1", CLINICAL | {"Lips": EYE})
    write("clinic/p2", {"Spinal Cord": CORD})
    for patient in ("p1", "p2"):
        write(f"auto/{patient}", CLINICAL | {"Eye_L": EYE[:1]})
        write_series(tmp_path / "scans" / patient)
    masks, scans = (tmp_path / "clinic", tmp_path / "auto"), tmp_path / "scans"
    return lambda metric: sv.evaluate(*masks, metric, image=scans, labels="shared", jobs=1)


def test_an_observer_who_does_not_list_an_organ_has_no_vote_on_it(write, tmp_path):
    def score(others):
        masks = {x: write(x, {"Cord": CORD} | others) for x in ("b", "c")}
        results = sv.score(
            write("a", CLINICAL),
            masks | {"auto": write("auto", CLINICAL)},
            "dice",
            image=tmp_path / "ct",
            labels="shared",
            observers=list(masks),
            consensus="majority",
        )
        return results.table.query("model == 'auto' and name == 'Eye_L'").iloc[0]

    unlisted, empty = score({}), score({"Eye_L": []})
    assert (unlisted["dice"], empty["status"]) == (1, "spurious")
    assert "Eye_L is not listed by b and c" in unlisted["notes"]
    assert "Eye_L was not drawn by b and c" in empty["notes"]


def test_limits_do_not_deny_a_structure_that_was_left_out(evaluate):
    results = evaluate("dice")
    reasons = results.check_limits("Eye_L:dice>=0.6").table["reason"].tolist()
    assert reasons == ["", "not scored, as one side does not list it"]
    with pytest.raises(sv.InputError, match="Lips, but no such structure was scored"):
        results.check_limits("Lips:dice>=0.8")


def test_an_organ_that_the_clinic_did_not_list_earns_no_credit(evaluate):
    results = evaluate("dice:absent=1")
    eye = results.table[results.table["name"] == "Eye_L"]
    assert eye["status"].tolist() == ["ok", "absent"]
    assert eye["dice:absent=1"].mean() == pytest.approx(2 / 3)
    assert results.diagnosis().set_index("name")["cases"].to_dict() == {
        "Eye_L": 1,
        "Spinal Cord": 2,
    }


def test_a_structure_is_followed_when_a_changed_file_shifts_the_numbers(evaluate, write):
    results = evaluate("dice")
    (before,) = {*results.table.query("name == 'Eye_L'")["label"]}
    write("auto/p1", CLINICAL | {"Aorta": EYE})
    case = evaluate("dice").open_case("p1").case
    assert case.name(before) != "Eye_L"
    assert case.name(case.follow_label(before, "left eye")) == "Eye_L"


def test_the_terminal_gives_names_and_whole_slices(write, tmp_path, capsys):
    island = box((1, 2), (1, 2), [2])
    masks = write("a", CLINICAL), write("b", {"Cord": CORD[:2] + island, "Eye_L": []})
    options = ["--metric=superior_slices", "--largest-component=prediction", "--findings"]
    with pytest.raises(SystemExit, match="0"):
        main(["score", *map(str, masks), "--image", str(tmp_path / "ct"), *options])
    out, err = capsys.readouterr()
    rows = [" ".join(line.split()) for line in out.splitlines()]
    assert {"Eye_L missed mm inf", "Spinal Cord ok mm -2"} <= {*rows}
    assert "The prediction's Spinal Cord kept the largest" in err
    assert "label 1" not in (out + err).lower()


def test_the_observers_tau_is_given_by_name(write, tmp_path, capsys):
    # The eye is moved by two pixels of 1 mm, which takes a whole face of it that far off.
    moved = CLINICAL | {"Eye_L": box((22, 26), (5, 9), range(2, 4))}
    a, b, scan = map(str, (write("a", CLINICAL), write("b", moved), tmp_path / "ct"))
    with pytest.raises(SystemExit, match="0"):
        main(["score", a, "--observer", b, "--image", scan, "--metric", "dice"])
    assert "--tau 'Eye_L=2,Spinal Cord=0'" in capsys.readouterr().err
