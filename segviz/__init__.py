"""See why a segmentation scores what it does."""

from segviz import losses, report
from segviz.api import Pair, confusion, evaluate, explain, score, sweep
from segviz.core.errors import InputError
from segviz.core.grid import Grid
from segviz.core.segmentation import Segmentation
from segviz.io.loading import load
from segviz.metrics.base import Metric, Score
from segviz.metrics.boundary import ASSD, HD, HD95, SurfaceDice
from segviz.metrics.localisation import Hit, PeakHit, PredictedArea
from segviz.metrics.overlap import MCC, Dice, IoU, Precision, Recall, Tversky, VolumeError
from segviz.metrics.soft import AUC, AveragePrecision, SoftDice, SoftIoU
from segviz.metrics.topology import BettiError, ClDice, ObjectF1
from segviz.results.results import Results
from segviz.viz.figures import plot

__version__ = "0.1.0"
__all__ = [
    "ASSD",
    "AUC",
    "HD",
    "HD95",
    "MCC",
    "AveragePrecision",
    "BettiError",
    "ClDice",
    "Dice",
    "Grid",
    "Hit",
    "InputError",
    "IoU",
    "Metric",
    "ObjectF1",
    "Pair",
    "PeakHit",
    "Precision",
    "PredictedArea",
    "Recall",
    "Results",
    "Score",
    "Segmentation",
    "SoftDice",
    "SoftIoU",
    "SurfaceDice",
    "Tversky",
    "VolumeError",
    "confusion",
    "evaluate",
    "explain",
    "load",
    "losses",
    "plot",
    "report",
    "score",
    "sweep",
]
