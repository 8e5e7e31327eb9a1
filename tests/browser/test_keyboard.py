"""The three jobs without a mouse."""

from playwright.sync_api import expect

from tests.support import boxed, folders

TWO = boxed((40, 40), (slice(2, 12), slice(2, 12))) + 2 * boxed((40, 40), (slice(20, 30),) * 2)
SHORT = TWO * boxed((40, 40), (slice(0, 24), slice(0, 40)))


def press(app, *keys):
    for key in keys:
        app.page.keyboard.press(key)
    app.settle()


def test_tab_passes_a_table_by_and_enter_opens_its_row(visit, serve, tmp_path):
    app = visit(serve(*folders(tmp_path, {"a": (TWO, SHORT), "b": (TWO, TWO)})).link)
    table = app.page.get_by_test_id("stDataFrame")
    table.locator("canvas").first.focus()
    app.settle()
    press(app, "Tab")
    expect(table.locator(":focus")).to_have_count(0)
    assert "case=" not in app.page.url
    table.locator("canvas").first.focus()
    app.settle()
    press(app, "ArrowDown")
    assert "case=" not in app.page.url
    press(app, "Enter")
    app.expect_text("2 of 4")


def test_a_note_lands_on_the_row_that_was_opened(visit, serve, tmp_path):
    app = visit(serve(*folders(tmp_path, {"a": (TWO, SHORT), "b": (TWO, TWO)})).link)
    app.page.locator(".sv-card").first.press("Enter")
    app.expect_text("All labels")
    app.settle()
    press(app, "Tab")
    expect(app.page.locator("[data-testid=stMain] :focus")).to_be_in_viewport()
    app.page.get_by_test_id("stDataFrame").locator("canvas").first.focus()
    app.settle()
    press(app, "Shift+Tab", "n")
    expect(app.page.get_by_label("Note", exact=True)).to_be_focused()
    assert "label=2" in app.page.url
    press(app, "Escape", "q")
    press(app, "Tab")
    expect(app.page.locator(".sv-card").first).to_be_focused()


def test_tab_enters_an_open_popover_and_escape_closes_menus(app):
    opener = app.page.get_by_role("button", name="Score settings")
    opener.press("Enter")
    tau = app.page.get_by_label("tau, for all labels or for each")
    tau.wait_for()
    press(app, "Tab")
    expect(tau).to_be_focused()
    press(app, "Shift+Tab", "Tab")
    expect(tau).to_be_focused()
    press(app, "Escape")
    expect(opener).to_be_focused()
    app.page.get_by_role("button", name="Keys").press("Enter")
    app.expect_text("next plane")
    press(app, "Escape")
    expect(app.page.get_by_text("next plane")).to_be_hidden()


def test_space_uses_the_brush(visit, sample_server):
    app = visit(f"{sample_server.public_link}learn?view=sketchpad")
    before = app.page.locator(".sv-fraction").first.inner_text()
    app.canvas().press("Space")
    expect(app.page.locator(".sv-fraction").first).not_to_have_text(before)
