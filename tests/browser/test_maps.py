import signal

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import segviz as sv
from segviz.viz.palette import Code
from tests.support import SAMPLES

VESSELS = SAMPLES / "vessels" / "reference.png", SAMPLES / "vessels" / "probability.png"


def test_dragging_the_threshold_recolours_without_the_server_and_then_rescores(visit, serve):
    truth, levels = (np.array(Image.open(path).convert("L")) for path in VESSELS)
    server = serve(*VESSELS, "--tau", 2)
    app = visit(server.link)
    app.press("Map")
    before, slider = app.picture(1), app.page.get_by_label("threshold slider")
    stop = app.ask("viewer.store.thresholdStops.stops.findIndex(({text}) => text === '223/255')")
    server.process.send_signal(signal.SIGSTOP)
    slider.fill(str(stop))
    assert app.picture(1) != before
    drawn = app.ask("[...viewer.frame.countCodes(viewer.store.overlap).counts]")
    found, false = (int((levels[side] > 223).sum()) for side in (truth > 0, truth == 0))
    assert (drawn[Code.AGREED], drawn[Code.SPURIOUS]) == (found, false)
    dice = 2 * found / (found + false + (truth > 0).sum())
    expect(app.page.locator(".sv-value").nth(1)).to_have_text(f"{dice:.3f}")

    server.process.send_signal(signal.SIGCONT)
    app.press("Metrics")
    cut = sv.Pair(truth, levels > 223)
    app.expect_scores(dice, sv.ClDice()(cut).value, sv.SurfaceDice(tau=2)(cut).value)
    app.press("Best for clDice", exact=False)
    expect(app.page.get_by_label("threshold", exact=True)).to_have_value("0.25")


def test_use_it_cuts_one_model_and_the_address_keeps_that(visit, serve, tmp_path):
    reference = np.zeros((12, 12), np.uint8)
    reference[4:8, 4:8] = 1
    shares = np.pad(np.full((8, 8), 0.6), 2) + 0.3 * reference
    for name, array in {"reference": reference, "unet": shares, "swin": shares}.items():
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "a.npy", array)
    app = visit(serve(*(tmp_path / name for name in ("reference", "unet", "swin"))).link)
    app.page.get_by_role("tab", name="Threshold").click()
    app.page.get_by_role("button", name="Use it").first.click()
    app.expect_text("The threshold of unet, 0.6, is at or near the best")
    app.settle()
    app.reload()
    expect(app.page.get_by_label("threshold of the cohort")).to_have_value("unet=0.6")
    app.page.get_by_role("tab", name="Calibration").click()
    app.expect_text("swin, within 5 px")
