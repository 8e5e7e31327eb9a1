"""The questions that can be asked of a run."""

import copy
import html
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.messages import FrontEnd
from segviz.core.progress import Progress, ignore_progress
from segviz.formatting import tables
from segviz.formatting.text import list_first
from segviz.io.datasets.roles import assign_roles, check_observers
from segviz.results import tabulation
from segviz.results.calibration_scores import CalibrationScores
from segviz.results.cases import tabulate_cases
from segviz.results.confusion_scores import ConfusionScores
from segviz.results.limit_scores import LimitScores
from segviz.results.observer_scores import ObserverScores
from segviz.results.run_notes import list_run_notes
from segviz.results.subgroup_scores import SubgroupScores
from segviz.results.threshold_scores import ThresholdScores
from segviz.runs.case_scoring import explain_labels
from segviz.runs.open_case import OpenCase
from segviz.runs.panels import list_panels
from segviz.runs.pipeline import Pipeline
from segviz.runs.plan import get_versions
from segviz.runs.settling import number_structures
from segviz.runs.store import Store
from segviz.runs.verdicts import Verdicts
from segviz.scoring.average import Average
from segviz.stats import pooling, review, robustness
from segviz.stats.comparison import Comparison
from segviz.stats.staleness import describe_changes, mark_comparison
from segviz.stats.subgroup_comparison import compare_in_subgroups
from segviz.stats.summary import has_class_zero, select_models, summarise
from segviz.stats.tuning import find_tuned


