"""ECE, the Brier score and the reliability chart, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

import segviz as sv
from segviz.core.grid import Grid
from segviz.core.region import Region
from segviz.core.surroundings import find_surroundings


def make_case(seed, shape=(30, 40), power=2):
    rng = np.random.default_rng(seed)
    reference = np.zeros(shape, np.uint8)
    reference[5:14, 8 + seed : 20] = 1
    return reference, np.clip(rng.random(shape) ** power + 0.3 * reference, 0.001, 0.999)


def compute_ece(truth, shares):
    observed, predicted = calibration_curve(truth, shares, n_bins=15)
    counts = np.histogram(shares, 15, (0, 1))[0]
    return np.average(abs(observed - predicted), weights=counts[counts > 0])


@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_scikit_learns_without_the_ignored(seed):
    reference, shares = make_case(seed)
    reference[10:20, :15] = 9
    specs = ["ece:near=3", "brier:near=3"]
    row = sv.score(reference, shares, specs, ignore=9, spacing=(1, 1.5)).table.iloc[0]
    close = distance_transform_edt(reference != 1, (1, 1.5)) <= 3
    for suffix, kept in (("", reference != 9), (":near=3", close & (reference != 9))):
        truth, own = reference[kept], shares[kept]
        assert row[f"brier{suffix}"] == pytest.approx(brier_score_loss(truth, own), abs=1e-12)
        assert row[f"ece{suffix}"] == pytest.approx(compute_ece(truth, own), abs=1e-12)


def test_pooling_adds_the_bins_of_all_cases_whatever_the_threshold():
    cases = [make_case(0, power=9), make_case(1, (25, 25), 1), make_case(2)]
    cases.append((np.zeros((9, 9), np.uint8), np.full((9, 9), 0.35)))  # absent above 0.35
    references, maps = map(list, zip(*cases, strict=True))
    truth, shares = (np.concatenate([x.ravel() for x in each]) for each in (references, maps))
    for threshold in (0.2, 0.5):
        results = sv.evaluate(references, maps, ["ece", "brier"], threshold=threshold)
        for table in (results.summary(average="pooled"), results.calibration()):
            assert table["ece"][0] == pytest.approx(compute_ece(truth, shares))
            assert table["brier"][0] == pytest.approx(brier_score_loss(truth, shares))
    bins = results.reliability().query("region == 'whole picture'")
    expected = calibration_curve(truth, shares, n_bins=15)
    np.testing.assert_allclose([bins["observed"], bins["probability"]], expected)


def test_the_form_of_a_map_does_not_move_a_value_across_an_edge():
    reference = np.random.default_rng(0).integers(0, 2, (16, 16))
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16)  # every 17th lies on an edge
    forms = levels, levels / 255, (levels / 255).astype(np.float32)
    for each in forms:
        bins = sv.score(reference, each, "ece", values="probability").reliability()
        assert bins["voxels"][:15].tolist() == [18] + [17] * 14


@pytest.mark.parametrize("seed", range(12))
def test_surroundings_equal_a_distance_transform(seed):
    rng = np.random.default_rng(seed)
    shape = (40, 50) if seed % 2 else (14, 30, 26)
    mask, spacing = rng.random(shape) < 0.002, tuple(rng.choice([0.5, 1, 2.5], len(shape)))
    mask[3:6, :4] = True
    for distance in (0, 1, 2.5, 4, 1e6):
        box, near = find_surroundings(Region.of_mask(mask), Grid(shape, spacing, "mm"), distance)
        found = np.zeros(shape, bool)
        found[box] = near
        assert (found == (distance_transform_edt(~mask, spacing) <= distance)).all()


def test_a_model_cannot_widen_what_is_near():
    reference, shares = make_case(0)
    padded = shares.copy()
    padded[22:] = 0.9
    table = sv.score(reference, {"a": shares, "b": padded}, "ece:near=3").table
    assert table["ece:near=3"][0] == table["ece:near=3"][1]
    assert table["ece"][0] < table["ece"][1]


def test_a_missing_map_counts_as_zeros():
    (reference, shares), options = make_case(0), {"missing": "empty"}
    results = sv.evaluate({"a": reference, "b": reference}, {"m": {"a": shares}}, **options)
    expected = brier_score_loss(np.tile(reference.ravel(), 2), np.r_[shares, 0 * shares].ravel())
    assert results.calibration()["brier"][0] == pytest.approx(expected)


def test_attention_and_masks_are_refused():
    reference, shares = make_case(0)
    results = sv.score(reference, 7 * shares, "ece", values="attention", include_background=True)
    assert results.table["ece"].isna().all()
    assert "no probabilities" in results.table["notes"].iloc[-1]
    with pytest.raises(sv.InputError, match="no probabilities"):
        results.calibration()
    assert "no probabilities" in sv.report.html(results)
    with pytest.raises(sv.InputError, match="no prediction is a map"):
        sv.score(reference, reference).calibration()
    with pytest.raises(sv.InputError, match="near must be"):
        sv.score(reference, shares, "ece:near=-1")


def test_a_saved_run_keeps_the_chart(tmp_path):
    paths = [tmp_path / "reference.npy", tmp_path / "map.npy"]
    for path, array in zip(paths, make_case(0), strict=True):
        np.save(path, array)
    results = sv.evaluate(*paths, "dice", out=tmp_path / "run")
    before = results.reliability()
    paths[1].unlink()
    after = sv.Results.load(tmp_path / "run").reliability()
    assert after[before.columns].equals(before)
    assert set(after["region"]) == {"whole picture", "within 5 px"}
    assert after["inputs changed"].all()


def test_driu_on_stare(real_data):
    folder = real_data / "stare"
    results = sv.evaluate(folder / "observer1", folder / "driu", "ece", average="pooled", jobs=1)
    assert results.summary()["ece"][0] == pytest.approx(0.0395, abs=5e-5)
    middle = results.reliability().query("low < 0.5 < high")
    assert middle["observed"].iloc[0] == pytest.approx(0.11, abs=0.005)
