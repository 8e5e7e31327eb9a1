"""Work on all groups at once gives what a loop over the groups gives."""

import numpy as np
import pytest

from segviz.findings.groups import Groups


@pytest.mark.parametrize("seed", range(5))
def test_groups_agree_with_a_loop(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 2, 9, 300], 20)
    members, order = rng.permutation(sizes.sum()), rng.permutation(20)[:15]
    parts = np.split(members, sizes.cumsum()[:-1])
    groups, parts = Groups(members, sizes).select(order), [parts[number] for number in order]
    values = rng.integers(0, 3, len(members)) / 7
    assert [each.tolist() for each in groups.split(values)] == [values[x].tolist() for x in parts]
    assert groups.sum(values).tolist() == [values[x].sum() for x in parts]
    assert groups.reduce(np.minimum, values).tolist() == [values[x].min() for x in parts]
    assert groups.find_peaks(values).tolist() == [x[values[x].argmax()] for x in parts]
    several = groups.have_several(groups.numbers, values[groups.members])
    assert several.tolist() == [len(set(values[x])) > 1 for x in parts]
