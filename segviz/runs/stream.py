"""Scoring cases as they arrive, when their masks cannot be read a second time.

The pipeline scores a case again if its cohort turns out to read otherwise. Here a case is read as
the cases so far suggest. Where an ordinary later case could overturn that, it is also scored the
other way at once. Any other contradiction is an error.
"""

import pickle
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import product

from isal import isal_zlib

from segviz.core.both import Both
from segviz.core.errors import AmbiguityError, InputError
from segviz.core.messages import Message, Option
from segviz.core.segmentation import BACKGROUND, Coding, Segmentation
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.match.correspondence import Confusion, count_confusion
from segviz.io.match.instances import BINARY
from segviz.io.match.label_encoding import Interpretation, renumber_cases
from segviz.io.match.map_sources import choose_meanings
from segviz.io.match.value_summary import add_sizes
from segviz.io.options import ROLES, ReadOptions
from segviz.io.raster import Raster
from segviz.runs import settling
from segviz.runs.case_scoring import score_case
from segviz.runs.records import CaseResult
from segviz.runs.row_reading import make_reader
from segviz.scoring.settings import ScoreSettings

_FIRST_CASES = 32  # that are not empty; by then a source has shown what kind of masks it holds
_MANY_CLASSES = 4  # from which 0 may be a class
_UNSURE = "unsure"

Outcome = tuple[CaseResult, Confusion | None]
"""A confusion is costly. It is counted along with findings, and to check the order of colours."""


@dataclass(frozen=True)
class Record:
    """One case's results under each of its ``readings``, compressed, since a map's are large."""

    case: str
    readings: tuple[Interpretation, ...]
    packed: bytes

    def unpack(self, settled: Interpretation) -> Outcome:
        if settled not in self.readings:
            raise _make_contradiction_error(self, settled)
        outcomes = pickle.loads(isal_zlib.decompress(self.packed))
        result, confusion = outcomes[self.readings.index(settled)]
        return replace(result, case=self.case, interpretation=settled), confusion


@dataclass
class Stream:
    """The cases of one model. :meth:`score` changes nothing until its records are added."""

    settings: ScoreSettings
    options: ReadOptions
    explains: bool = False
    records: list[Record] = field(default_factory=list)
    _witnesses: list[Record] = field(default_factory=list)  # each was the first to show a feature
    _features: set[object] = field(default_factory=set)
    _sizes: Counter[int] = field(default_factory=Counter)
    _filled_cases: int = 0

    def score(self, batch: Sequence[CaseInputs]) -> list[tuple[Record, CaseResult]]:
        arrivals = [_Arrival(inputs, self.options) for inputs in batch]
        try:  # Settling all cases with every batch would take quadratic time.
            settled = _settle(self._witnesses, arrivals, self.options)
        except InputError:
            settled = _settle(self.records, arrivals, self.options)
        settled = settled[-len(arrivals) :]
        sizes = self._sizes + add_sizes(each.summaries[0] for each in settled)
        scored = []
        for arrival, read in zip(arrivals, settled, strict=True):
            with name_case(arrival.inputs.case):
                scored.append(self._score_readings(arrival, read, sizes))
        return scored

    def add(self, records: Sequence[Record]) -> None:
        for record in records:
            features, reference = set(_list_features(record)), record.readings[0].summaries[0]
            if not features <= self._features:
                self._witnesses.append(record)
            self._features |= features
            self._sizes.update(reference.sizes)
            self._filled_cases += bool(reference.values)
        self.records += records

    def check(self) -> None:
        """Raise an error if the cases contradict each other."""
        _settle(self.records, [], self.options)

    def unpack(self) -> list[Outcome]:
        """Give each case's result under the reading that all cases settle together."""
        settled = _settle(self.records, [], self.options)
        return [record.unpack(read) for record, read in zip(self.records, settled, strict=True)]

    def _score_readings(
        self, arrival: "_Arrival", settled: Interpretation, sizes: Counter[int]
    ) -> tuple[Record, CaseResult]:
        outcomes = self._score_zero_both_ways(arrival, settled, sizes)
        for values in arrival.list_other_values(settled, self._filled_cases < _FIRST_CASES):
            with suppress(InputError):  # which rules that reading out
                (other,) = renumber_cases([arrival.read(values)[1]], self.options)
                outcomes += self._score_zero_both_ways(arrival, other, sizes)
        readings = tuple(result.interpretation for result, _ in outcomes)
        bare = [(replace(x, interpretation=Interpretation()), cells) for x, cells in outcomes]
        packed = isal_zlib.compress(pickle.dumps(bare), 1)
        return Record(arrival.inputs.case, readings, packed), outcomes[0][0]

    def _score_zero_both_ways(
        self, arrival: "_Arrival", read: Interpretation, sizes: Counter[int]
    ) -> list[Outcome]:
        """Whether 0 gets a row depends on its share of all references, which only the end shows."""
        masks, key = arrival.read(read.values)[0], arrival.inputs.key
        is_open = read.zero == _UNSURE or self._may_zero_get_row(masks, sizes)
        read = replace(read, zero="") if is_open else read
        case = arrival.reader.assemble(masks, read)
        result = score_case(key, case, self.settings, explains=self.explains)
        has_colours = any(each.coding is Coding.COLOURS for each in read.summaries)
        confusion = count_confusion(case) if self.explains or has_colours else None
        outcomes = [(replace(result, interpretation=read), confusion)]
        if is_open:
            read = replace(read, zero=_UNSURE)
            unsure = arrival.reader.assemble(masks, read)
            only_zero = replace(unsure, labels=(BACKGROUND,))
            rows = score_case(key, only_zero, self.settings).labels
            rows += tuple(row for row in result.labels if row.label != BACKGROUND)
            notes = unsure.notes + result.notes[len(case.notes) :]
            result = replace(result, labels=rows, notes=notes, interpretation=read)
            outcomes.append((result, confusion))
        return outcomes

    def _may_zero_get_row(self, masks: Both[Segmentation], sizes: Counter[int]) -> bool:
        options = self.options
        is_stated = options.states_background("reference") or options.map_reference
        if masks.reference.grid.ndim != 2 or is_stated or options.parse_labels() is not None:
            return False
        classes = {*sizes, *masks.prediction.regions} - {BACKGROUND}
        is_early = self._filled_cases < _FIRST_CASES
        return is_early or len(classes) >= _MANY_CLASSES or 2 * sizes[0] < sizes.total()


