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
