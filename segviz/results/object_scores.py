"""The part of ``Results`` that answers questions about objects."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from segviz.core.lazy import lazy
from segviz.core.progress import Progress, ignore_progress
from segviz.results import object_tables
from segviz.results.reviewed_scores import ReviewedScores
from segviz.runs.records import CaseResult
from segviz.stats import detection, object_faults
from segviz.stats.paired import assign_groups
from segviz.stats.review import ROW, select_rows
from segviz.stats.staleness import mark_cases, mark_comparison, mark_models


class ObjectScores(ReviewedScores):
    _with_objects: list[CaseResult] | None = None

    @lazy
    def objects(self) -> pd.DataFrame:
        return object_tables.tabulate_objects(self._load_objects())

    def find_objects(
        self, *, rows: pd.DataFrame | None = None, progress: Progress = ignore_progress
    ) -> pd.DataFrame:
        """Give the table ``objects``, with a mark on those whose files have changed since.

        A run without a metric of objects reads its masks again, once. Its objects are the
        connected components.

        Parameters
        ----------
        rows : pandas.DataFrame, optional
            Some rows of ``table``, whose objects are wanted. By default, all.
        progress : callable, optional
            As in :func:`evaluate`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 1, 0, 1]] * 2, [[1, 1, 0, 0]] * 2)
        >>> results.find_objects()["outcome"].tolist()
        ['matched', 'missed', 'matched']
        """
        self._load_objects(progress)
        return mark_cases(select_rows(self.objects, rows), self.changed())

    def worst_objects(
        self,
        n: int | None = 10,
        *,
        faults: str | Sequence[str] = (),
        rows: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """List one object for each fault: the largest first, and poor outlines after the rest.

        A merge is listed as its predicted object, and a split or a poor outline as its reference
        object. The other objects of that fault are not listed again as missed or spurious.

        Parameters
        ----------
        n : int or None
            How many to list. ``None`` lists all.
        faults : str or sequence of str, optional
            Some of "missed", "spurious", "merged", "split" and "poor outline". By default, all.
        rows : pandas.DataFrame, optional
            As in :meth:`find_objects`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 2, 0, 3]] * 2, [[7, 7, 0, 0]] * 2, instances=True)
        >>> results.worst_objects()[["fault", "role", "object", "size"]]
            fault        role  object  size
        0  merged  prediction       7   4.0
        1  missed   reference       3   2.0
        """
        found = object_faults.select_faults(select_rows(self._faults, rows), faults)
        return mark_cases(found.iloc[:n].reset_index(drop=True), self.changed())

    def object_curve(
        self, *, by_case: bool = False, by_label: bool = True, rows: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """Count and score the objects at each IoU threshold from 0.5 to 0.95.

        Parameters
        ----------
        by_case : bool
            Whether each case gets its own rows. By default the counts are added over the cases
            that the models share, and the scores are taken from those sums.
        by_label : bool
            Whether each label gets its own rows. Otherwise the counts of all labels are added.
        rows : pandas.DataFrame, optional
            As in :meth:`detection_by_size`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 1, 2], [1, 1, 2]], [[5, 5, 6], [5, 0, 6]], instances=True)
        >>> results.object_curve().set_index("iou")["object_f1"][[0.7, 0.8]].tolist()
        [1.0, 0.5]
        """
        tallies = select_rows(self._tallies, rows if by_case else self._select_shared(rows))
        curve = object_tables.tabulate_curve(tallies, by_case=by_case, by_label=by_label)
        return mark_cases(curve, self.changed()) if by_case else self._annotate(curve, rows)

    def detection_by_size(
        self,
        edges: Sequence[float] | None = None,
        *,
        rows: pd.DataFrame | None = None,
        group: str | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Give the share of the reference's objects that each model found, by their size.

        A bin holds the sizes from ``size_from`` up to, but without, ``size_to``. ``low`` and
        ``high`` are a 95% interval from resampling the cases that have objects in the bin.

        Parameters
        ----------
        edges : sequence of float, optional
            The sizes at which a new bin begins, in the masks' unit. By default they are powers of
            2, 4 or 10. An empty list gives one bin for all.
        rows : pandas.DataFrame, optional
            Some rows of ``table``. Each model among them is judged on every case and label among
            them, as far as these models share the case. By default, all.
        group, seed
            As in :meth:`compare`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 1, 2, 3]] * 2, [[1, 1, 2, 0]] * 2, instances=True)
        >>> results.detection_by_size()[["size_from", "size_to", "objects", "rate"]]
           size_from  size_to  objects  rate
        0        2.0      4.0        2   0.5
        1        4.0      8.0        1   1.0
        """
        shared = self._select_shared(rows)
        self.info.choose_unit(shared["model"].unique().tolist())
        objects, groups = select_rows(self.objects, shared), self._map_groups(group)
        return self._annotate(detection.tabulate_detection(objects, groups, edges, seed), rows)

    def object_changes(self, first: str, second: str) -> pd.DataFrame:
        """List the reference objects of the cases that two models share, the largest first.

        The ``change`` of each is "gained" or "lost" by the second model, "found by both" or
        "missed by both".

        Parameters
        ----------
        first, second : str
            The models' names.

        Examples
        --------
        >>> import segviz as sv
        >>> predictions = {"unet": [[1, 1, 0]] * 2, "swin": [[0, 0, 1]] * 2}
        >>> results = sv.score([[1, 1, 2]] * 2, predictions, instances=True)
        >>> results.object_changes("unet", "swin")[["object", "change"]]
           object  change
        0       1    lost
        1       2  gained
        """
        self._require_comparable([first, second])
        changes = detection.pair_objects(self.objects, first, second)
        changed = [(second, case) for model, case in self.changed() if model in (first, second)]
        return mark_cases(changes.assign(model=second), changed).drop(columns="model")

    def compare_objects(
        self, first: str, second: str, *, group: str | None = None, seed: int = 0
    ) -> pd.DataFrame:
        """Count the :meth:`object_changes`, and give the difference in detection rate.

        The first row is for all labels. ``low`` and ``high`` are a 95% interval from resampling
        the ``n`` cases that have reference objects.

        Parameters
        ----------
        first, second : str
            The models' names.
        group, seed
            As in :meth:`compare`.

        Examples
        --------
        >>> import segviz as sv
        >>> predictions = {"unet": [[1, 1, 0]] * 2, "swin": [[1, 1, 2]] * 2}
        >>> results = sv.score([[1, 1, 2]] * 2, predictions, instances=True)
        >>> results.compare_objects("unet", "swin")[["objects", "gained", "lost", "difference"]]
           objects  gained  lost  difference
        0        2       1     0         0.5
        """
        self._require_comparable([first, second])
        changes = detection.pair_objects(self.objects, first, second)
        table = detection.tabulate_changes(changes, self._map_groups(group), seed)
        return mark_comparison(table.assign(first=first, second=second), self.changed())

    @lazy
    def _faults(self) -> pd.DataFrame:
        return object_faults.list_faults(self.objects)

    @lazy
    def _tallies(self) -> pd.DataFrame:
        return object_tables.tabulate_tallies(self._load_objects())

    def _load_objects(self, progress: Progress = ignore_progress) -> list[CaseResult]:
        """A run without a metric of objects has not kept them, and reads its masks again."""
        if self._with_objects is None:
            scored = [each for each in self._completed if not each.error]
            lacking = [x for x in scored if not any(row.objects for row in x.labels)]
            measure = partial(object_tables.summarise_case, self.info.object_metric)
            found = self._measure_again(measure, lacking, progress)
            self._with_objects = [
                object_tables.add_summaries(x, found[x.key]) if x.key in found else x
                for x in scored
            ]
        return self._with_objects

    def _list_models(self, rows: pd.DataFrame | None) -> list[str]:
        return (
            self.info.models
            if rows is None
            else select_rows(self.table, rows)["model"].unique().tolist()
        )

    def _select_shared(self, rows: pd.DataFrame | None) -> pd.DataFrame:
        """Select the same cases and labels for every model, whichever of them a filter passed."""
        models = self._list_models(rows)
        shared = self._coverage.among(models).select(self.table[self.table["model"].isin(models)])
        if rows is None:
            return shared[ROW]
        return shared[ROW].merge(rows[["case", "label"]].drop_duplicates())

    def _annotate(self, pooled: pd.DataFrame, rows: pd.DataFrame | None) -> pd.DataFrame:
        coverage = self._coverage.among(self._list_models(rows))
        return mark_models(coverage.annotate(pooled), self.changed())

    def _map_groups(self, group: str | None) -> dict[str, str]:
        rows = assign_groups(self.table, group)
        return dict(zip(rows["case"], rows["group"], strict=True))
