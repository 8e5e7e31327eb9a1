from functools import partial

import numpy as np
import pytest
from scipy import ndimage

import segviz as sv
from segviz.losses import cldice_loss, dice_cldice_loss, dice_loss

SHAPES = [(24, 20), (10, 12, 9)]


def make_field(shape, seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1.5)
    return 1 / (1 + np.exp(-2 * field / field.std()))


def peel_with_scipy(values, iterations):
    """Algorithm 1 of the paper, with its union written as a product."""
    cross, outside = ndimage.generate_binary_structure(values.ndim, 1), 1.0
    for _ in range(iterations + 1):
        eroded = ndimage.grey_erosion(values, footprint=cross, mode="constant", cval=np.inf)
        opened = ndimage.grey_dilation(eroded, size=3, mode="constant", cval=-np.inf)
        outside, values = outside * (1 - np.maximum(values - opened, 0)), eroded
    return 1 - outside


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("iterations", "smooth"), [(0, 0), (3, 1), (10, 0)])
def test_soft_maps_agree_with_grey_morphology(shape, iterations, smooth):
    truth, shares = (make_field(shape, 0) > 0.6).astype(float), make_field(shape, 1)
    ours, theirs = peel_with_scipy(truth, iterations), peel_with_scipy(shares, iterations)
    sensitivity = ((ours * shares).sum() + smooth) / (ours.sum() + smooth)
    precision = ((theirs * truth).sum() + smooth) / (theirs.sum() + smooth)
    expected = 1 - 2 / (1 / sensitivity + 1 / precision)
    assert cldice_loss(truth, shares, iterations=iterations, smooth=smooth) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("smooth", [0, 1])
@pytest.mark.parametrize("seed", range(4))
def test_binary_masks_give_one_minus_the_peeled_metric(shape, smooth, seed):
    first, second = (make_field(shape, 2 * seed + each) > 0.6 for each in (0, 1))
    metric, nothing = sv.ClDice(iterations=10, smooth=smooth), np.zeros(shape, bool)
    for masks in [(first, second), (first, nothing), (nothing, second), (first, ~first)]:
        expected = 1 - metric(*masks).value
        assert cldice_loss(*masks, smooth=smooth) == pytest.approx(expected, abs=1e-6)


def test_classes_and_cases_are_averaged_by_hand():
    # Lines one pixel wide are their own skeletons. The predictions cover 4 and 2 of 4 pixels.
    labels = np.zeros((1, 5, 4), int)
    labels[0, 1], labels[0, 3] = 1, 2
    predicted = labels.copy()
    predicted[0, 3, 2:] = 0
    shares = np.moveaxis(np.eye(3)[predicted], -1, 1)
    assert cldice_loss(labels, shares, average="none") == pytest.approx([0, 1 / 3])
    assert cldice_loss(labels, shares) == pytest.approx(1 / 6)
    assert cldice_loss(labels, shares, average="micro") == pytest.approx(1 / 7)
    as_cases = np.stack([labels == 1, labels == 2]), shares[0, 1:, None]
    assert cldice_loss(*as_cases) == pytest.approx(1 / 6)
    assert cldice_loss(*as_cases, pooled=True) == pytest.approx(1 / 7)
    mixed = 0.75 * dice_loss(labels, shares) + 0.25 / 6
    assert dice_cldice_loss(labels, shares, weight=0.25) == pytest.approx(mixed)


@pytest.mark.parametrize("shape", [(7, 8), (4, 5, 4)])
def test_gradcheck(torch, shape):
    truth = torch.tensor(make_field(shape, 0) > 0.5)
    shares = torch.tensor(make_field(shape, 1), requires_grad=True)
    assert torch.autograd.gradcheck(partial(cldice_loss, truth, iterations=2), [shares])


def test_the_gradient_closes_a_gap(torch):
    truth = torch.zeros(9, 12)
    truth[3:6] = 1
    shares = 0.1 + 0.8 * truth
    shares[:, 6] = 0.1
    cldice_loss(truth, shares.requires_grad_()).backward()
    assert shares.grad[4, 6] < 0


@pytest.mark.parametrize("iterations", [-1, 2.5])
def test_iterations_are_checked(iterations):
    with pytest.raises(sv.InputError, match="whole number"):
        cldice_loss(np.eye(3), np.eye(3), iterations=iterations)
