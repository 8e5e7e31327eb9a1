"""A methods paragraph, written from the settings that a run really had."""

from collections.abc import Iterator

from segviz.core.probability import HALF, format_threshold
from segviz.formatting.text import escape_controls
from segviz.metrics.base import Metric
from segviz.metrics.boundary import Boundary, SurfaceDice
from segviz.metrics.localisation import Hit, PeakHit
from segviz.metrics.overlap import Tversky
from segviz.metrics.protocols import PROTOCOLS
from segviz.metrics.topology import ClDice
from segviz.report.privacy import make_path_scrubber
from segviz.report.references import REFERENCES
from segviz.results.results import Results
from segviz.stats.bootstrap import RESAMPLES
from segviz.stats.paired import assign_groups

_CONVENTIONS = {
    "deepmind": (
        "surface elements weighted by area, with percentiles taken per direction and the larger "
        "reported (Nikolov et al., 2018)"
    ),
    "monai": (
        "unweighted boundary voxels, with the larger of the two directed percentiles, as in MONAI"
    ),
    "medpy": "unweighted boundary voxels, with both directions pooled, as in MedPy",
}


def methods(results: Results, group: str | None = None) -> str:
    """One paragraph, a blank line, then one line per reference."""
    assign_groups(results.table, group)  # refuses a group that the run lacks
    sentences = [*_scoring(results), *_reading(results), *_summing(results, group)]
    paragraph = escape_controls(make_path_scrubber(results)(" ".join(sentences)))
    cited = [full for short, full in REFERENCES.items() if short in paragraph]
    return "\n".join([paragraph, "", *cited, ""])


def _named(column: str, metric: Metric) -> str:
    details = [
        column.partition(":")[2].replace(",", ", "),
        metric.citation.short if metric.citation else "",
    ]
    if isinstance(metric, Tversky):
        details.insert(1, "alpha weighs false negatives")
    return f"{metric.title} ({'; '.join(filter(None, details))})" if any(details) else metric.title


def _typed(option: object) -> str:
    if isinstance(option, dict):
        return ", ".join(
            f"{key}={_typed(value).replace(', ', '+')}" for key, value in option.items()
        )
    return ", ".join(map(str, option)) if isinstance(option, list) else str(option)


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _scoring(results: Results) -> Iterator[str]:
    score_settings, metrics = (
        results.job.score_settings,
        list(results.job.score_settings.metrics.values()),
    )
    dimensions = sorted({len(record.spacing) for record in results.completed if not record.error})
    coverage = [f"{model} on {results.coverage(model)} cases" for model in results.models]
    yield f"We evaluated {_listed(coverage)} with segviz {results.versions['segviz']}."
    yield (
        "For each case and label we computed "
        f"{_listed([_named(*each) for each in score_settings.metrics.items()])} on the whole "
        f"{' or '.join(f'{each}D' for each in dimensions)} masks."
    )
    used = {each.convention for each in metrics if isinstance(each, Boundary)}
    if used:
        unit = {"px": "pixels" if dimensions == [2] else "voxels"}.get(results.unit, results.unit)
        ways = "; or, where so marked, ".join(
            way for name, way in _CONVENTIONS.items() if name in used
        )
        yield f"Boundary metrics, in {unit}, used {ways}."
    if any(isinstance(each, SurfaceDice) and each.tau is None for each in metrics):
        rows = results.table.dropna(subset="tau").drop_duplicates("label").to_dict("records")
        taus = [
            f"{row['tau']:.4g} {results.unit} for {row['name'] or 'label ' + str(row['label'])}"
            for row in rows
        ]
        if score_settings.tolerances.is_shared:
            taus = [f"{score_settings.tolerances} {results.unit}"]
        source = (
            f", following {PROTOCOLS[protocol].title}"
            if (protocol := score_settings.tolerances.protocol)
            else ""
        )
        yield f"The tolerance of surface Dice was {_listed(taus or ['not given'])}{source}."
    for each in dict.fromkeys(each.method for each in metrics if isinstance(each, ClDice)):
        is_own = each == "thinning" and 3 in dimensions
        source = (
            "the peeling of the clDice loss"
            if each == "peeled"
            else "topology-preserving thinning"
            if is_own
            else "scikit-image"
        )
        yield f"Skeletons came from {source}."


def _reading(results: Results) -> Iterator[str]:
    settings = results.settings
    notes = " ".join(results.notes)
    if "logits" in str(settings.get("values")) or "sigmoid" in str(settings.get("values")):
        yield "Logits were turned into probabilities."
    if "The mask is the map" in notes:
        scaled = "scaled to span 0 to 1 and " * ("scaled to span" in notes)
        yield f"Maps were {scaled}cut above {format_threshold(settings['threshold'])}."
    has_softmax = "prediction has one channel per class;" in notes
    if has_softmax and results.has_maps and settings["threshold"] == HALF:
        yield "In softmax outputs each voxel took its likeliest class."
    if "prediction was resampled" in notes:
        how = "linearly for maps, else " * results.has_maps + "by nearest neighbour"
        yield f"Predictions on another grid were resampled to the reference's, {how}."
    if "left out as void" in notes or settings.get("ignore", "none") != "none":
        yield f"Reference voxels of value {_typed(settings.get('ignore', 255))} were excluded."
    if any(entry.roi for entry in results.job.entries) or "roi" in settings:
        yield "Only voxels inside a region of interest were counted."
    if "map" in settings:
        yield f"Predicted labels were renumbered ({_typed(settings['map'])})."
    if "labels" in settings:
        yield f"The labels scored were {_typed(settings['labels'])}."


def _summing(results: Results, group: str | None) -> Iterator[str]:
    score_settings = results.job.score_settings
    smoothing = (
        f"A smoothing term of {score_settings.smooth:g} was added"
        if score_settings.smooth
        else "No smoothing was applied"
        + " unless stated" * any("smooth" in each for each in score_settings.metrics)
    )
    background = "is reported separately" if score_settings.include_background else "was excluded"
    yield f"{smoothing}, and the background {background}."
    yield (
        "A structure present in only one mask scored "
        f"{'its smoothed overlap' if score_settings.smooth else 'an overlap of 0'} and an infinite "
        "distance; where that occurred, distances are given as medians. A structure in neither "
        "mask was left out."
    )
    if any(isinstance(each, Hit | PeakHit) for each in score_settings.metrics.values()):
        yield "Hit rates are over the cases that have the finding."
    if (results.unpaired["lacks"] == "prediction").any():
        yield (
            "Cases without a prediction were "
            f"{'counted as misses' if results.job.missing == 'empty' else 'left out'}."
        )
    unit = f"by {group}" if group else "of cases"
    yield (
        f"Intervals are 95% expanded percentile intervals (Hesterberg, 2014) from {RESAMPLES:,} "
        f"bootstrap resamples {unit}."
    )
    if len(results.models) > 1:
        averaged = f", averaged per {group}," if group else ""
        yield (
            f"Paired differences on the shared cases{averaged} were tested with the two-sided "
            "signed-rank test (Wilcoxon, 1945), corrected over all labels, metrics and pairs of "
            "models (Holm, 1979)."
        )
