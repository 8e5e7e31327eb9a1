"""What one model was given on one case."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from segviz.io.file import File, Folder

Input = File | Folder


@dataclass(frozen=True)
class CaseInputs:
    """One model on one case. Without a prediction the case is unpaired."""

    model: str
    case: str
    reference: Input | None
    prediction: Input | None
    image: Input | None = None
    roi: Input | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, str]:
        return self.model, self.case

    @property
    def inputs(self) -> dict[str, Input | None]:
        return {
            "reference": self.reference,
            "prediction": self.prediction,
            "image": self.image,
            "roi": self.roi,
        }
