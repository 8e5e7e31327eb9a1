"""One case kept open, so that changing a setting measures nothing twice."""

import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import product

from segviz.core.case import Case, Image
from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey
from segviz.core.messages import Message
from segviz.core.notes import Note
from segviz.core.progress import Progress
from segviz.findings.explanation import Explanation
from segviz.io.datasets.dataset_json import add_dataset_names
from segviz.io.datasets.inputs import CaseInputs, pair_masks
from segviz.io.label_options import SHARED, format_names
from segviz.io.match.images import place_image, read_image
from segviz.io.match.label_encoding import Interpretation
from segviz.io.options import ReadOptions
from segviz.io.sources import MaskLike, MaskSource, holds_annotations, make_optional_source
from segviz.metrics.base import Metric
from segviz.runs.case_scoring import score_case
from segviz.runs.panels import PanelSources
from segviz.runs.records import CaseResult
from segviz.runs.row_reading import find_threshold, make_reader, read_row
from segviz.scoring.pair import Pair
from segviz.scoring.settings import ScoreSettings
from segviz.scoring.thresholds import Curves, sweep_pair


@dataclass(eq=False)
class OpenCase:
    """A case that has been read. Whatever is measured on its labels is kept.

    An image that does not fit costs the backdrop and not the scores. ``image_error`` says why.
    ``panel`` has the observers of a cohort's case, who are read only when they are looked at.
    """

    case: Case
    inputs: CaseInputs
    read_options: ReadOptions
    image: Image | None = None
    image_error: Message = ()
    panel: PanelSources | None = None
    settled: Interpretation | None = None
    edition: str = field(default_factory=lambda: secrets.token_hex(4))
    _curves: dict[tuple[int, str], dict[float, float]] = field(default_factory=dict)
    _explanation: Explanation | None = None
    _pairs: dict[int, Pair] = field(default_factory=dict)

    @classmethod
    def open(
        cls, reference: MaskLike, prediction: MaskLike, image: MaskLike | None, options: ReadOptions
    ) -> "OpenCase":
        (inputs,) = pair_masks(reference, prediction, image, options.roi)
        options.parse_thresholds().require_models([inputs.model])
        return cls.read(inputs, add_dataset_names([inputs], options))

    @classmethod
    def read(
        cls,
        inputs: CaseInputs,
        options: ReadOptions,
        settled: Interpretation | None = None,
        *,
        with_image: bool = True,
    ) -> "OpenCase":
        """Contours take their grid from the image, even if it is not wanted as a backdrop."""
        options, image = options.for_model(inputs.model), inputs.image if with_image else None
        with ThreadPoolExecutor(1) as pool:
            raster = pool.submit(read_image, image) if image else None
            case = read_row(make_reader(inputs, options), inputs, settled)
        opened = cls(case, inputs, options, settled=settled)
        try:
            opened.image = place_image(raster.result(), case, options) if raster else None
        except InputError as error:
            opened.image_error = "The image is not shown. ", *error.message
        return opened

    @classmethod
    def read_alone(cls, inputs: CaseInputs, options: ReadOptions) -> "OpenCase":
        """Read a cohort's row and its observers under other options than the cohort's."""
        inputs = replace(inputs, roi=make_optional_source(options.roi, "the roi"))
        panel = PanelSources(inputs, {}, options)
        return replace(cls.read(inputs, options), panel=panel)

    @property
    def name(self) -> str:
        return self.inputs.case

    def list_labels_if_needed(self) -> ReadOptions:
        """A cohort shares what its model draws elsewhere, which one case can say only by a list."""
        case, options = self.case, self.read_options
        if options.get_scope() != SHARED or case.prediction.regions.keys() >= set(case.classes):
            return options
        return replace(options, labels=format_names(map(case.name, case.classes)))

    def list_notes(self, settings: ScoreSettings) -> tuple[Note, ...]:
        return *settings.list_notes(self.case), *(self.image.notes if self.image else ())

    def explanation(self, label: int, settings: ScoreSettings) -> Explanation:
        """Only the latest is kept, since each holds a dozen repaired pairs."""
        kept = self._explanation
        matcher = settings.find_object_metric()  # on which the findings on objects depend
        if not kept or (kept.pair.label, kept.score_settings.find_object_metric()) != (
            label,
            matcher,
        ):
            kept = self._explanation = Explanation(self.pair(label), self.case, settings)
        return kept

    def pair(self, label: LabelKey) -> Pair:
        """Return the pair of one label, by its number or its name."""
        if not isinstance(label, int) or label not in self._pairs:
            pair = Pair.of(self.case, label, self.read_options)
            return self._pairs.setdefault(pair.label, pair)
        return self._pairs[label]

    def get_threshold(self, options: ReadOptions) -> float:
        return find_threshold(self.inputs, options)

    def cut(self, threshold: float) -> "OpenCase":
        """Return the case at another threshold of its maps or its detections.

        The curves of a map do not depend on that.
        """
        options = replace(self.read_options, threshold=threshold)
        if self.inputs.prediction and holds_annotations(self.inputs.prediction):
            case = read_row(make_reader(self.inputs, options), self.inputs, self.settled)
            kept = self.image, self.image_error, self.panel, self.settled
            return OpenCase(case, self.inputs, options, *kept)
        case = self.case.cut(threshold)
        cut = OpenCase(
            case,
            self.inputs,
            options,
            self.image,
            self.image_error,
            self.panel,
            _curves=self._curves,
        )
        for label, pair in self._pairs.items():
            if pair.has_threshold:
                cut._pairs[label] = Pair.adopt(pair.cut(threshold), case, options)
        return cut

    def with_image(self, source: MaskSource) -> "OpenCase":
        """Return the case with another backdrop, and all that has been measured."""
        return replace(
            self,
            inputs=replace(self.inputs, image=source),
            image=place_image(read_image(source), self.case, self.read_options),
            image_error=(),
            edition=secrets.token_hex(4),
        )

    def curves(self, label: int, metrics: Sequence[Metric], progress: Progress) -> Curves:
        if wanted := [each for each in metrics if (label, each.spec) not in self._curves]:
            found = sweep_pair(self.pair(label), ScoreSettings.of(wanted), progress=progress)
            self._curves |= {(label, each.spec): found[each.spec] for each in wanted}
        return {each.title: self._curves[label, each.spec] for each in metrics}

    def choose_first_label(self) -> int:
        """The label with most wrong voxels: there is most to see there."""
        counts = {label: self.pair(label).counts for label in self.case.classes or self.case.labels}
        return max(counts, key=lambda label: counts[label].fp + counts[label].fn)

    def score(self, settings: ScoreSettings, progress: Progress) -> CaseResult:
        """Score the case as the pipeline would, from what has been measured already."""
        steps = list(product(settings.list_labels(self.case), settings.metrics.values()))
        for done, (label, metric) in enumerate(steps):
            which = (
                "the background" if self.pair(label).is_background else self.case.describe(label)
            )
            progress(done / len(steps), f"Measuring {metric.title} of {which}")
            settings.score(metric, self.pair(label))
        return score_case(self.inputs.key, self.case, settings, get_pair=self.pair)
