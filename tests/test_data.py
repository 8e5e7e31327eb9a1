import subprocess
import sys

import pytest

import segviz as sv

SAMPLES = [name for name in sv.data.__all__ if name.islower()]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_scores_under_its_options(name):
    sample = getattr(sv.data, name)()
    if isinstance(sample, sv.data.SampleCohort):
        masks, settings = (sample.reference, sample.predictions), {"manifest": sample.manifest}
    else:
        masks, settings = sample.masks, {"tau": sample.tau}
    results = sv.evaluate(*masks, "dice", image=sample.image, jobs=1, **settings, **sample.options)
    assert "failed" not in set(results.table["status"])
    assert results.table["name"].all()
    assert 0 < results.summary()["dice"][0] < 1


def test_the_arrays_are_those_of_the_files():
    sample = sv.data.vessels()
    reference, prediction, image = sample.read_arrays()
    assert image.shape[:2] == reference.shape
    assert sv.Dice()(reference, prediction) == sv.Dice()(*sample.masks)
    with pytest.raises(sv.InputError, match="Contours"):
        sv.data.radiotherapy().read_arrays()


def test_the_samples_need_no_streamlit():
    script = "import sys, segviz; segviz.data.cells(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"streamlit", "pandas"} & set(loaded)
