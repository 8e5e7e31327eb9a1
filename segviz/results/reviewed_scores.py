"""The part of ``Results`` that takes verdicts, and exports them with the scores."""

import os
from functools import partial

import pandas as pd

from segviz.core.errors import InputError
from segviz.core.label_names import LabelKey, make_structure_key, parse_label
from segviz.formatting import tables
from segviz.formatting.text import format_label, list_first
from segviz.io.file import File
from segviz.results import review_file, verdict_tables
from segviz.results.scores import Scores
from segviz.runs.review import PlacedVerdict
from segviz.runs.verdicts import VERDICTS, get_default_reviewer
from segviz.stats.staleness import INPUTS_CHANGED


class ReviewedScores(Scores):
    @property
    def verdicts(self) -> pd.DataFrame:
        return verdict_tables.tabulate_verdicts(self._place_verdicts())

    def set_verdict(
        self,
        case: str,
        label: LabelKey,
        verdict: str | None = None,
        *,
        note: str | None = None,
        model: str | None = None,
        reviewer: str | None = None,
    ) -> None:
        """Record what a reviewer decided about one row. In a saved run it is saved at once.

        Parameters
        ----------
        case : str
            The name of the case.
        label : int or str
            The label's number or name.
        verdict : {"acceptable", "model wrong", "reference wrong", "unsure", ""}, optional
            An empty text takes the verdict back. If it is left out, the verdict stays as it is.
            Giving a verdict again confirms it for the masks that were scored here.
        note : str, optional
            The reviewer's note. If it is left out, the note stays as it is.
        model : str, optional
            The model's name. Leave it out if there is only one.
        reviewer : str, optional
            Whose verdict it is. The default is the login name. No other reviewer's changes.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.evaluate({"a": [[1, 1], [0, 0]]}, {"a": [[1, 0], [0, 0]]})
        >>> results.set_verdict("a", 1, "model wrong", note="stops short")
        >>> results.with_verdicts()[["case", "verdict", "verdict note"]]
          case      verdict verdict note
        0    a  model wrong  stops short
        """
        if verdict and verdict not in VERDICTS:
            raise InputError(f"A verdict is one of {', '.join(VERDICTS)}, not {verdict!r}.")
        result, key = self._find_result(case, model), parse_label(label)
        rows = [
            row
            for row in result.labels
            if key == row.label
            or (row.name and make_structure_key(str(key)) == make_structure_key(row.name))
        ]
        rows = [row for row in rows if row.label == key] or rows
        if len(rows) != 1:
            known = list_first([format_label(row.label, row.name) for row in result.labels], 12)
            raise InputError(f"{label!r} is not one label of the case {case}, which has {known}.")
        if verdict is None and note is None:
            return
        name = get_default_reviewer() if reviewer is None else reviewer
        revision = partial(
            self._review.revise,
            key=result.key,
            label=rows[0].label,
            reviewer=_make_storable(name).strip(),
            verdict=verdict,
            note=None if note is None else _make_storable(note),
        )
        self._verdicts.revise(revision, result.case)

    def with_verdicts(self) -> pd.DataFrame:
        """Return the table, with the verdicts beside the scores if there are any.

        The columns are ``verdict``, ``verdict note``, ``verdict outdated``, ``reviewer`` and
        ``verdict time``. Where reviewers disagree, the verdict begins with ``disputed``.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.evaluate({"a": [[1, 1], [0, 0]]}, {"a": [[1, 1], [0, 0]]})
        >>> results.set_verdict("a", 1, "acceptable", reviewer="AB")
        >>> results.with_verdicts()["verdict"].tolist()
        ['acceptable']
        >>> results.set_verdict("a", 1, "unsure", reviewer="CD")
        >>> results.with_verdicts()["verdict"].tolist()
        ['disputed (AB: acceptable; CD: unsure)']
        """
        return verdict_tables.add_verdicts(self.table, self._place_verdicts())

    def reviewer_agreement(self) -> pd.DataFrame:
        """For every two reviewers, count the rows that both judged, and give Cohen's kappa.

        Outdated verdicts are left out. Kappa is NaN if chance alone would give full agreement.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 2], [3, 0]], [[1, 2], [0, 0]])
        >>> for label, verdict in {1: "acceptable", 2: "unsure", 3: "unsure"}.items():
        ...     results.set_verdict("case", label, verdict, reviewer="AB")
        >>> for label, verdict in {1: "acceptable", 2: "acceptable", 3: "unsure"}.items():
        ...     results.set_verdict("case", label, verdict, reviewer="CD")
        >>> results.reviewer_agreement()
          first second  n  agreed  kappa
        0    AB     CD  3       2    0.4
        """
        return verdict_tables.tabulate_agreement(self._place_verdicts())

    def export_review(self) -> str:
        """Write all verdicts as CSV, with the identity of their masks, for :meth:`import_review`.

        Examples
        --------
        >>> import segviz as sv
        >>> results = sv.score([[1, 1], [0, 0]], [[1, 0], [0, 0]])
        >>> results.set_verdict("case", 1, "unsure", reviewer="AB")
        >>> results.export_review().splitlines()[1][:21]
        'prediction,case,1,,AB'
        """
        return review_file.write_review(self._verdicts.load_all(), self._review)

    def import_review(self, source: str | os.PathLike[str] | File) -> int:
        """Merge the verdicts of a file into these. Of one reviewer's on a row, the newest wins.

        A verdict or a note that was edited in the file is taken, although its time is the same.

        Parameters
        ----------
        source : path
            A file with the text of :meth:`export_review` or of :meth:`to_csv`.

        Returns
        -------
        int
            How many verdicts were taken.

        Raises
        ------
        InputError
            If the file is no review or a review of other references, or if a line is unclear.

        Examples
        --------
        >>> from pathlib import Path
        >>> import segviz as sv
        >>> theirs, ours = (sv.score([[1, 1], [0, 0]], [[1, 0], [0, 0]]) for _ in range(2))
        >>> theirs.set_verdict("case", 1, "unsure", reviewer="AB")
        >>> _ = Path("review.csv").write_text(theirs.export_review(), encoding="utf-8")
        >>> ours.import_review("review.csv")
        1
        """
        file = source if isinstance(source, File) else File.at(source)
        found = review_file.read_review(file, self._review, self._verdicts.load_all())
        return self._verdicts.merge(found, takes_edits=True)

    def to_csv(self) -> str:
        """Write the table and any verdicts at full precision, safe to open in a spreadsheet.

        Examples
        --------
        >>> import segviz as sv
        >>> print(sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice").to_csv(), end="")
        model,case,label,name,status,unit,tau,dice,notes
        prediction,case,1,,ok,px,,0.5,
        """
        return tables.to_csv(self._tabulate_export())

    def to_json(self) -> str:
        """Write the same as a list of rows. Infinity is ``"inf"``, and NaN is ``null``.

        Examples
        --------
        >>> import json
        >>> import segviz as sv
        >>> json.loads(sv.score([[1, 1], [0, 0]], [[0, 0], [0, 0]]).to_json())[0]["hd95"]
        'inf'
        """
        return tables.to_json(self._tabulate_export())

    def _place_verdicts(self) -> list[PlacedVerdict]:
        return self._review.place(self._verdicts.load_all(), self._find_changed_roles)

    def _tabulate_export(self) -> pd.DataFrame:
        """An export outlives the screen, so it leaves out no verdict and marks stale scores."""
        changed = self.changed()
        table = verdict_tables.add_verdicts(self.table, self._place_verdicts(), adds_rows=True)
        if not changed:
            return table
        marks = [key in changed for key in zip(table["model"], table["case"], strict=True)]
        return table.assign(**{INPUTS_CHANGED: marks})


def _make_storable(text: object) -> str:
    """A browser can send half of an emoji, which no file can hold."""
    return str(text).encode(errors="replace").decode()
