"""The table of cite.md, from the metrics' own declarations."""

import re
from collections import defaultdict

from segviz.metrics.registry import METRICS

_HEADING = "| Metrics | Paper |\n|---|---|\n"


def write_citations(page: str) -> str:
    """Return the page with its table made again."""
    names_by_paper = defaultdict(list)
    for name, kind in METRICS.items():
        if kind.citation:
            names_by_paper[kind.citation.full].append(f"`{name}`")
    rows = "".join(f"| {', '.join(names)} | {paper} |\n" for paper, names in names_by_paper.items())
    before, after = re.split(rf"{re.escape(_HEADING)}(?:\|.*\n)*", page)
    return before + _HEADING + rows + after
