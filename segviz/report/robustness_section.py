"""The report's section on whether the lead of a model survives other choices."""

from typing import Any

from segviz.core.errors import InputError
from segviz.report.subject import Subject
from segviz.stats.robustness import conclude


def build_robustness_section(subject: Subject) -> dict[str, Any] | None:
    """It reads the masks again, and so covers only the first two models."""
    models = subject.models[:2]
    if not (subject.with_robustness and len(models) == 2 and subject.info.is_comparable):
        return None
    if subject.scored_rows["model"].nunique() < len(subject.models):
        return None
    try:
        table = subject.results.robustness(*models, group=subject.group, progress=subject.progress)
    except InputError:  # the masks are no longer as they were scored
        return {"models": models, "rows": []}
    return {"models": models, "rows": table.to_dict("records"), "conclusion": conclude(table)}
