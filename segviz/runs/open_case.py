"""One case kept open, so that changing a setting measures nothing twice."""

import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

from segviz.core.case import Case, Image
from segviz.core.errors import InputError
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import RegionPair
from segviz.core.progress import Progress
from segviz.core.segmentation import BACKGROUND
from segviz.findings.explanation import Explanation
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.loading import load_case
from segviz.io.match.images import place_image, read_image
from segviz.io.options import ReadOptions
from segviz.io.sources import Source, short_name
from segviz.metrics.base import Metric
from segviz.results.results import Results
from segviz.runs.plan import RunPlan, Task
from segviz.runs.records import CaseResult
from segviz.scoring.settings import ScoreSettings
from segviz.scoring.thresholds import Curves, sweep_pair


@dataclass(eq=False)
class OpenCase:
    case: Case
    read_options: ReadOptions
    image: Image | None = None
    name: str = "case"
    model: str = "prediction"
    image_problem: str = ""
    edition: str = field(default_factory=lambda: secrets.token_hex(4))
    _curves: dict[tuple[int, Metric], dict[float, float]] = field(default_factory=dict)
    _explanation: Explanation | None = None
    _pairs: dict[int, RegionPair] = field(default_factory=dict)

    @classmethod
    def open(
        cls, reference: Source, prediction: Source, image: Source | None, options: ReadOptions
    ) -> "OpenCase":
        names = short_name(reference, "case"), short_name(prediction, "prediction")
        return cls._of(partial(load_case, reference, prediction, options), image, options, *names)

    @classmethod
    def of_task(cls, task: Task, *, with_image: bool = True) -> "OpenCase":
        """A case of a cohort, read as it was for the table."""
        image = task.entry.image if with_image else None
        return cls._of(task.open, image, task.read_options, task.entry.case, task.entry.model)

    @classmethod
    def _of(
        cls,
        load: Callable[[], Case],
        image: Source | None,
        options: ReadOptions,
        name: str,
        model: str,
    ) -> "OpenCase":
        """An image that does not fit costs the backdrop, not the scores."""
        if image is None:
            return cls(load(), options, None, name, model)
        with ThreadPoolExecutor(1) as pool:
            raster, case = pool.submit(read_image, image), load()
        try:
            return cls(case, options, place_image(raster.result(), case, options), name, model)
        except InputError as error:
            return cls(case, options, None, name, model, f"The image is not shown. {error}")

    def list_notes(self, settings: ScoreSettings) -> tuple[Note, ...]:
        on_image = (
            self.image.notes
            if self.image
            else [Note(NoteCode.TEXT, {"text": self.image_problem}) for _ in self.image_problem[:1]]
        )
        return (*settings.list_notes(self.case), *on_image)

    def explanation(self, label: int, settings: ScoreSettings) -> Explanation:
        """Only the latest is kept, since each holds a dozen repaired pairs."""
        kept = self._explanation
        if kept is None or kept.pair.label != label:
            kept = self._explanation = Explanation(self.pair(label), self.case, settings)
        return kept

    def pair(self, label: int) -> RegionPair:
        if label not in self._pairs:
            self._pairs.setdefault(label, self.case.pair(label))
        return self._pairs[label]

    def cut(self, threshold: float) -> "OpenCase":
        """The case at another threshold of its maps. What does not depend on that is kept."""
        cut = OpenCase(
            self.case.cut(threshold),
            replace(self.read_options, threshold=threshold),
            self.image,
            self.name,
            self.model,
            self.image_problem,
            _curves=self._curves,
        )
        cut._pairs = {
            label: pair.cut(threshold) for label, pair in self._pairs.items() if pair.has_threshold
        }
        return cut

    def curves(self, label: int, metrics: Sequence[Metric], progress: Progress) -> Curves:
        if wanted := [each for each in metrics if (label, each) not in self._curves]:
            found = sweep_pair(self.pair(label), ScoreSettings.of(wanted), progress=progress)
            self._curves |= {(label, each): found[each.spec] for each in wanted}
        return {each.title: self._curves[label, each] for each in metrics}

    def choose_first_label(self) -> int:
        """The label with most wrong voxels: there is most to see there."""
        counts = {label: self.pair(label).counts for label in self.case.labels}
        return max(counts, key=lambda label: counts[label].fp + counts[label].fn)

    def results(self, settings: ScoreSettings, progress: Progress) -> Results:
        """The table that :func:`segviz.score` gives for the same settings."""
        labels = settings.labels(self.case)
        for done, label in enumerate(labels):
            for step, metric in enumerate(settings.metrics.values()):
                which = "the background" if label == BACKGROUND else f"label {label}"
                progress(
                    (done + step / len(settings.metrics)) / len(labels),
                    f"Measuring {metric.title} of {which}",
                )
                settings.score(metric, self.pair(label))
        record = CaseResult.of(self.model, self.name, self.case, settings, pairs=self.pair)
        return Results(
            RunPlan([CaseInputs(*record.key, None, None)], settings, self.read_options), [record]
        )
