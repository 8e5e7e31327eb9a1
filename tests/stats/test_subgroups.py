import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy

import segviz as sv
from segviz.stats.standouts import compute_adjusted_p
from segviz.stats.subgroups import divide, match
from tests.stats.noisy_cohorts import finds_site_a, is_quiet, scan_cohort
from tests.support import ROOT, blobs, folders, nifti

COHORT = ROOT / "sample_data/cohort"


def score_sample(**options):
    manifest = COHORT / "manifest.csv"
    return sv.evaluate(manifest=manifest, metrics=["dice", "hd95"], spacing=1.4, jobs=1, **options)


@pytest.fixture(scope="module")
def sample():
    return score_sample()


@pytest.fixture
def ward(tmp_path):
    """Eight cases whose Dice is 2k / (8 + k), for k from 1 to 8. The last has no age or site."""
    truth = np.ones((2, 8), int)
    cases = {f"c{k}": (truth, truth * (np.arange(8) < k)) for k in range(1, 9)}
    cases = {name: [np.pad(x, 3) for x in pair] for name, pair in cases.items()}
    lines = [f"c{k},{10 * k + 3},{'AB'[k % 2]},{k > 4}" for k in range(1, 8)]
    (tmp_path / "m.csv").write_text("\n".join(["case,age,site,contrast", *lines, "c8,,,True"]))
    return sv.evaluate(*folders(tmp_path, cases), "dice", manifest=tmp_path / "m.csv", jobs=1)


@pytest.mark.parametrize("average", ["rows", "cases", "labels"])
def test_subgroup_means_equal_pandas(sample, average):
    rows = sample.table[sample.table["status"] != "absent"]
    inner = {"rows": ["case", "label"], "cases": ["case"], "labels": ["label"]}[average]
    means = rows.groupby(["model", "site", *inner])["dice"].mean().groupby(["model", "site"]).mean()
    summary = sample.summary(by="site", average=average).set_index(["model", "subgroup"])
    assert summary["dice"].to_dict() == pytest.approx(means.to_dict())
    assert summary["n"].to_dict() == rows.groupby(["model", "site"]).size().to_dict()
    assert (summary["dice low"] < summary["dice"]).all()
    assert (summary["dice"] < summary["dice high"]).all()


def test_subgroups_of_real_nodules_equal_pandas(real_data):
    folder = real_data / "lidc"
    results = sv.evaluate(
        folder / "rater1", folder / "rater2", "dice", manifest=folder / "manifest.csv", jobs=1
    )
    expected = pd.read_csv(folder / "expected.csv").groupby("slice_thickness")
    summary = results.summary(by="slice_thickness", group="patient")
    assert summary["subgroup"].tolist() == ["1.25", "2.5"]
    assert summary["dice"].tolist() == pytest.approx(expected["dice_12"].mean().tolist())
    assert summary["groups"].tolist() == expected["patient"].nunique().tolist()
    assert "n = 2 at most" in results.check_group("slice_thickness")
    assert "by='slice_thickness'" in results.check_group("slice_thickness")
    assert not results.check_group("patient")


def test_ranges_and_missing_values(ward):
    summary = ward.summary(by="age:30,60")
    assert summary["subgroup"].tolist() == ["<30", "30 to <60", ">=60", "(no value)"]
    assert summary["n"].tolist() == [2, 3, 2, 1]
    assert summary["dice"][0] == pytest.approx((2 / 9 + 4 / 10) / 2)
    assert np.isnan(summary["dice low"][3])
    assert ward.summary(by="AGE")["subgroup"].tolist()[:2] == ["<30", "30 to <40"]
    assert ward.summary(by="site")["subgroup"].tolist() == ["A", "B", "(no value)"]


@pytest.mark.parametrize("seed", range(20))
def test_the_name_of_a_subgroup_finds_its_rows(seed):
    rng = np.random.default_rng(seed)
    numbers = (rng.normal(size=30) * 10.0 ** rng.integers(-7, 9)).round(rng.integers(0, 12))
    values = pd.Series(numbers).mask(rng.random(30) < 0.1)
    subgroups = divide(values, pd.Series(range(30)))
    assert len(subgroups.cat.categories) <= 7
    for name in subgroups.cat.categories:
        assert match(values, name).equals(subgroups == name)


