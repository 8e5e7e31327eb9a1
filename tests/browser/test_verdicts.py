"""Laws 6 and 7: a verdict lands on the row that was shown, stays, and never looks newer than it is.

The keys come as fast as a person presses them. Nothing here waits for the page between two keys.
"""

import random
import re
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import segviz as sv
from tests.browser.driver import App
from tests.support import boxed, folders, npy

SLOW = ("tests.browser.serve_slowly",)
KEYS = {"a": "acceptable", "s": "model wrong", "d": "reference wrong", "f": "unsure"}
BAR = boxed((12, 64), np.s_[2:10, 2:62])
KEY_REPEAT = 30  # milliseconds
WATCH_KEYS = """
window.seen = [];
addEventListener("keydown", () => {
  const picture = [...document.querySelectorAll(".sv-value")].find((each) =>
    each.checkVisibility({ visibilityProperty: true }));
  seen.push([document.querySelector(".sv-row").textContent, picture?.textContent ?? ""]);
}, { capture: true });
"""
# While ``held`` is a list, Python hears nothing of what happens in the page.
HOLD_EVENTS = """
const { send } = WebSocket.prototype;
WebSocket.prototype.send = function (message) {
  if (window.held) held.push(() => send.call(this, message));
  else send.call(this, message);
};
window.release = () => { held.forEach((go) => go()); held = null; };
window.held = [];
"""


def make_cases(count):
    """Case number n has n + 1 of the bar's 60 columns, so the worst come first."""
    return {f"c{n:02}": (BAR, boxed(BAR.shape, np.s_[2:10, 2 : 3 + n])) for n in range(count)}


def open_first_row(app):
    app.page.locator(".sv-card").first.click()
    expect(app.page.locator(".sv-value").first).to_be_visible()


def type_keys(app, keys):
    app.page.keyboard.type(keys, delay=KEY_REPEAT)


def download_verdicts(app):
    type_keys(app, "q")
    app.page.locator(".sv-card").first.wait_for()
    table = pd.read_csv(app.download("Download as CSV")).set_index("case")
    return table.dropna(subset="reviewer")


def test_fifty_verdicts_and_notes_land_on_the_rows_that_were_shown(visit, serve, tmp_path):
    cases, rng, run = make_cases(50), random.Random(1), tmp_path / "run"
    sv.evaluate(*folders(tmp_path, cases), out=run)
    app = visit(serve(run, program=SLOW).link, size=(1000, 640))  # quicker to draw
    open_first_row(app)
    app.page.evaluate(WATCH_KEYS)
    given = {case: (rng.choice(list(KEYS)), f"sad jkq {case}") for case in cases}
    for index, (key, note) in enumerate(given.values()):
        type_keys(app, f"{key}n{note}\nj" if index % 2 else f"n{note}\n{key}j")
        if index % 10 == 9:  # and the next key comes as soon as the next case is drawn
            app.page.locator(".sv-value").first.wait_for()
    for heading, dice in app.page.evaluate("seen"):
        columns = int(heading.split(": c")[1][:2]) + 1
        assert dice in ("", f"{2 * columns / (60 + columns):.3f}"), heading
    expected = {case: [KEYS[key], note] for case, (key, note) in given.items()}
    table = download_verdicts(app)
    assert table[["verdict", "verdict note"]].T.to_dict("list") == expected
    saved = sv.Results.load(run).verdicts.set_index("case")
    assert saved[["verdict", "note"]].T.to_dict("list") == expected


def test_the_next_row_shows_before_python_has_it_unless_its_files_have_changed(
    visit, serve, tmp_path
):
    paths = folders(tmp_path, make_cases(3))
    app = visit(serve(*paths, "--tau", 1).link, device_scale_factor=2)
    page, dice = app.page, app.page.locator(".sv-value").first
    scene_ahead, check = (re.compile(rf"/ahead-\w+/{piece}$") for piece in (0, 1))
    with page.expect_response(scene_ahead):
        open_first_row(app)
    app.settle()
    page.evaluate(HOLD_EVENTS)
    type_keys(app, "j")
    expect(dice).to_have_text(f"{4 / 62:.3f}")
    expect(dice).to_be_visible()
    expect(page.locator(".st-key-details")).to_have_css("opacity", "0")
    drawn_ahead = app.picture(2)
    app.ask("viewer.change({})")
    assert app.picture(2) == drawn_ahead
    type_keys(app, "s")
    page.get_by_label("tau", exact=True).fill("3")
    page.keyboard.press("Enter")
    with page.expect_response(scene_ahead):
        page.evaluate("release()")
    app.expect_text("This tau is a trial on this case")
    app.settle()
    assert app.ask("[viewer.scene.caseName, viewer.scene.tau.value]") == ["c01", 3]
    expect(page.locator(".st-key-details")).to_have_css("opacity", "1")

    npy(paths[1] / "c02.npy", BAR)
    page.evaluate("held = []")
    with page.expect_response(check):
        type_keys(app, "j")
    page.wait_for_function("held.length")  # the step is sent after a prepared row is drawn
    expect(dice).to_be_hidden()
    page.evaluate("release()")
    app.expect_text("no verdict can be given yet")
    app.expect_scores(1, 1, 1)
    assert download_verdicts(app)["verdict"].to_dict() == {"c01": "model wrong"}


