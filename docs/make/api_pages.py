"""A hook of MkDocs that lists every public name on the pages of the API reference."""

import inspect
import re
from typing import Any

import segviz as sv
from segviz.findings.explanation import Explanation
from segviz.results.info import RunInfo
from segviz.stats.comparison import Comparison
from segviz.stats.limit_check import LimitCheck


def group_public_objects() -> dict[str, list[Any]]:
    """Give the objects that stand in place of each ``<!-- api: group -->``."""
    public = [getattr(sv, name) for name in sv.__all__]
    metrics = list(sv.METRICS.values())
    results = [sv.Results, Explanation, Comparison, LimitCheck, RunInfo]
    modules = {
        module.__name__.removeprefix("segviz."): [getattr(module, x) for x in module.__all__]
        for module in filter(inspect.ismodule, public)
    }
    return {
        "functions": list(filter(inspect.isfunction, public)),
        "classes": [x for x in public if inspect.isclass(x) and x not in metrics + results],
        "results": results,
        "metrics": metrics,
        **modules,
    }


def on_page_markdown(markdown: str, **_: object) -> str:
    groups = group_public_objects()
    return re.sub(
        r"<!-- api: (\w+) -->",
        lambda found: "\n\n".join(map(_write_directive, groups[found[1]])),
        markdown,
    )


def _write_directive(public: Any) -> str:
    directive = f"::: {public.__module__}.{public.__qualname__}"
    if public in sv.METRICS.values():  # their members are those of Metric
        return f"{directive}\n    options:\n      members: false"
    return directive
