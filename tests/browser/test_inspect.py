import numpy as np
import pandas as pd
from playwright.sync_api import expect

import segviz as sv
from tests.support import SAMPLES, boxed, npy, picture, row

THREE = ["dice", "cldice", "surface_dice"]
VESSELS = SAMPLES / "vessels" / "reference.png", SAMPLES / "vessels" / "prediction.png"
CELLS = SAMPLES / "cells" / "reference.png", SAMPLES / "cells" / "prediction.png"


def three(paths, label=1, **options):
    scores = row(*paths, THREE, labels=[label], **options)
    return [scores[name] for name in THREE]


def test_it_opens_on_a_disagreement_that_fits_the_window(app):
    scores = three(VESSELS, tau=2)
    app.expect_scores(*scores)
    assert np.diff(sorted(scores)).min() > 0.05
    expect(app.page.locator(".sv-sentence")).to_be_in_viewport(ratio=1)
    table = pd.read_csv(app.download("Download as CSV"), dtype=str)
    assert list(table.loc[0, THREE].map(float)) == scores


def test_settings_change_the_scores_and_keep_the_zoom(app):
    app.press("Zoom in")
    zoomed = app.picture()
    app.press("Score settings", exact=False)
    app.fill("smooth", 5000)
    app.expect_scores(*three(VESSELS, tau=2, smooth=5000))
    app.page.get_by_role("slider", name="alpha").press("ArrowRight")
    app.expect_text(
        f"Tversky {row(*VESSELS, 'tversky:alpha=0.55', smooth=5000)['tversky:alpha=0.55']:.3f}"
    )
    app.page.get_by_text("Peeled").click()
    app.fill("iterations", 1)
    expect(app.page.locator(".sv-panel").nth(1)).to_contain_text("would do")
    assert app.picture() == zoomed


def test_the_background_is_scored_and_drawn(app):
    means = sv.score(*VESSELS, THREE, tau=2, include_background=True).summary()
    own = three(VESSELS, label=0, tau=2)
    figures = [
        f"{value:.3f}"
        for name, last in zip(THREE, own, strict=True)
        for value in (*means[name], last)
    ]
    expect(app.page.get_by_test_id("stMetricValue")).to_have_text(figures)
    app.page.get_by_text("Draw the background class").click()
    app.expect_scores(*own)


def test_a_large_background_waits_to_be_asked(visit, serve, tmp_path):
    path = npy(tmp_path / "large.npy", boxed((100, 256, 256), np.s_[40:60, 100:140, 100:140]))
    app = visit(serve(path, path, "--tau", 1).link)
    expect(app.page.get_by_test_id("stMetricValue")).to_have_count(0)
    app.press("Compute the background's scores")
    expect(app.page.get_by_test_id("stMetricValue")).to_have_text(["1.000"] * 9)


def test_labels_are_chosen_in_the_list_and_the_table_and_keep_their_own_tau(app):
    app.choose("Case", "Sample: Stained")
    app.choose("Label", "Label 3")
    app.expect_scores(*three(CELLS, 3, tau=1))
    app.fill("tau", 4)
    app.expect_scores(*three(CELLS, 3, tau=4))
    table = app.page.get_by_test_id("stDataFrame")
    table.hover()
    app.settle()
    table.click(position={"x": 200, "y": 50}, delay=80)
    app.expect_scores(*three(CELLS, 1, tau=3))


def test_an_upload_gets_no_invented_tau(app, tmp_path):
    reference = boxed((40, 40), np.s_[10:20, 10:30])
    paths = (
        picture(tmp_path / "a.png", 255 * reference),
        picture(tmp_path / "b.gif", np.roll(reference, 2, 0)),
    )
    app.upload(
        reference=paths[0], prediction=paths[1], image=picture(tmp_path / "c.jpg", 90 * reference)
    )
    app.expect_scores("0.800", "1.000", "–")
    expect(app.page.locator(".sv-curve")).to_be_visible()
    app.page.locator(".sv-curve").click(position={"x": 420, "y": 200})
    app.expect_scores("0.800", "1.000", "1.000")
    app.fill("tau", 0.5)
    app.expect_text("tau is below the pixel size")


def test_a_mismatch_is_one_clear_line(app):
    app.upload(reference=VESSELS[0], prediction=CELLS[1])
    app.expect_text("reference.png is 768×768 pixels, but prediction.png is 512×640 pixels")


def test_real_retina(visit, serve, real_data):
    masks = "observer1/Image_01L_1stHO.png", "observer2/Image_01L_2ndHO.png"
    folder = real_data / "retina"
    server = serve(
        *(folder / name for name in masks), "--image", folder / "images/Image_01L.jpg", "--tau", 2
    )
    visit(server.link).expect_scores("0.817", "0.852", "0.839")
