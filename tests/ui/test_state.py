"""The state, its form in the address, and the pages that show it. None of this needs a browser."""

import random

import numpy as np
import pytest

import segviz as sv
from segviz.io.options import ReadOptions
from segviz.metrics.tolerance import Tolerances
from segviz.runs.store import Store
from segviz.ui import routes
from segviz.ui.state import tab as tabs
from segviz.ui.state.address import Address, parse_query, read_view, write_view
from segviz.ui.state.cases import list_file_cases
from segviz.ui.state.cohorts import Cohort
from segviz.ui.state.views import CaseView, CompareView, ReviewView, ScoringView
from segviz.ui.widgets.numbers import parse_amount
from tests.support import boxed, folders, npy
from tests.ui.support import choose, fill, find, press, read_text

SQUARE = boxed((20, 20), np.s_[5:15, 5:15])
MOVED = np.roll(SQUARE, 5, 0)
ODD = ["a b", "x&y=1", "50%", "ü/+#?", "null", "true", "7", "a,b"]


@pytest.fixture
def cohort(launch, tmp_path):
    cases = {"a": (SQUARE, MOVED, SQUARE), "b": (SQUARE, SQUARE, MOVED)}
    reference, *models = folders(tmp_path, cases)
    sv.evaluate(reference, models, out=tmp_path / "run")
    opened = Cohort.of_run(Store(tmp_path / "run"))
    launch.cohorts[opened.id] = opened
    return opened


@pytest.mark.parametrize("seed", range(20))
def test_an_address_gives_its_view_back(seed):
    rng = random.Random(seed)

    def pick(*more):
        return rng.choice([*ODD, *more])

    views = [
        CaseView(rng.choice([None, 0, 26002]), rng.random() < 0.5, pick("", None)),
        ScoringView(
            rng.random(), rng.random(), "peeled", rng.randrange(9), rng.sample(ODD, seed % 3)
        ),
        CompareView(
            pick(),
            pick(),
            pick(None),
            pick(None),
            3,
            pick(),
            True,
            seed + 1,
            first=pick(),
            second=pick(""),
            change=pick(),
        ),
        ReviewView(case=pick(), models=rng.sample(ODD, seed % 4), labels=[seed], page=seed + 1),
    ]
    for view in views:
        again = type(view)()
        assert list(read_view(parse_query(str(Address(write_view(view)))), again)) == []
        assert again == view


def test_an_address_names_what_it_cannot_take_and_can_empty_a_default():
    default, view = ScoringView(columns=["hd"]), ScoringView()
    problems = list(read_view(parse_query("alpha=2&smooth=nan&columns="), view, default))
    assert [each.split()[3] for each in problems] == ["smooth", "alpha"]
    assert view == ScoringView()
    assert write_view(view, default) == {"columns": [""]}


@pytest.mark.parametrize(("typed", "amount"), [("1,5", 1.5), (" 0,125", 0.125), ("", None)])
def test_a_comma_is_a_decimal_point(typed, amount):
    assert parse_amount(typed) == amount


@pytest.mark.parametrize("typed", ["1,500", "-1", "inf", "2 mm"])
def test_a_doubtful_number_is_refused(typed):
    with pytest.raises(sv.InputError):
        parse_amount(typed)


def test_settings_outlive_another_page_and_a_duplicate_tab_goes_its_own_way(open_page, components):
    app = open_page("inspect", case="probability")
    fill(app, "smooth", "3").run()
    fill(app, "threshold", "0.3").run()
    fill(app, "ignore", "9").run()
    tab = app.session_state["tab"]
    assert parse_query(components["address"]["query"]).items() >= {"smooth": ["3"]}.items()
    open_page("learn", tab)
    duplicate = open_page("inspect", tab.fork())
    assert components["viewer"]["map"]["threshold"] == 0.3
    assert find(duplicate.text_input, "ignore").value == "9"
    # A widget in a closed popover is drawn later, from its default.
    assert find(duplicate.run().text_input, "smooth").proto.default == "3"
    fill(duplicate, "smooth", "8").run()
    assert tab.scoring.smooth == 3


@pytest.mark.parametrize(
    ("page", "query"), [("inspect", "case"), ("review", "cohort"), ("compare", "cohort")]
)
def test_no_sample_stands_in_for_what_is_gone(open_page, components, page, query):
    assert "is not open here" in read_text(open_page(page, **{query: "0123abcd"}))
    assert components.keys() == {"greeting", "address"}
    assert "0123abcd" in components["address"]["query"]


@pytest.mark.parametrize("place", [{"case": "c"}, {"case": "a", "label": "2"}])
def test_no_other_row_stands_in_for_one_that_is_gone(open_page, components, cohort, place):
    assert "has no scores on the case" in read_text(open_page("review", **place))
    assert "viewer" not in components


def test_inspect_offers_the_cases_of_a_cohort_first(open_page, components, cohort):
    titles = find(open_page("inspect").selectbox, "Case").options
    assert titles[:4] == ["a against unet", "a against swin", "b against unet", "b against swin"]
    assert components["viewer"]["panels"][0]["headline"]["value"] == "0.500"


