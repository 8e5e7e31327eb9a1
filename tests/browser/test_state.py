"""Laws 5 and 7: settings stay, and the screen, the CSV and the picture are ``segviz score``'s."""

import io
import random
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy import ndimage

from tests.browser.driver import App
from tests.support import blobs, boxed, folders, npy

CUBE = boxed((20, 30, 30), np.s_[4:16, 5:17, 5:17])
COLUMNS = ["dice", "iou", "cldice", "surface_dice", "hd95", "assd"]


def make_maps(seed):
    rng = np.random.default_rng(seed)
    truth = blobs(rng, (48, 48), 3)
    noisy = (truth + rng.normal(0, 0.6, truth.shape) for _ in range(2))
    return truth.astype(np.uint8), *(ndimage.gaussian_filter(x, 1.2).clip(0, 1) for x in noisy)


def score(command, *arguments, **settings):
    flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
    _, table, _ = command("score", *arguments, *flags, "--format", "csv")
    return pd.read_csv(io.StringIO(table))


def get_field(app, label):
    return app.page.get_by_label(label, exact=True)


def type_into(app, label, value, popover=None):
    """Type a value without Enter. Whatever is done next has to take it."""
    if popover:
        app.press(popover, exact=False)
    get_field(app, label).fill(value)
    if popover:
        app.page.keyboard.press("Enter")
        app.page.keyboard.press("Escape")


def wander(app, step, home):
    if step == "reload":
        app.page.get_by_test_id("stHeader").click(position={"x": 900, "y": 10})
        app.page.wait_for_timeout(200)  # the time that a hand takes to reach the key
        app.page.reload()
    else:
        for page in (step, home):
            app.page.get_by_test_id("stTopNavLink").filter(has_text=page).click()
            expect(app.page.locator("[aria-current=page]")).to_contain_text(page)
    app.wait_for_page()


@pytest.mark.parametrize("seed", range(2))
def test_after_a_random_walk_inspect_shows_what_the_command_does(
    visit, serve, command, tmp_path, seed
):
    rng, names = random.Random(seed), ("labels", "unet", "swin")
    paths = {x: npy(tmp_path / f"{x}.npy", y) for x, y in zip(names, make_maps(seed), strict=True)}
    app = visit(serve(*paths.values(), "--tau", 1, "--spacing", 1).link)
    model, shared = "unet", {"tau": "1", "smooth": "0", "spacing": "1"}
    own = {name: {"threshold": "0.5"} for name in names[1:]}
    edits = {
        "tau": (["1.5", "2", "2.7"], None),
        "threshold": (["0.3", "0.437", "0.6"], None),
        "smooth": (["0", "5", "40"], "Score settings"),
        "spacing": (["0.5", "1.25"], "Reading"),
    }
    for _ in range(3):
        for step in rng.sample([*edits, "model", "reload", "Learn", "Review"], 5):
            if step in edits:
                value, popover = rng.choice(edits[step][0]), edits[step][1]
                (shared if step in shared else own[model])[step] = value
                if step == "threshold":
                    app.page.locator(".sv-fraction-field").fill(value)
                else:
                    type_into(app, step, value, popover)
                if step == "spacing":
                    app.settle()  # another viewer takes the place of this one
            elif step == "model":
                model = "swin" if model == "unet" else "unet"
                app.choose("Case", model)
            else:
                wander(app, step, "Inspect")
        expected = score(command, paths["labels"], paths[model], **shared, **own[model])
        name, lines = app.save_picture()
        dice, cldice, surface_dice = expected.loc[0, ["dice", "cldice", "surface_dice"]]
        assert name == f"segviz-labels-{model}-Label-1.png"
        assert {
            f"Dice {dice:.3f}",
            f"clDice {cldice:.3f}",
            f"Surface Dice {surface_dice:.3f} at tau {shared['tau']} mm",
        } <= set(lines)
        assert f"{model}.npy" in lines[-2]
        assert f"threshold {own[model]['threshold']}" in lines[-1]
        app.expect_scores(dice, cldice, surface_dice)
        expect(get_field(app, "tau")).to_have_value(shared["tau"])
        assert pd.read_csv(app.download("Download as CSV"))[COLUMNS].equals(expected[COLUMNS])
    other_tab = App(app.page.context.new_page(), app.page.url)
    other_tab.expect_scores(dice, cldice, surface_dice)


def test_after_a_random_walk_review_shows_what_the_command_does(visit, serve, command, tmp_path):
    rng, paths = random.Random(0), folders(tmp_path, {f"c{n}": make_maps(n) for n in range(4)})
    app = visit(serve(*paths, "--tau", 1).link)
    settings = {"tau": "1", "threshold": "0.5"}
    values = {"tau": ["1.5", "2", "2.7"], "threshold": ["0.3", "0.437", "0.6"]}
    for _ in range(3):
        for step in rng.sample([*values, "reload", "Learn", "Compare", "Inspect"], 4):
            if step in values:
                settings[step] = rng.choice(values[step])
                type_into(app, f"{step} of the cohort", settings[step])
            else:
                wander(app, step, "Review")
        expected = score(command, *paths, **settings)
        assert pd.read_csv(app.download("Download as CSV"))[COLUMNS].equals(expected[COLUMNS])
        expect(app.page.locator(".sv-card").first).to_contain_text(f"{expected['dice'].min():.3f}")
        for name, value in settings.items():
            expect(get_field(app, f"{name} of the cohort")).to_have_value(value)


