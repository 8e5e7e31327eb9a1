"""Regions and findings of one pair, and what repairing each would do."""

import contextlib
import html
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from segviz import formatting
from segviz.core.axial import End, compare_ends
from segviz.core.branches import BranchCoverage
from segviz.core.case import Case
from segviz.core.errors import RefusalError
from segviz.core.lazy import lazy
from segviz.core.pair import RegionPair, Status
from segviz.core.region import Region
from segviz.findings import branch_list
from segviz.findings.branch_list import Branch, CalibreBin
from segviz.findings.breaks import Cutoff
from segviz.findings.error_regions import ErrorRegion, find_error_regions
from segviz.findings.kinds import FindingKind
from segviz.findings.misplacement import find_misplacement
from segviz.findings.object_errors import find_object_findings
from segviz.findings.rules import Finding, find_local_findings
from segviz.formatting.numbers import format_end, format_length, format_size
from segviz.formatting.text import join_escaped_lines
from segviz.metrics.objects import ObjectF1
from segviz.metrics.registry import drop_tau_specs
from segviz.metrics.trees import BranchRecall
from segviz.scoring.settings import ScoreSettings

if TYPE_CHECKING:
    import pandas as pd

Fault = ErrorRegion | Finding
LEADING = 10


def list_repair_specs(has_tau: bool, *, instances: bool = False) -> list[str]:
    if instances:
        return ["dice", "object_f1", "pq"]
    return drop_tau_specs(["dice", "cldice", "surface_dice", "hd95"], has_tau)