class _Arrival:
    """A case whose masks are still at hand."""

    def __init__(self, inputs: CaseInputs, options: ReadOptions) -> None:
        self.inputs, self.reader = inputs, make_reader(inputs, options)
        self._last = self.reader.read_masks(inputs.prediction)
        self.evidence = self._last[1].evidence

    def read(self, values: Mapping[str, str]) -> tuple[Both[Segmentation], Interpretation]:
        if values != self._last[1].values:
            wanted = Interpretation(values, evidence=self.evidence)
            self._last = self.reader.read_masks(self.inputs.prediction, wanted)
        return self._last

    def list_other_values(self, settled: Interpretation, is_early: bool) -> list[dict[str, str]]:
        """Channels of zeros may be independent, and a lone object may be one of many numbered."""
        summaries, choices = dict(zip(ROLES, self.evidence, strict=True)), []
        channelled = [role for role in ROLES if summaries[role].form == "softmax"]
        has_blank = any(_is_blank(self.inputs.sources[role].read()) for role in channelled)
        for role, summary in summaries.items():
            other = None
            if summary.form == BINARY and is_early:
                other = "labels"
            elif role in channelled and has_blank:
                other = "independent"
            known = settled.values.get(role)
            choices.append([known] if known or not other else [None, other])
        every = (
            {str(x): y for x, y in zip(ROLES, own, strict=True) if y} for own in product(*choices)
        )
        return [values for values in every if values != settled.values]


@contextmanager
def name_case(case: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if f"case {case}" in str(error):
            raise
        raise type(error)(f"Case {case}: ", *error.message) from None


def _is_blank(content: object) -> bool:
    """Whether an array with channels holds nothing, not even a background."""
    return isinstance(content, Raster) and not content.array.any()


def _settle(
    earlier: Sequence[Record], arrivals: Sequence[_Arrival], options: ReadOptions
) -> list[Interpretation]:
    evidence = [x.readings[0].evidence for x in earlier] + [x.evidence for x in arrivals]
    meanings = choose_meanings([x[0] for x in evidence], [x[1] for x in evidence], options)
    reads = []
    for record, values in zip(earlier, meanings, strict=False):
        read = next((each for each in record.readings if each.values == values), None)
        if read is None:
            raise _make_contradiction_error(record, Interpretation(values))
        reads.append(read)
    reads += [x.read(y)[1] for x, y in zip(arrivals, meanings[len(earlier) :], strict=True)]
    for read in reads[len(earlier) :]:
        _confirm_no_ignore_label(read, options)
    settled = renumber_cases(reads, options)
    settling.check_structures({("", str(at)): read for at, read in enumerate(settled)}, options)
    for record, read in zip(earlier, settled, strict=False):
        # The share of 0 may change again, so it is judged only at the end.
        if not any(replace(read, zero=each.zero) == each for each in record.readings):
            raise _make_contradiction_error(record, read)
    return settled


def _confirm_no_ignore_label(read: Interpretation, options: ReadOptions) -> None:
    """nnU-Net marks unlabelled voxels with the first number that its network has no channel for."""
    reference, prediction = read.summaries
    is_stated = options.parse_ignore() is not None or options.map or options.map_reference
    if is_stated or options.protocol or prediction.form != "softmax":
        return
    if (value := max(prediction.values, default=0) + 1) in reference.values:
        raise AmbiguityError(
            f"The reference has the value {value}, for which the prediction has no channel. If it "
            "marks what nobody labelled, give ",
            Option("ignore", str(value)),
            ". If it is a class that the model misses, give ",
            Option("ignore", "none"),
            ".",
        )


def _list_features(record: Record) -> Iterator[object]:
    """List what the rules on values go by, other than shares."""
    for role, summary in zip(ROLES, record.readings[0].evidence, strict=True):
        yield role, summary.coding, summary.form, summary.white, summary.is_flat
        yield role, summary.values[:1], summary.values[-1:] == (255,)
        yield from ((role, value, size > 1) for value, size in summary.sizes.items())
        yield from ((role, *named) for named in summary.names.items())


def _make_contradiction_error(record: Record, settled: Interpretation) -> AmbiguityError:
    remedies = list(settled.options)
    if settled.values and not remedies:
        remedies = [Option("values", ",".join(map("=".join, sorted(settled.values.items()))))]
    advice: Message = ("Say what the values are with ", Option("values"), " or ", Option("ignore"))
    if remedies:
        advice = "Give ", *[part for each in remedies for part in (" and ", each)][1:]
    elif settled.zero == _UNSURE:
        as_background, as_class = Option("background", "0"), Option("background", "none")
        advice = "0 may be a class. If it is, give ", as_class, ". Otherwise give ", as_background
    return AmbiguityError(
        f"Beside the other cases, case {record.case} has to be read differently than it was, and "
        "an Evaluator cannot read it again. ",
        *advice,
        " to a new Evaluator.",
    )
