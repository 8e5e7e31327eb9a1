"""What one model was given on one case."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from segviz.core.consensus import Consensus
from segviz.core.notes import Note
from segviz.io.datasets.annotation_cases import find_picture, select_image
from segviz.io.formats.dicom_folders import holds_slices
from segviz.io.sources import MaskLike, MaskSource, get_folder, make_optional_source, make_source

DEFAULT_MODEL = "prediction"
VOTER = "observer"
"""With a name after it, the role of a mask that votes in a row's consensus."""
CaseKey = tuple[str, str]
"""A model and a case."""


@dataclass(frozen=True)
class CaseInputs:
    """One model on one case. Without a reference or a prediction, the case is unpaired.

    ``notes`` say how the files of the run were paired. If it ``is_observer``, the "model" is a
    person. ``observers`` has the masks of all who drew this case, beside the reference.
    """

    model: str
    case: str
    reference: MaskSource | None
    prediction: MaskSource | None
    image: MaskSource | None = None
    roi: MaskSource | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    is_observer: bool = False
    consensus: Consensus | None = None
    observers: Mapping[str, MaskSource] = field(default_factory=dict)

    @property
    def key(self) -> CaseKey:
        return self.model, self.case

    @property
    def sources(self) -> dict[str, MaskSource]:
        """Those that are given, by the name of their field."""
        return {name: value for name, value in vars(self).items() if isinstance(value, MaskSource)}

    @property
    def voters(self) -> dict[str, MaskSource]:
        """The observers whose masks join the reference in this row. Nobody votes in their own."""
        others = {name: mask for name, mask in self.observers.items() if name != self.model}
        return others if self.consensus else {}

    @property
    def voter_sources(self) -> dict[str, MaskSource]:
        """The same masks, by their role in this row."""
        return {f"{VOTER} {name}": source for name, source in self.voters.items()}

    @property
    def scored_sources(self) -> dict[str, MaskSource]:
        """Those on which a score depends. The image is only a backdrop, except for contours."""
        own = {name: source for name, source in self.sources.items() if name != "image"}
        if self.image and self.reference and self.reference.needs_grid:
            own["image"] = self.image.as_grid()
        return own | self.voter_sources

    def with_own_image(self) -> "CaseInputs":
        """Take the scan in a patient's folder or an annotation's picture, if none was given."""
        for mask in filter(None, () if self.image else (self.reference, self.prediction)):
            folder = get_folder(mask)
            if folder and mask.needs_grid and holds_slices(folder):
                return replace(self, image=mask)
            if (picture := find_picture(mask)) and picture.path not in self._list_mask_paths():
                return replace(self, image=picture)
        return self

    def with_coco_images(self) -> "CaseInputs":
        """Where a mask is a whole COCO file, take this case's image from it."""
        reference = self.reference and select_image(self.reference, self.case, self.prediction)
        prediction = self.prediction and select_image(self.prediction, self.case, reference)
        return replace(self, reference=reference, prediction=prediction)

    def _list_mask_paths(self) -> list[object]:
        return [mask.path for mask in (self.reference, self.prediction) if mask]


def pair_masks(
    reference: MaskLike,
    predictions: MaskLike | Mapping[str, MaskLike],
    image: MaskLike | None = None,
    roi: MaskLike | None = None,
) -> list[CaseInputs]:
    """List one case, for one prediction or for several by model name."""
    truth = make_source(reference, "the reference")
    if not isinstance(predictions, Mapping):
        only = make_source(predictions, "the prediction")
        predictions = {only.stem or DEFAULT_MODEL: only}
    companions = make_optional_source(image, "the image"), make_optional_source(roi, "the roi")
    has_models = len(predictions) > 1
    return [
        CaseInputs(
            str(model),
            truth.stem or "case",
            truth,
            make_source(
                prediction, f"the prediction of {model}" if has_models else "the prediction"
            ),
            *companions,
        )
        .with_coco_images()
        .with_own_image()
        for model, prediction in predictions.items()
    ]
