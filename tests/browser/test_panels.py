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
        program = ("tests.browser.serve_panels", specs)
        return visit(serve(*paths, "--tau", 2, program=program).link)

    return show


def read_legend(app, panel):
    rows = app.page.locator(".sv-panel").nth(panel).locator("tr:has(.sv-layer)")
    return [row.split("\t") for row in rows.all_inner_texts()]


def list_drawn_codes(app, panel):
    bits = app.ask(f"viewer.panels[{panel}].overlay.bits.reduce((all, bits) => all | bits)")
    return {code for code in Code if bits >> code & 1}


def test_any_metrics_get_a_panel_each_with_their_own_evidence(show_panels):
    app = show_panels("object_f1 iou own betti_error")
    app.expect_scores(2 / 4, 70 / 255, 130, 0)
    app.expect_text("70 / 255 pixels")
    counts = [[row[-1].strip() for row in read_legend(app, panel)] for panel in range(4)]
    assert counts == [["1", "1", "1"], ["70", "130", "55"], ["70", "130", "55"], []]
    assert list_drawn_codes(app, 0) == {Code.AGREED, Code.MISSED, Code.SPURIOUS}
    assert app.picture(0) != app.picture(1) == app.picture(2)
    assert list_drawn_codes(app, 3) == set()
    expect(app.page.get_by_label("tau slider")).to_have_count(0)

    boxes = [app.canvas(panel).bounding_box() for panel in range(4)]
    assert len({box["y"] for box in boxes}) == 1
    app.press("Enlarge panel 4")
    app.press("Image and masks")
    expect(app.page.locator(".sv-title:visible")).to_have_text(["Image", "Reference", "Prediction"])


def test_the_slider_moves_only_the_panels_that_follow_tau(show_panels):
    # Half of each pixel's four corners are 2 pixels from the other pixel, and half are 3.
    pixels = boxed((12, 12), (5, 4)), boxed((12, 12), (5, 7))
    app = show_panels("hd95 surface_dice surface_dice:tau=1 hd:convention=monai", *pixels)
    app.expect_scores("3.000 px", 0.5, 0, "3.000 px")
    app.expect_text("Surface Dice at tau 1 px")
    label, length = read_legend(app, 0)[0]
    assert label.strip() == "Reference boundary, within HD95"
    assert float(length) == pytest.approx(2 * math.sqrt(2), abs=0.01)
    within = {Code.REFERENCE_WITHIN, Code.PREDICTION_WITHIN}
    assert list_drawn_codes(app, 0) == list_drawn_codes(app, 3) == within

    before = [app.picture(panel) for panel in range(4)]
    app.page.locator(".sv-panel").nth(1).get_by_label("tau slider").fill("30")
    app.expect_scores("3.000 px", 1, 0, "3.000 px")
    app.settle()
    is_same = [app.picture(panel) == before[panel] for panel in range(4)]
    assert is_same == [True, False, True, True]


def test_the_tables_wait_for_the_picture_and_leave_typing_alone(browser, sample_server):
    with browser.new_context() as context:
        page, held = context.new_page(), []
        page.route("**/*-overlap-*/0", lambda route: held.append(route))
        page.goto(sample_server.link)
        expect(page.locator(".sv-value").first).to_be_visible()
        expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
        expect(page.get_by_text("All labels", exact=True)).to_have_count(0)

        page.get_by_role("button", name="Score settings").click()
        field = page.get_by_label("tau, for all labels or for each")
        field.fill("4.2")
        held[0].continue_()
        expect(page.get_by_text("Download as CSV")).to_be_attached()
        expect(field).to_have_value("4.2")
