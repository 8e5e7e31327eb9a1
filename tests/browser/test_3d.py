import itertools

import nibabel
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import segviz as sv
from segviz.viz.palette import Code
from tests.support import SAMPLES, boxed

# Stored towards the right, the front and the head. A trunk is found, an arm on the patient's
# left, near the head, is missed, and a block in front, near the feet, is spurious.
TRUNK = np.s_[16:24, 16:24, 4:44]
REFERENCE = boxed((40, 40, 48), TRUNK, np.s_[2:16, 18:22, 36:40])
PREDICTION = boxed((40, 40, 48), TRUNK, np.s_[18:22, 24:38, 6:10])

# The middle of each category's pixels in a panel, from -1 to 1, and their number.
LOCATE = """(() => {
    const found = {};
    const { splats, tones } = viewer.panels[%d].relief.layers.at(-1);
        splats.points.forEach((point, pixel) => {
            if (point === -1) return;
            const sums = (found[point < 0 ? -1 - point : tones[point]] ??= [0, 0, 0]);
            sums[0] += (2 * (pixel %% splats.width)) / splats.width - 1;
            sums[1] += (2 * Math.floor(pixel / splats.width)) / splats.height - 1;
            sums[2]++;
        });
    return Object.entries(found).map(([code, [x, y, n]]) => [Number(code), x / n, y / n, n]);
})()"""


def locate(app, panel=0):
    app.page.wait_for_function("!document.querySelector('.sv-viewer[aria-busy=true]')")
    return {code: place for code, *place in app.ask(LOCATE % panel)}


def read_letters(app):
    letters = app.ask("viewer.orbit.makeCamera().letters")
    return {(round(each["x"]), round(each["y"])): each["letter"] for each in letters}


def save_oriented(path, mask, orientation):
    image = nibabel.Nifti1Image(mask.astype(np.uint8), np.diag([1.0, 1.0, 1.5, 1.0]))
    turn = nibabel.orientations.axcodes2ornt(tuple(orientation))
    start = nibabel.io_orientation(image.affine)
    nibabel.save(image.as_reoriented(nibabel.orientations.ornt_transform(start, turn)), path)


def test_left_is_left_however_the_files_are_stored(visit, serve, tmp_path):
    orientations = "RAS", "LPS", "LAS", "PIR", "SLA"
    for (role, mask), name in itertools.product(
        {"reference": REFERENCE, "prediction": PREDICTION}.items(), orientations
    ):
        (tmp_path / role).mkdir(exist_ok=True)
        save_oriented(tmp_path / role / f"{name}.nii", mask, name)
    app = visit(serve(tmp_path / "reference", tmp_path / "prediction", "--tau", 1).link)
    app.go_to("Inspect")
    for name in orientations:
        app.choose("Case", name)
        app.press("3D")
        # From the front, the patient's left is on the right of the screen.
        assert read_letters(app) == {(1, 0): "L", (-1, 0): "R", (0, -1): "S", (0, 1): "I"}
        for panel, missed, found in (
            (0, Code.MISSED, Code.AGREED),
            (1, Code.REFERENCE_UNCOVERED, None),
            (2, Code.REFERENCE_BEYOND, Code.REFERENCE_WITHIN),
        ):
            places = locate(app, panel)
            x, y, _ = places[missed]
            assert x > (places[found][0] if found else 0) + 0.05, name
            assert y < -0.3, name
        # A mirror image would look the same from the front, but hide the block behind the trunk.
        assert locate(app)[Code.SPURIOUS][1] > 0.3, name
        app.press("Left")
        places = locate(app)
        assert places[Code.SPURIOUS][0] < places[Code.AGREED][0] - 0.1, name
        assert read_letters(app)[-1, 0] == "A"


