import numpy as np
import pandas as pd
import pytest

import segviz as sv
from tests.support import folders


def stripes(*labels):
    return np.pad(np.repeat([labels] * 6, 6, axis=1), 4)


def hints(results):
    return [note for note in results.notes if "pairs them" in note]


@pytest.mark.parametrize("seed", range(3))
def test_the_matrix_equals_a_crosstab_of_all_voxels(seed):
    rng = np.random.default_rng(seed)
    references = rng.integers(0, 4, (3, 9, 9))
    predictions = np.where(rng.random((3, 9, 9)) < 0.3, rng.integers(0, 4, (3, 9, 9)), references)
    results = sv.evaluate(list(references), list(predictions), "dice", jobs=1)
    expected = pd.crosstab(references.ravel(), predictions.ravel())
    assert results.confusion().to_numpy().tolist() == expected.to_numpy().tolist()
    voxels = ((references == 1) & (predictions == 2)).sum(axis=(1, 2))
    assert results.confused_cases(1, 2)["voxels"].tolist() == sorted(voxels[voxels > 0])[::-1]


def test_the_matrix_of_some_cases_and_labels(tmp_path):
    cases = {"a": (stripes(1, 2, 3), stripes(1, 3, 3)), "b": (stripes(1, 2, 3),) * 2}
    paths = folders(tmp_path, cases)
    results = sv.evaluate(*paths, "dice", jobs=1)
    assert results.filter(case="b").confusion().loc[2].tolist() == [0, 0, 36, 0]
    assert results.confusion(most=2).loc[2].to_dict() == {0: 0, 2: 36, 3: 36}
    assert results.confused_cases().iloc[0].tolist()[1:] == ["a", 2, 3, 36, 1]
    with pytest.raises(sv.InputError, match="not the number of a label"):
        results.confused_cases(7)
    np.save(paths[1] / "a.npy", stripes(1, 1, 1))
    with pytest.raises(sv.InputError, match="have changed"):
        results.confusion()


def test_another_code_is_no_hint_where_other_classes_are_lost():
    reference = stripes(1, 1, 1, 2, 3)
    assert "map='4=2'" in hints(sv.score(reference, stripes(1, 1, 1, 4, 3), "dice"))[0]
    assert not hints(sv.score(reference, stripes(1, 1, 1, 4, 1), "dice"))


def test_another_code_is_no_hint_where_the_cohort_uses_both():
    cat, dog = stripes(1, 2), stripes(1, 3)
    assert hints(sv.evaluate([cat, cat], [dog, dog], "dice", jobs=1))
    assert hints(sv.evaluate([cat, cat], [dog, cat], "dice", jobs=1))  # one file has another code
    assert not hints(sv.evaluate([cat, cat, dog], [dog, cat, dog], "dice", jobs=1))


def test_real_confusion_draws_no_hint_and_a_real_swap_does(real_data):
    folders = [real_data / "ade20k" / name for name in ("reference_trainid", "prediction")]
    options = {"background": "none", "ignore": 255}
    results = sv.evaluate(*folders, "dice", jobs=1, **options)
    assert not hints(results)
    assert results.confusion().loc[0].sum() == 14538 + 8309 + 2901  # the pixels of wall
    for pair in zip(*(sorted(each.iterdir()) for each in folders), strict=True):
        assert not hints(sv.score(*pair, "dice", **options))
    spine = sv.score(real_data / "spine/ref.nii.gz", real_data / "spine/pred.nii.gz", "dice")
    assert "map='60=61,61=60'" in hints(spine)[0]