def test_a_changed_mask_is_marked_everywhere_and_its_verdict_can_be_confirmed(
    visit, serve, tmp_path
):
    paths = folders(tmp_path, make_cases(3))
    app = visit(serve(*paths).link)
    open_first_row(app)
    type_keys(app, "sq")
    expect(app.page.locator(".sv-badge").first).to_have_text("model wrong")
    npy(paths[1] / "c00.npy", BAR)
    for folder in paths:
        npy(folder / "new.npy", BAR)
    app.page.evaluate("dispatchEvent(new Event('focus'))")
    app.expect_text("since these scores were taken: c00. Files were added")
    expect(app.page.locator(".sv-badge").first).to_have_text("outdated: model wrong")
    expect(app.page.locator(".sv-changed")).to_have_count(1)
    table = pd.read_csv(app.download("Download as CSV")).set_index("case")
    assert list(table.loc["c00", ["verdict outdated", "inputs changed"]]) == [True, True]
    open_first_row(app)
    app.expect_text("no verdict can be given yet")
    app.press("Score those again")
    app.expect_text("was given on an earlier version of the masks. Its key confirms it.")
    app.expect_scores("1.000", "1.000", "–")
    type_keys(app, "s")
    in_case = pd.read_csv(app.download("Download as CSV"))
    assert in_case[["dice", "verdict", "verdict outdated"]].to_numpy().tolist() == [
        [1, "model wrong", False]
    ]
    assert list(download_verdicts(app)["verdict"]) == ["model wrong"]
    app.expect_text("unet: 4 of 4 cases")


def test_two_runs_in_two_tabs_and_two_reviewers_keep_their_own_verdicts(visit, serve, tmp_path):
    runs = [tmp_path / name / "run" for name in "ab"]
    for run in runs:
        sv.evaluate(*folders(run.parent, make_cases(2)), out=run)
    first = visit(serve(runs[0]).link)
    second = App(first.page.context.new_page(), first.page.url)
    second.press("Open your folders", exact=False)
    second.fill("References, a manifest or a saved run", runs[1])
    second.press("Score these folders")
    second.expect_text(f"saved in {runs[1]}")
    open_first_row(first)
    type_keys(first, "sjaq")
    first.press("Verdicts", exact=False)
    first.page.get_by_label("Your name as a reviewer", exact=True).fill("CD")
    first.page.keyboard.press("Escape")  # which must not drop the name
    first.settle()
    open_first_row(first)
    type_keys(first, "sjfq")
    first.page.get_by_role("tab", name="Reviewers").click()
    first.expect_text("Where they disagree (1)")
    # They agree on one row of two, and by chance on one of four.
    assert list(sv.Results.load(runs[0]).reviewer_agreement()["kappa"]) == [1 / 3]
    assert sv.Results.load(runs[1]).verdicts.empty


def upload_folders(app, paths):
    app.press("Open your folders", exact=False)
    for role, folder in zip(("reference", "prediction"), paths, strict=True):
        app.page.locator(f".st-key-folder-upload-{role} input").set_input_files(folder)
        app.settle()
    app.press("Score these folders")
    expect(app.page.get_by_test_id("stPopoverBody")).to_have_count(0)
    app.settle()


