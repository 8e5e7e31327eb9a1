import math
import pydoc
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import segviz as sv
from segviz import losses

LOSSES = [getattr(losses, name) for name in losses.__all__]
LOSSES += [partial(losses.focal_dice_loss, gamma=0.75), partial(losses.tversky_loss, alpha=0.7)]
LABELS = np.array([[[0, 1], [1, 2]]])
SHARES = np.array([[[0.6, 0.1, 0.2, 0.1], [0.3, 0.8, 0.4, 0.2], [0.1, 0.1, 0.4, 0.7]]]).reshape(
    1, 3, 2, 2
)
DICE = [2 * 1.2 / (1.7 + 2), 2 * 0.7 / (1.3 + 1)]
ENTROPY = -math.log(0.6 * 0.8 * 0.4 * 0.7) / 4


@pytest.mark.parametrize(
    ("loss", "options", "expected"),
    [
        (losses.dice_loss, {"average": "none"}, [1 - DICE[0], 1 - DICE[1]]),
        (losses.dice_loss, {}, 1 - sum(DICE) / 2),
        (losses.dice_loss, {"average": "micro"}, 1 - 3.8 / 6),
        (losses.dice_loss, {"average": "micro", "smooth": 1}, 1 - 4.8 / 7),
        (losses.dice_loss, {"include_background": True}, 1 - (0.6 + sum(DICE)) / 3),
        (losses.focal_dice_loss, {}, ((1 - DICE[0]) ** 2 + (1 - DICE[1]) ** 2) / 2),
        (losses.tversky_loss, {"alpha": 0.7, "average": "micro"}, 1 - 1.9 / (1.9 + 0.77 + 0.33)),
        (losses.generalised_dice_loss, {}, 1 - (2.4 / 4 + 1.4) / (3.7 / 4 + 2.3)),
        (losses.cross_entropy, {}, ENTROPY),
        (losses.cross_entropy, {"average": "none"}, -np.log([0.6, 0.32**0.5, 0.7])),
        (losses.cross_entropy_dice_loss, {"weight": 0.25}, 0.75 * ENTROPY + 0.25 - sum(DICE) / 8),
    ],
)
def test_by_hand(loss, options, expected):
    one_hot = np.moveaxis(np.eye(3)[LABELS], -1, 1)
    for reference in (LABELS, LABELS[:, None], one_hot):
        assert loss(reference, SHARES, **options) == pytest.approx(expected)
    assert loss(LABELS, np.log(SHARES) + 5, logits=True, **options) == pytest.approx(expected)


def test_a_bare_map_gives_one_minus_the_metric():
    truth, shares = LABELS[0] == 1, SHARES[0, 1]
    assert losses.dice_loss(truth, shares) == pytest.approx(1 - DICE[0])
    assert sv.SoftDice()(sv.Pair(truth, shares)).value == pytest.approx(DICE[0])


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("options", [{}, {"average": "none", "pooled": True}, {"multilabel": True}])
def test_gradients_pass_gradcheck_and_values_equal_numpys(torch, loss, options):
    generator = torch.Generator().manual_seed(0)
    logits = torch.randn(2, 3, 3, 3, dtype=torch.float64, generator=generator, requires_grad=True)
    labels = torch.randint(0, 2, (2, 3, 3), generator=generator)  # class 2 is absent
    for output, is_raw in ((logits, True), (logits.softmax(1).detach().requires_grad_(), False)):
        call = partial(loss, logits=is_raw, **options)
        assert torch.autograd.gradcheck(partial(call, labels), [output])
        assert call(labels, output).detach().numpy() == pytest.approx(
            call(labels.numpy(), output.detach().numpy())
        )


def test_cross_entropy_equals_torchs(torch):
    logits, labels = torch.tensor(SHARES * 300 - 100), torch.tensor(LABELS).flip(1)
    functional = torch.nn.functional
    assert losses.cross_entropy(labels, logits, logits=True) == pytest.approx(
        functional.cross_entropy(logits, labels)
    )
    binary = (labels == 1).double()[:, None]
    assert losses.cross_entropy(binary, logits[:, :1], logits=True) == pytest.approx(
        functional.binary_cross_entropy_with_logits(logits[:, :1], binary)
    )


@pytest.mark.parametrize("loss", LOSSES)
def test_half_precision_does_not_overflow(torch, loss):
    truth, shares = (
        np.ones((1, 1, 600, 600), np.float16),
        np.full((1, 1, 600, 600), 0.75, np.float16),
    )
    expected = loss(truth[..., :2, :2], shares[..., :2, :2].astype(float))
    assert loss(truth, shares) == pytest.approx(expected, rel=1e-4)
    tensor = torch.tensor(shares, requires_grad=True)
    value = loss(torch.tensor(truth), tensor)
    value.backward()
    assert value.item() == pytest.approx(expected, rel=1e-4)
    assert tensor.grad.isfinite().all()


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("filled", [0, 1])
def test_a_perfect_or_empty_prediction_costs_nothing_and_has_a_gradient(torch, loss, filled):
    output = torch.full((1, 1, 2, 2), float(filled), requires_grad=True)
    value = loss(output.detach(), output)
    value.backward()
    assert value.item() == 0
    assert output.grad.isfinite().all()


@pytest.mark.parametrize(
    ("reference", "prediction", "message"),
    [
        (LABELS, SHARES * 9, "logits=True"),
        (LABELS + 1, SHARES, "0 to 2"),
        (LABELS[:, :1], SHARES, "N and C"),
    ],
)
def test_bad_input_is_named(reference, prediction, message):
    with pytest.raises(sv.InputError, match=message):
        losses.dice_loss(reference, prediction)


def test_masked_and_extreme_logits_stay_finite(torch):
    logits = torch.tensor(np.log(SHARES))
    logits[0, 2, 0, 0] = -math.inf
    expected = torch.nn.functional.cross_entropy(logits, torch.tensor(LABELS))
    assert losses.cross_entropy(
        LABELS[..., ::-1].copy()[..., ::-1], logits, logits=True
    ) == pytest.approx(expected)
    faint = torch.full((1, 1, 8, 8), -95.0, requires_grad=True)
    losses.dice_loss(np.zeros((1, 8, 8)), faint, logits=True).backward()
    assert faint.grad.isfinite().all()


def test_an_empty_prediction_of_an_absent_class_is_still_pushed_down(torch):
    output = torch.zeros((2, 2), requires_grad=True)
    losses.tversky_loss(np.zeros((2, 2)), output, alpha=0.25).backward()
    assert output.grad.tolist() == [[0.75, 0.75], [0.75, 0.75]]  # the weight of a false positive


def test_the_prediction_decides_the_kind_of_result(torch):
    expected = pytest.approx(1 - sum(DICE) / 2)
    for reference in (LABELS, LABELS.tolist(), torch.tensor(LABELS)):
        assert losses.dice_loss(reference, torch.tensor(SHARES)).item() == expected
        from_lists = losses.dice_loss(reference, SHARES.tolist())
        assert isinstance(from_lists, np.floating)
        assert from_lists == expected


@pytest.mark.parametrize("name", losses.__all__)
def test_help_shows_the_shared_options(name):
    text = pydoc.render_doc(getattr(losses, name))
    for parameter in ("reference", "prediction", *losses.Options.__annotations__):
        assert f"{parameter} : " in text


def test_a_loss_of_arrays_does_not_import_torch():
    script = "import sys, segviz; segviz.losses.dice_loss([[1]], [[1]]); print(*sys.modules)"
    assert "torch" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
