"""A table of many classes leaves out its absent rows, and no number changes by that."""

import numpy as np
import pandas as pd
import pytest

import segviz as sv
from segviz.report.paper import build_lines
from segviz.report.subject import Subject
from segviz.stats import absent_rows
from segviz.ui.pages.review.filters import select_rows
from segviz.ui.state.views import ReviewView
from tests.io.annotation_files import write_coco, write_results

IDS = {f"class {id}": id for id in range(1, 25)}
CASES = [f"c{index}" for index in range(13)]
METRICS = ["dice", "mcc", "hd95", "objects_missed"]


def draw(seed):
    """Each case but the last has two classes of its own. A model may add or lose one."""
    rng = np.random.default_rng(seed)
    cases = {case: [] for case in CASES}
    for index, name in enumerate(IDS):
        left = 20 * (index % 2) + int(rng.integers(5))
        name = rng.choice(list(IDS)) if seed and rng.random() < 0.3 else name
        cases[CASES[index // 2]].append((name, (left, 2, left + 10, 6 + index % 5)))
    return cases


def evaluate(folder, metrics=METRICS, **options):
    rows = [
        f"{case},{model},truth.json,{model}.json,{'xy'[index % 2]}"
        for index, case in enumerate(CASES)
        for model in "ab"
    ]
    (folder / "list.csv").write_text("\n".join(["case,model,reference,prediction,site", *rows]))
    return sv.evaluate(manifest=folder / "list.csv", metrics=metrics, jobs=1, **options)


@pytest.fixture
def folder(tmp_path):
    write_coco(tmp_path / "truth", draw(0), IDS)
    for seed, model in enumerate("ab", 1):
        write_results(tmp_path / model, draw(seed), IDS)
    return tmp_path


def list_tables(results):
    yield results.summary()
    yield results.summary(by_label=True, average="pooled")
    yield results.summary(by="site", average="cases")
    yield results.compare()
    yield results.subgroups("site")
    yield results.diagnosis()
    yield results.filter(site="x").diagnosis()
    yield results.filter(site="x").summary()
    yield results.filter(structure_size=">50").summary()
    yield results.check_limits(["objects_missed<=1"]).means
    lines = build_lines(Subject.of(results, None, None, None), ["objects_missed"])
    yield pd.DataFrame([(x.label, x.model, x.cells[0].mean) for x in lines])
    selection = select_rows(results, results.findings, ReviewView(labels=[3]), "")
    rows = selection.restore_absent(selection.compared, results)
    yield rows[["model", "case", "status"]].sort_values(["model", "case"], ignore_index=True)


def test_only_the_absent_rows_are_gone(folder, monkeypatch):
    sparse = evaluate(folder)
    table, tables = sparse.table, list(list_tables(sparse))
    assert table.loc[table["status"] == "absent", "case"].tolist() == [CASES[-1]] * 2
    for row in sparse.summary().itertuples():
        assert row.n + row.absent == len(CASES) * len(IDS)
    monkeypatch.setattr(absent_rows, "_FEW_LABELS", len(IDS))
    full = evaluate(folder)
    assert len(full.table) == 2 * len(CASES) * len(IDS)
    for ours, theirs in zip(tables, list_tables(full), strict=True):
        pd.testing.assert_frame_equal(ours, theirs)


def test_rows_stay_where_two_empty_masks_get_a_score(folder):
    assert len(evaluate(folder, "dice:absent=1").table) == 2 * len(CASES) * len(IDS)


def test_a_verdict_outlives_the_row_of_a_spurious_class(folder):
    ghost = ("class 9", (2, 12, 8, 18))
    write_results(folder / "a", draw(0) | {"c0": [*draw(0)["c0"], ghost]}, IDS)
    evaluate(folder, "dice", out=folder / "run").set_verdict("c0", 9, "model wrong", model="a")
    write_results(folder / "a", draw(0), IDS)
    assert "model wrong" in evaluate(folder, "dice", out=folder / "run").to_csv()
