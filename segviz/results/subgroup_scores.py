"""The part of ``Results`` that answers questions about subgroups."""

from dataclasses import replace

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.messages import Option, word_message
from segviz.formatting.numbers import format_count
from segviz.results.filtered_scores import FilteredScores
from segviz.results.traits import (
    RELATIVE_SIZE,
    STRUCTURE_SIZE,
    find_patient_column,
    find_trait,
    is_size_trait,
)
from segviz.stats import standouts
from segviz.stats.averaging import Averager
from segviz.stats.paired import FEWEST_GROUPS, assign_groups
from segviz.stats.review import ROW
from segviz.stats.staleness import mark_models
from segviz.stats.subgroups import NO_VALUE, divide, parse_edges
from segviz.stats.summary import select_foreground, summarise


class SubgroupScores(FilteredScores):
    @property
    def patient_column(self) -> str | None:
        return find_patient_column(self.traits)

    def assign_subgroups(self, by: str) -> pd.Series:
        """Name the subgroup of each row of ``table``. :meth:`filter` understands these names.

        Parameters
        ----------
        by : str
            One of the ``traits``. More than six distinct numbers are cut at their quartiles.
            ``"age:40,60"`` begins a new range at 40 and at 60.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 2, 2]] * 2, [[1, 2, 0]] * 2)
        >>> results.assign_subgroups("structure_size:3").tolist()
        ['<3', '>=3']
        """
        if not isinstance(by, str):
            raise InputError(Option("by"), f" takes the name of one column, not {by!r}.")
        name, colon, edges = by.rpartition(":")
        if by in self.traits or not colon:
            return divide(find_trait(self.traits, by), self.table["case"])
        return divide(find_trait(self.traits, name), self.table["case"], parse_edges(edges))

    def subgroups(
        self,
        by: str,
        metric: str | None = None,
        *,
        group: str | None = None,
        rows: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """Give one metric's ``score`` per model and subgroup, with its 95% interval.

        The ``statistic`` is the mean of :meth:`summary`. If any score is infinite, it is the median
        in every subgroup.

        Parameters
        ----------
        by : str
            As in :meth:`assign_subgroups`.
        metric : str, optional
            The column of scores. By default, the run's first.
        group : str, optional
            As in :meth:`compare`.
        rows : pandas.DataFrame, optional
            As in :meth:`detection_by_size`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 2, 2]] * 2, [[0, 2, 2]] * 2)
        >>> results.subgroups("structure_size")[["subgroup", "n", "missed", "score"]]
          subgroup  n  missed  score
        0        2  1       1    0.0
        1        4  1       0    1.0
        """
        metric = metric or self.info.leading_metric
        averager = replace(self.info.averager, metrics={metric: self.info.get_metric(metric)})
        table = self._summarise_by(by, self._select_foreground(rows), averager, group)
        statistic = "median" if f"{metric} median" in table else "mean"
        centre = f"{metric} median" if statistic == "median" else metric
        names = {centre: "score", f"{centre} low": "low", f"{centre} high": "high"}
        counts = ["cases", *(["groups"] if "groups" in table else []), "n", "missed", "spurious"]
        table = table.reindex(columns=["model", "subgroup", *counts, *names]).rename(columns=names)
        table = table[table["n"] > 0].assign(statistic=statistic).reset_index(drop=True)
        return self._annotate(table, rows)

    def scan_subgroups(
        self,
        metric: str | None = None,
        *,
        group: str | None = None,
        rows: pd.DataFrame | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Test whether any subgroup of any trait scores worse than the rest of the rows.

        Every subgroup that was tested is listed, with the smallest ``p_adjusted`` first. It
        ``stands_out`` under 0.05, which is corrected for all the subgroups and models.

        Parameters
        ----------
        metric, rows
            As in :meth:`subgroups`.
        group : str, optional
            The column whose cases count as one. By default, ``patient_column`` if there is one.
        seed : int
            The seed of the permutations.

        Examples
        --------
        >>> import segviz as sv
        >>> small, large, nothing = [[1, 0, 0]] * 2, [[1, 1, 0]] * 2, [[0, 0, 0]] * 2
        >>> results = sv.evaluate([small] * 5 + [large] * 5, [nothing] * 5 + [large] * 5)
        >>> results.scan_subgroups()[["by", "subgroup", "score", "rest", "stands_out"]]
                       by subgroup  score  rest  stands_out
        0  structure_size        2    0.0   1.0        True
        1  structure_size        4    1.0   0.0       False
        """
        metric, group = metric or self.info.leading_metric, group or self.patient_column
        judged = self.info.get_metric(metric)
        if not (judged.is_quality and judged.has_direction):
            raise InputError(
                f"{metric} does not say which scores are worse. Choose another metric."
            )
        skipped = {(group or "").casefold()}
        if RELATIVE_SIZE in self.traits:  # among several labels, the size mostly tells the label
            skipped.add(STRUCTURE_SIZE)
        divisions = []
        for name in self.traits.columns:
            if name.casefold() not in skipped:
                division = self.assign_subgroups(name)
                # Only what is spurious has no size, and that it scores badly is no news.
                is_size = name in (STRUCTURE_SIZE, RELATIVE_SIZE)
                divisions.append(division.mask(is_size & (division == NO_VALUE)))
        chosen = assign_groups(self._select_foreground(rows), group)
        scan = standouts.scan_subgroups(chosen, divisions, self.info.averager, metric, seed)
        return self._annotate(scan, rows)

    def check_group(self, group: str | None) -> str:
        """Warn if a ``group`` seems to be meant as ``by``. Otherwise the text is empty.

        Parameters
        ----------
        group : str or None
            As in :meth:`compare`.

        Examples
        --------
        >>> import segviz as sv
        >>> sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]]).check_group("case")
        ''
        """
        rows = assign_groups(self.table, group)
        groups, cases = rows["group"].nunique(), rows["case"].nunique()
        if group is None or groups == cases:
            return ""
        fractional = self.traits.select_dtypes("float").columns
        is_measured = group.casefold() in fractional.map(str.casefold)
        if groups >= FEWEST_GROUPS and not is_measured:
            return ""
        text = (
            f"Counting each {group} once makes {format_count(groups, 'group')} of {cases:,} cases, "
            f"so every test and interval has n = {groups:,} at most"
        )
        if groups < FEWEST_GROUPS:
            text += ", and no comparison can reach p < 0.05"
        advice = f"{text}. For the scores of each {group}, use ", Option("by", group), "."
        return word_message(advice, self._front_end)

    def _select_foreground(self, rows: pd.DataFrame | None) -> pd.DataFrame:
        """Select the same cases and labels for every model. They keep the table's index."""
        models = self._list_models(rows)
        self.info.choose_unit(models)
        shared = pd.MultiIndex.from_frame(self._select_shared(rows))
        table = self.table[pd.MultiIndex.from_frame(self.table[ROW]).isin(shared)]
        return select_foreground(table, self.table)

    def _summarise_by(
        self,
        by: str,
        rows: pd.DataFrame,
        averager: Averager,
        group: str | None,
        *,
        by_label: bool = False,
    ) -> pd.DataFrame:
        grouped = rows.assign(group=assign_groups(rows, group)["group"])
        subgroups = self.assign_subgroups(by)
        if averager.absent_rows and not is_size_trait(str(subgroups.name)):
            grouped = averager.absent_rows.restore(grouped.assign(_subgroup=subgroups))
            subgroups = grouped["_subgroup"]
        table = summarise(grouped, averager, by_label=by_label, subgroups=subgroups)
        if (group or "case") == "case":
            table = table.drop(columns="groups", errors="ignore")
        return mark_models(table, self.changed()) if len(table) else table
