"""KiTS23 and FLARE22, against their rules redone with surface-distance."""

import json

import nibabel
import numpy as np
import pytest
import surface_distance

import segviz as sv

SPACING = (0.75, 0.75, 2.5)


def make_masks(seed, labels):
    """Boxes side by side, each of which the prediction draws a little elsewhere."""
    random, masks = np.random.default_rng(seed), np.zeros((2, 14 * len(labels), 20, 24), np.uint8)
    for mask in masks:
        for place, label in enumerate(labels):
            x, y, z = random.integers(0, 6, 3)
            mask[14 * place + x : 14 * place + x + 8, y : y + 12, z : 2 * z + 9] = label
    return masks


def save(folder, masks):
    paths = [folder / "reference.nii.gz", folder / "prediction.nii.gz"]
    for path, mask in zip(paths, masks, strict=True):
        nibabel.save(nibabel.Nifti1Image(mask, np.diag([*SPACING, 1])), path)
    return paths


def score_by_the_rules(reference, prediction, tau):
    if not (reference.any() and prediction.any()):
        return [float(reference.any() == prediction.any())] * 2
    distances = surface_distance.compute_surface_distances(reference, prediction, SPACING)
    return [
        surface_distance.compute_dice_coefficient(reference, prediction),
        surface_distance.compute_surface_dice_at_tolerance(distances, tau),
    ]


@pytest.mark.parametrize("labels", [(1, 2, 3), (1, 3), (1,)])
def test_kits23_scores_its_three_regions(tmp_path, labels):
    masks = make_masks(0, labels)
    regions = {(1, 2, 3): 1.0330772532390826, (2, 3): 1.1328796488598762, (2,): 1.1498198361434828}
    expected = [score_by_the_rules(*np.isin(masks, x), tau) for x, tau in regions.items()]
    results = sv.score(*save(tmp_path, masks), protocol="kits23")
    assert results.table[["dice", "surface_dice"]].to_numpy() == pytest.approx(np.array(expected))
    means = results.summary()[["dice", "surface_dice"]].to_numpy()[0]
    assert means == pytest.approx(np.mean(expected, axis=0))
    assert not any("tau only" in note for note in results.notes)


@pytest.mark.parametrize("seed", range(3))
def test_flare22_scores_long_organs_on_the_references_slices(tmp_path, seed):
    masks = make_masks(seed, (1, 2, 3, 5, 6, 7, 10, 12, 13))
    masks[0][masks[0] == 6] = masks[1][masks[1] == 7] = 0
    expected = []
    for label, tau in enumerate([5, 3, 3, 5, 2, 2, 2, 2, 2, 3, 5, 7, 3], 1):
        organ = masks == label
        if label in (5, 6, 10) and len(slices := np.nonzero(organ[0])[2]):
            organ = organ[..., slices.min() : slices.max()]
        expected.append(score_by_the_rules(*organ, tau))
    results = sv.score(*save(tmp_path, masks), protocol="flare22")
    assert results.table[["dice", "surface_dice"]].to_numpy() == pytest.approx(np.array(expected))
    assert "aorta, inferior vena cava and oesophagus counted only" in sv.report.methods(results)
    aorta = sv.score(*masks, protocol="flare22", labels="aorta", spacing=SPACING, axes="xyz")
    assert aorta.table[["dice", "surface_dice"]].to_numpy()[0] == pytest.approx(expected[4])


def test_flare22_asks_for_the_axes_of_arrays_that_hide_them():
    with pytest.raises(sv.InputError, match="which axis runs through the slices"):
        sv.score(*make_masks(0, (1, 5)), protocol="flare22", spacing=SPACING)


def test_a_flare22_run_opens_with_the_same_pairs(tmp_path):
    paths = save(tmp_path, make_masks(1, (1, 5)))
    scored = sv.evaluate(paths[:1], paths[1:], protocol="flare22", out=tmp_path / "run")
    opened = sv.Results.load(tmp_path / "run")
    assert opened.table.equals(scored.table)
    assert opened.table["name"][4] == "aorta"
    resumed = sv.evaluate(paths[:1], paths[1:], protocol="flare22", out=tmp_path / "run")
    assert resumed.table.equals(scored.table)