@pytest.mark.parametrize(
    ("wanted", "cases"),
    [
        ({"site": "A"}, "246"),
        ({"site": ["B", None]}, "13578"),
        ({"age": 23}, "2"),
        ({"age": "<=33", "site": "B"}, "13"),
        ({"age": "33 to <53"}, "34"),
        ({"contrast": False}, "1234"),
        ({"case": ["c1", "c8"]}, "18"),
    ],
)
def test_filter(ward, wanted, cases):
    part = ward.filter(**wanted)
    assert isinstance(part, sv.Results)
    assert part.cases["case"].tolist() == [f"c{k}" for k in cases]
    assert part.summary()["dice"][0] == pytest.approx(
        np.mean([2 * k / (8 + k) for k in map(int, cases)])
    )
    assert not part.changed()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda x: x.filter(site="C"), "It has A, B"),
        (lambda x: x.filter(site="A", age=13), "No row has site A and age 13"),
        (lambda x: x.filter(age="old"), "No case has the age 'old'"),
        (lambda x: x.summary(by="city"), "This run has age, site, contrast, structure_size"),
        (lambda x: x.summary(by="site:3"), "holds text"),
        (lambda x: x.summary(by="age:young"), "as in 40,60"),
        (lambda x: x.summary(by=["age", "site"]), "one column"),
        (lambda x: x.filter(site="A").set_verdict("c1", 1, "unsure"), "leaves out c1"),
    ],
)
def test_bad_input(ward, ask, message):
    with pytest.raises(sv.InputError, match=message):
        ask(ward)


@pytest.mark.parametrize("by", ["site", "relative_size", "structure_size"])
def test_a_filter_and_a_subgroup_have_one_number(sample, by):
    subgroups, summary = sample.assign_subgroups(by), sample.summary(by=by, average="pooled")
    for name in subgroups.cat.categories:
        part = pickle.loads(pickle.dumps(sample.filter(**{by: name})))
        pd.testing.assert_frame_equal(
            part.table, sample.table[subgroups == name].reset_index(drop=True)
        )
        assert part.summary(average="pooled")["dice"].tolist() == pytest.approx(
            summary.loc[summary["subgroup"] == name, "dice"].tolist(), nan_ok=True
        )


def test_a_filter_on_size_holds_when_the_masks_are_read_again():
    reference = np.pad([[1, 0, 2, 2, 2]] * 2, 2)
    results = sv.score(reference, np.pad([[0, 0, 2, 2, 2]] * 2, 2), "dice")
    large = results.filter(structure_size=6)
    assert large.objects["label"].tolist() == [2, 2]
    assert large.findings.empty
    assert results.filter(structure_size=2).findings["finding"].tolist() == ["structure missed"]


def test_a_part_loses_nothing_of_its_run(ward, tmp_path):
    part = ward.filter(site="A").filter(age=">30")
    ward.set_verdict("c1", 1, "unsure")
    part.set_verdict("c4", 1, "model wrong")
    assert ward.verdicts["case"].tolist() == ["c1", "c4"]
    assert part.verdicts["case"].tolist() == ["c4"]
    assert "c1" not in part.to_csv()
    part.save(tmp_path / "run")
    part.set_verdict("c6", 1, "acceptable")
    sv.Results.load(tmp_path / "run").filter(site="B").save(tmp_path / "run")
    assert "only the rows with site A and age &gt;30" in sv.report.html(part)
    assert "2 of the run's 8 rows" in part.notes[0]
    saved = sv.Results.load(tmp_path / "run")
    pd.testing.assert_frame_equal(saved.table, ward.table)
    assert saved.verdicts["case"].tolist() == ["c1", "c4", "c6"]
    assert len(pd.read_csv(tmp_path / "run/table.csv")) == 8


def test_changed_files_are_marked_in_subgroups(ward, tmp_path):
    np.save(ward.cases["prediction"][0], np.ones((8, 14), int))
    assert ward.summary(by="site")["inputs changed"].all()
    assert ward.subgroups("site")["inputs changed"].all()
    assert list(ward.filter(site="B").changed()) == list(ward.changed())


