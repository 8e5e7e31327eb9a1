"""Voxels that nobody labelled count in no loss."""

import numpy as np
import pytest

import segviz as sv

LOSSES = [getattr(sv.losses, name) for name in sv.losses.__all__]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("channels", "void"), [(1, 255), (3, -100)])
def test_ignoring_a_column_is_cutting_it_off(loss, channels, void):
    rng = np.random.default_rng(0)
    target = rng.integers(max(channels, 2), size=(2, 6, 9))
    logits = rng.normal(size=(2, channels, 6, 9))
    # Beside a background that is certain, the cut changes no skeleton.
    target[..., -2], logits[..., -2], logits[:, 0, :, -2] = 0, -50, 50 if channels > 1 else -50
    target[..., -1] = void
    expected = loss(target[..., :-1], logits[..., :-1], logits=True)
    assert loss(target, logits, logits=True, ignore=void) == pytest.approx(expected)
    assert loss(np.full_like(target, void), logits, logits=True, ignore=void) == 0
    with pytest.raises(sv.InputError, match="ignore=255"):
        loss(target, logits, logits=True)


def test_ignore_is_the_ignore_index_of_pytorch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    target, logits = torch.randint(3, (2, 6, 9)), torch.randn(2, 3, 6, 9, requires_grad=True)
    target[:, :2] = -100
    ours = sv.losses.cross_entropy(target, logits, logits=True, ignore=-100)
    assert ours.item() == pytest.approx(torch.nn.functional.cross_entropy(logits, target).item())
    sv.losses.dice_cldice_loss(target, logits, logits=True, ignore=-100).backward()
    assert not logits.grad[:, :, :2].any()
    assert logits.grad[:, :, 2:].abs().min() > 0
