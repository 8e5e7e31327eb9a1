import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.stats.test_objects import strip


def test_from_a_cohort_of_class_masks_to_one_object(visit, serve, tmp_path):
    strips = {"labels": "1.11.1111....", "unet": "1.11.......1.", "swin": "..11.1111...."}
    for folder, text in strips.items():
        (tmp_path / folder).mkdir()
        for case in "ab":
            np.save(tmp_path / folder / f"{case}.npy", strip(text))
    app = visit(serve(*(tmp_path / folder for folder in strips), "--tau", 1).link)
    app.go_to("Review")
    app.page.get_by_role("tab", name="Objects").click()
    app.press("Find the objects")
    cards = app.page.locator(".sv-card")
    expect(cards).to_have_count(6)
    expect(cards.first).to_contain_text("Missed8 px²a · unet")
    expect(cards.locator("img[data-state=load]")).to_have_count(6)
    assert len(pd.read_csv(app.download("Download the objects"))) == 2 * (3 + 3 + 3 + 2)

    app.page.get_by_text("Spurious (2)").click()
    expect(cards).to_have_count(2)
    cards.first.click()
    app.expect_text("which has no partner")
    expect(app.page.locator(".sv-value").first).to_have_text("0.667")
    app.press("All objects")
    expect(app.page.locator(".sv-value")).to_have_count(3)
    expect(app.page.get_by_label("IoU slider")).to_be_visible()

    app.go_to("Compare")
    app.page.get_by_role("tab", name="Objects").click()
    app.press("Find the objects")
    app.expect_text("swin gains 2 that unet missed and loses 2")
    cards.first.click()
    expect(app.page.locator(".sv-value").nth(0)).to_have_text("matched")
    expect(app.page.locator(".sv-value").nth(1)).to_have_text("missed")
