import re

from playwright.sync_api import expect

from tests.io.annotation_files import write_coco, write_results

BOXES = (2, 2, 10, 6), (20, 2, 28, 6)


def test_uploaded_coco_files_are_a_cohort_whose_detections_a_slider_cuts(app, tmp_path):
    found = [("cat", box, {"score": x}) for box, x in zip(BOXES, (0.9, 0.005), strict=True)]
    app.upload(
        reference=write_coco(tmp_path / "truth", {"a": [("cat", BOXES[0])], "b": []}),
        prediction=write_results(tmp_path / "detector", {"a": found}),
    )
    app.page.keyboard.press("Escape")
    app.expect_text("holds 2 images")
    app.press("These are cases: review them")
    app.expect_text("detector: 2 of 2 cases")
    app.page.locator(".sv-card").first.click()
    dice = app.page.locator(".sv-value").first
    expect(dice).to_have_text("0.667")
    app.page.get_by_role("slider", name="threshold of the detections").press("ArrowRight")
    expect(dice).to_have_text("1.000")
    app.expect_text("This is not the mask that was scored")


def test_the_slider_may_move_while_the_picture_is_on_its_way(app, tmp_path):
    found = [("cat", box, {"score": x}) for box, x in zip(BOXES, (0.9, 0.015), strict=True)]
    app.upload(
        reference=write_coco(tmp_path / "truth", {"a": [("cat", BOXES[0])]}),
        prediction=write_results(tmp_path / "detector", {"a": found}),
    )
    page, held = app.page, []
    page.keyboard.press("Escape")
    dice = page.locator(".sv-value").first
    expect(dice).to_have_text("0.667")
    page.route("**/segviz/data/**", lambda route: held.append(route))
    for _ in range(2):
        with page.expect_request(re.compile("-overlap-")):
            page.get_by_role("slider", name="threshold of the detections").press("ArrowRight")
    expect(dice).to_have_text("1.000")
    for route in held[::-1]:  # so the refusals of the old addresses come last
        route.continue_()
    page.unroute("**/segviz/data/**")
    expect(page.locator(".sv-legend").first).to_contain_text(re.compile(r"Spurious\s*0"))
    app.settle()
    expect(page.locator(".sv-readout")).to_have_text("")
