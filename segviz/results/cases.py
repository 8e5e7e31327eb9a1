"""The table of a run's cases: their files, and their manifest's columns with types."""

from collections import defaultdict

import pandas as pd

from segviz.io.datasets.manifest import BLANKS
from segviz.runs.plan import RunPlan
from segviz.stats.paired import name_clashing_column

_ROLES = ("reference", "prediction", "image", "roi")
# A leading zero or very many digits mark an identifier, which a number would spoil.
_WHOLE = r"[-+]?(?:0|[1-9]\d{0,14})"
_FRACTION = rf"(?:{_WHOLE}(?:\.\d*)?|[-+]?\.\d+)(?:[eE][-+]\d+)?"
_DECIMAL_COMMA = rf"{_WHOLE}(?:,\d+)?"
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})?|0"


def tabulate_cases(plan: RunPlan, *, with_files: bool = True) -> pd.DataFrame:
    """A column whose value differs between the models of a case is given once per model.

    Without the files, the table describes the cases alone, and a blank cell is no difference.
    """
    cells: dict[str, dict[tuple[str, str], str]] = defaultdict(dict, {role: {} for role in _ROLES})
    for each in plan.inputs:
        for role, source in each.sources.items() if with_files else ():
            cells[role][each.key] = source.name
        for name, cell in each.columns.items():
            cells[name][each.key] = cell
    cases = list(dict.fromkeys(each.case for each in plan.inputs))
    models = list(dict.fromkeys(each.model for each in plan.inputs))
    table = pd.DataFrame({"case": pd.array(cases, "str")})
    for name, values in cells.items():
        # People often state a case's site or age in only one of its rows.
        stated = {key: x for key, x in values.items() if with_files or x.lower() not in BLANKS}
        by_case = {case: value for (_, case), value in (*values.items(), *stated.items())}
        columns = {name: by_case} if values else {}
        differs = any(by_case[case] != value for (_, case), value in stated.items())
        if differs or (name == "prediction" and with_files and len(models) > 1):
            columns = {
                f"{model} {name}": {case: values.get((model, case), "") for case in cases}
                for model in models
            }
        for title, column in columns.items():
            texts = pd.Series([column.get(case, "") for case in cases], dtype="str")
            heading = name_clashing_column(title) if title in table else title
            table[heading] = texts.mask(texts == "") if name in _ROLES else _parse_column(texts)
    return table


def _parse_column(texts: "pd.Series[str]") -> pd.Series:
    """Make numbers of a column that holds nothing else. 1,234 could be either, so it stays text."""
    is_blank = texts.str.lower().isin(BLANKS)
    filled = texts[~is_blank]
    if filled.str.fullmatch(_WHOLE).all() and len(filled):
        return filled.astype("int64").astype("Int64").reindex(texts.index)
    is_ambiguous = filled.str.fullmatch(_THOUSANDS).all()
    if filled.str.fullmatch(_DECIMAL_COMMA).all() and not is_ambiguous:
        filled = filled.str.replace(",", ".")
    if filled.str.fullmatch(_FRACTION).all() and len(filled):
        return filled.astype("float64").reindex(texts.index)
    return texts.mask(texts == "")  # among words, "none" and "NA" may well be words
