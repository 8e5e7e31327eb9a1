"""What a report is about. Every format takes its rows and its statements from here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.progress import Progress, ignore_progress
from segviz.formatting.numbers import format_count, pluralise
from segviz.metrics.base import Metric
from segviz.results import Results
from segviz.results.info import RunInfo
from segviz.stats.averaging import Averager
from segviz.stats.limit_check import LimitCheck
from segviz.stats.paired import FEWEST_GROUPS, assign_groups, name_unit
from segviz.stats.staleness import describe_changes
from segviz.stats.summary import select_models, select_scored
from segviz.stats.tuning import describe_tuning

_USUAL = {"smooth": 0, "missing": "skip"}


@dataclass(frozen=True, eq=False)
class Subject:
    """Some models of a run, in the reader's order, with the metric that leads."""

    results: Results
    group: str | None
    models: list[str]
    metric: str
    table: pd.DataFrame  # these models' scored rows, each with its group
    by: str | None = None  # the trait whose subgroups are shown
    with_images: bool = False
    with_notes: bool = True
    with_robustness: bool = True
    progress: Progress = ignore_progress
    check: LimitCheck | None = None  # of the limits, if there are any

    @classmethod
    def of(
        cls, results: Results, group: str | None, models: Sequence[str] | None, metric: str | None
    ) -> "Subject":
        chosen = results.info.choose_models(models)
        results.info.choose_unit(chosen)  # refuses models whose lengths cannot stand side by side
        if metric:
            results.info.require_ranking(metric)
        metric = metric or results.info.leading_metric
        table = select_models(assign_groups(results.table, group), chosen)
        return cls(results, group, chosen, metric, table)

    @lazy
    def info(self) -> RunInfo:
        """The run's other models may have another unit."""
        return replace(self.results.info, unit=self.results.info.choose_unit(self.models))

    @lazy
    def metrics(self) -> dict[str, Metric]:
        return {self.metric: self.info.metrics[self.metric], **self.info.metrics}

    @lazy
    def averager(self) -> Averager:
        return self.info.averager.among(self.models)

    @lazy
    def shared_rows(self) -> pd.DataFrame:
        return self.averager.coverage.select(self.table)

    @lazy
    def scored_rows(self) -> pd.DataFrame:
        return select_scored(self.shared_rows)

    @property
    def unit(self) -> str:
        """What is resampled and counted once: a case, or such as a patient."""
        return name_unit(self.group)

    @property
    def units(self) -> str:
        return pluralise(self.unit)

    @lazy
    def findings(self) -> pd.DataFrame | None:
        try:
            return self.results.findings
        except InputError:  # they need the masks as they were scored
            return None

    @lazy
    def changed(self) -> list[tuple[str, str]]:
        return [key for key in self.results.changed() if key[0] in self.models]

    @lazy
    def reference(self) -> str:
        return self.info.provenance.name_inputs("reference", self.models)

    @lazy
    def settings(self) -> str:
        return "; ".join(self.info.provenance.list_settings())

    @lazy
    def _short_names(self) -> dict[str, str]:
        return self.info.provenance.shorten_models()

    def shorten(self, text: str) -> str:
        """Shorten the models that are called by a path, in a text that segviz wrote."""
        for path in sorted(self._short_names, key=len, reverse=True):
            text = text.replace(path, self._short_names[path])
        return text

    def count_scored(self, model: str) -> str:
        return f"{self.info.scored_cases[model]:,} of {self.info.listed_cases:,}"

    def count_cases(self, rows: pd.DataFrame) -> str:
        """Such as ``24 cases from 12 patients``."""
        cases = format_count(rows["case"].nunique(), "case")
        if self.unit == "case":
            return cases
        return f"{cases} from {format_count(rows['group'].nunique(), self.unit)}"

    def spell_metric(self, column: str, source: str = "") -> str:
        """Spell out a metric, with its column's head and its source in parentheses."""
        metric, head = self.metrics[column], self.info.name_metric(column, with_unit=False)
        name = f"the {metric.full_name}" if metric.full_name else metric.title
        # “Objects spurious” abbreviates nothing in “the number of spurious objects”.
        is_plain = set(metric.title.lower().split()) <= set(name.lower().split())
        details = "; ".join(filter(None, [column.partition(":")[2] if is_plain else head, source]))
        return f"{name} ({details})" if details else name

    def list_other_settings(self, stated: Collection[str]) -> str:
        """List the settings that a text has not ``stated``, without the usual ones."""
        usual = [name for name, value in _USUAL.items() if self.results.settings.get(name) == value]
        return "; ".join(self.info.provenance.list_settings([*stated, *usual], self.models))

    def describe_inputs(self) -> str:
        voted = ", in a consensus with the observers" if self.info.consensus else ""
        return f"Reference: {self.reference}{voted}. Settings: {self.settings}."

    def describe_few_groups(self) -> str:
        groups, cases = self.scored_rows[["group", "case"]].nunique()
        if groups >= FEWEST_GROUPS or groups == cases:
            return ""
        counted = f"Each {self.unit} counted once, so {cases:,} cases gave only n = {groups}"
        if groups == 1:
            return f"{counted}, which allows neither an interval nor a test."
        tests = ", and no test can reach p < 0.05" if len(self.models) > 1 else ""
        return f"{counted}: the intervals are unreliable{tests}."

    def describe_tuning(self) -> str:
        return self.shorten(describe_tuning(self.info.notes, self.models))

    def describe_changes(self) -> str:
        return self.shorten(describe_changes(self.changed))
