"""What one model was given on one case."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from segviz.core.consensus import Consensus
from segviz.core.notes import Note
from segviz.io.sources import MaskLike, MaskSource, make_optional_source, make_source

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
        """Those on which a score depends. The image is only a backdrop."""
        own = {name: source for name, source in self.sources.items() if name != "image"}
        return own | self.voter_sources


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
        for model, prediction in predictions.items()
    ]
