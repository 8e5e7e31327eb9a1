"""The part of ``Results`` that says which labels are confused with which, over all cases."""

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.messages import Option
from segviz.core.progress import Progress, ignore_progress
from segviz.core.segmentation import BACKGROUND
from segviz.formatting.tables import make_typed_table
from segviz.io.datasets.inputs import CaseKey
from segviz.io.match.correspondence import Confusion, count_confusion
from segviz.results.filtered_scores import FilteredScores
from segviz.results.tabulation import tabulate_counts
from segviz.stats.review import select_rows

_COLUMNS: dict[str, type] = {
    "model": str,
    "case": str,
    "reference": int,
    "prediction": int,
    "voxels": int,
}


class ConfusionScores(FilteredScores):
    def confusion(
        self,
        model: str | None = None,
        *,
        most: int | None = None,
        rows: pd.DataFrame | None = None,
        progress: Progress = ignore_progress,
    ) -> pd.DataFrame:
        """Count the voxels of each reference label (rows) and predicted label (columns).

        The counts of all cases are added. The masks are read again, once. Where labels overlap, a
        voxel counts for each of them.

        Parameters
        ----------
        model : str, optional
            The model's name. Leave it out if there is only one.
        most : int, optional
            How many labels to keep beside label 0: those with most wrong voxels. By default, all.
        rows : pandas.DataFrame, optional
            Some rows of ``table``. Their cases are counted, with all their labels.
        progress : callable, optional
            As in :func:`evaluate`.

        Examples
        --------
        >>> import segviz as sv
        >>> reference, prediction = [[1, 1], [2, 0]], [[1, 2], [2, 0]]
        >>> sv.evaluate([reference] * 3, [prediction] * 3).confusion().to_numpy()
        array([[3, 0, 0],
               [0, 3, 3],
               [0, 0, 3]])
        """
        cells = self._list_cells(model, rows, progress)
        labels = sorted({BACKGROUND, *cells["reference"], *cells["prediction"]})
        totals = cells.groupby(["reference", "prediction"])["voxels"].sum()
        if most is not None:
            wrong = cells[cells["reference"] != cells["prediction"]]
            sides = wrong.melt("voxels", ["reference", "prediction"], value_name="label")
            errors = sides.groupby("label")["voxels"].sum().reindex(labels, fill_value=0)
            labels = sorted({BACKGROUND, *errors.drop(BACKGROUND).nlargest(most).index})
        grid = pd.MultiIndex.from_product([labels, labels], names=totals.index.names)
        return totals.reindex(grid, fill_value=0).unstack()

    def confused_cases(
        self,
        reference: int | None = None,
        prediction: int | None = None,
        *,
        model: str | None = None,
        rows: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """List the cases behind the cells of :meth:`confusion`, with the most ``voxels`` first.

        ``share`` is the part of the case's reference label that those voxels make up.

        Parameters
        ----------
        reference, prediction : int, optional
            The labels of the cell. Where one is left out, every other label stands in its place.
        model, rows
            As in :meth:`confusion`.

        Examples
        --------
        >>> import segviz as sv
        >>> reference = [[1, 1], [2, 0]]
        >>> results = sv.evaluate({"a": reference}, {"a": [[1, 2], [2, 0]]})
        >>> results.confused_cases(1, 2)[["case", "voxels", "share"]]
          case  voxels  share
        0    a       1    0.5
        """
        cells = self._list_cells(model, rows, ignore_progress)
        counts = tabulate_counts(self._run._completed).rename(columns={"label": "reference"})
        sizes = cells[["model", "case", "reference"]].merge(counts, "left")
        cells["share"] = cells["voxels"] / (sizes["tp"] + sizes["fn"])
        if reference is None or prediction is None:
            cells = cells[cells["reference"] != cells["prediction"]]
        for side, label in {"reference": reference, "prediction": prediction}.items():
            if label is not None:
                if label != BACKGROUND and label not in counts["reference"].tolist():
                    raise InputError(f"{label!r} is not the number of a label of this run.")
                cells = cells[cells[side] == label]
        return cells.sort_values("voxels", ascending=False, kind="stable", ignore_index=True)

    @lazy
    def _confusions(self) -> dict[CaseKey, Confusion]:
        """Those that have been counted so far."""
        return {}

    def _list_cells(
        self, model: str | None, rows: pd.DataFrame | None, progress: Progress
    ) -> pd.DataFrame:
        model, *others = self.info.choose_models(None if model is None else [model])
        if others:
            models = ", ".join(self.info.models)
            raise InputError(f"This run has {models}. Choose one with ", Option("model"), ".")
        cases, counted = set(select_rows(self.table, rows)["case"]), self._run._confusions
        scored = [each for each in self._select_scored(model) if each.case in cases]
        self._require_unchanged(scored)
        if lacking := [each for each in scored if each.key not in counted]:
            counted |= self._run._measure_again(count_confusion, lacking, progress)
        return make_typed_table(
            (
                (*each.key, *labels, voxels)
                for each in scored
                for labels, voxels in counted[each.key].items()
            ),
            _COLUMNS,
        )