def test_a_tree_opens_in_3d_and_its_surface_dice_is_rebuilt_from_the_picture(app):
    app.choose("Case", "Sample: Airway")
    expect(app.page.get_by_role("button", name="3D")).to_have_attribute("aria-pressed", "true")
    assert "plane=3d" in app.page.url
    pair = sv.Pair(*(SAMPLES / "airways" / f"{x}.nii.gz" for x in ("reference", "prediction")))
    rebuild = """(() => {
        const { tones } = viewer.panels[2].relief.layers.at(-1);
        const { areas } = viewer.store.getSurface(2);
        const within = [viewer.codes.REFERENCE_WITHIN, viewer.codes.PREDICTION_WITHIN];
        const add = (counts) => areas.reduce((sum, area, i) => sum + area * counts(tones[i]), 0);
        return add((code) => within.includes(code)) / add(() => 1);
    })()"""
    pictures = set()
    for tau in (0, 2, 3.4):
        app.ask(f"viewer.setTau({tau}, {{isFinal: false}})")
        pictures.add(app.picture(2))
        assert app.ask(rebuild) == pytest.approx(sv.SurfaceDice(tau)(pair).value, rel=1e-6)
    assert len(pictures) == 3

    branches = sv.explain(pair).branches()
    app.expect_text(f"Branches found: {branches['found'].sum()} of {len(branches)}")
    app.page.locator(".sv-scroller .sv-link").first.click()
    app.settle()
    place = app.ask("viewer.space.arrayAxes.map((axis) => viewer.state.position[axis])")
    assert tuple(place) == branches[~branches["found"]]["position"].iloc[0]
    assert app.ask("viewer.state.turn.zoom") > 1

    app.canvas().hover()
    mouse, keyboard = app.page.mouse, app.page.keyboard
    gestures = [
        lambda: (mouse.down(), mouse.move(300, 400, steps=3), mouse.up()),
        lambda: mouse.wheel(0, -200),
        lambda: keyboard.press("ArrowLeft"),
        lambda: keyboard.press("-"),
        lambda: keyboard.press("e"),
    ]
    seen = [[app.picture(panel) for panel in range(3)]]
    for gesture in gestures:
        gesture()
        app.repaint()
        seen.append([app.picture(panel) for panel in range(3)])
    assert len(set(itertools.chain(*seen))) == 3 * len(seen)

    turn = app.ask("viewer.state.turn")
    app.reload()
    assert app.ask("[viewer.isIn3d, viewer.state.turn]") == [True, turn]
    name, lines = app.save_picture()
    assert name.endswith("-3d.png")
    assert any(line.endswith("airways, in 3D.") for line in lines)
    with Image.open(app.download("Save PNG")) as saved:
        assert len(saved.getcolors(1 << 20)) > 500


def test_an_error_inside_can_be_found_and_opened(visit, serve, tmp_path):
    reference = boxed((40, 40, 48), np.s_[4:36, 4:36, 4:44])
    prediction = reference & ~boxed(reference.shape, np.s_[10:16, 20:26, 30:34])
    for name, mask in (("a", reference), ("b", prediction)):
        save_oriented(tmp_path / f"{name}.nii", mask, "RAS")
    app = visit(serve(tmp_path / "a.nii", tmp_path / "b.nii", "--tau", 1).link)
    assert not app.ask("viewer.isIn3d")
    app.expect_text("This shape is not a tube")
    app.press("3D")
    assert set(locate(app)) == {Code.AGREED}
    app.press("Errors only")
    assert set(locate(app)) == {Code.MISSED}
    assert set(locate(app, 2)) == {Code.PREDICTION_BEYOND}
    app.press("Errors only")

    app.press("Hole")
    x, y, _ = locate(app)[Code.MISSED]
    assert app.ask("viewer.state.cut") > 0
    assert (x, y) == pytest.approx((0, 0), abs=0.1)
    app.page.get_by_label("Cut away the front").fill("0")
    app.page.keyboard.press("e")  # while the slider has the focus
    assert set(locate(app)) == {Code.MISSED}
    app.canvas().click()
    app.settle()
    assert not app.ask("viewer.isIn3d")
    voxel = app.ask("viewer.space.arrayAxes.map((axis) => viewer.state.position[axis])")
    assert (reference & ~prediction)[tuple(voxel)]
    assert app.ask("viewer.isShown('AGREED')")
