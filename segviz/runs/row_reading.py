"""Reading one row of a run: a prediction against the reference, or against a consensus."""

from dataclasses import replace

from segviz.core.both import Both
from segviz.core.case import Case
from segviz.core.errors import InputError
from segviz.core.segmentation import Segmentation
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.loading import CaseReader
from segviz.io.match.label_encoding import Interpretation
from segviz.io.options import ReadOptions
from segviz.io.sources import holds_annotations


def make_reader(inputs: CaseInputs, options: ReadOptions) -> CaseReader:
    if inputs.reference is None:
        raise InputError(f"The case {inputs.case} has no reference.")
    return CaseReader(inputs.reference, inputs.roi, options.for_model(inputs.model), inputs.image)


def find_threshold(inputs: CaseInputs, options: ReadOptions) -> float:
    """Give the threshold that one model's options mean here. Its default depends on the file."""
    is_drawn = inputs.prediction and holds_annotations(inputs.prediction)
    return options.parse_least_score() if is_drawn else options.parse_threshold()


def read_row(reader: CaseReader, inputs: CaseInputs, settled: Interpretation | None) -> Case:
    """Read a row as its cohort has ``settled``, or else by itself, which may ask."""
    if not inputs.consensus:
        return reader.read(inputs.prediction, settled)
    masks, read = reader.read_settled(inputs.prediction, settled)
    return assemble_row(reader, inputs, masks, read, settled)[0]


def assemble_row(
    reader: CaseReader,
    inputs: CaseInputs,
    masks: Both[Segmentation],
    read: Interpretation,
    settled: Interpretation | None,
) -> tuple[Case, Interpretation]:
    """Return the case, and its interpretation completed by those of the voters."""
    if not inputs.consensus:
        return reader.assemble(masks, read, may_ask=settled is None), read
    cases, readings, known = {}, {}, settled.voters if settled else {}
    for name, source in inputs.voters.items():
        cases[name], readings[name] = reader.read_observer(source, known.get(name))
    case = reader.assemble_with_consensus(masks, read, cases, inputs.consensus)
    return case, replace(read, voters=readings)