class Results(
    SubgroupScores, ConfusionScores, CalibrationScores, ThresholdScores, ObserverScores, LimitScores
):
    """Scores per model, case and label. :func:`score` and :func:`evaluate` return this.

    Attributes
    ----------
    table : pandas.DataFrame
        One row per model, case and label. A case that failed has one row in all.
    cases : pandas.DataFrame
        One row per case, with the files that were paired and the columns of the manifest. A
        column of numbers has a numeric type. A column that differs between models, as the
        prediction does, stands once per model.
    traits : pandas.DataFrame
        What subgroups are made of, for each row of ``table``: the typed columns of the manifest,
        ``structure_size``, ``relative_size``, ``slice_thickness`` and ``pixel_spacing``.
    patient_column : str or None
        The manifest's column that is named patient, subject or participant, if no cell is blank.
    counts : pandas.DataFrame
        The voxel counts ``tp``, ``fp`` and ``fn`` of each row and of each case's background, with
        the ``size`` of the reference.
    findings : pandas.DataFrame
        One row per finding, with what repairing it does to each metric. It is made on first use.
    objects : pandas.DataFrame
        One row per object of either mask, as the first metric of objects matched them. ``outcome``
        is matched, missed, spurious or left out, and ``split`` and ``merged`` come on top of that.
        ``partner`` is its match, or else the object that it overlaps best, with their ``iou``.
        ``size`` is in the masks' unit, and ``position`` is its centre.
    verdicts : pandas.DataFrame
        One row per verdict and reviewer, read afresh each time. ``outdated`` says that the masks
        have changed since, and ``given_for`` names the model on which the verdict was given.
    unpaired : pandas.DataFrame
        The cases that lack a reference or a prediction.
    limits : list of str
        The limits that the run remembers, as they would be typed. See :meth:`set_limits`.
    notes : tuple of str
        The notes on the whole run, and then each note of the table once.
    settings, versions : dict
        The options of the run, and the versions of the software that scored it.
    info : RunInfo
        The models, the metrics and the unit, among other facts about the run.

    Examples
    --------
    >>> import segviz as sv
    >>> reference, half = [[1, 1, 1, 0]] * 2, [[1, 0, 0, 0]] * 2
    >>> results = sv.evaluate({"a": reference, "b": reference}, {"a": reference, "b": half})
    >>> results.table[["case", "label", "status", "dice"]]
      case  label status  dice
    0    a      1     ok   1.0
    1    b      1     ok   0.5
    """

    @lazy
    def cases(self) -> pd.DataFrame:
        return tabulate_cases(self._plan)

    @lazy
    def counts(self) -> pd.DataFrame:
        return tabulation.tabulate_counts(self._completed)

    @lazy
    def findings(self) -> pd.DataFrame:
        self._explain()
        return tabulation.tabulate_findings(self._completed, self.info.metrics)

    @lazy
    def unpaired(self) -> pd.DataFrame:
        return tabulation.tabulate_unpaired(self._plan)

    @property
    def notes(self) -> tuple[str, ...]:
        store = self._verdicts.store
        return *(store.notices if store else ()), *self._describe_filter(), *self._notes_on_scores

    @property
    def settings(self) -> dict[str, Any]:
        return copy.deepcopy(self._plan.settings)

    def summary(
        self,
        *models: str,
        average: str | None = None,
        by_label: bool = False,
        by: str | None = None,
        group: str | None = None,
    ) -> pd.DataFrame:
        """Average the rows of each model, and count those that were missed, spurious or absent.

        With a background row in the table, each model gets the mean without and with it. The
        means cover only the cases that all the models share.

        Parameters
        ----------
        *models : str
            The models' names. By default all, without the observers. One alone gets its means
            over all its own cases.
        average : {"rows", "cases", "labels", "pooled"}, optional
            The mean of all rows, of the per-case means, or of the per-label means. ``"pooled"``
            first adds each label's counts over the cases; a metric that needs more than counts
            then gets ``"labels"``. The default is the run's own, and a column names the average.
        by_label : bool
            Whether to give each label its own means.
        by : str, optional
            As in :meth:`assign_subgroups`. Each ``subgroup`` gets its own means, and each mean the
            ``low`` and ``high`` end of its 95% interval.
        group : str, optional
            As in :meth:`compare`, for the intervals of subgroups.

        Examples
        --------
        >>> import segviz as sv
        >>> sv.score([[1, 1], [2, 2]], [[1, 1], [0, 0]], "dice").summary()[["n", "missed", "dice"]]
           n  missed  dice
        0  2       1   0.5
        """
        chosen, averager = self.info.choose_models(models), self.info.averager
        if average is not None:
            averager = replace(averager, average=Average.of(average))
        rows = select_models(self.table, chosen)
        if by is not None:
            self.info.choose_unit(chosen)
            return self._summarise_by(by, rows, averager, group, by_label=by_label)
        summary = summarise(averager.absent_rows.restore(rows), averager, by_label=by_label)
        if len(summary) and not by_label and len({each.case for each in self._plan.inputs}) > 1:
            summary.insert(
                1, "cases", [self.info.describe_coverage(x, chosen) for x in summary["model"]]
            )
        if not self.info.has_one_unit and len(summary):
            summary.insert(1, "unit", summary["model"].map(self.info.units))
        return summary

    def pooled(self) -> pd.DataFrame:
        """Make one Dice of all rows in five ways, each without and with the background.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 1, 1, 2]] * 2, [[1, 1, 1, 0]] * 2)
        >>> results.pooled()[["labels", "macro pooled", "micro pooled"]].round(3)
                    labels  macro pooled  micro pooled
        0       foreground         0.500         0.857
        1  with background         0.333         0.750
        """
        counts = select_models(self.counts, self.info.choose_models(None))
        return pooling.pool_dice(counts, has_class_zero=has_class_zero(self.table))

    def worst(self, metric: str = "dice", n: int = 10) -> pd.DataFrame:
        """List the worst rows of the table, with the misses first.

        Parameters
        ----------
        metric : str
            The column by which to rank.
        n : int
            How many rows to list.

        Examples
        --------
        >>> import segviz as sv
        >>> sv.score([[1, 1], [2, 2]], [[1, 1], [0, 0]]).worst("dice", 1)[["label", "status"]]
           label  status
        1      2  missed
        """
        self.info.require_ranking(metric)
        return review.sort_worst_first(self.table, metric, self.info.get_metric(metric)).head(n)

    def costs(self, metric: str = "dice") -> pd.DataFrame:
        """Count each kind of finding, and give what repairing it would gain in the mean of rows.

        Parameters
        ----------
        metric : str
            The column whose mean would gain.

        Examples
        --------
        >>> import segviz as sv
        >>> sv.score([[1, 1], [2, 2]], [[1, 1], [0, 0]]).costs()[["finding", "rows", "gain"]]
                    finding  rows  gain
        0  structure missed     1   0.5
        """
        self.info.require_ranking(metric)
        if unknown := self._list_unexplainable():
            raise InputError(
                f"The masks of {list_first(unknown)} were not kept, so their findings are unknown. "
                "Give findings=True to the Evaluator."
            )
        rows = self._coverage.select(self.table)
        return review.tabulate_costs(rows, self.findings, metric, self.info.get_metric(metric))

    def compare(
        self, *models: str, group: str | None = None, seed: int = 0, by: str | None = None
    ) -> pd.DataFrame:
        """Give the second model minus the first, per label and metric, with an interval and a test.

        Parameters
        ----------
        *models : str
            The models' names. With more than two, or with none, every two are compared.
        group : str, optional
            A column of the manifest, such as the patient, whose cases count as one.
        seed : int
            The seed of the resampling behind the intervals.
        by : str, optional
            As in :meth:`assign_subgroups`. Each ``subgroup`` gets its own rows, over all labels.

        Examples
        --------
        >>> import segviz as sv
        >>> reference, half = [[1, 1, 1, 0]] * 2, [[1, 0, 0, 0]] * 2
        >>> predictions = {"unet": [half] * 6, "swin": [reference] * 6}
        >>> results = sv.evaluate([reference] * 6, predictions, "dice")
        >>> results.compare("unet", "swin")[["metric", "n", "difference", "p", "wins"]]
          metric  n  difference        p  wins
        0   dice  6         0.5  0.03125     6
        """
        comparison = self.comparison(*models, group=group, seed=seed)
        if by is None:
            table = comparison.tabulate()
        else:
            table = compare_in_subgroups(comparison, self.assign_subgroups(by))
        if warning := self.check_group(group):
            table["note"] = (f"{warning} " + table["note"]).str.strip()
        return mark_comparison(table, self.changed())

    def comparison(self, *models: str, group: str | None = None, seed: int = 0) -> Comparison:
        """Set up a comparison, to ask for its ``pairs(metric)`` or its ``ranking(metric)``.

        Parameters
        ----------
        *models, group, seed
            As in :meth:`compare`.

        Examples
        --------
        >>> import segviz as sv
        >>> reference, half = [[1, 1, 1, 0]] * 2, [[1, 0, 0, 0]] * 2
        >>> results = sv.score(reference, {"unet": half, "swin": reference})
        >>> results.comparison().ranking("dice")["model"].tolist()
        ['swin', 'unet']
        """
        chosen = list(models) or self.info.models
        self._require_comparable(chosen)
        cases = frozenset(each.case for each in self._plan.inputs if each.reference)
        # Observers join Holm's family only in a comparison that names them.
        scores = self.table[self.table["model"].isin([*self.info.models, *chosen])]
        metrics, tuned = self.info.quality_metrics, find_tuned(self.info.notes)
        return Comparison(scores, metrics, chosen, cases, group, seed, tuned, self.info.observers)

    def robustness(
        self,
        first: str,
        second: str,
        *,
        group: str | None = None,
        progress: Progress = ignore_progress,
    ) -> pd.DataFrame:
        """Find who is ahead under other tolerances, means and conventions, from the masks.

        Parameters
        ----------
        first, second : str
            The models' names.
        group : str, optional
            As in :meth:`compare`.
        progress : callable, optional
            As in :func:`evaluate`.

        Examples
        --------
        >>> import segviz as sv
        >>> reference, half = [[1, 1, 1, 0]] * 2, [[1, 0, 0, 0]] * 2
        >>> results = sv.score(reference, {"unet": half, "swin": reference}, tau=1)
        >>> results.robustness("unet", "swin")[["metric", "choice", "ahead"]].head(2)
          metric             choice ahead
        0   Dice           per case  swin
        1   Dice  all voxels pooled  swin
        """
        comparison = self.comparison(first, second, group=group)
        own = self._select_scored(first, second)
        tolerances = robustness.choose_tolerances(self._plan.score_settings, own)
        measure = partial(robustness.measure_boundary_variants, tolerances)
        measured = self._measure_again(measure, own, progress)
        return robustness.tabulate_robustness(comparison, self.counts, own, measured)

    def save(self, run: str | os.PathLike[str]) -> None:
        """Write the results to a folder. Verdicts that are given later go there too.

        Parameters
        ----------
        run : path
            A new folder, or a saved run with the same settings, whose verdicts and other models
            stay. Masks that came as arrays are written into it. Filtered results save their
            whole run.

        Examples
        --------
        >>> import segviz as sv
        >>> sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]]).save("saved")
        >>> sv.Results.load("saved").table["dice"].tolist()
        [0.5]
        """
        if self._whole:
            self._whole.save(run)
            return
        plan, store = self._plan, Store(run)
        if plan.score_settings.custom_metrics or plan.has_arrays:
            # A reopened run may lack what it takes to make the findings.
            with suppress(InputError):
                self._explain()
        has_others = store.exists and store.has_other_models(plan)
        needs_numbers = has_others and number_structures(
            self._scored.values(), self._plan.read_options
        )
        is_current = self.versions == get_versions()
        if needs_numbers and (self.changed() or not (plan.can_be_scored and is_current)):
            raise InputError(
                f"{store.folder} has other models, whose structures may have other numbers, and "
                "these masks cannot be scored again as they were. Choose another folder."
            )
        store.begin(plan, self.versions)
        pipeline = Pipeline(plan, store)
        if is_current:
            pipeline.update_other_models()
        for key, result in self._scored.items():
            sources = plan.due[key].scored_sources.items()
            arrays = {
                role: each.compute_fingerprint({}) for role, each in sources if each.is_in_memory
            }
            self._scored[key] = replace(result, fingerprints={**result.fingerprints, **arrays})
        self._forget_completed()
        store.save_results(plan, self._scored.values())
        if limits := self.limits:
            store.save_limits(limits)
        self._verdicts = self._verdicts.move_to(store)
        if needs_numbers:
            pipeline.run()  # which gives the labels of all models the same numbers
        write_copies(self, store)

    @classmethod
    def load(cls, run: str | os.PathLike[str]) -> "Results":
        """Open a saved run as it is, without reading any mask and without changing the folder.

        Parameters
        ----------
        run : path
            The folder that ``out=`` or :meth:`save` wrote.

        Examples
        --------
        >>> import segviz as sv
        >>> _ = sv.evaluate([[[1, 1], [1, 0]]], [[[1, 0], [0, 0]]], out="run")
        >>> sv.Results.load("run").table["dice"].tolist()
        [0.5]
        """
        return open_run(Store(run), FrontEnd.PYTHON)

    def open_case(
        self,
        case: str,
        model: str | None = None,
        *,
        with_image: bool = True,
        as_it_is: bool = False,
    ) -> OpenCase:
        """Read one case again, as it was read for the table. Its ``pair(label)`` gives a Pair.

        Parameters
        ----------
        case : str
            The name of the case.
        model : str, optional
            The model's name. Leave it out if there is only one.
        with_image : bool
            Whether to read the scan or photograph too.
        as_it_is : bool
            Whether to open files that have changed since they were scored, rather than refuse.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.evaluate({"a": [[1, 1], [1, 0]]}, {"a": [[1, 0], [0, 0]]})
        >>> results.open_case("a").pair(1).counts
        Counts(tp=1, fp=0, fn=2, tn=1)
        """
        result = self._find_result(case, model)
        if not as_it_is:
            self._require_unchanged([result])
        inputs = self._plan.due[result.key]
        options, settled = self._plan.read_options, result.interpretation
        opened = OpenCase.read(inputs, options, settled, with_image=with_image)
        drawn = filter(None, (self._scored.get((name, result.case)) for name in inputs.observers))
        opened.panel = list_panels(self._plan, [x for x in drawn if not x.error]).get(result.case)
        return opened

    def __repr__(self) -> str:
        texts = (table.to_string(index=False, max_rows=60) for table in self._format_tables())
        lead = [self.info.structures.describe()] if self.info.structures else []
        return "\n\n".join([*lead, *texts, *self._list_printed_notes()])

    def _repr_html_(self) -> str:
        texts = (
            table.to_html(index=False, max_rows=60, border=0) for table in self._format_tables()
        )
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self._list_printed_notes())
        count = self.info.structures
        body = (f"<p>{html.escape(count.describe())}</p>" if count else "") + "".join(texts)
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}<ul>{notes}</ul></div>'

    def _list_printed_notes(self) -> list[str]:
        return list(filter(None, [describe_changes(self.changed()), *self.notes]))

    def _format_tables(self) -> list[pd.DataFrame]:
        table = self.info.drop_own_numbers(self.table)
        shown = [self.info.round_counts(table).drop(columns="notes")]
        if len(self.table) > 1:
            shown.append(self.summary())
            if self.info.models and self.info.observers:
                shown.append(
                    self.summary(*self.info.observers).rename(columns={"model": "observer"})
                )
        return list(map(tables.format_cells, shown))

    @lazy
    def _notes_on_scores(self) -> tuple[str, ...]:
        of_run = (
            note.word(self._front_end) for note in list_run_notes(self._plan, self._completed)
        )
        return *of_run, *tabulation.word_notes(self._completed, self._front_end)

    def _list_unexplainable(self) -> list[str]:
        """Name the cases that :attr:`findings` leaves out, because their masks were not kept."""
        lacking = (each for each in self._scored.values() if not each.is_explained)
        return [each.case for each in lacking if each.key in self._plan.dropped]

    def _explain(self) -> None:
        """Add the findings to the results that lack them. No score is taken again."""
        dropped = self._plan.dropped
        lacking = [x for x in self._scored.values() if not (x.is_explained or x.key in dropped)]
        explain = partial(explain_labels, self._plan.score_settings)
        for key, found in self._run._measure_again(explain, lacking, ignore_progress).items():
            rows = [
                replace(row, findings=found.get(row.label, ())) for row in self._scored[key].labels
            ]
            self._scored[key] = replace(self._scored[key], labels=tuple(rows), is_explained=True)
            self._forget_completed()


