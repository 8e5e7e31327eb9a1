"""What a run keeps of one map for its reliability chart."""

from dataclasses import dataclass

from segviz.core.calibration import CalibrationBins
from segviz.core.case import Case
from segviz.core.pair import RegionPair, Status
from segviz.metrics.calibration import OfCalibration
from segviz.scoring.settings import ScoreSettings

_DEFAULT_STEPS = 5  # voxels, since no one length suits both a CT and a micrograph


@dataclass(frozen=True)
class CalibrationSummary:
    """The bins of the whole picture, and of what lies within ``distance`` of the reference.

    A sheared grid has no true distances, and so nothing ``near``.
    """

    whole: CalibrationBins
    near: CalibrationBins | None
    distance: float


def find_near(settings: ScoreSettings) -> float | None:
    """Give the first distance that a column of calibration asks for."""
    own = (x.near for x in settings.metrics.values() if isinstance(x, OfCalibration))
    return next((distance for distance in own if distance is not None), None)


def summarise_calibration(pair: RegionPair, near: float | None) -> CalibrationSummary:
    distance = _DEFAULT_STEPS * min(pair.grid.spacing) if near is None else near
    close = None if pair.grid.is_sheared else pair.bin_probabilities(distance)
    return CalibrationSummary(pair.bin_probabilities(), close, float(distance))


def summarise_labels(
    settings: ScoreSettings, near: float | None, case: Case
) -> dict[int, CalibrationSummary]:
    pairs = map(case.pair, settings.list_labels(case))
    return {
        pair.label: summarise_calibration(pair, near)
        for pair in pairs
        if pair.has_probabilities or (pair.map is None and pair.status is not Status.ABSENT)
    }
