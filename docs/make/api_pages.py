"""The API reference: MkDocs' hook lists every public name, and Griffe's extension its text."""

import inspect
import re
from typing import Any

import griffe

import segviz as sv
from segviz.findings.explanation import Explanation
from segviz.results.info import RunInfo
from segviz.stats.comparison import Comparison
from segviz.stats.limit_check import LimitCheck

_SPHINX_ROLE = re.compile(r":(?:attr|class|func|meth):(?=`)")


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
        return f"{directive}\n    options:\n      members: false\n      inherited_members: false"
    return directive


class PublicDocstrings(griffe.Extension):
    """Shows what ``help()`` shows. The reading options join a docstring only on import."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = _SPHINX_ROLE.sub("", obj.docstring.value)

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        for group in group_public_objects().values():
            for public in group:
                found = pkg.modules_collection[f"{public.__module__}.{public.__qualname__}"]
                text = griffe.Docstring(public.__doc__).value
                found.docstring.value = _SPHINX_ROLE.sub("", text)
