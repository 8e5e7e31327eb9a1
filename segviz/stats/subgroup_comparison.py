"""The comparison of models, repeated in each subgroup."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from segviz.core.errors import InputError
from segviz.formatting.numbers import format_count
from segviz.stats.comparison import Comparison
from segviz.stats.paired import PairedTest, assign_groups, compare_pairs, pair_scores
from segviz.stats.signed_rank import correct_by_holm
from segviz.stats.summary import select_foreground

SUBGROUP_CAVEAT = (
    "A difference that is clear in one subgroup and not in another does not show that the "
    "subgroups differ."
)


def compare_in_subgroups(comparison: Comparison, subgroups: pd.Series) -> pd.DataFrame:
    """Test over all labels, per subgroup and metric. ``subgroups`` has the index of the scores.

    Holm's correction spans every pair of the run's models, as it does without subgroups.
    """
    rows = assign_groups(select_foreground(comparison.scores, comparison.scores), comparison.group)
    units = dict(zip(rows["model"].tolist(), rows["unit"].tolist(), strict=True))
    places = rows[["case", "label"]].assign(subgroup=subgroups).drop_duplicates()
    wanted = list(combinations(comparison.models, 2))
    others = [
        two
        for two in combinations(units, 2)
        if units[two[0]] == units[two[1]] and not set(two) <= set(comparison.models)
    ]
    found = []
    for two in (*wanted, *others):
        pairs = {
            column: pair_scores(rows, two, column, metric).merge(places, on=["case", "label"])
            for column, metric in comparison.metrics.items()
        }
        for name in subgroups.cat.categories:
            for column, own in pairs.items():
                metric = comparison.metrics[column]
                test = compare_pairs(own[own["subgroup"] == name], metric, comparison.seed)
                if test.n:
                    cells = _list_cells(test, two, comparison.list_caveats(two))
                    found.append({"subgroup": name, "metric": column, **cells})
    table = pd.DataFrame(found)
    is_wanted = np.array([(row["first"], row["second"]) in wanted for row in found])
    if not is_wanted.any():
        raise InputError("The models share no scored case, so there is nothing to compare.")
    table.insert(list(table).index("p") + 1, "p_holm", correct_by_holm(table["p"].to_numpy()))
    family = f"{format_count(len(table), 'test')} (every subgroup, metric and pair of models)"
    return table[is_wanted].assign(holm_family=family).reset_index(drop=True)


def describe_subgroup_tests(table: pd.DataFrame) -> str:
    return f"Holm's correction spans {table['holm_family'].iloc[0]}. {SUBGROUP_CAVEAT}"


def _list_cells(test: PairedTest, models: tuple[str, str], caveats: list[str]) -> dict[str, Any]:
    return {
        "n": test.n,
        "difference": test.difference.value,
        "low": test.difference.low,
        "high": test.difference.high,
        "p": test.p,
        "wins": test.wins,
        "ties": test.ties,
        "losses": test.losses,
        "statistic": test.statistic,
        "first": models[0],
        "second": models[1],
        "note": " ".join([test.note, *caveats]).strip(),
    }
