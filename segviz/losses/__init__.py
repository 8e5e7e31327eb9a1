"""Training losses for NumPy arrays and PyTorch tensors alike. torch is never imported here."""

from segviz.losses.batch import Options as Options
from segviz.losses.centreline import cldice_loss, dice_cldice_loss
from segviz.losses.overlap import (
    cross_entropy,
    cross_entropy_dice_loss,
    dice_loss,
    focal_dice_loss,
    generalised_dice_loss,
    tversky_loss,
)

__all__ = [
    "cldice_loss",
    "cross_entropy",
    "cross_entropy_dice_loss",
    "dice_cldice_loss",
    "dice_loss",
    "focal_dice_loss",
    "generalised_dice_loss",
    "tversky_loss",
]