def test_slice_thickness_comes_from_the_header(tmp_path):
    spacings = {"a": (0.7, 0.7, 5), "b": (0.5, 0.8, 0.8), "c": (1, 1, 1)}
    cube = np.pad(np.ones((2, 2, 2), np.uint8), 3)
    paths = {x: nifti(tmp_path / f"{x}.nii", cube, spacing) for x, spacing in spacings.items()}
    traits = sv.evaluate(paths, {"unet": paths}, "dice", jobs=1).traits
    assert traits["slice_thickness"].tolist() == [5, 0.5, 1]
    assert traits["pixel_spacing"].tolist() == [0.7, 0.8, 1]
    assert traits["structure_size"].tolist() == pytest.approx([19.6, 2.56, 8])


def test_a_miss_turns_every_subgroup_to_medians(sample):
    rows = sample.table[sample.table["status"] != "absent"]
    scores = sample.subgroups("site", "hd95").set_index(["model", "subgroup"])
    assert np.isinf(rows["hd95"]).any()
    assert set(scores["statistic"]) == {"median"}
    assert scores["score"].to_dict() == rows.groupby(["model", "site"])["hd95"].median().to_dict()


def test_the_comparison_in_subgroups_equals_scipys(sample):
    table = sample.compare("unet", "swin", by="site", group="patient")
    wide = sample.table.pivot(index=["site", "patient", "case", "label"], columns="model")["dice"]
    differences = (wide["swin"] - wide["unet"]).groupby(["site", "patient"]).mean()
    for row in table[table["metric"] == "dice"].itertuples():
        assert row.difference == pytest.approx(differences[row.subgroup].mean())
        assert row.p == pytest.approx(scipy.stats.wilcoxon(differences[row.subgroup]).pvalue)
    assert table["p_holm"].min() == pytest.approx(min(1, len(table) * table["p"].min()))
    assert "use by='site'" in sample.compare(group="site")["note"][0]


def test_noise_is_quiet_in_95_percent_of_cohorts():
    assert sum(is_quiet(scan_cohort(seed, 12, 4, 3)) for seed in range(60)) >= 0.95 * 60


def test_a_planted_effect_is_found():
    assert all(finds_site_a(scan_cohort(seed, 40, 4, 3, effect=2)) for seed in range(5))


def test_one_subgroup_of_single_rows_gets_the_exact_rank_test():
    ranks, members = np.arange(10) - 4.5, np.isin(np.arange(10), [4, 6, 8, 9])
    sums = [sum(each) for each in itertools.combinations(ranks, 4)]
    exact = np.mean(np.array(sums) >= ranks[members].sum())
    (p,) = compute_adjusted_p(ranks / 10, np.arange(10), members[:, None].astype(float), 0)
    assert p == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize("metric", ["dice", "hd95", "precision"])
def test_misses_rank_worst_and_a_patient_counts_once(tmp_path, metric):
    rng = np.random.default_rng(0)
    masks = [blobs(rng, (16, 16)) for _ in range(16)]
    cases = {f"c{k}": (x, np.roll(x, 1, 0) & (k >= 6)) for k, x in enumerate(masks)}
    paths, manifest = folders(tmp_path, cases), tmp_path / "m.csv"

    def scan(patients):
        lines = [f"c{k},{'AB'[k >= 6]},p{patient}" for k, patient in enumerate(patients)]
        manifest.write_text("\n".join(["case,site,Patient ID", *lines]))
        return sv.evaluate(*paths, metric, manifest=manifest, jobs=1).scan_subgroups()

    assert scan(range(16)).loc[0, ["subgroup", "missed", "stands_out"]].tolist() == ["A", 6, True]
    assert "site" not in set(scan([0] * 6 + list(range(1, 11)))["by"])


def test_the_report_has_a_section_on_subgroups(sample):
    page, scores = sv.report.html(sample, by="site"), sample.subgroups("site")
    section = page[page.index("<h2>Subgroups") : page.index("swin minus unet<td")]
    for row in scores.itertuples():
        assert f"{row.low:.3f} to {row.high:.3f}" in section