def test_the_label_box_names_the_background_while_it_is_drawn(open_page):
    app = choose(open_page("inspect"), "Case", "abdomen")
    find(app.toggle, "Draw the background class").set_value(True).run()
    assert find(app.selectbox, "Label").value == 0


def test_two_folders_are_not_taken_for_one_case(open_page, components, tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE, MOVED), "b": (SQUARE, SQUARE)})
    app = open_page("inspect")
    del components["viewer"]
    fill(fill(app, "Reference: path", paths[0]), "Prediction: path", paths[1])
    press(app, "Open these paths")
    assert "viewer" not in components
    assert {"Structures", "These are cases: review them"} <= {each.label for each in app.button}


def test_the_models_of_a_case_share_its_spacing_and_tau(open_page, launch, components, tmp_path):
    paths = [str(npy(tmp_path / f"{name}.npy", SQUARE)) for name in ("labels", "unet", "swin")]
    launch.choices.extend(list_file_cases(paths[0], paths[1:], None, ReadOptions(), Tolerances()))
    app = fill(open_page("inspect"), "spacing", "2").run()
    fill(app, "tau, for all labels or for each", "1,5").run()
    choose(app, "Case", launch.choices[1].id)
    scene = components["viewer"]
    assert (scene["tau"]["value"], scene["space"]["spacing"][-1]) == (1.5, 2)
    assert "swin.npy" in scene["caption"][0]
    assert str(tmp_path) not in scene["caption"][0]


def test_a_verdict_on_masks_that_were_scored_again_is_refused(open_page, components, cohort):
    tab = open_page("review", case="a", model="unet").session_state["tab"]
    row = components["queue"]["rows"][components["queue"]["position"]]
    with pytest.raises(sv.InputError, match="other masks"):
        routes.record_decision(
            tab, routes.Decision(cohort.id, ("unet", "a", 1), "old", "AB", "unsure")
        )
    decision = routes.Decision(cohort.id, tuple(row["place"]), row["stamp"], "AB", "unsure")
    routes.record_decision(tab, decision)
    given = sv.Results.load(cohort.store.folder).verdicts
    assert given[["model", "case", "verdict"]].to_numpy().tolist() == [["unet", "a", "unsure"]]


def test_a_tab_with_work_is_kept_until_some_time_after_it_closes(monkeypatch):
    now = [0]
    monkeypatch.setattr(tabs.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(tabs, "_kept", {})
    asleep, closed, idle = tabs.Tab(sketches={"": None}), tabs.Tab(sketches={"": None}), tabs.Tab()
    tabs.keep_tab(asleep)
    tabs.keep_tab(closed, is_closed=True)
    now[0] = 3600
    tabs.keep_tab(idle)
    assert list(tabs._kept) == [asleep.secret]


def test_a_tau_in_pixels_is_not_taken_for_millimetres(open_page, components):
    app = fill(open_page("inspect", case="vessels"), "spacing", "0.1").run()
    assert "Choose tau again. It was 2 px" in read_text(app)
    assert components["viewer"]["tau"]["value"] is None


def test_a_trial_threshold_is_in_the_address_bars_a_verdict_and_ends_with_its_case(
    open_page, components
):
    def get_obstacle():
        return components["queue"]["rows"][components["queue"]["position"]]["obstacle"]

    open_page("review", cohort="attention")
    first, *_, last = sorted({card["place"][1] for card in components["gallery"]})
    app = open_page("review", cohort="attention", trial_threshold="0.9", case=first)
    assert components["viewer"]["map"]["threshold"] == 0.9
    assert "trial_threshold=0.9" in components["address"]["query"]
    assert "cohort's threshold" in get_obstacle()
    app.session_state["tab"].cohort_views["attention"].review.case = last
    app.run()
    assert (components["viewer"]["map"]["threshold"], get_obstacle()) == (0.5, "")


def test_publish_remembers_to_leave_the_notes_out(open_page, cohort):
    app, label = open_page("review"), "Print the reviewers' notes in the report"
    find(app.checkbox, label).uncheck().run()
    assert not find(open_page("compare", app.session_state["tab"]).checkbox, label).value


def test_an_open_queue_gains_added_cases_and_models_and_loses_those_left_out(
    open_page, components, cohort, tmp_path, monkeypatch
):
    monkeypatch.setattr("segviz.ui.state.cohorts._LOOKING_SHARE", np.inf)
    row = open_page("review", case="a", model="unet")
    assert components["queue"]["length"] == 4
    sv.evaluate(
        tmp_path / "labels",
        {"twin": folders(tmp_path / "more", {"a": (MOVED.T,), "b": (SQUARE,)})[0]},
        out=tmp_path / "run",
    )
    (tmp_path / "swin" / "b.npy").unlink()
    overview = open_page("review")
    assert "Files were added" in read_text(overview)
    assert "their old scores still count: b" in read_text(overview)
    assert "still count" not in read_text(press(overview, "Leave those out"))
    row.run()
    places = [" ".join(each["place"][:2]) for each in components["queue"]["rows"]]
    assert places == ["unet a", "unet b", "swin a", "twin a", "twin b"]
