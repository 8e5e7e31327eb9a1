"""One case kept open, so that changing a setting measures nothing twice."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from segviz.analysis.results import Results, Scored
from segviz.analysis.scoring import Scoring
from segviz.core.case import Case, Image
from segviz.core.pair import RegionPair
from segviz.core.segmentation import BACKGROUND, Note
from segviz.io.images import load_image
from segviz.io.loading import load_case
from segviz.io.options import Reading
from segviz.io.sources import Source, short_name

Progress = Callable[[float, str], Any]


@dataclass(eq=False)
class Inspection:
    case: Case
    reading: Reading
    image: Image | None = None
    name: str = "case"
    model: str = "prediction"
    _pairs: dict[int, RegionPair] = field(default_factory=dict)

    @classmethod
    def open(
        cls, reference: Source, prediction: Source, image: Source | None, reading: Reading
    ) -> "Inspection":
        case = load_case(reference, prediction, reading)
        return cls(
            case,
            reading,
            None if image is None else load_image(image, case, reading),
            short_name(reference, "case"),
            short_name(prediction, "prediction"),
        )

    def notes(self, scoring: Scoring) -> tuple[Note, ...]:
        return (*scoring.notes(self.case), *(self.image.notes if self.image else ()))

    def pair(self, label: int) -> RegionPair:
        if label not in self._pairs:
            self._pairs.setdefault(label, self.case.pair(label))
        return self._pairs[label]

    def opening_label(self) -> int:
        """The label with most wrong voxels: there is most to see there."""
        counts = {label: self.pair(label).counts for label in self.case.labels}
        return max(counts, key=lambda label: counts[label].fp + counts[label].fn)

    def results(self, scoring: Scoring, progress: Progress) -> Results:
        """The table that :func:`segviz.score` gives for the same settings."""
        labels = scoring.labels(self.case)
        rows = []
        for done, label in enumerate(labels):
            pair = self.pair(label)
            for step, metric in enumerate(scoring.metrics.values()):
                which = "the background" if label == BACKGROUND else f"label {label}"
                share = (done + step / len(scoring.metrics)) / len(labels)
                progress(share, f"Measuring {metric.title} of {which}")
                scoring.score(metric, pair)
            rows.append(scoring.row(pair))
        scored = Scored(self.model, self.name, rows, scoring.notes(self.case))
        return Results.of([scored], scoring.settings | self.reading.settings)
