import numpy as np
from playwright.sync_api import expect

from segviz.viz.palette import MISSED, PREDICTION, REFERENCE, parse_colour
from tests.io.rtstruct_files import box, write_series, write_structure_set


def read_colour(app, panel, *place):
    """The colour on a canvas at a place in voxel indices, given as slice, row and column."""
    app.repaint()
    spot = f"viewer.navigator.makeCamera().project({np.add(place, 0.5).tolist()})"
    pixel = f"viewer.panels[{panel}].canvas.getContext('2d').getImageData(...{spot}, 1, 1)"
    return np.array(app.ask(f"[...{pixel}.data]")[:3])


def test_polygons_and_the_outline_to_redraw_lie_where_they_belong(visit, serve, tmp_path):
    # Pixels are 1 mm wide. The reference has 10 × 8 of them on four slices, and its polygons lie
    # 0.3 pixels to the right of their edges. The prediction lacks 3 columns and the top slice.
    drawn = [ring + np.array([0.3, 0, 0]) for ring in box((5, 15), (4, 12), range(2, 6))]
    paths = (
        write_structure_set(tmp_path / "a.dcm", {"Cord": drawn}),
        write_structure_set(tmp_path / "b.dcm", {"Cord": box((5, 12), (4, 12), range(2, 5))}),
    )
    app = visit(serve(*paths, "--image", write_series(tmp_path / "ct"), "--tau", 2).link)
    app.page.get_by_label("Metric of panel 2").select_option("apl")
    app.settle()
    side, whole = 7 + 2**0.5, 2 * (9 + 7) + 2 * 2**0.5
    expect(app.page.locator(".sv-value").nth(1)).to_have_text(f"{3 * side + whole:.1f} mm")
    app.expect_text("Superior end: 1 slice missing (3 mm).")
    app.ask("viewer.showSlice(3)")
    assert tuple(read_colour(app, 1, 3, 8, 14.5)) == parse_colour(MISSED)
    legend = app.page.locator(".sv-panel").nth(1).locator("tr", has_text="Outline to redraw")
    expect(legend.locator("td")).to_have_text([f"{side:.2f}", f"{3 * side + whole:.1f}"])

    assert tuple(read_colour(app, 0, 3, 8, 14.8)) != parse_colour(REFERENCE)
    app.press("Contours")
    app.settle()
    assert tuple(read_colour(app, 0, 3, 8, 14.8)) == parse_colour(REFERENCE)
    dashes = [read_colour(app, 0, 3, row, 11.5) for row in np.arange(7, 8, 0.2)]
    assert np.abs(np.subtract(dashes, parse_colour(PREDICTION))).max(axis=1).min() < 30
    app.press("3D")
    expect(app.page.get_by_role("button", name="Contours")).to_have_count(0)
