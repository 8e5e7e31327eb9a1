import numpy as np

import segviz as sv
from segviz.runs.store import Store
from segviz.ui.state.cohorts import Cohort
from tests.ui.support import find, read_text


def test_by_is_read_from_the_address(open_page):
    for page in ("compare", "review"):  # Compare waits for the last score, and Review does not
        app = open_page(page, cohort="cardiac", opens="Subgroups", by="relative_size:1")
        assert find(app.selectbox, "By").value == "relative_size"
        assert set(app.dataframe[0].value["subgroup"]) == {"<1", ">=1"}
    assert "no column 'city'" in read_text(open_page("review", opens="Subgroups", by="city"))


def test_an_observer_with_fewer_cases_takes_none_from_a_models_means(open_page, launch, tmp_path):
    def bar(length):
        return np.pad(np.tile(np.arange(8) < length, (2, 1)), 2)

    references = dict.fromkeys("ab", bar(6))
    masks = {"unet": {"a": bar(6), "b": bar(2)}, "r2": {"a": bar(6)}}  # Dice 1 and 0.5
    sv.evaluate(references, masks, "dice", observers="r2", out=tmp_path / "run", jobs=1)
    cohort = Cohort.of_run(Store(tmp_path / "run"))
    launch.cohorts[cohort.id] = cohort
    cohort.start().result()
    for tab, column in (("Subgroups", "mean"), ("Summary", "dice")):
        app = open_page("review", cohort=cohort.id, opens=tab)
        table = next(each.value for each in app.dataframe if column in each.value)
        assert table["model"].tolist() == ["unet"]
        assert float(table[column][0]) == 0.75
