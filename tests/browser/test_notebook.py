from playwright.sync_api import expect

import segviz as sv
from tests.browser.jupyter import open_notebook, run_cell, running_lab
from tests.support import SAMPLES

MASKS = [str(SAMPLES / "abdomen" / f"{name}.nii.gz") for name in ("reference", "prediction")]
CELLS = [
    f"import segviz as sv\nviewer = sv.view(*{MASKS}, tau=1, label=6)\nviewer",
    "print('tau is', viewer.tau)\nviewer.label = 2",
]


def test_tau_is_dragged_in_a_cell_of_jupyterlab(browser, tmp_path):
    with running_lab(tmp_path, CELLS) as link, browser.new_context() as context:
        page, errors = context.new_page(), []
        page.set_viewport_size({"width": 1440, "height": 1300})
        page.on("pageerror", lambda error: errors.append(str(error)))
        open_notebook(page, link)
        run_cell(page, 0)
        scores = page.locator(".sv-value")
        page.wait_for_selector(".sv-viewer[aria-busy=false] .sv-value", timeout=90_000)

        slider = page.get_by_role("slider", name="tau")
        box = slider.bounding_box()
        page.mouse.move(box["x"] + 8, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2, steps=5)
        page.mouse.up()
        page.wait_for_selector(".sv-viewer[data-ahead=false]")
        tau = float(page.locator(".sv-tau .sv-number").input_value())
        assert tau > 1
        table = sv.score(*MASKS, ["dice", "cldice", "surface_dice"], tau=tau).table
        expected = table.set_index("label").loc[:, "dice":"surface_dice"].map("{:.3f}".format)
        expect(scores).to_have_text(expected.loc[6].tolist())

        page.locator(".sv-canvas").first.click()
        page.keyboard.press("b")  # which is Jupyter's key for a new cell, too
        page.get_by_role("button", name="3D", exact=True).click()
        expect(page.locator(".sv-viewer.sv-3d[aria-busy=false]")).to_be_visible()
        expect(page.locator(".jp-CodeCell")).to_have_count(2)
        run_cell(page, 1)
        expect(page.locator(".jp-OutputArea-output").last).to_have_text(f"tau is {tau}")
        expect(scores).to_have_text(expected.loc[2].tolist())
        page.evaluate(
            "jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})"
        )
        expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        expect(page.locator(".sv-canvas").first).not_to_have_attribute("width", "1")
        assert errors == []
