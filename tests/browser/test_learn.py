import re

from playwright.sync_api import expect


def test_a_lesson_from_the_guess_to_a_link_without_the_key(visit, sample_server):
    app = visit(sample_server.link.replace("?", "learn?"), size=(1280, 720))
    app.press("1. Counting pixels")
    app.press("IoU")
    app.expect_text("You said “IoU”. The answer: Dice")
    app.page.get_by_label("Prediction (1, 2)").click()
    app.expect_text("6 + 4 − 4 = 6")
    app.choose("Lesson", "Thin against severed")
    expect(app.page.locator(".sv-value")).to_have_text(["", "", ""])
    app.press("Severed")
    app.expect_text("0.947 against 0.875")
    slider = app.page.get_by_role("slider", name="Gap in pixels")
    app.settle()
    place = app.page.locator(".st-key-lesson-controls").bounding_box()
    slider.press("ArrowRight")
    app.expect_text("0.936 against 0.875")
    app.expect_text("Which has the higher Dice?")
    app.settle()
    assert app.page.locator(".st-key-lesson-controls").bounding_box() == place
    for choice in ("Metrics", "Severed"):
        app.page.locator(".st-key-lesson-picture button", has_text=choice).last.click()
        app.settle()
    app.page.wait_for_url("**examined=Severed**")
    assert "key" not in app.page.url

    app = visit(app.page.url)  # a student meets the question, and then the teacher's view
    app.expect_text("by a gap of 12 pixels")
    expect(app.page.get_by_text("The answer:")).to_have_count(0)
    app.press("Thin")
    app.expect_text("These panels score Severed")
    expect(app.page.locator(".sv-value").first).to_have_text("0.936")
    app.press("Open in Inspect")
    expect(app.page.locator(".sv-value").first).to_have_text("0.936")
    expect(app.page.get_by_role("link", name="Lesson")).to_have_attribute(
        "href", re.compile("severed")
    )
    app.page.get_by_role("link", name="Learn").click()
    app.expect_text("0.936 against 0.875")


def test_painting_a_cut_through_a_vessel_lowers_cldice(visit, sample_server):
    app = visit(f"{sample_server.public_link}learn?view=sketchpad")
    app.expect_scores(1, 1, 1)
    app.press("Erase")
    box, mouse = app.canvas().bounding_box(), app.page.mouse
    for across in (0.6, 0.75):
        mouse.move(box["x"] + across * box["width"], box["y"] + 60)
        mouse.down()
        mouse.move(box["x"] + across * box["width"], box["y"] + box["height"] - 40, steps=5)
        mouse.up()
    app.expect_text("breaks off in 4 places")
    assert float(app.page.locator(".sv-value").nth(1).inner_text()) < 0.95
    for _ in range(2):
        app.press("Undo", exact=False)
        app.settle()
    app.expect_scores(1, 1, 1)

    app.choose("Task", "ruin the boundary")
    for _ in range(2):
        app.press("Grow")
        app.settle()
    app.expect_text("Solved.")