def test_verdicts_on_uploads_outlive_a_reload_and_come_back_from_a_download(
    visit, sample_server, tmp_path
):
    paths = folders(tmp_path / "a", make_cases(3))
    app = visit(f"{sample_server.public_link}review")
    asked = []
    app.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    upload_folders(app, paths)
    open_first_row(app)
    type_keys(app, "jfnthin")
    app.settle()
    app.reload()
    assert asked == ["beforeunload"]
    app.expect_text("2 of 3: c01")
    expect(app.page.get_by_label("Note", exact=True)).to_have_value("thin")
    type_keys(app, "q")
    address = app.page.url
    upload_folders(app, folders(tmp_path / "b", make_cases(2)))
    app.choose("Cohort", "on 3 cases")
    app.press("Verdicts", exact=False)
    review = app.download("Download the review")

    other = visit(address)
    other.expect_text("The cohort of this address is not open here.")
    expect(other.page.locator(".sv-card")).to_have_count(0)
    upload_folders(other, paths)
    other.press("Verdicts", exact=False)
    other.page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(review)
    expect(other.page.locator(".sv-badge")).to_have_text(["", "unsure", ""])


def test_a_verdict_that_cannot_be_saved_says_so_and_is_sent_again(visit, serve, tmp_path):
    app = visit(serve(*folders(tmp_path, make_cases(2))).link)
    open_first_row(app)
    app.page.route("**/verdict", lambda route: route.abort())
    type_keys(app, "aj")
    app.expect_text("Not saved: what you gave on c00.")
    app.page.unroute("**/verdict")
    expect(app.page.get_by_text("Not saved")).to_be_hidden()
    assert download_verdicts(app)["verdict"].to_dict() == {"c00": "acceptable"}


def test_review_begins_before_scoring_ends_and_the_queue_holds_still(visit, serve, tmp_path):
    cases = dict(zip(make_cases(40), reversed(make_cases(40).values()), strict=True))
    app = visit(serve(*folders(tmp_path, cases), "--jobs", 1, program=SLOW).link)
    app.expect_text("Incomplete.")
    open_first_row(app)
    heading = app.page.locator(".sv-row")
    expect(heading).to_contain_text("so far")
    position, first = map(int, re.match(r"(\d+) .*: c(\d+)", heading.inner_text()).groups())
    assert first < 39  # which is the worst, and is scored last
    type_keys(app, "s")
    while "so far" in heading.inner_text():
        type_keys(app, "j")
        expect(heading).to_contain_text(f"c{first - 1:02}")
        app.page.wait_for_timeout(500)
        type_keys(app, "k")
        expect(heading).to_contain_text(f"c{first:02}")
    expect(heading).to_contain_text(f"{position} of 40: c{first:02}")
    assert download_verdicts(app)["verdict"].to_dict() == {f"c{first:02}": "model wrong"}


def test_a_note_that_is_begun_while_the_row_opens_gives_no_verdict(visit, serve, tmp_path):
    app = visit(serve(*folders(tmp_path, make_cases(2))).link)
    app.page.locator(".sv-card").first.click()
    app.page.keyboard.type("na sad and faded part\n", delay=90)
    expect(app.page.get_by_label("Note", exact=True)).to_have_value("a sad and faded part")
    table = download_verdicts(app)
    assert table["verdict note"].to_dict() == {"c00": "a sad and faded part"}
    assert table["verdict"].isna().all()


def test_a_verdict_given_while_the_server_is_down_arrives_after_its_restart(visit, serve, tmp_path):
    run = tmp_path / "run"
    sv.evaluate(*folders(tmp_path, make_cases(2)), out=run)
    server = serve(run)
    app = visit(server.link)
    open_first_row(app)
    server.process.kill()
    server.process.wait()
    type_keys(app, "s")
    app.expect_text("Not saved: what you gave on c00.")
    context = app.page.context
    app.page.close()
    later = App(context.new_page(), serve(run, port=urlsplit(server.link).port).link)
    later.page.wait_for_function("!Object.keys(localStorage).join().includes('outbox')")
    assert list(sv.Results.load(run).verdicts["verdict"]) == ["model wrong"]


def test_a_list_that_was_opened_and_closed_takes_no_verdict_key(visit, serve, tmp_path):
    app = visit(serve(*folders(tmp_path, make_cases(2))).link)
    open_first_row(app)
    app.page.get_by_label("Metric of panel 1").focus()
    type_keys(app, "a")  # also the first letter of ASSD
    app.settle()
    expect(app.page.locator(".sv-title").first).to_have_text("Dice")
    assert download_verdicts(app)["verdict"].to_dict() == {"c00": "acceptable"}
