import numpy as np
from playwright.sync_api import expect

from tests.support import boxed, folders

SQUARE = boxed((30, 30), np.s_[5:15, 5:15])


def test_uploaded_tolerances_and_limits_reach_a_page_per_case(visit, serve, tmp_path):
    paths = folders(tmp_path, {"a": (SQUARE, SQUARE), "b": (SQUARE, np.roll(SQUARE, 3, 0))})
    (tmp_path / "tau.csv").write_text("organ;tau\nLens;1,5\n")
    (tmp_path / "limits.csv").write_text("organ,dice,surface dice\nlens,0.8,0.9\n")
    app = visit(serve(*paths, "--names", "1=Lens").link)
    app.press("Per organ", exact=False)
    app.page.locator("input[accept*='.tsv']").set_input_files(tmp_path / "tau.csv")
    field = app.page.get_by_label("tau of the cohort")
    expect(field.first).to_have_value("Lens=1.5")
    app.settle()
    expect(field).to_have_count(1)
    app.page.keyboard.press("Escape")

    app.press("Publish", exact=False)
    app.page.locator(".st-key-publish-require input").set_input_files(tmp_path / "limits.csv")
    app.expect_text("1 of 2 cases passed")
    app.settle()
    report = app.download("Download the report").rename(tmp_path / "report.html")
    app.page.goto(report.as_uri())
    expect(app.page.locator("article h2")).to_have_text(["Case a ✓ Pass", "Case b ✗ Fail"])
    expect(app.page.locator("#case-2")).to_contain_text("✗ 0.700")
    app.page.set_viewport_size({"width": 390, "height": 800})
    assert app.page.evaluate("document.documentElement.scrollWidth") <= 390
