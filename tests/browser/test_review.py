import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import expect

import segviz as sv
from tests.support import boxed, folders, npy

CUBE = boxed((20, 30, 30), np.s_[4:16, 5:17, 5:17])
STRAY = CUBE | boxed((20, 30, 30), np.s_[13, 22:28, 20:28])
CASES = {
    "good": (CUBE, CUBE),
    "stray": (CUBE, STRAY),
    "near": (CUBE, CUBE | boxed(CUBE.shape, (3, 9, 9))),
}


def test_from_folders_to_the_worst_slice_and_a_verdict_that_outlives_the_server(
    visit, serve, tmp_path
):
    paths = folders(tmp_path, CASES)
    server = serve(*paths, "--tau", 1)
    app = visit(server.link)
    app.expect_text("unet: 3 of 3 cases")
    expect(app.page.locator(".sv-card img").first).to_have_js_property("naturalWidth", 300)
    app.page.locator(".sv-card").first.click()
    app.expect_text("Slice 13 of")
    app.expect_text("1 of 3: stray")
    app.settle()
    app.page.keyboard.press("s")
    expect(app.page.get_by_role("button", name="Model wrong")).to_have_attribute(
        "aria-pressed", "true"
    )
    app.page.get_by_label("Note", exact=True).fill("table edge")
    app.page.keyboard.press("Enter")
    app.settle()
    app.page.keyboard.press("ArrowDown")
    app.page.wait_for_url("**slice=12*")
    view = app.page.url.partition("?")[2]
    app.page.keyboard.press("j")
    app.expect_text("2 of 3: near")
    server.process.kill()

    app = visit(f"{serve(*paths, '--tau', 2).link}&{view}")
    app.expect_text("Slice 12 of")
    expect(app.page.get_by_label("Note", exact=True)).to_have_value("table edge")
    app.press("All cases", exact=False)
    expect(app.page.locator(".sv-badge").first).to_have_text("model wrong")
    table = pd.read_csv(app.download("Download as CSV")).set_index("case")
    assert list(table.loc["stray", ["tau", "verdict", "verdict note"]]) == [
        2,
        "model wrong",
        "table edge",
    ]


def test_a_saved_run_says_what_changed_and_its_points_open_cases(visit, serve, tmp_path):
    paths = folders(tmp_path, CASES)
    sv.evaluate(*paths, out=tmp_path / "run")
    npy(paths[1] / "good.npy", 0 * CUBE)
    app = visit(serve(tmp_path / "run").link)
    app.expect_text("since these scores were taken: good")
    app.press("Score those again")
    expect(app.page.locator(".sv-card").first).to_contain_text("missed")
    app.page.get_by_role("tab", name="Summary").click()
    app.settle()
    app.page.locator(".scatterlayer .point").last.click(force=True)
    app.expect_scores("0.000", "0.000", "–")


def test_uploaded_folders_are_reviewed_and_filtered_but_not_saved(visit, sample_server, tmp_path):
    app = visit(f"{sample_server.public_link}review")
    expect(app.page.locator(".sv-card")).to_have_count(12)
    app.press("Open your folders", exact=False)
    for role, folder in zip(("reference", "prediction"), folders(tmp_path, CASES), strict=True):
        app.page.locator(f".st-key-folder-upload-{role} input").set_input_files(folder)
        app.settle()
    app.press("Score these folders")
    app.expect_text("unet: 3 of 3 cases")
    app.expect_text("Verdicts last as long as this tab and the server")
    app.page.keyboard.press("Escape")
    app.choose("finding", "stray island")
    expect(app.page.locator(".sv-card")).to_have_count(1)


def test_a_click_on_a_region_flies_there(app, tmp_path):
    app.upload(reference=npy(tmp_path / "a.npy", CUBE), prediction=npy(tmp_path / "b.npy", STRAY))
    app.page.get_by_role("slider", name="Slice").click(position={"x": 5, "y": 5})
    app.expect_text("Slice 0 of")
    region = app.page.locator(".sv-region", has_text="stray island")
    region.click()
    app.expect_text("Slice 13 of")
    expect(region).to_contain_text(f"+{1 - 3456 / 3504:.3f}")
    before = app.picture()
    app.press("Hausdorff distance", exact=False)
    assert app.picture() != before


def test_the_workers_end_with_the_server(visit, serve, tmp_path):
    server = serve(*folders(tmp_path, CASES), "--jobs", 2, is_cold=True)
    visit(server.link).expect_text("unet: 3 of 3 cases")
    workers = psutil.Process(server.process.pid).children()
    assert len(workers) >= 2
    server.process.terminate()
    server.process.wait(30)
    _, left = psutil.wait_procs(workers, 10)
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


def test_a_run_of_arrays_with_a_users_own_metric_opens_on_every_page(visit, serve, tmp_path):
    def extra_voxels(pair):
        return pair.counts.fp

    references = {name: masks[0] for name, masks in CASES.items()}
    models = {"unet": {name: masks[1] for name, masks in CASES.items()}, "copy": references}
    sv.evaluate(references, models, ["dice", extra_voxels]).save(tmp_path / "run")
    app = visit(serve(tmp_path / "run").link)

    def open_every_tab():
        for tab in app.page.get_by_role("tab").all():
            tab.click()
            app.settle()

    app.page.locator(".sv-card").first.click()
    app.expect_text("extra_voxels 48.000 as saved")  # the stray box of 6 × 8
    expect(app.page.get_by_role("heading", name="All labels")).to_be_visible()
    app.settle()
    app.press("All cases", exact=False)
    app.settle()
    open_every_tab()
    app.page.get_by_role("link", name="Compare").click()
    app.settle()
    app.choose("Metric", "extra_voxels")
    open_every_tab()


def test_one_click_settles_the_cases_that_failed_for_one_reason(visit, serve, tmp_path):
    square = boxed((20, 20), np.s_[5:15, 5:15])
    masks = square.repeat(2, 0).repeat(2, 1), square
    app = visit(serve(*folders(tmp_path, {"a": masks, "b": masks})).link)
    app.expect_text("2 cases failed in this way")
    app.press("Resample")
    app.expect_text("unet: 2 of 2 cases · mean Dice 1.000")


def test_an_open_case_offers_the_channels_of_its_scan(visit, serve, tmp_path):
    square, ramp = boxed((20, 20), np.s_[5:15, 5:15]), np.arange(400.0).reshape(20, 20)
    paths = folders(tmp_path, dict.fromkeys(["c1", "c2"], (square, square)))
    (images := tmp_path / "imagesTr").mkdir()
    for case in ("c1", "c2"):
        for channel, values in enumerate([ramp, ramp.T, -ramp]):
            npy(images / f"{case}_{channel:04}.npy", values)
    app = visit(serve(*paths, "--image", images, "--average", "labels").link)
    app.expect_text("The average is “labels”")
    app.page.locator(".sv-card").first.click()
    app.settle()
    first = app.picture()
    app.page.get_by_text("0002", exact=True).click()
    app.settle()
    third = app.picture()
    assert third != first
    app.press("Next", exact=False)
    app.settle()
    app.expect_text("2 of 2: c2")
    assert app.picture() == third
