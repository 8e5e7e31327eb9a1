import re
import signal
import sys

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import segviz as sv
from segviz.core import boxes
from segviz.viz import overlays
from segviz.viz.palette import Code
from tests.support import SAMPLES, blobs, boxed, nifti, picture

ABDOMEN = SAMPLES / "abdomen" / "reference.nii.gz", SAMPLES / "abdomen" / "prediction.nii.gz"

DRAW_EVERY_SLICE = """(async () => {
    const { plane, space, frame, store } = viewer;
    const camera = { makeAffordable: (patch) => patch };
    const [totals, bands] = [Array(32).fill(0), []];
    const tally = (_, here) => Object.entries(here).forEach(([code, n]) => (totals[code] += n));
    for (const panel of viewer.panels) panel.legend.update = tally;
    for (let index = 0; index < space.shape[plane.normal]; index++) {
        viewer.showSlice(index);
        await new Promise(requestAnimationFrame);
        const field = frame.measureDistances(store.overlap, 0, 1.7, camera, 2);
        const band = field.data.filter((squared, i) => {
            const [x, y] = [field.x + (i % field.width), field.y + Math.floor(i / field.width)];
            const isInside = x < space.shape[plane.right] && y < space.shape[plane.down];
            return squared <= 1.7 ** 2 && x >= 0 && y >= 0 && isInside;
        });
        bands.push(band.length);
    }
    return [totals, bands];
})()"""


def test_the_slices_of_each_plane_add_up_to_what_python_counted(visit, serve, tmp_path):
    rng = np.random.default_rng(0)
    masks = [blobs(rng, (14, 17, 11), 2, 0.4).astype(np.uint8) for _ in range(2)]
    paths = [nifti(tmp_path / f"{i}.nii", mask, (0.7, -1.1, 2.5)) for i, mask in enumerate(masks)]
    pair = sv.Pair(*paths)
    expected = overlays.total_overlap(pair) | overlays.total_skeletons(pair, sv.ClDice())
    expected |= overlays.total_surfaces(pair.surfaces, 1.7)
    band = overlays.find_tau_band(pair.reference, pair.grid, boxes.whole(pair.grid.shape), 1.7)
    app = visit(serve(*paths, "--tau", 1.7).link)
    for plane, summed in {"Axial": (0, 1), "Coronal": (0, 2), "Sagittal": (1, 2)}.items():
        app.press(plane)
        totals, bands = app.ask(DRAW_EVERY_SLICE)
        assert {code: totals[code] for code in expected} == pytest.approx(expected, rel=1e-6)
        assert bands == band.sum(axis=summed).tolist()


@pytest.mark.skipif(sys.platform == "win32", reason="cannot pause a process")
def test_scrolling_zooming_and_tau_need_no_server(visit, serve):
    server = serve(
        *ABDOMEN, "--image", SAMPLES / "abdomen" / "image.nii.gz", "--tau", 3, "--labels", 1
    )
    app = visit(server.link)
    reference, prediction = (sv.load(path).mask(1) for path in ABDOMEN)
    worst = (reference != prediction).sum(axis=(0, 1)).argmax()
    app.expect_text(f"Slice {worst} of")
    arrays = re.compile(
        r"/segviz/data/[^/]+/(?!\w+-explanation)"
    )  # costs of repairs go on filling in
    app.page.route(arrays, lambda route: app.problems.append(route.request.url))
    server.process.send_signal(signal.SIGSTOP)
    keyboard, mouse = app.page.keyboard, app.page.mouse

    def drag(button):
        app.canvas().hover()
        mouse.down(button=button)
        mouse.move(300, 400, steps=4)
        mouse.up(button=button)

    gestures = [
        lambda: mouse.wheel(0, 100),
        lambda: keyboard.press("ArrowUp"),
        lambda: keyboard.press("+"),
        lambda: drag("left"),
        lambda: drag("right"),
        lambda: app.page.get_by_label("Window", exact=True).select_option("Lung"),
        lambda: (
            app.press("Image ▾"),
            app.page.get_by_label("Level").fill("0"),
            keyboard.press("Escape"),
        ),
        lambda: app.page.get_by_label("Opacity").fill("0.4"),
        lambda: app.press("No tau-band"),
        lambda: app.page.get_by_role("slider", name="Slice").click(),
        lambda: app.press("Worst slice"),
        lambda: app.press("Coronal"),
        lambda: app.press("Fit"),
        lambda: app.page.get_by_label("tau slider").fill("10"),
        lambda: app.press("Enlarge panel 3"),
    ]
    app.canvas().hover()
    pictures = [app.picture(2)]
    for gesture in gestures:
        gesture()
        app.repaint()
        pictures.append(app.picture(2))
    assert len(set(pictures)) == len(gestures) + 1
    at_one = sv.SurfaceDice(tau=1)(sv.Pair(*ABDOMEN, label=1)).value
    expect(app.page.locator(".sv-value").nth(2)).to_have_text(f"{at_one:.3f}")


def test_the_patients_right_is_on_the_left_and_a_double_click_selects(app):
    app.choose("Case", "Sample: Abdominal")
    app.choose("Label", "spleen")
    app.press("Fit")
    app.press("Image and masks")
    app.canvas(1).hover(position={"x": 125, "y": 190})
    expect(app.page.locator(".sv-readout")).to_contain_text("liver")
    app.canvas(1).dblclick(position={"x": 125, "y": 190})
    app.expect_text("Label 1: liver")


def test_one_wrong_pixel_shows_when_zoomed_out(visit, serve, tmp_path):
    reference = boxed((3000, 3000), np.s_[100:2900, 1190:1220])
    prediction = reference ^ boxed((3000, 3000), (1501, 1203), (40, 77))
    paths = picture(tmp_path / "a.png", reference), picture(tmp_path / "b.png", prediction)
    app = visit(serve(*paths).link)
    for code in (Code.MISSED, Code.SPURIOUS):
        assert (
            app.ask(f"viewer.panels[0].overlay.bits.filter((bits) => bits & {1 << code}).length")
            == 1
        )


def test_the_saved_picture_holds_the_panels(app):
    with Image.open(app.download("Save PNG")) as saved:
        colours = {colour[:3] for _, colour in saved.getcolors(1 << 20)}
        assert saved.width > 1300
    assert {(0xD5, 0x5E, 0x00), (0xF0, 0xE4, 0x42), (0x56, 0xB4, 0xE9)} <= colours
