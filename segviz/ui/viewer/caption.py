"""What a saved picture says of its inputs and settings, and what a download is called."""

import re

from segviz.core.pair import RegionPair
from segviz.core.probability import format_threshold
from segviz.formatting.numbers import format_count
from segviz.io.sources import MaskSource
from segviz.runs.open_case import OpenCase
from segviz.ui.viewer.panel_metrics import PanelMetrics

_LONGEST_STEM = 120
_NAMED_ELSEWHERE = ("roi", "names", "threshold", "aliases")


def write_caption(opened: OpenCase, pair: RegionPair, panel_metrics: PanelMetrics) -> list[str]:
    inputs, is_map = opened.inputs, bool(opened.case.prediction.maps)
    titles = {"reference": "Reference", "prediction": "Map" if is_map else "Prediction"}
    titles["image"] = "Grid"
    titles |= {role: f"In the consensus, {role}" for role in inputs.voter_sources}
    sources = [
        f"{titles.get(role, 'Region of interest')}: {_name_source(source)}."
        for role, source in inputs.scored_sources.items()
    ]
    settings = [f"threshold {format_threshold(pair.threshold)}"] if is_map else []
    settings += [
        name if value is True else f"{name} {value}"
        for name, value in opened.read_options.to_settings().items()
        if name not in _NAMED_ELSEWHERE
    ]
    if aliases := opened.read_options.aliases:
        settings.append(f"aliases for {format_count(len(aliases), 'name')}")
    if inputs.consensus:
        settings.append(f"consensus {inputs.consensus}")
    settings += [metric.spec for metric in panel_metrics.metrics if metric.spec != metric.name]
    return [
        " ".join([f"{'Observer' if inputs.is_observer else 'Model'}: {inputs.model}.", *sources]),
        *([f"Settings: {'; '.join(settings)}."] if settings else []),
    ]


def make_file_stem(*parts: str) -> str:
    words = re.findall(r"\w+(?:\.\w+)*", " ".join(["segviz", *parts]))
    return "-".join(words)[:_LONGEST_STEM]


def _name_source(source: MaskSource) -> str:
    """Pictures get passed around, so a file is named with its folder and no more of its path."""
    return "/".join(source.path.parts[1:][-2:]) if source.path else source.name
