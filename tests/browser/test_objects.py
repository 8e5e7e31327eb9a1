import numpy as np
from playwright.sync_api import expect

from tests.metrics.test_objects import CELLS, PREDICTED


def test_from_the_question_to_one_merged_object(visit, serve, tmp_path):
    # Two copies of the five cells, which the prediction numbers from the other end.
    reference = np.vstack([CELLS, np.where(CELLS, CELLS + 5, 0)])
    prediction = np.vstack([np.where(PREDICTED, PREDICTED + 5, 0), PREDICTED])
    for name, labels in (("a", reference), ("b", prediction)):
        np.save(tmp_path / f"{name}.npy", labels.astype(np.uint8))
    app = visit(serve(tmp_path / "a.npy", tmp_path / "b.npy", "--tau", 1).link)
    app.press("Instances")
    app.expect_scores(2 / 10, 120 / 144)
    counts = app.page.locator(".sv-walk")
    expect(counts).to_have_text(["2", "8", "8", "2", "2"])

    app.settle()
    x, y, *_ = app.ask("viewer.slices.makeCamera().project([0, 2.5, 2.5])")
    app.canvas().hover(position={"x": x, "y": y})
    expect(app.page.locator(".sv-readout")).to_have_text(
        "reference object 1: matched with predicted object 6, IoU 0.75"
    )
    before = app.picture()
    app.page.get_by_label("IoU slider").fill("9")
    app.expect_text("Object F1 at IoU 0.45")
    app.expect_scores(6 / 10, 120 / 144)
    assert app.picture() != before
    app.page.get_by_label("IoU slider").fill("10")

    counts.last.click()
    app.expect_text("Merged, 1 of 2. Predicted object 7 with reference object")
    app.press("Next ›")
    app.expect_text("Merged, 2 of 2. Predicted object 2 with reference object")
    app.settle()
    app.reload()
    expect(app.page.locator(".sv-value").nth(1)).to_have_text(f"{2 * 16 / (16 + 32):.3f}")
    assert "All panels but the first score one object" in " ".join(app.save_picture()[1])
    app.press("All objects")
    app.expect_scores(2 / 10, 120 / 144)


def test_the_lesson_on_cells_opens_in_inspect_as_instances(visit, serve):
    app = visit(serve().link)
    app.go_to("Learn")
    app.press("10. Touching cells")
    app.press("Above 0.95")
    counts = ["6", "18", "9", "0", "9"]
    expect(app.page.locator(".sv-walk")).to_have_text(counts)
    app.press("Open in Inspect")
    app.expect_text("24 objects in the reference, 15 in the prediction")
    expect(app.page.locator(".sv-walk")).to_have_text(counts)


def test_a_wrong_pixel_shows_in_a_crowd(visit, serve, tmp_path):
    # So many runs and wrong pixels that the viewer thins both, and one spurious pixel among them.
    y, x = np.indices((2048, 2048))
    reference = ((y // 64 * 256 + x // 8 + 1) * (y < 1024) * (x % 8 < 6)).astype(np.uint16)
    prediction = reference * (x % 8 < 4)
    prediction[1501, 1001] = 9999
    for name, labels in (("a", reference), ("b", prediction)):
        np.save(tmp_path / f"{name}.npy", labels)
    app = visit(serve(tmp_path / "a.npy", tmp_path / "b.npy", "--instances").link)
    expect(app.page.locator(".sv-walk")).to_have_text(["4,096", "0", "1", "0", "0"], timeout=60_000)
    app.settle()
    yellow = """viewer.panels.map(({canvas}) => {
        const [x, y] = viewer.slices.makeCamera().project([0, 1501.5, 1001.5]);
        const {data} = canvas.getContext('2d').getImageData(x - 2, y - 2, 5, 5);
        return data.some((red, i) => i % 4 === 0 && red > 180 && data[i + 1] > 180);
    })"""
    assert app.ask(yellow) == [True, True]
