"""Subgroups together with observers, thresholds, manifests and the report."""

import numpy as np
import pytest

import segviz as sv


def bar(length, label=1):
    return np.pad(np.tile(np.arange(12) < length, (2, 1)), 2) * label


def write_manifest(folder, *lines):
    (folder / "m.csv").write_text("\n".join(lines))
    return folder / "m.csv"


@pytest.mark.parametrize("order", [1, -1])
def test_a_structure_has_the_size_of_the_consensus_of_all(order):
    """The majority of bars 2, 4 and 9 long is 4 long. Without any one but the last, it is 9."""
    masks = dict([("unet", bar(3)), ("r3", bar(9)), ("r2", bar(4))][::order])
    results = sv.score(bar(2), masks, "dice", observers=["r2", "r3"], consensus="majority")
    assert results.traits["structure_size"].tolist() == [8, 8, 8]


def test_a_filter_on_size_holds_for_the_observers():
    def draw(first, second):
        return np.vstack([bar(first), bar(second, 2)])

    references = {"a": draw(2, 9), "b": draw(9, 2)}
    second = {"a": draw(2, 3), "b": draw(3, 2)}  # wrong only on what is large
    results = sv.evaluate(references, {"r2": second}, "dice", observers="r2", jobs=1)
    small = results.filter(structure_size="<10")
    assert small.agreement()[["case", "label", "dice"]].values.tolist() == [
        ["a", 1, 1],
        ["b", 2, 1],
    ]
    assert small.staple()["label"].tolist() == [1, 1, 2, 2]
    assert small.estimate_tau() == {1: 0, 2: 0}
    assert results.agreement()["dice"].tolist() == [1, 0.5, 0.5, 1]


def test_a_tuned_threshold_is_named_in_every_subgroup():
    references = [bar(length) for length in (2, 3, 8, 9)]
    maps = {"unet": [x * 0.3 + 0.1 for x in references], "swin": [bar(5)] * 4}
    results = sv.evaluate(references, maps, "dice", threshold=0.25, jobs=1)
    for table in (
        results.compare(by="structure_size:10"),
        results.filter(structure_size="<10").compare(),
    ):
        assert table["note"].str.contains("threshold of unet may be tuned").all()


def test_a_site_that_one_row_of_a_case_states_holds_for_all(tmp_path):
    for length in (2, 4, 6):
        np.save(tmp_path / f"{length}.npy", bar(length))
    manifest = write_manifest(
        tmp_path,
        "case,model,reference,prediction,site,patient",
        "a,unet,4.npy,2.npy,A,p1",
        "a,r2,4.npy,4.npy,,",
        "b,r2,4.npy,4.npy,NA,NA",
        "b,unet,4.npy,6.npy,B,p2",
    )
    results = sv.evaluate(manifest=manifest, metrics="dice", observers="r2", jobs=1)
    summary = results.summary(by="site").set_index("subgroup")
    assert summary["dice"].to_dict() == pytest.approx({"A": 2 / 3, "B": 0.8})
    assert results.patient_column == "patient"


@pytest.fixture
def clinic(tmp_path):
    """Sixteen cases of one size. The first eight, from one site, score worse."""
    lines = [
        f"{k},{'Ashby' if k < 8 else 'Brook'},{7.75 if k < 8 else 3.25},{f'p{k}' if k else 'NA'}"
        for k in range(16)
    ]
    manifest = write_manifest(tmp_path, "case,site,Slice_Thickness,patient", *lines)
    masks = {"unet": [bar(2)] * 8 + [bar(8)] * 8, "swin": [bar(8)] * 16}
    return sv.evaluate([bar(8)] * 16, masks, "dice", manifest=manifest, jobs=1)


def test_a_patient_called_na_is_a_blank(clinic):
    assert clinic.patient_column is None
    assert clinic.scan_subgroups()["stands_out"].sum() == 2


def test_the_report_prints_only_the_manifest_values_that_were_asked_for(clinic):
    page = sv.report.html(clinic, with_robustness=False)
    assert not any(value in page for value in ("Ashby", "Brook", "7.75", "3.25"))
    assert "site and Slice_Thickness stand out" in page
    page = sv.report.html(clinic, by="SITE", with_robustness=False)
    assert "unet, site Ashby (8 cases, 0 missed): mean Dice 0.400 against 1.000" in page
    assert page.count("<h3>Dice by ") == 1
    assert "7.75" not in page


def test_the_report_and_the_methods_warn_of_few_groups(clinic):
    warning = "16 cases gave only n = 2: the intervals are unreliable, and no test can reach"
    assert warning in sv.report.methods(clinic, "site")
    assert warning in sv.report.html(clinic, "site", with_robustness=False).split("<section>")[0]
    assert "gave only" not in sv.report.methods(clinic)


def test_diagnosis_of_one_model_covers_all_its_cases():
    references = {"a": bar(4), "b": bar(0), "c": bar(4)}
    masks = {"unet": {"a": bar(4), "b": bar(0), "c": bar(0)}, "swin": {"a": bar(4), "b": bar(0)}}
    results = sv.evaluate(references, masks | {"r2": references}, "dice", observers="r2", jobs=1)
    assert results.diagnosis()["accuracy"].tolist() == [1, 1]
    assert results.diagnosis(models=["unet"])["accuracy"].tolist() == pytest.approx([2 / 3])
    assert results.diagnosis(models=["r2"])["cases"].tolist() == [3]
    page = sv.report.html(results, models=["unet"])
    assert "0.667" in page[page.index("<h2>Diagnosis") :].split("</section>")[0]
