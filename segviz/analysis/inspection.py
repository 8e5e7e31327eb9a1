"""One case kept open, so that changing a setting measures nothing twice."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from segviz.analysis.results import Results, Scored
from segviz.analysis.scoring import Scoring
from segviz.core.case import Case, Image
from segviz.core.pair import RegionPair
from segviz.core.segmentation import Note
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

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.case.notes, *(self.image.notes if self.image else ()))

    def pair(self, label: int) -> RegionPair:
        if label not in self._pairs:
            self._pairs.setdefault(label, self.case.pair(label))
        return self._pairs[label]

    def results(self, scoring: Scoring, progress: Progress | None = None) -> Results:
        """The table that :func:`segviz.score` gives for the same settings."""
        labels = scoring.labels(self.case)
        rows = []
        for done, label in enumerate(labels):
            if progress:
                progress(done / len(labels), f"Scoring label {done + 1} of {len(labels)}")
            rows.append(scoring.row(self.pair(label)))
        scored = Scored(self.model, self.name, rows, self.case.notes)
        return Results.of([scored], scoring.settings | self.reading.settings)

    def measure(self, label: int, scoring: Scoring, columns: Iterable[str], progress: Progress) -> None:
        """Take one label's evidence metric by metric, for labels that are slow."""
        metrics = [scoring.metrics[column] for column in columns]
        for done, metric in enumerate(metrics):
            progress(done / len(metrics), f"Measuring {metric.title}")
            scoring.score(metric, self.pair(label))
