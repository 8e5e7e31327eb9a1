import pytest

import segviz as sv

REFERENCE, PREDICTION = [[1, 1, 1, 0, 2]] * 2, [[1, 0, 0, 0, 2]] * 2


def test_a_metric_takes_two_masks_with_the_reading_options():
    assert sv.Dice()(REFERENCE, PREDICTION, 1) == sv.Score(0.5)
    assert sv.HD()(REFERENCE, PREDICTION, "a", names={1: "a"}, spacing=2) == sv.Score(4, "mm")
    assert sv.Recall()([[1, 1], [0, 0]], [[0.9, 0.4], [0.1, 0.1]], threshold=0.3).value == 1


def test_several_labels_need_a_choice():
    with pytest.raises(sv.InputError, match=r"labels \[1, 2\]. Choose one with label"):
        sv.Dice()(REFERENCE, PREDICTION)


def test_one_mask_or_a_pair_with_more_is_refused():
    pair = sv.Pair(REFERENCE, PREDICTION, 1)
    for arguments, options in [([REFERENCE], {}), ([pair, PREDICTION], {}), ([pair], {"label": 2})]:
        with pytest.raises(sv.InputError, match="a reference and a prediction, or on a Pair"):
            sv.Dice()(*arguments, **options)