def open_run(store: Store, front_end: FrontEnd) -> Results:
    plan = store.load_plan()
    scored = store.load_results(plan)
    # A later version may have begun to score, and been stopped before its first result.
    versions = {**store.load_versions(), **(scored[0].versions if scored else {})}
    return Results(plan, scored, versions, Verdicts(store), front_end)


def write_copies(results: Results, store: Store) -> None:
    """Write the run's table.csv, which has every model of the run, and its settings.json."""

    def make_table() -> str:
        is_part = store.has_other_models(results._plan)
        return (open_run(store, results._front_end) if is_part else results).to_csv()

    store.write_copies(make_table)


def mark_observers(results: Results, names: Sequence[str]) -> Results:
    """Give the same scores with more of the predictions taken as people's. Nothing is saved."""
    plan = results._plan
    check_observers(results.info.segmenters, names)
    if set(names) <= set(plan.observers):
        return results
    if plan.consensus:
        raise InputError("Another observer would change this run's consensus. Score it again.")
    plan = plan.with_inputs(
        assign_roles(plan.inputs, [*plan.observers, *names], None), plan.origins
    )
    scored = list(results._scored.values())
    return Results(plan, scored, results.versions, results._verdicts, results._front_end)


def share_scores(results: Results, verdicts: Verdicts) -> Results:
    """Give the same scores other verdicts, as each visitor of a sample has their own."""
    shared = copy.copy(results)
    shared._verdicts = verdicts
    return shared