class Explanation:
    """What went wrong on one pair, where, and what each error cost.

    :func:`explain` makes one. Printing it gives the findings and the leading error regions.

    Attributes
    ----------
    findings : list of Finding
        The named causes of error, the weightiest first. Each has a ``kind``, a ``text``, the
        ``rule`` that found it, and the ``regions`` behind it.
    regions : list of ErrorRegion
        The wrong voxels, split into regions and ranked by size times depth. Each has a ``kind``,
        its ``points``, and its ``size`` in voxels. In a tube-like pair a break ranks by its
        ``cutoff``: the ``length`` and the number of ``branches`` that it severs.
    ends : tuple of End
        The superior and the inferior end of a volume with an orientation. Each has its ``name``,
        and the number of axial slices that are ``extra``, which is negative if they are missing.
    missed_branches : list of Branch
        The reference's branches that the prediction does not find, the longest first. Each has a
        ``length``, a ``calibre``, the ``points`` of its skeleton, their ``box`` and ``middle``.

    Examples
    --------
    >>> import segviz as sv
    >>> reference = [[1, 1, 0, 0, 0, 0, 0, 0, 0]] * 2
    >>> prediction = [[1, 1, 0, 0, 0, 0, 0, 0, 1]] * 2
    >>> explanation = sv.explain(sv.Pair(reference, prediction), ["dice", "hd"])
    >>> [str(finding.kind) for finding in explanation.findings]
    ['stray island']
    >>> explanation.regions[0].points.tolist()
    [[0, 8], [1, 8]]
    """

    def __init__(
        self, pair: RegionPair, case: Case, settings: ScoreSettings, *, keeps_repairs: bool = True
    ) -> None:
        # A repaired pair's surfaces answer any other tau at once, but take as much memory again.
        self._keeps_repairs = keeps_repairs
        self.pair, self.case, self.score_settings = pair, case, settings
        self._repaired: dict[tuple[Fault, ...], RegionPair] = {}

    @lazy
    def regions(self) -> list[ErrorRegion]:
        """Every wrong voxel in one region, ranked by size times depth."""
        if self.pair.is_background or self.pair.has_instances:
            return []
        return find_error_regions(self.pair)

    @lazy
    def findings(self) -> list[Finding]:
        """At most one per cause, the weightiest first."""
        if self.pair.is_background:
            return []
        misplacement = find_misplacement(self.pair, self.case)
        if misplacement:
            return [misplacement]
        metric = self.score_settings.find_object_metric() or ObjectF1()
        if self.pair.has_instances:
            return find_object_findings(metric.select_objects(self.pair))
        found = find_local_findings(self.pair, self.regions, self.case)
        found.sort(key=lambda finding: -sum(region.weight for region in finding.regions))
        if not (metric.weighs_objects_alike and self.pair.status is Status.OK):
            return found
        # A speck that is too small for a finding by its voxels may halve such a score.
        whole = FindingKind.OBJECT_MISSED, FindingKind.OBJECT_SPURIOUS
        lone = [
            x for x in find_object_findings(metric.select_objects(self.pair)) if x.kind in whole
        ]
        return [*lone, *(x for x in found if x.kind not in (*whole, FindingKind.ISLAND))]

    @lazy
    def ends(self) -> tuple[End, ...]:
        """The superior and the inferior end, if the pair is one structure in a patient."""
        pair = self.pair
        if pair.status is Status.OK and not (pair.is_background or pair.has_instances):
            with contextlib.suppress(RefusalError):
                return compare_ends(pair.reference, pair.prediction, pair.grid)
        return ()

    @lazy
    def branch_coverage(self) -> BranchCoverage:
        """The branches that the first metric of branches counts, or else the protocol's."""
        settings = self.score_settings
        by_protocol = ScoreSettings.of(BranchRecall.name, protocol=settings.protocol)
        for metric in (*settings.metrics.values(), *by_protocol.metrics.values()):
            with contextlib.suppress(RefusalError):
                if coverage := metric.select_branches(self.pair):
                    return coverage
        return BranchRecall().select_branches(self.pair)

    @lazy
    def missed_branches(self) -> list[Branch]:
        """The longest first."""
        branches = branch_list.list_branches(self.branch_coverage)
        return [branch for branch in branches if not branch.is_found]

    def bin_by_calibre(self, edges: Sequence[float] | None = None) -> list[CalibreBin]:
        """The rows of :meth:`recall_by_calibre`, as records."""
        return branch_list.bin_by_calibre(self.branch_coverage, self.pair.grid.unit, edges)

    def branches(self) -> "pd.DataFrame":
        """List the branches of the reference, and whether the prediction finds each.

        They are the branches of ``branch_recall``, with the convention that was given to
        :func:`explain` among its metrics, or else that of the pair's protocol.

        Returns
        -------
        pandas.DataFrame
            One row per branch, the longest first. ``length`` and ``calibre``, the mean diameter,
            are in ``unit``. ``covered`` is the share inside the prediction, and a branch is
            ``found`` if that is at least 0.8. ``position`` is a voxel in the branch's middle.

        Examples
        --------
        >>> import numpy as np
        >>> import segviz as sv
        >>> reference = np.zeros((3, 9), bool)
        >>> reference[0] = reference[2, :5] = True
        >>> prediction = reference.copy()
        >>> prediction[2, 2:] = False
        >>> sv.explain(sv.Pair(reference, prediction, spacing=2)).branches()
           length  calibre unit  covered  found position
        0    18.0      2.0   mm      1.0   True   (0, 4)
        1    10.0      2.0   mm      0.4  False   (2, 2)
        """
        unit = self.pair.grid.unit
        rows = (
            (each.length, each.calibre, unit, each.covered, each.is_found, each.middle)
            for each in branch_list.list_branches(self.branch_coverage)
        )
        columns = {"length": float, "calibre": float, "unit": str}
        columns |= {"covered": float, "found": bool, "position": object}
        return formatting.make_typed_table(rows, columns)

    def recall_by_calibre(self, edges: Sequence[float] | None = None) -> "pd.DataFrame":
        """Count how many of the thin and of the thick :meth:`branches` the prediction finds.

        Parameters
        ----------
        edges : sequence of float, optional
            The calibres at which a new bin begins, in the grid's unit. By default they are 1, 1.5,
            2, 3, 5, 10, 15 and so on, in both directions.

        Returns
        -------
        pandas.DataFrame
            One row per bin that holds a branch, the thinnest first. ``recall`` is ``found``
            divided by ``branches``.

        Examples
        --------
        >>> import numpy as np
        >>> import segviz as sv
        >>> prediction = np.zeros((5, 20), bool)
        >>> prediction[:3] = True
        >>> reference = prediction.copy()
        >>> reference[4] = True
        >>> sv.explain(sv.Pair(reference, prediction)).recall_by_calibre([2])
                calibre  branches  found  recall
        0    under 2 px         1      0     0.0
        1  2 px or more         1      1     1.0
        """
        rows = (
            (each.label, each.total, each.found, each.recall) for each in self.bin_by_calibre(edges)
        )
        columns = {"calibre": str, "branches": int, "found": int, "recall": float}
        return formatting.make_typed_table(rows, columns)

    def list_leading(self, count: int = LEADING) -> list[ErrorRegion]:
        """The top regions, with the first of each finding among them however small it is."""
        if self.findings and self.findings[0].corrected:
            return []  # the regions of a misplaced prediction are accidents
        firsts = [finding.regions[0] for finding in self.findings if finding.regions]
        chosen = set(list(dict.fromkeys([*firsts, *self.regions]))[:count])
        return [region for region in self.regions if region in chosen]

    def repair(self, fault: Fault) -> RegionPair:
        """The pair with this one fault put right."""
        regions = (fault,) if isinstance(fault, ErrorRegion) else tuple(fault.regions)
        key = regions or (fault,)
        if isinstance(fault, Finding) and (objects := fault.corrected_objects) is not None:
            return self.pair.with_prediction(objects.unite(), objects)
        if key not in self._repaired:
            if not self._keeps_repairs:
                self._repaired.clear()
            prediction = fault.corrected if isinstance(fault, Finding) else None
            if prediction is None:
                wrong = Region.of_points(np.concatenate([region.points for region in regions]))
                own = self.pair.prediction
                prediction = (
                    Region.union([own, wrong]) if regions[0].is_missed else own.without(wrong)
                )
            self._repaired[key] = self.pair.with_prediction(prediction.without(self.pair.ignored))
        return self._repaired[key]

    def effect(self, fault: Fault, settings: ScoreSettings | None = None) -> dict[str, float]:
        """Compute how each score changes when one error alone is repaired.

        Parameters
        ----------
        fault : Finding or ErrorRegion
            One of :attr:`findings` or :attr:`regions`.
        settings : ScoreSettings, optional
            The metrics and tolerances to score with. By default they are those given to
            :func:`explain`.

        Returns
        -------
        dict of str to float
            By metric, the score after the repair minus the score before it. A repair that leaves
            both masks empty counts as reaching the metric's ``best`` value. If the metric declares
            none, or if either score is undefined, the change is NaN.

        Examples
        --------
        >>> import segviz as sv
        >>> reference = [[1, 1, 0, 0, 0, 0, 0, 0, 0]] * 2
        >>> prediction = [[1, 1, 0, 0, 0, 0, 0, 0, 1]] * 2
        >>> explanation = sv.explain(sv.Pair(reference, prediction), ["dice", "hd"])
        >>> effect = explanation.effect(explanation.findings[0])
        >>> round(effect["dice"], 3), effect["hd"]
        (0.2, -7.0)
        """
        settings, after = settings or self.score_settings, self.repair(fault)
        changes = {}
        for column, metric in settings.metrics.items():
            old, new = (settings.score(metric, pair).value for pair in (self.pair, after))
            # Removing a spurious structure leaves nothing to score, which is as good as it gets.
            if after.status is Status.ABSENT and not math.isnan(metric.best):
                new = metric.best
            changes[column] = 0.0 if old == new else new - old  # both may be infinite
        return changes

    def place(self, region: ErrorRegion) -> str:
        """A region's size and distance in words, or what a break cuts off."""
        grid = self.pair.grid
        if region.cutoff:
            return region.cutoff.describe(grid)
        size = format_size(region.size, grid)
        if region.count > 1:
            size += f" in {region.count:,} pieces"
        if math.isinf(region.reach):
            return size
        if region.kind in (FindingKind.ISLAND, FindingKind.OBJECT_MISSED):
            distance = format_length(region.gap, grid)
            if region.reach > 2 * region.gap:
                distance += f" to {format_length(region.reach, grid)}"
            return f"{size}, {distance} away"
        return f"{size}, up to {format_length(region.reach, grid)} deep"

    def table(self, count: int = LEADING) -> "pd.DataFrame":
        """List the leading error regions, with the effect of repairing each one alone.

        Parameters
        ----------
        count : int, default 10
            The most regions to list. The first region of each finding is chosen before the others.

        Returns
        -------
        pandas.DataFrame
            One row per region. ``kind`` names the error. ``voxels`` counts its voxels, and
            ``size`` is their area or volume. ``gap`` and ``reach`` are the least and the greatest
            distance to the other mask, in ``unit``. ``peak`` is the farthest voxel. Each metric
            has a column with its :meth:`effect`. The table is empty if the whole prediction is
            shifted, mirrored or swapped with another label. If a tube-like pair has a break,
            ``severed_length`` and ``severed_branches`` say what each break cuts off. Both are 0
            for a gap that only opens a loop.

        Examples
        --------
        >>> import segviz as sv
        >>> reference = [[1, 1, 0, 0, 0, 0, 0, 0, 0]] * 2
        >>> prediction = [[1, 1, 0, 0, 0, 0, 0, 0, 1]] * 2
        >>> explanation = sv.explain(sv.Pair(reference, prediction), ["dice", "hd"])
        >>> explanation.table()[["kind", "voxels", "gap", "unit", "dice", "hd"]]
                   kind  voxels  gap unit  dice   hd
        0  stray island       2  7.0   px   0.2 -7.0
        """
        grid, regions = self.pair.grid, self.list_leading(count)
        has_breaks = any(region.cutoff for region in self.regions)
        return formatting.make_table(
            {
                "kind": str(region.kind),
                "voxels": region.size,
                "size": region.size * math.prod(grid.spacing),
                "gap": region.gap,
                "reach": region.reach,
                "unit": grid.unit,
                "peak": region.peak,
                **(_tabulate_cutoff(region.cutoff) if has_breaks else {}),
                **self.effect(region),
            }
            for region in regions
        )

    def __repr__(self) -> str:
        regions = (
            f"{region.kind}, {self.place(region)}: "
            + format_effect(self.effect(region), self.score_settings, self.pair.grid.unit)
            for region in self.list_leading()
        )
        findings = [str(finding) for finding in self.findings] or ["No finding."]
        if any(end.extra for end in self.ends):
            ends = (
                f"{end.name.capitalize()} end: {format_end(end, self.pair.grid)}"
                for end in self.ends
            )
            findings.append(f"{'. '.join(ends)}.")
        if self.pair.reference.size and self.pair.is_elongated:
            findings.append(branch_list.summarise_branches(self.branch_coverage, self.pair.grid))
        return join_escaped_lines([*findings, "", *regions])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def _tabulate_cutoff(cutoff: Cutoff | None) -> dict[str, float]:
    return {
        "severed_length": cutoff.length if cutoff else math.nan,
        "severed_branches": cutoff.branches if cutoff else math.nan,
    }


def format_change(change: float, unit: str = "") -> str:
    if math.isnan(change):
        return "–"
    if math.isinf(change):
        return "finite again" if change < 0 else "infinite"
    digits = _choose_digits(change, unit)
    if not round(change, digits):
        return "0"
    sign = "+" if change > 0 else "−"
    return f"{sign}{abs(change):.{digits}f} {unit}".strip()


def _choose_digits(change: float, unit: str) -> int:
    if not unit or abs(change) < 0.1:
        return 3
    return 1 if abs(change) < 10 else 0


def format_effect(effect: Mapping[str, float], settings: ScoreSettings, unit: str) -> str:
    """Such as ``Dice +0.001, HD95 −38 mm``."""
    defined = {column: change for column, change in effect.items() if not math.isnan(change)}
    if not defined:
        return "effect undefined"
    parts = []
    for column, change in defined.items():
        metric = settings.metrics[column]
        own_unit = unit if metric.is_length else ""
        if round(change, _choose_digits(change, own_unit)) and not metric.is_size:
            parts.append(f"{metric.title} {format_change(change, own_unit)}")
    return ", ".join(parts) or "no change"