def test_the_kits23_table_knows_the_regions_of_nnunet(tmp_path):
    regions = {"background": 0, "kidney": [1, 2, 3], "masses": [2, 3], "tumor": 2}
    (tmp_path / "dataset.json").write_text(
        json.dumps({"labels": regions, "regions_class_order": [1, 3, 2]})
    )
    paths = save(tmp_path, make_masks(0, (1, 2, 3)))
    table = sv.score(*paths, tau="kits23", names=tmp_path / "dataset.json").table
    taus = dict(zip(table["name"], table["tau"].round(3), strict=True))
    assert taus == {"kidney": 1.033, "masses": 1.133, "tumor": 1.150}


def make_long_organs():
    """Labels 5 and 7 span the slices 2 to 5, and their predictions the slices 0 to 7."""
    reference, prediction = np.zeros((2, 6, 6, 8), np.uint8)
    for row, label in ((1, 5), (4, 7)):
        reference[row, 1:5, 2:6], prediction[row, 1:5] = label, label
    return reference, prediction


@pytest.mark.parametrize("protocol", ["flare22", "kits23"])
def test_a_protocol_refuses_names_that_contradict_its_numbers(tmp_path, protocol):
    paths = save(tmp_path, make_masks(0, (1, 2)))
    with pytest.raises(sv.InputError, match="does not number its labels as"):
        sv.score(*paths, protocol=protocol, names="1=spleen,2=kidney_right")


def test_flare22_crops_by_name_under_another_numbering(tmp_path):
    paths, names = save(tmp_path, make_long_organs()), "5=liver,7=aorta"
    results = sv.score(*paths, "dice", protocol="flare22", names=names, labels="liver,aorta")
    assert results.table["dice"].tolist() == pytest.approx([2 * 4 / (4 + 8), 1])


def test_flare22_crops_by_number_under_names_that_it_does_not_know(tmp_path):
    paths, names = save(tmp_path, make_long_organs()), "5=Hauptschlagader,7=Nebenniere"
    table = sv.score(*paths, "dice", protocol="flare22", names=names).table.set_index("label")
    assert table["dice"][[5, 7]].tolist() == pytest.approx([1, 2 * 4 / (4 + 8)])


@pytest.mark.parametrize(
    ("labels", "members", "tau"),
    [("2", [2], 1.14981984), ("tumor", [2], 1.14981984), ("masses", [2, 3], 1.13287965)],
)
def test_one_region_of_kits23_keeps_its_tolerance(tmp_path, labels, members, tau):
    masks = make_masks(0, (1, 2, 3))
    table = sv.score(*save(tmp_path, masks), protocol="kits23", labels=labels).table
    expected = score_by_the_rules(*np.isin(masks, members), tau)
    assert table[["dice", "surface_dice"]].to_numpy()[0] == pytest.approx(expected)


def test_the_sweep_counts_an_absent_label_as_the_summary_does():
    references = {"a": [[1, 1, 0, 0]] * 2, "b": [[0, 0, 0, 0]] * 2}
    maps = {"a": [[0.9, 0.4, 0.1, 0.1]] * 2, "b": [[0.2, 0.1, 0.1, 0.1]] * 2}
    results = sv.evaluate(references, {"unet": maps}, "dice:absent=1")
    for spec in ("dice:absent=1", "surface_dice:tau=0.1,absent=1"):
        assert results.sweep(spec).set_index("threshold")[spec][0.3] == 1
    curve = results.sweep("dice:absent=1").set_index("threshold")["dice:absent=1"]
    assert curve[[0.15, 0.5]].tolist() == pytest.approx([(1 + 0) / 2, (2 / 3 + 1) / 2])


def test_robustness_counts_an_absent_label_as_the_comparison_does():
    empty, left, whole = [[0, 0]] * 2, [[1, 0]] * 2, [[1, 1]] * 2
    models = {"unet": {"a": left, "b": empty}, "swin": {"a": whole, "b": empty}}
    results = sv.evaluate({"a": whole, "b": empty}, models, "dice:absent=1")
    usual = results.robustness("unet", "swin").iloc[0]
    assert usual["difference"] == pytest.approx((1 + 1) / 2 - (2 / 3 + 1) / 2)
