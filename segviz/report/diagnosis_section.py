"""The report's section on whether a target is present at all."""

from typing import Any

from segviz.core.errors import InputError
from segviz.report.subject import Subject


def build_diagnosis_section(subject: Subject) -> dict[str, Any] | None:
    """A target that every case has, or none, gives nothing to diagnose."""
    try:
        table = subject.results.diagnosis(models=subject.models)
    except InputError:  # the manifest's columns of these names mean something else
        return None
    if table.empty:
        return None
    is_mixed = (table["present"] > 0) & (table["present"] < table["cases"])
    table = table[is_mixed]
    if table.empty:
        return None
    table = table.assign(order=table["model"].map(subject.models.index))
    is_listed = table["source"].eq("manifest").all()
    return {
        "rows": table.sort_values(["label", "order"]).to_dict("records"),
        "is_listed": is_listed,
        "is_ranked": is_listed or subject.info.has_maps,
        "notes": list(filter(None, table["note"].unique())),
    }
