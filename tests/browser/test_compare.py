import numpy as np
from playwright.sync_api import expect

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
    app.press("All cases", exact=False)
    app.page.get_by_role("tab", name="Does it survive?").click()
    app.expect_text("The difference is clear under 0 of")

    app.press("Publish", exact=False)
    report = app.download("Download the report").rename(tmp_path / "report.html")
    app.page.goto(report.as_uri())
    expect(app.page.locator("figure img").first).to_have_js_property("naturalWidth", 300)
