"""The faults in a table of objects, each listed once."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np
import pandas as pd

from segviz.core.errors import InputError
from segviz.core.matching import LINK_IOU, Outcome
from segviz.stats.review import ROW


class Fault(StrEnum):
    MISSED = "missed"
    SPURIOUS = "spurious"
    MERGED = "merged"
    SPLIT = "split"
    POOR_OUTLINE = "poor outline"


def list_faults(objects: pd.DataFrame) -> pd.DataFrame:
    """Give one object for each ``fault``: the largest first, and poor outlines after the rest.

    A merge is its predicted object, and a split or a poor outline is its reference object. The
    other objects of such a fault are not listed again as missed or spurious.
    """
    is_missed = objects["outcome"] == Outcome.MISSED.word
    is_spurious = objects["outcome"] == Outcome.SPURIOUS.word
    is_linked = objects["split"] | objects["merged"]
    is_wrong = is_missed | is_spurious | is_linked
    wrong = objects[is_wrong].assign(is_linked=is_linked[is_wrong])
    as_partners = wrong[[*ROW, "is_linked"]].assign(
        role=np.where(wrong["role"] == "reference", "prediction", "reference"),
        partner=wrong["object"],
    )
    keys = [*ROW, "role", "partner"]
    partners = wrong[keys].merge(as_partners, "left", keys)["is_linked"].set_axis(wrong.index)
    shares_fault = partners.notna() & (wrong["iou"] > LINK_IOU)
    rules = {
        Fault.MERGED: wrong["merged"],
        Fault.SPLIT: wrong["split"],
        Fault.POOR_OUTLINE: is_missed[is_wrong] & shares_fault & partners.eq(False),
        Fault.MISSED: is_missed[is_wrong] & ~shares_fault,
        Fault.SPURIOUS: is_spurious[is_wrong] & ~shares_fault,
    }
    kinds = np.select([x.to_numpy(bool) for x in rules.values()], list(map(str, rules)), "")
    faults: pd.DataFrame = wrong.drop(columns=["outcome", "split", "merged", "is_linked"])
    faults.insert(list(faults).index("role"), "fault", pd.Series(kinds, faults.index, "str"))
    faults = faults[faults["fault"] != ""]
    order = np.lexsort((-faults["size"], faults["fault"] == Fault.POOR_OUTLINE))
    return faults.take(order).reset_index(drop=True)


def select_faults(faults: pd.DataFrame, kinds: str | Sequence[str]) -> pd.DataFrame:
    """No kind at all stands for every kind."""
    wanted = [kinds] if isinstance(kinds, str) else list(kinds)
    if unknown := [kind for kind in wanted if kind not in list(Fault)]:
        raise InputError(f"A fault is one of {', '.join(Fault)}, not {unknown[0]!r}.")
    return faults[faults["fault"].isin(wanted)] if wanted else faults


def sort_objects(objects: pd.DataFrame) -> pd.DataFrame:
    """Put every object that is part of a fault first, and in each half the largest."""
    is_unmatched = objects["outcome"].isin([Outcome.MISSED.word, Outcome.SPURIOUS.word])
    is_wrong = is_unmatched | objects["split"] | objects["merged"]
    return objects.take(np.lexsort((-objects["size"], ~is_wrong)))
