"""Verdicts as tables: by themselves, beside the scores, and as the agreement of reviewers."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

import pandas as pd

from segviz.formatting.text import format_label
from segviz.results.tabulation import Row, make_table
from segviz.runs.records import Verdict
from segviz.runs.review import PlacedVerdict
from segviz.runs.verdicts import REFERENCE_WRONG
from segviz.stats.paired import name_clashing_column

ALL_VERDICTS = "all verdicts"
_NONE: Row = {
    "verdict": "",
    "verdict note": "",
    "verdict outdated": False,
    "reviewer": "",
    "verdict time": "",
}
_Place = tuple[str, str, int | None]


def tabulate_verdicts(placed: Sequence[PlacedVerdict]) -> pd.DataFrame:
    rows = (
        {"model": each.model, "case": each.given.case, "given_for": each.given.model}
        | _describe(each)
        for each in placed
    )
    names = ["model", "case", "label", "name", "reviewer", "time", "verdict", "note", "outdated"]
    types = dict.fromkeys([*names, "given_for"], "str") | {"label": "Int64", "outdated": "bool"}
    return make_table(rows, types)


def add_verdicts(
    table: pd.DataFrame, placed: Sequence[PlacedVerdict], *, adds_rows: bool = False
) -> pd.DataFrame:
    """A failed case has its verdicts on its one row. Others that lack a row may get their own."""
    if not placed:
        return table
    labels = [None if pd.isna(label) else label for label in table["label"].tolist()]
    places = list(zip(table["model"].tolist(), table["case"].tolist(), labels, strict=True))
    listed = set(places)
    groups: dict[_Place, list[PlacedVerdict]] = defaultdict(list)
    rest: list[PlacedVerdict] = []
    for each in placed:
        place = each.model, each.given.case, each.label if each.has_row else None
        (groups[place] if place in listed else rest).append(each)
    cells = [combine_verdicts(groups[place]) if place in groups else _NONE for place in places]
    if adds_rows and rest:
        rows = (
            {"model": each.model, "case": each.given.case, "label": each.label, "name": each.name}
            | {"status": "not scored"}
            for each in rest
        )
        types = {str(name): kind for name, kind in table.dtypes.items()}
        table = pd.concat([table, make_table(rows, types)], ignore_index=True)
        cells += [_describe_alone(each) for each in rest]
    added = pd.DataFrame(cells, table.index).fillna("")
    clashes = {name: name_clashing_column(name) for name in added.columns if name in table}
    return table.rename(columns=clashes).join(added)


def tabulate_agreement(placed: Sequence[PlacedVerdict]) -> pd.DataFrame:
    """Nobody knows who gave an unnamed verdict, so it is no second opinion."""
    given: dict[str, dict[_Place, Verdict]] = defaultdict(dict)
    for each in placed:
        verdict = each.given
        if verdict.verdict and verdict.reviewer and not each.is_outdated:
            given[verdict.reviewer][each.model, verdict.case, each.label] = verdict
    rows = []
    for first, second in combinations(sorted(given), 2):
        pairs = _pair_verdicts(given[first], given[second])
        n, agreed = len(pairs), sum(ours == theirs for ours, theirs in pairs)
        ours, theirs = (Counter(pair[side] for pair in pairs) for side in (0, 1))
        by_chance = sum(ours[verdict] * theirs[verdict] for verdict in ours)  # of n² pairs
        kappa = (n * agreed - by_chance) / (n * n - by_chance) if by_chance < n * n else math.nan
        rows.append({"first": first, "second": second, "n": n, "agreed": agreed, "kappa": kappa})
    types = {"first": "str", "second": "str", "n": "int64", "agreed": "int64", "kappa": "float64"}
    return make_table(rows, types)


def _pair_verdicts(
    first: Mapping[_Place, Verdict], second: Mapping[_Place, Verdict]
) -> list[tuple[str, str]]:
    """A "reference wrong" shows for every model but counts once, where it was given if it can."""

    def count_borrowed(place: _Place) -> int:
        return sum(each[place].model != place[0] for each in (first, second))

    pairs: dict[object, tuple[str, str]] = {}
    for place in sorted(filter(second.__contains__, first), key=count_borrowed):
        two = first[place], second[place]
        wrong = [each.reference for each in two if each.verdict == REFERENCE_WRONG]
        judged = ("reference", wrong[0], *place[1:]) if wrong else place
        pairs.setdefault(judged, (two[0].verdict, two[1].verdict))
    return list(pairs.values())


def _describe(each: PlacedVerdict) -> Row:
    given = each.given
    row = {"label": each.label, "name": each.name, "reviewer": given.reviewer, "time": given.time}
    return row | {"verdict": given.verdict, "note": given.note, "outdated": each.is_outdated}


def _describe_alone(each: PlacedVerdict) -> Row:
    given = each.given
    cells = given.verdict, given.note, each.is_outdated, given.reviewer, given.time
    return dict(zip(_NONE, cells, strict=True))


def combine_verdicts(group: list[PlacedVerdict]) -> Row:
    """Put the verdicts of one row into its cells. ``all verdicts`` keeps them apart, as JSON."""
    decided = {each.label for each in group if each.given.reviewer and each.given.verdict}
    group = [each for each in group if each.given.reviewer or each.label not in decided]
    if len(group) == 1 and group[0].has_row:
        return _describe_alone(group[0])
    has_labels = len({each.label for each in group}) > 1

    def attribute(each: PlacedVerdict, text: str) -> str:
        where = f" on {format_label(each.label or 0, each.name)}" if has_labels else ""
        return f"{each.given.reviewer or 'unnamed'}{where}: {text}" if len(group) > 1 else text

    decisions = [each for each in group if each.given.verdict]
    if len({each.given.verdict for each in decisions}) > 1:
        verdict = "; ".join(attribute(each, each.given.verdict) for each in decisions)
        verdict = verdict if has_labels else f"disputed ({verdict})"
    else:
        verdict = decisions[0].given.verdict if decisions else ""
    return {
        "verdict": verdict,
        "verdict note": "\n".join(attribute(x, x.given.note) for x in group if x.given.note),
        "verdict outdated": any(each.is_outdated for each in group),
        "reviewer": "; ".join(dict.fromkeys(x.given.reviewer for x in group if x.given.reviewer)),
        "verdict time": max(each.given.time for each in group),
        ALL_VERDICTS: json.dumps(list(map(_describe, group)), ensure_ascii=False),
    }
