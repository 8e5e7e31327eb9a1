import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.io import writers
from tests.support import boxed, folders, nifti, picture

CLASSES = boxed((20, 20), np.s_[2:8]) + boxed((20, 20), np.s_[10:16], value=2)
HOSTILE = "![x](http://127.0.0.1:9/x) <img src=x onerror=alert(1)> **b** :smile:"


def test_one_click_settles_a_mismatch_and_a_swap(app, tmp_path):
    swapped = np.kron(np.array([0, 2, 1], np.uint8)[CLASSES], np.ones((2, 2), np.uint8))
    app.upload(
        reference=picture(tmp_path / "a.png", CLASSES),
        prediction=picture(tmp_path / "b.png", swapped),
    )
    app.press("Resample")
    app.expect_text("20×20 pixels · 2 labels")
    app.expect_scores("0.000", "0.000", "–")
    app.press("Use map 1=2,2=1")
    app.expect_scores("1.000", "1.000", "–")
    app.press("Reading", exact=False)
    app.page.get_by_role("textbox", name="spacing").fill("0.5um")
    app.page.keyboard.press("Enter")
    app.expect_text("20×20 pixels of 0.5×0.5 µm")


def test_the_error_map_holds_the_cleaned_masks_that_are_on_screen(app, tmp_path):
    app.upload(
        reference=picture(tmp_path / "a.png", CLASSES),
        prediction=picture(tmp_path / "b.png", boxed((20, 20), np.s_[2:8], np.s_[10:15])),
    )
    app.press("Reading", exact=False)
    app.page.get_by_role("textbox", name="largest_component").fill("prediction")
    app.page.keyboard.press("Enter")
    app.expect_text("Read with largest_component prediction")
    app.page.keyboard.press("Escape")
    app.settle()
    app.choose("Label", "Label 1")
    app.expect_text("kept the largest of 2 pieces, and left out 100 pixels")
    with Image.open(app.download("Error map of all labels")) as errors:
        assert np.array_equal(errors, CLASSES)  # label 1 is agreed, and label 2 missed


def test_void_is_drawn_and_can_be_overruled(app, tmp_path):
    paths = (
        picture(tmp_path / "a.png", np.array([0, 1, 255], np.uint8)[CLASSES]),
        picture(tmp_path / "b.png", CLASSES > 0),
    )
    app.upload(reference=paths[0], prediction=paths[1])
    expect(app.page.locator(".sv-legend tr", has_text="Ignored")).to_contain_text("120")
    app.press("Use ignore none")
    app.expect_text("2 labels")


def test_uploaded_structures_with_a_protocol(app, tmp_path):
    volume = np.stack([CLASSES] * 4)
    files = [
        nifti(tmp_path / f"{name}.nii", (volume == n).astype(np.uint8))
        for n, name in enumerate(["liver", "aorta"], 1)
    ]
    app.press("Open your files", exact=False)
    app.page.get_by_text("Several files per mask").click()
    app.settle()
    for role in ("reference", "prediction"):
        app.page.locator(f".st-key-upload-{role} input").set_input_files(files)
        app.settle()
    app.page.keyboard.press("Escape")
    app.press("Structures")  # they could as well be two cases
    app.settle()
    app.press("Score settings", exact=False)
    app.press("Use FLARE22")
    app.expect_text("aorta 2 mm, liver 5 mm")
    app.expect_scores("1.000", "1.000", "1.000")


def test_names_stay_text(app, tmp_path):
    path = writers.slicer(
        tmp_path / "**a** <b>.seg.nrrd", np.stack([CLASSES] * 3), np.eye(4), [HOSTILE, "b"]
    )
    app.upload(reference=path, prediction=path)
    app.press("Image and masks")
    expect(app.page.locator(".sv-fraction", has_text=HOSTILE)).to_have_count(2)
    app.press("Reading", exact=False)
    app.page.get_by_role("textbox", name="labels").fill("nothing")
    app.page.keyboard.press("Enter")
    app.expect_text(f"The names are: {HOSTILE}")
    expect(app.page.locator("img[src$=x]")).to_have_count(0)


def test_a_question_shows_each_answer_and_one_click_settles_the_cohort(visit, serve, tmp_path):
    first, second = boxed((60, 60), np.s_[10:30, 10:30]), boxed((60, 60), np.s_[15:35, 10:30])
    masks = 255 - 255 * first, 255 - 255 * second
    paths = folders(tmp_path, {"a": masks, "b": masks})
    app = visit(serve(*paths).link)
    expect(app.page.locator(".sv-answer")).to_have_count(3)
    app.expect_text("has Dice 0.750")
    app.press("Use background 255")
    app.expect_text("unet: 2 of 2 cases · mean Dice 0.750")
