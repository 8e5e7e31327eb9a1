"""All that a run keeps of one model on one case. It is plain data, and holds no array.

The names of the fields are the saved format, so a change to them needs a migration.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from segviz.core.messages import Message
from segviz.core.notes import Note
from segviz.core.pair import Counts, Status
from segviz.core.probability import THRESHOLDS
from segviz.core.segmentation import BACKGROUND, BACKGROUND_NAMES
from segviz.findings.kinds import FindingKind
from segviz.io.datasets.inputs import CaseKey
from segviz.io.match.label_encoding import Interpretation
from segviz.scoring.calibration import CalibrationSummary
from segviz.scoring.object_summary import ObjectSummary
from segviz.scoring.thresholds import MapSummary

VerdictKey = tuple[str, str, str, str]
"""A model, a case, a structure and a reviewer."""
NO_COUNTS = Counts(0, 0, 0, 0)


@dataclass(frozen=True)
class FindingResult:
    """``effect`` is how each score would change if this finding alone were repaired."""

    kind: FindingKind
    text: str
    effect: Mapping[str, float]


@dataclass(frozen=True)
class LabelResult:
    """One row of the table. ``fractions`` hold what pooling adds up, by column."""

    label: int
    name: str
    counts: Counts
    scores: Mapping[str, float]
    tau: float | None = None
    notes: tuple[Note, ...] = ()
    map: MapSummary | None = None
    findings: tuple[FindingResult, ...] = ()
    objects: ObjectSummary | None = None
    fractions: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    calibration: CalibrationSummary | None = None

    @property
    def status(self) -> Status:
        return self.counts.status

    @property
    def is_filler(self) -> bool:
        """Whether the row is there only because other cases have its label."""
        return self.counts is NO_COUNTS

    @property
    def is_background(self) -> bool:
        return self.label == BACKGROUND and self.name in BACKGROUND_NAMES

    def count_at(self, stop: int) -> Counts:
        """Count at one stop of a sweep. A plain mask, such as a blank one, is the same at all."""
        if self.map is None:
            return self.counts
        tp, fp = self.map.tp[stop], self.map.fp[stop]
        return Counts(tp, fp, self.counts.tp + self.counts.fn - tp, self.map.outside - fp)

    def count_at_thresholds(self) -> list[Counts]:
        return list(map(self.count_at, range(len(THRESHOLDS))))


@dataclass(frozen=True)
class CaseResult:
    """A case that could not be scored has an ``error`` and no ``labels``.

    ``fingerprints`` identify the inputs, by role, and ``versions`` the software. A resumed run
    takes a result over only while both are the same.
    """

    model: str
    case: str
    labels: tuple[LabelResult, ...] = ()
    notes: tuple[Note, ...] = ()
    error: Message = ()
    unit: str = ""
    spacing: tuple[float, ...] = ()
    background: Counts | None = None
    is_explained: bool = False
    interpretation: Interpretation = field(default_factory=Interpretation)
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[int, str] | None = None  # as the case has it

    @property
    def key(self) -> CaseKey:
        return self.model, self.case

    def leaves_out(self, label: int) -> bool:
        """Whether a file lists this label, but it was not scored. Its row then says nothing."""
        return label in (self.left_out or ())


class Verdict(NamedTuple):
    """What one reviewer said about one structure, and what was judged.

    ``reference`` and ``prediction`` are the hashes of the masks at the time, and the remaining
    fields describe the row at the time. The counts may be unknown.
    """

    model: str
    case: str
    structure: str
    reviewer: str = ""
    time: str = ""
    verdict: str = ""
    note: str = ""
    reference: str = ""
    prediction: str = ""
    tp: int | None = None
    fp: int | None = None
    fn: int | None = None
    label: int | None = None
    name: str = ""

    @property
    def key(self) -> VerdictKey:
        return self.model, self.case, self.structure, self.reviewer

    @property
    def content(self) -> tuple[str, list[str]]:
        """What was said, but for the white space that a table does not keep."""
        return self.verdict, self.note.split()

    @property
    def is_blank(self) -> bool:
        return not (self.verdict or self.note)
