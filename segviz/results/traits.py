"""The traits by which rows fall into subgroups: the manifest's columns, and what segviz knows."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.io.datasets.manifest import BLANKS
from segviz.results.cases import tabulate_cases
from segviz.runs.plan import RunPlan
from segviz.runs.records import CaseResult

STRUCTURE_SIZE, RELATIVE_SIZE = "structure_size", "relative_size"
SLICE_THICKNESS, PIXEL_SPACING = "slice_thickness", "pixel_spacing"
OWN_TRAITS = STRUCTURE_SIZE, RELATIVE_SIZE, SLICE_THICKNESS, PIXEL_SPACING
_PATIENT = re.compile(r"(?i)(patient|subject|participant)[ _-]?(id)?")


def tabulate_traits(
    places: pd.DataFrame, plan: RunPlan, results: Sequence[CaseResult]
) -> pd.DataFrame:
    """Give the traits of each place, which has a ``case`` and may have a ``label``.

    A trait is the same for every model. The manifest's column wins over one of segviz's own.
    """
    listed = tabulate_cases(plan, with_files=False).set_index("case")
    traits = listed.reindex(places["case"]).set_axis(places.index)
    # Lengths in two units cannot share a range, so those in pixels give way.
    scored = [result for result in results if not result.error]
    scored = [result for result in scored if result.unit != "px"] or scored
    scored = [result for result in scored if result.unit == scored[0].unit]
    # Under a consensus, each observer has a reference of their own, which no model was held to.
    of_models = [x for x in scored if not (plan.consensus and x.model in plan.observers)]
    known = _tabulate_sizes(places, of_models or scored) | _tabulate_spacings(places, scored)
    taken = {str(name).casefold() for name in traits}
    return traits.assign(**{x: own for x, own in known.items() if x not in taken and own.count()})


def find_trait(traits: pd.DataFrame, name: str) -> pd.Series:
    spellings = [name, *(x for x in traits.columns if x.casefold() == name.casefold())]
    if (column := next((x for x in spellings if x in traits), None)) is None:
        raise InputError(
            f"There is no column {name!r}. This run has {', '.join(traits.columns) or 'none'}. "
            "More come from a table given with ",
            Option("manifest"),
            ".",
        )
    return traits[column]


def is_size_trait(name: str) -> bool:
    """A size belongs to one structure of a case, and every other trait to the whole case."""
    return name.casefold() in (STRUCTURE_SIZE, RELATIVE_SIZE)


def find_patient_column(traits: pd.DataFrame) -> str | None:
    """Find a column that is named for the patient, and that is filled for every case."""
    for name in filter(_PATIENT.fullmatch, traits.columns):
        if not traits[name].astype("str").fillna("").str.lower().isin(BLANKS).any():
            return name
    return None


def _tabulate_sizes(places: pd.DataFrame, scored: Sequence[CaseResult]) -> dict[str, pd.Series]:
    """A structure that the reference lacks has no size. Several references give their mean."""
    measured = defaultdict(list)
    for result in scored:
        for row in result.labels:
            if (voxels := row.counts.tp + row.counts.fn) and not row.is_background:
                measured[result.case, row.label].append(voxels * math.prod(result.spacing))
    known = {key: _round(fmean(own), 7) for key, own in measured.items()}
    keys = zip(places["case"].tolist(), places["label"].tolist(), strict=True)
    sizes = pd.Series([known.get(key, math.nan) for key in keys], places.index, float)
    medians = (
        pd.Series(list(known.values()), [x for _, x in known], float).groupby(level=0).median()
    )
    if len(medians) < 2:
        return {STRUCTURE_SIZE: sizes}
    relative = sizes / places["label"].map(medians).astype(float)
    return {STRUCTURE_SIZE: sizes, RELATIVE_SIZE: relative.round(4)}


def _tabulate_spacings(places: pd.DataFrame, scored: Sequence[CaseResult]) -> dict[str, pd.Series]:
    """The slices lie along the axis whose spacing is most unlike the other two."""
    thicknesses, pixels = {}, {}
    for result in scored:
        if result.unit != "px" and result.spacing:
            steps = sorted(_round(step, 4) for step in result.spacing)
            if len(steps) == 3:
                is_finest = steps[1] - steps[0] > steps[2] - steps[1]
                thicknesses[result.case] = steps.pop(0 if is_finest else 2)
            pixels[result.case] = steps[0]
    columns = {SLICE_THICKNESS: thicknesses, PIXEL_SPACING: pixels}
    return {name: places["case"].map(own).astype(float) for name, own in columns.items()}


def _round(value: float, digits: int) -> float:
    """A header holds 0.7 as 0.699999988, and each scanner in its own way."""
    return float(f"{value:.{digits}g}")
