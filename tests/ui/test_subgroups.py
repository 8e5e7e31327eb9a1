from tests.ui.support import find, read_text


def test_by_is_read_from_the_address(open_page):
    for page in ("review", "compare"):
        app = open_page(page, cohort="cardiac", opens="Subgroups", by="relative_size:1")
        assert find(app.selectbox, "By").value == "relative_size"
        assert set(app.dataframe[0].value["subgroup"]) == {"<1", ">=1"}
    assert "no column 'city'" in read_text(open_page("review", opens="Subgroups", by="city"))