def test_a_download_right_after_typing_has_the_new_tau(visit, serve, tmp_path):
    square = boxed((40, 40), np.s_[10:30, 10:30])
    masks = npy(tmp_path / "a.npy", square), npy(tmp_path / "b.npy", np.roll(square, 3, 0))
    app = visit(serve(*masks, "--tau", 1).link)
    type_into(app, "tau", "3,25")
    assert "Surface Dice 1.000 at tau 3.25 px" in app.save_picture()[1]
    type_into(app, "tau", "4.5")
    assert list(pd.read_csv(app.download("Download as CSV"))["tau"]) == [4.5]
    app.fill("tau", "much")
    app.expect_text("tau is a number from 0 up")


def test_the_view_stays_across_models_cases_and_a_reload(visit, serve, tmp_path):
    two = CUBE + 2 * boxed(CUBE.shape, np.s_[2:8, 20:28, 20:28])
    masks = {"labels": two, "unet": np.roll(two, 1, 0), "swin": np.roll(two, 2, 1)}
    paths = [npy(tmp_path / f"{name}.npy", mask) for name, mask in masks.items()]
    app = visit(serve(*paths, "--tau", "1=2,2=3").link)
    app.choose("Label", "Label 2")
    app.page.get_by_title("Change the plane").nth(1).click()
    app.press("Zoom in")
    look = "[viewer.scene.label, viewer.state.plane, viewer.state.view, viewer.state.tau]"
    before = app.ask(look)
    assert (before[0], before[3]) == (2, 3)
    for case in ("swin", "Sample", "unet"):
        app.choose("Case", case)
        assert (app.ask(look) == before) is (case != "Sample")
    app.reload()
    assert app.ask(look) == before
    app.page.get_by_label("tau for all labels").check()
    app.expect_text("One tau for all labels has replaced 1=2, 2=3.")
    app.press("Undo")
    app.choose("Label", "Label 1")
    expect(get_field(app, "tau")).to_have_value("2")
    npy(paths[1], two)
    app.page.evaluate("dispatchEvent(new Event('focus'))")
    app.expect_text("The files have changed on disk")
    app.expect_scores(1, 1, 1)


def test_uploads_and_the_sketch_outlive_other_pages_and_a_reload(app, tmp_path):
    half = boxed(CUBE.shape, np.s_[4:10, 5:17, 5:17])
    app.upload(reference=npy(tmp_path / "a.npy", CUBE), prediction=npy(tmp_path / "b.npy", half))
    app.press("Reading", exact=False)
    roi = npy(tmp_path / "roi.npy", boxed(CUBE.shape, np.s_[:13]))
    app.page.locator("[class*=st-key-file-][class*=-roi] input").set_input_files(roi)
    dice = app.page.locator(".sv-value").first
    expect(dice).to_have_text("0.800")  # 2 × 6 / (9 + 6) slices
    app.page.keyboard.press("Escape")
    app.go_to("Learn")
    app.page.get_by_text("Sketchpad", exact=True).click()
    app.settle()
    untouched = dice.inner_text()
    app.press("Shift")
    expect(dice).not_to_have_text(untouched)
    drawn, task = dice.inner_text(), app.page.get_by_role("combobox", name="Task").input_value()
    app.page.get_by_role("combobox", name="Task").click()
    app.page.get_by_role("option").nth(1).click()
    app.settle()
    app.reload()
    assert "key" not in app.page.url
    app.choose("Task", task)
    expect(dice).to_have_text(drawn)
    app.go_to("Inspect")
    app.upload(image=npy(tmp_path / "scan.npy", np.random.default_rng(0).random(CUBE.shape)))
    expect(dice).to_have_text("0.800")
    app.press("Open your files", exact=False)
    app.expect_text("In use: a.npy")
    app.expect_text("paths on this machine")  # the key has outlived the reload on Learn


def test_an_address_reopens_a_filtered_queue_and_q_returns_to_its_place(app):
    app.go_to("Review")
    expect(app.page.get_by_text("Incomplete.")).to_have_count(0, timeout=60_000)
    app.settle()
    app.choose("model", "swin")
    app.page.keyboard.press("Escape")
    app.fill("Page", 2)
    cards = app.page.locator(".sv-card")
    second_page = cards.all_inner_texts()
    cards.first.click()
    heading = app.page.locator(".sv-row")
    expect(heading).to_contain_text("13 of ")
    app.page.keyboard.press("j")
    app.settle()
    shown = heading.inner_text()
    app.reload()
    expect(heading).to_have_text(shown)
    other = App(app.page.context.new_page(), app.page.url)
    expect(other.page.locator(".sv-row")).to_have_text(shown)
    other.page.keyboard.press("q")
    expect(other.page.locator(".sv-card")).to_have_text(second_page, use_inner_text=True)
    app.page.go_back()
    expect(cards).to_have_text(second_page, use_inner_text=True)


def test_back_from_another_page_restores_its_cohort(visit, serve, tmp_path):
    paths = folders(tmp_path, {"a": make_maps(0)})
    app = visit(serve(*paths, "--tau", 1, program=("tests.browser.serve_late",)).link)
    address = app.page.url
    for has_row_between in (False, True):
        if has_row_between:
            app.page.locator(".sv-card").first.click()
            expect(app.page).to_have_url(re.compile("case=a"))
        app.go_to("Compare")
        app.choose("Cohort", "Sample: two")
        if has_row_between:
            app.page.go_back()
            app.page.wait_for_timeout(200)  # Back once more, before Python has taken the first
        else:
            app.fill("tau of the cohort", 7)
        app.page.go_back()
        app.settle()
        app.expect_text("unet: 1 of 1 cases")
        expect(app.page).to_have_url(address)
