import math

import numpy as np
import pytest
from playwright.sync_api import expect

from segviz.viz.palette import Code
from tests.support import boxed, picture

# Two squares of 10 × 10. The prediction has the first one 3 pixels to the right, and lacks the
# second. It adds a square of 5 × 5, whose far corner lies 7 pixels from the nearest reference.
REFERENCE = boxed((40, 40), np.s_[5:15, 5:15], np.s_[25:35, 5:15])
PREDICTION = boxed((40, 40), np.s_[5:15, 8:18], np.s_[25:30, 17:22])


@pytest.fixture
def show_panels(visit, serve, tmp_path):
    def show(specs, reference=REFERENCE, prediction=PREDICTION):
        paths = picture(tmp_path / "a.png", reference), picture(tmp_path / "b.png", prediction)
        app = visit(serve(*paths, "--tau", 2, *(f"--metric={spec}" for spec in specs.split())).link)
        for position, spec in enumerate(specs.split()):
            app.page.get_by_label(f"Metric of panel {position + 1}").select_option(spec)
        app.settle()
        return app

    return show


def read_legend(app, panel):
    rows = app.page.locator(".sv-panel").nth(panel).locator("tr:has(.sv-layer)")
    return [row.split("\t") for row in rows.all_inner_texts()]


def list_drawn_codes(app, panel):
    bits = app.ask(f"viewer.panels[{panel}].overlay.bits.reduce((all, bits) => all | bits)")
    return {code for code in Code if bits >> code & 1}


def test_each_panel_can_show_any_metric_with_its_own_evidence(show_panels):
    app = show_panels("object_f1 iou hd:convention=monai")
    for _ in range(2):
        app.expect_scores(2 / 4, 70 / 255, f"{math.hypot(12, 5):.3f} px")
        app.reload()
    app.expect_text("70 / 255 pixels")
    counts = [[row[-1].strip() for row in read_legend(app, panel)] for panel in range(2)]
    assert counts == [["1", "1", "1"], ["70", "130", "55"]]
    outlines = {Code.REFERENCE_WITHIN, Code.REFERENCE_BEYOND, Code.PREDICTION_BEYOND}
    assert list_drawn_codes(app, 0) == outlines  # of a found, a missed and a spurious object
    assert list_drawn_codes(app, 2) == {Code.REFERENCE_WITHIN, Code.PREDICTION_WITHIN}
    assert app.picture(0) != app.picture(1)
    expect(app.page.get_by_label("tau slider")).to_have_count(0)
    expect(app.page.locator(".sv-picker option[value=betti_error]")).to_have_count(0)


def test_the_slider_moves_only_the_panels_that_follow_tau(show_panels):
    # Half of each pixel's four corners are 2 pixels from the other pixel, and half are 3.
    pixels = boxed((12, 12), (5, 4)), boxed((12, 12), (5, 7))
    app = show_panels("hd95 surface_dice surface_dice:tau=1", *pixels)
    app.expect_scores("3.000 px", 0.5, 0)
    app.expect_text("Surface Dice at tau 1 px")
    label, length = read_legend(app, 0)[0]
    assert label.strip() == "Reference boundary, within HD95"
    assert float(length) == pytest.approx(2 * math.sqrt(2), abs=0.01)
    assert list_drawn_codes(app, 0) == {Code.REFERENCE_WITHIN, Code.PREDICTION_WITHIN}

    before = [app.picture(panel) for panel in range(3)]
    app.page.locator(".sv-panel").nth(1).get_by_label("tau slider").fill("30")
    app.expect_scores("3.000 px", 1, 0)
    app.settle()
    assert [app.picture(panel) == before[panel] for panel in range(3)] == [True, False, True]


def test_one_band_shows_under_the_other_boundary_and_the_worst_spot_is_magnified(app):
    # The sample's prediction misses far more vessel than it invents.
    assert list_drawn_codes(app, 2) == {
        Code.PREDICTION_BAND,
        Code.REFERENCE_WITHIN,
        Code.REFERENCE_BEYOND,
    }
    app.press("Reference’s tau-band")
    assert list_drawn_codes(app, 2) == {
        Code.REFERENCE_BAND,
        Code.PREDICTION_WITHIN,
        Code.PREDICTION_BEYOND,
    }
    assert app.ask("viewer.panels[2].inset.magnification") >= 5
    with_inset = app.picture(2)
    app.press("Inset")
    assert app.picture(2) != with_inset


def test_many_labels_open_all_at_once_and_a_click_goes_to_one(visit, serve, tmp_path):
    # Nine stripes of 10 × 90. The prediction calls the third one 4, and lacks half of the ninth.
    reference = np.repeat(np.arange(1, 10, dtype=np.uint8), 10) * np.ones((90, 1), np.uint8)
    prediction = np.where(reference == 3, 4, reference).astype(np.uint8)
    prediction[:45, 80:] = 0
    for name, labels in (("a", reference), ("b", prediction)):
        np.save(tmp_path / f"{name}.npy", labels)
    app = visit(serve(tmp_path / "a.npy", tmp_path / "b.npy", "--background", 0).link)
    chosen = app.page.get_by_role("combobox", name="Label")
    expect(chosen).to_have_value("All labels")
    app.expect_text("1,350 / 8,100 pixels")
    assert [row[-1].strip() for row in read_legend(app, 2)] == ["6,750", "450", "0", "900"]
    expect(app.page.locator(".sv-chip").first).to_have_text("label 30.000")

    app.canvas(2).click()
    expect(chosen).to_have_value("Label 5")
    expect(app.page.locator(".sv-value").first).to_have_text("1.000")
    app.press("All labels")
    expect(chosen).to_have_value("All labels")
    app.settle()
    app.reload()
    app.press("label 9", exact=False)
    expect(app.page.locator(".sv-value").first).to_have_text("0.667")

    # The label that was open last needs no new scene, but its panels must come into view too.
    app.press("All labels")
    app.settle()
    chip = app.page.locator(".sv-chip", has_text="label 9")
    chip.evaluate("(chip) => chip.scrollIntoView()")
    chip.click()
    expect(app.canvas()).to_be_in_viewport(ratio=0.9)


def test_the_tables_wait_for_the_picture_and_leave_typing_alone(browser, sample_server):
    with browser.new_context() as context:
        page, held = context.new_page(), []
        page.route("**/*-overlap-*/0", lambda route: held.append(route))
        page.goto(sample_server.link)
        expect(page.locator(".sv-value").first).to_be_visible()
        expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
        expect(page.get_by_role("heading", name="All labels")).to_have_count(0)

        page.get_by_role("button", name="Score settings").click()
        field = page.get_by_label("tau, for all labels or for each")
        field.fill("4.2")
        held[0].continue_()
        expect(page.get_by_text("Download as CSV")).to_be_attached()
        expect(field).to_have_value("4.2")
