"""What a run holds, for whoever has to lay it out."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from segviz.core.consensus import Consensus
from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey, make_structure_key, parse_label
from segviz.core.messages import Message, Option
from segviz.core.model_thresholds import ModelThresholds
from segviz.core.notes import Note, NoteCode
from segviz.core.roster import StructureCount
from segviz.core.segmentation import Coding
from segviz.formatting.numbers import format_score
from segviz.metrics.base import Metric
from segviz.metrics.objects import ObjectF1
from segviz.metrics.tolerance import Tolerances
from segviz.results.provenance import Provenance
from segviz.results.tabulation import name_manifest_columns, tabulate_pooled_counts
from segviz.runs.plan import RunPlan
from segviz.runs.records import CaseResult
from segviz.stats.absent_rows import AbsentRows
from segviz.stats.averaging import Averager
from segviz.stats.coverage import Coverage
from segviz.stats.review import find_object_score


@dataclass(frozen=True)
class RunInfo:
    """What a run holds, as ``Results.info`` gives it.

    Attributes
    ----------
    models : list of str
        The models' names.
    observers : list of str
        The names of the predictions that are people's. They are not among the models.
    consensus : str or None
        How the observers' masks were combined into the reference, if they were.
    metrics : dict
        The metric behind each column of scores.
    unit : str
        The unit of every length, or a text such as ``mm or px`` if the models differ in it.
    dimensions : list of int
        Whether the masks have 2 axes, 3 axes, or some of each.
    manifest_columns : list of str
        The columns that a manifest added to the table.
    has_maps, has_roi : bool
        Whether any prediction is a probability map, and whether any case has a region of interest.
    has_objects : bool
        Whether any column is a metric of objects.
    object_metric : Metric
        The metric whose matching the table of objects shows: the first such column, or object F1.
    has_instances : bool
        Whether the numbers in the masks are objects.
    has_own_numbers : bool
        Whether segviz made up the labels' numbers, because the files have only names.
    notes : tuple
        Each note on how the cases were read, as data: it has a ``code`` and its ``facts``.
    read_options : dict
        For each model, the options under which one case alone is read as it was in the run.
    structures : StructureCount or None
        Where the files list structures: how many are ``scored``, and the names of those that are
        ``left_out``. As text, it reads like ``12 of 31 structures``.

    Examples
    --------
    >>> import segviz as sv
    >>> info = sv.score([[0, 1], [1, 1]], [[0.2, 0.9], [0.4, 0.8]], ["dice", "hd95"]).info
    >>> list(info.metrics), info.unit, info.has_maps
    (['dice', 'hd95'], 'px', True)
    >>> [str(note.code) for note in info.notes]
    ['probability_map', 'threshold']
    """

    models: list[str]
    observers: list[str]
    consensus: Consensus | None
    metrics: Mapping[str, Metric]
    unit: str
    dimensions: list[int]
    manifest_columns: list[str]
    has_maps: bool
    has_roi: bool
    has_objects: bool
    object_metric: Metric
    has_instances: bool
    has_own_numbers: bool
    notes: tuple[Note, ...]
    errors: tuple[Message, ...]  # of the cases that failed
    read_options: Mapping[str, tuple[Option, ...]]  # by model: what reads one case as in the run
    scored_cases: Mapping[str, int]
    listed_cases: int  # those with a reference, whichever models have a prediction for them
    units: Mapping[str, str]  # of each model that has scores
    averager: Averager = field(repr=False, compare=False)
    provenance: Provenance = field(repr=False, compare=False)
    thresholds: ModelThresholds
    note_codes: Mapping[str, set[NoteCode]]  # by model, but for the notes on the reference
    structures: StructureCount | None
    label_names: Mapping[int, str] = field(repr=False)

    @classmethod
    def of(cls, plan: RunPlan, results: Sequence[CaseResult], *, is_sparse: bool) -> "RunInfo":
        scored = [result for result in results if not result.error]
        units = {result.model: result.unit for result in scored}
        note_codes: dict[str, set[NoteCode]] = {model: set() for model in units}
        for result in scored:
            note_codes[result.model].update(x.code for x in result.notes if x.role != "reference")
        return cls(
            [model for model in plan.by_model if model not in plan.observers],
            plan.observers,
            plan.consensus,
            plan.score_settings.metrics,
            " or ".join(sorted(set(units.values()))) or "px",
            sorted({len(result.spacing) for result in scored}),
            list(name_manifest_columns(plan).values()),
            any(row.map for result in scored for row in result.labels),
            any(each.roi for each in plan.inputs) or plan.read_options.roi is not None,
            plan.score_settings.find_object_metric() is not None,
            plan.score_settings.find_object_metric() or ObjectF1(),
            bool(plan.read_options.instances),
            any(
                x.coding is Coding.STRUCTURES
                for each in scored
                for x in each.interpretation.summaries
            ),
            tuple(dict.fromkeys(note for result in scored for note in result.notes)),
            tuple(result.error for result in results if result.error),
            {result.model: result.interpretation.options for result in scored},
            Counter(result.model for result in scored),
            len({each.case for each in plan.inputs if each.reference}),
            units,
            Averager(
                plan.score_settings.average,
                plan.score_settings.metrics,
                partial(tabulate_pooled_counts, scored),
                Coverage.of_results(scored).set_apart(plan.observers),
                AbsentRows(scored if is_sparse else ()),
            ),
            Provenance(plan, results),
            plan.read_options.parse_thresholds(),
            note_codes,
            _count_structures([x for x in scored if x.model not in plan.observers] or scored),
            {row.label: row.name for result in scored for row in result.labels if row.name},
        )

    @property
    def segmenters(self) -> list[str]:
        """All who have rows in the table: the models, and then the observers."""
        return [*self.models, *self.observers]

    @property
    def size_unit(self) -> str:
        return f"{self.unit}³" if 3 in self.dimensions else f"{self.unit}²"

    @property
    def quality_metrics(self) -> dict[str, Metric]:
        """Those by which models may be compared."""
        return {column: metric for column, metric in self.metrics.items() if metric.is_quality}

    @property
    def ranking_columns(self) -> list[str]:
        """Those by which rows may be put worst first. A volume serves only if nothing else can."""
        return [x for x, metric in self.metrics.items() if not metric.is_size] or list(self.metrics)

    @property
    def leading_metric(self) -> str:
        """The column by which rows are judged at first. Dice cannot see that instances merge."""
        of_objects = find_object_score(self.metrics) if self.has_instances else None
        return of_objects or self.ranking_columns[0]

    @property
    def is_comparable(self) -> bool:
        return len(self.models) > 1 and bool(self.scored_cases and self.quality_metrics)

    @property
    def has_one_unit(self) -> bool:
        return len(set(self.units.values())) < 2

    def choose_unit(self, models: Sequence[str]) -> str:
        """Give the unit of these models, and refuse to set lengths in two units side by side."""
        units = {self.units[model]: model for model in models if model in self.units}
        if len(units) > 1:
            which = " and ".join(f"{model} is in {unit}" for unit, model in units.items())
            raise InputError(
                f"{which}, so they cannot be compared. Choose models with one unit, or score "
                "them all with ",
                Option("spacing"),
                ".",
            )
        return next(iter(units), self.unit)

    def choose_models(self, models: Sequence[str] | None) -> list[str]:
        """Check a choice of models. None stands for every model, or without any, the observers."""
        named = [models] if isinstance(models, str) else models
        chosen = list(dict.fromkeys(named or self.models or self.observers))
        if unknown := [model for model in chosen if model not in self.segmenters]:
            known = ", ".join(self.segmenters)
            raise InputError(f"{unknown[0]!r} is no model. This run has {known}.")
        return chosen

    def get_metric(self, column: str) -> Metric:
        if column not in self.metrics:
            raise InputError(f"{column!r} was not scored. Choose from {', '.join(self.metrics)}.")
        return self.metrics[column]

    def require_ranking(self, column: str) -> None:
        if self.get_metric(column).is_size:
            raise InputError(
                f"{column} describes a mask, so no row is better or worse by it. To rank by size, "
                "score volume_error and choose that."
            )

    def name_metric(self, column: str, *, with_unit: bool = True) -> str:
        """Give a column's title, such as ``HD95 convention=monai (mm)``."""
        metric, (_, _, parameters) = self.get_metric(column), column.partition(":")
        title = f"{metric.title} {parameters}" if parameters else metric.title
        unit = metric.choose_unit(self.unit, self.size_unit)
        return f"{title} ({unit})" if with_unit and unit else title

    def format_score(self, column: str, score: float) -> str:
        """A count is a whole number."""
        return f"{score:,.0f}" if self.get_metric(column).is_whole else format_score(score)

    def format_taus(self, taus: Mapping[int, float]) -> str:
        """Write tolerances as they are typed. Numbers that segviz made up differ between runs."""
        names = self.label_names if self.has_own_numbers else {}
        uses = Counter(map(make_structure_key, names.values()))
        keys: dict[int, LabelKey] = {
            label: name
            for label, name in names.items()
            if uses[make_structure_key(name)] == 1 and parse_label(name) == name
        }
        by_key = {keys.get(label, label): tau for label, tau in taus.items()}
        return str(Tolerances(by_label=by_key)).replace(", ", ",")

    def round_counts(self, table: pd.DataFrame) -> pd.DataFrame:
        """Make the table's counts whole numbers, for people to read. A miss may be infinite."""

        def round_all(scores: "pd.Series[float]") -> "pd.Series[Any]":
            whole = [round(x) if math.isfinite(x) else x for x in scores]
            return pd.Series(whole, scores.index, object)

        return table.assign(
            **{x: round_all(table[x]) for x, metric in self.metrics.items() if metric.is_whole}
        )

    def drop_own_numbers(self, table: pd.DataFrame) -> pd.DataFrame:
        """Leave out the labels' numbers where segviz made them up, for people to read."""
        if not (self.has_own_numbers and {"label", "name"} <= {*table}):
            return table
        is_told_apart = table["name"].ne("") | table["label"].isna()
        return table.drop(columns="label") if is_told_apart.all() else table

    def describe_coverage(self, model: str, among: Sequence[str] | None = None) -> str:
        """Say how many of the cases are in a model's means, such as ``52 of 55``."""
        coverage = self.averager.coverage.among(
            among or (self.observers if model in self.observers else self.models)
        )
        return f"{coverage.count_shared(model):,} of {self.listed_cases:,}"


def _count_structures(results: Sequence[CaseResult]) -> StructureCount | None:
    """A structure is scored if it has a row in any case."""
    if all(result.left_out is None for result in results):
        return None
    scored = {
        row.label
        for result in results
        for row in result.labels
        if not (row.is_background or result.leaves_out(row.label))
    }
    names = {x: name for result in results for x, name in (result.left_out or {}).items()}
    return StructureCount(len(scored), tuple(names[x] for x in sorted(names.keys() - scored)))
