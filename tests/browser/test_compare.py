from zipfile import ZipFile

import numpy as np
from playwright.sync_api import expect

from segviz.viz.palette import INK, MODEL_COLOURS, parse_colour
from tests.support import boxed, folders

CUBE = boxed((20, 30, 30), np.s_[4:16, 5:17, 5:17])
FIRST = CUBE ^ boxed(CUBE.shape, np.s_[5, 5:17, 5:8])
SECOND = CUBE | boxed(CUBE.shape, np.s_[13, 22:28, 10:28])


def test_a_regression_opens_with_both_models_and_the_report_opens_offline(visit, serve, tmp_path):
    paths = folders(tmp_path, {"a": (CUBE, FIRST, SECOND), "b": (CUBE, FIRST, CUBE)})
    app = visit(serve(*paths, "--tau", 1).link.replace("?", "compare?"))
    app.expect_text("unet and swin share 2 of 2 cases")
    app.page.locator(".scatterlayer .trace").first.locator(".point").last.click(force=True)
    app.expect_scores(2 * 1692 / 3420, 3456 / 3564, "")
    app.expect_text("Slice 13 of")
    expect(app.page.locator(".sv-legend").last).to_contain_text("Fixed036Broken108108")
    app.press("3D")
    app.press("Errors only")
    assert app.ask("['AGREED', 'STILL_WRONG'].map((name) => viewer.isShown(name))") == [False, True]
    app.press("All cases", exact=False)
    for tab, card, scores in (
        ("Largest regressions", "a−0.020", (2 * 1692 / 3420, 3456 / 3564, "")),
        ("Largest gains", "b+0.011", (2 * 1692 / 3420, 1, "")),
    ):
        app.page.get_by_role("tab", name=tab).click()
        expect(app.page.locator(".sv-card-line")).to_have_text([card])
        expect(app.page.locator(".sv-card img")).to_have_js_property("naturalWidth", 300)
        app.page.locator(".sv-card").click()
        app.expect_scores(*scores)
        app.expect_text("1 of 2")
        app.press("All cases", exact=False)
    app.page.get_by_role("tab", name="Does it survive?").click()
    app.expect_text("No lead is clear under any of")

    app.press("Publish", exact=False)
    with ZipFile(app.download("Figures as PDF")) as archive:
        assert archive.read("cases.pdf").startswith(b"%PDF")
    report = app.download("Download the report").rename(tmp_path / "report.html")
    app.page.goto(report.as_uri())
    expect(app.page.locator("figure img").first).to_have_js_property("naturalWidth", 300)
    app.page.set_viewport_size({"width": 390, "height": 800})
    assert app.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_model_keeps_its_colour_on_every_page(visit, serve, tmp_path):
    paths = folders(tmp_path, {"a": (CUBE, FIRST, SECOND), "b": (CUBE, FIRST, CUBE)})
    app = visit(serve(*paths).link)
    points = app.page.locator(".scatterlayer .point")

    def expect_colours(*colours):
        expect(points).to_have_count(len(colours))
        for index, colour in enumerate(colours):
            expect(points.nth(index)).to_have_css("fill", f"rgb{parse_colour(colour)}")

    unet, swin = MODEL_COLOURS[:2]
    expect(app.page.locator(".sv-card")).to_have_count(4)
    app.page.get_by_role("tab", name="Summary").click()
    expect_colours(unet, unet, swin, swin)
    app.choose("Model", "swin")
    expect_colours(swin, swin)
    app.page.keyboard.press("Escape")
    app.go_to("Compare")
    expect_colours(INK, INK, INK)


def test_observers_stand_apart_and_their_votes_are_drawn(visit, serve, tmp_path):
    paths = folders(tmp_path, {"a": (CUBE, FIRST, SECOND)})
    app = visit(serve(*paths, "--observer", "swin", "--consensus", "majority", "-m", "dice").link)
    app.expect_text("swin (observer): 1 of 1 cases")
    app.go_to("Compare")
    app.expect_text("Mean Dice of each pair of observers")
    app.go_to("Inspect")
    app.expect_text("The reference is the majority vote of the given reference and swin.")
    app.press("Observers")
    both, one = (int(((CUBE > 0).astype(int) + (SECOND > 0) == x).sum()) for x in (2, 1))
    for votes, total in ((2, both), (1, one)):
        row = app.page.locator(".sv-legend tr", has_text=f"{votes} of 2 observers")
        expect(row.locator("td").last).to_have_text(f"{total:,}")
