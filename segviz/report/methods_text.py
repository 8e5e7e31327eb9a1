"""A methods paragraph, written from the settings and the notes that a run really had."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from segviz.core.connectivity import Connectivity
from segviz.core.notes import NoteCode
from segviz.core.probability import HALF, format_threshold
from segviz.core.segmentation import BACKGROUND
from segviz.formatting.text import escape_controls, join_with_and
from segviz.io.options import ReadOptions
from segviz.metrics.base import Citation, Metric, Statement
from segviz.metrics.registry import is_built_in
from segviz.metrics.tolerance import Tolerances
from segviz.metrics.tolerance_tables import TOLERANCE_TABLES
from segviz.report.subject import Subject
from segviz.results import Results
from segviz.results.info import RunInfo
from segviz.results.provenance import format_option
from segviz.stats.bootstrap import RESAMPLES
from segviz.stats.signed_rank import MOST_EXACT
from segviz.stats.summary import has_class_zero, select_scored

_HESTERBERG = Citation(
    "Hesterberg, 2014",
    "Hesterberg T. What teachers should know about the bootstrap: resampling in the undergraduate "
    "statistics curriculum. arXiv:1411.5279, 2014.",
)
_HOLM = Citation(
    "Holm, 1979",
    "Holm S. A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
    "Statistics 6(2):65–70, 1979.",
)
_WILCOXON = Citation(
    "Wilcoxon, 1945",
    "Wilcoxon F. Individual comparisons by ranking methods. Biometrics Bulletin 1(6):80–83, 1945.",
)
_MASKS = {"reference": "the reference", "prediction": "the prediction", "both": "both masks"}


@dataclass(frozen=True)
class Methods:
    paragraph: str
    bibliography: list[str]


def methods(
    results: Results,
    group: str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str | None = None,
) -> str:
    """Write a methods paragraph for a paper, from the settings that a run really had.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases count as one.
    models, metric : optional
        As in :func:`html`.

    Returns
    -------
    str
        One paragraph, a blank line, and then one line per cited work.

    Examples
    --------
    >>> import segviz as sv
    >>> text = sv.report.methods(sv.score([[1, 1], [0, 0]], [[1, 0], [0, 0]], "dice"))
    >>> print(text.splitlines()[2][:60])
    Dice LR. Measures of the amount of ecologic association betw
    """
    written = write_methods(Subject.of(results, group, models, metric))
    return "\n".join([written.paragraph, "", *written.bibliography, ""])


def write_methods(subject: Subject) -> Methods:
    statements = dict.fromkeys(
        [
            *_describe_metrics(subject),
            *map(Statement, _describe_reading(subject.results)),
            *map(Statement, _describe_components(subject.results)),
            *map(Statement, _describe_means(subject)),
            *_describe_statistics(subject),
            Statement(f"The settings were: {subject.settings}."),
            Statement(subject.describe_changes()),
        ]
    )
    paragraph = " ".join(each.text for each in statements if each.text)
    cited = {citation.full for each in statements for citation in each.citations}
    return Methods(escape_controls(paragraph), sorted(cited))


def _cite_metrics(metrics: Mapping[str, Metric]) -> Iterator[str]:
    """Neighbours with one source cite it once, after the last of them."""
    sources = [metric.citation.short if metric.citation else "" for metric in metrics.values()]
    for (column, metric), source, following in zip(
        metrics.items(), sources, [*sources[1:], ""], strict=True
    ):
        parameters = column.partition(":")[2].replace(",", ", ")
        details = "; ".join(filter(None, [parameters, "" if source == following else source]))
        yield f"{metric.title} ({details})" if details else metric.title


def _group_titles(info: RunInfo, describe: Callable[[Metric], str]) -> dict[str, str]:
    """For each description, name the columns that it is true of."""
    titles = defaultdict(list)
    for column, metric in info.metrics.items():
        if description := describe(metric):
            titles[description].append(info.name_metric(column, with_unit=False))
    return {description: join_with_and(own) for description, own in titles.items()}


def _describe_matching(info: RunInfo) -> Iterator[str]:
    rules = _group_titles(info, lambda x: x.describe_matching(instances=info.has_instances))
    if info.has_instances:
        yield "Each number in a mask was one object."
    elif rules:
        yield "Each connected component was one object."
    if rules:
        limits = list(rules) if len(rules) == 1 else [f"{x} for {y}" for x, y in rules.items()]
        yield (
            "Objects were matched one to one, with as many matches as possible, at an "
            f"intersection over union {', and '.join(limits)}."
        )


def _describe_empty_masks(info: RunInfo, smooth: float) -> Iterator[str]:
    penalties = _group_titles(info, lambda x: "" if x.penalty is None else f"{x.penalty:g}")
    lengths = [metric for metric in info.metrics.values() if metric.is_length]
    overlap = "its smoothed overlap" if smooth else "an overlap of 0"
    text = f"A structure present in only one mask scored {overlap}"
    if any(metric.penalty is None for metric in lengths) or not (penalties or info.has_objects):
        text += " and an infinite distance; where that occurred, distances are given as medians"
    yield f"{text}."
    for penalty, titles in penalties.items():
        yield f"In {titles}, a missed or spurious structure counted as {penalty} {info.unit}."
    scores = _group_titles(info, lambda x: "" if x.absent is None else f"{x.absent:g}")
    if not scores:
        yield "A structure in neither mask was left out."
        return
    listed = ", and ".join(f"{score} for {titles}" for score, titles in scores.items())
    has_others = any(metric.absent is None for metric in info.metrics.values())
    rest = ", and was left out of the other metrics" if has_others else ""
    yield f"A structure in neither mask counted in the means, with {listed}{rest}."


def _describe_metrics(subject: Subject) -> Iterator[Statement]:
    results, info = subject.results, subject.info
    coverage = [
        f"{subject.shorten(model)} on {subject.count_scored(model)} cases"
        for model in subject.models
    ]
    yield Statement(
        f"We evaluated {join_with_and(coverage)} against the reference ({subject.reference}) with "
        f"segviz {results.versions['segviz']}."
    )
    cited = join_with_and(list(_cite_metrics(subject.metrics)))
    dimensions = " or ".join(f"{each}D" for each in info.dimensions)
    masks = f"{dimensions} masks".strip()
    yield Statement(
        f"For each case and label we computed {cited} on the whole {masks}.",
        tuple(metric.citation for metric in info.metrics.values() if metric.citation),
    )
    yield from map(Statement, _describe_matching(info))
    unit = info.unit
    if unit == "px":
        unit = "pixels" if info.dimensions == [2] else "voxels"
    for metric in subject.metrics.values():
        yield from metric.describe_method(info.dimensions, unit)
    if tolerant := [
        each.title for each in info.metrics.values() if each.uses_tau and each.tau is None
    ]:
        titles = join_with_and(list(dict.fromkeys(tolerant)))
        yield Statement(
            f"For {titles}, the tolerance was {_describe_tolerances(results, info.unit)}."
        )


def _describe_tolerances(results: Results, unit: str) -> str:
    tolerances = Tolerances.of(results.settings["tau"])
    if tolerances.is_shared:
        return f"{tolerances} {unit}"
    rows = results.table.dropna(subset="tau").drop_duplicates("label")
    taus = [
        f"{tau:.4g} {unit} for {name or f'label {label}'}"
        for tau, name, label in zip(rows["tau"], rows["name"], rows["label"], strict=True)
    ]
    text = join_with_and(taus or ["not given"])
    return (
        f"{text}, following {TOLERANCE_TABLES[tolerances.table].title}"
        if tolerances.table
        else text
    )


def _describe_reading(results: Results) -> Iterator[str]:
    settings, info = results.settings, results.info
    codes = {note.code for note in info.notes}
    of_prediction = {note.code for note in info.notes if note.role == "prediction"}
    threshold = format_threshold(settings["threshold"])
    if ReadOptions(values=settings.get("values")).get_values("prediction") in ("logits", "sigmoid"):
        yield "Logits were turned into probabilities."
    if NoteCode.SCALED_THRESHOLD in codes:
        yield f"Maps were scaled to span 0 to 1 and cut above {threshold}."
    elif NoteCode.THRESHOLD in codes:
        yield f"Maps were cut above {threshold}."
    if NoteCode.SOFTMAX in of_prediction and info.has_maps and settings["threshold"] == HALF:
        yield "In softmax outputs each voxel took its likeliest class."
    if NoteCode.RESAMPLED_MAP in of_prediction:
        yield "Maps on another grid were resampled to the reference's by linear interpolation."
    if NoteCode.RESAMPLED_MASK in of_prediction:
        yield "Predictions on another grid were resampled to the reference's by nearest neighbour."
    ignored = list(ReadOptions(ignore=settings.get("ignore")).parse_ignore() or ())
    if "ignore" not in settings and "names" in settings:
        ignored = settings["names"]["ignored"]
    ignored += [float(note.facts["value"]) for note in info.notes if note.code is NoteCode.VOID]
    if ignored:
        values = ", ".join(dict.fromkeys(f"{value:g}" for value in ignored))
        yield f"Reference voxels of value {values} were excluded."
    if info.has_roi:
        yield "Only voxels inside a region of interest were counted."
    if "map" in settings:
        yield f"Predicted labels were renumbered ({format_option(settings['map'])})."
    if "map_reference" in settings:
        yield f"Reference labels were renumbered ({format_option(settings['map_reference'])})."
    if protocol := ReadOptions(protocol=settings.get("protocol")).get_protocol():
        subject = "The evaluation follows" if protocol.metrics else "Classes and void follow"
        unless = ", except where the settings below differ" if protocol.metrics else ""
        yield f"{subject} {protocol.title} ({protocol.source}){unless}."
    of_protocol = NoteCode.PROTOCOL_PARAMETERS, NoteCode.CROPPED_LABELS
    yield from (note.word() for note in info.notes if note.code in of_protocol)
    if "labels" in settings:
        yield f"The labels scored were {format_option(settings['labels'])}."


def _describe_components(results: Results) -> Iterator[str]:
    settings = results.settings
    largest, filled = (_MASKS.get(settings.get(x, "")) for x in ("largest_component", "fill_holes"))
    if settings.get("drop_edge_objects"):
        yield "Objects that touched the edge of the image were left out of the object metrics."
    if largest:
        yield f"In {largest}, only the largest connected component of each label was kept."
    if filled:
        yield f"In {filled}, the enclosed holes of each label were filled."
    if largest or "connectivity" in settings:
        connectivity = Connectivity(settings.get("connectivity", Connectivity.CORNERS))
        kinds = [
            f"{connectivity.make_footprint(ndim).sum() - 1}-connected in {ndim}D"
            for ndim in results.info.dimensions
        ]
        yield f"Components were {join_with_and(kinds) or f'connected through {connectivity}'}."


def _describe_means(subject: Subject) -> Iterator[str]:
    results, settings = subject.results, subject.results.settings
    smoothing = "No smoothing was applied"
    if settings["smooth"]:
        smoothing = f"A smoothing term of {settings['smooth']:g} was added"
    elif any("smooth" in metric.parameters for metric in results.info.metrics.values()):
        smoothing += " unless stated"
    if has_class_zero(results.table):
        yield f"{smoothing}, and 0 was scored as a class."
    else:
        is_listed = results.table["label"].eq(BACKGROUND).any()
        background = "is reported separately" if is_listed else "was excluded"
        yield f"{smoothing}, and the background {background}."
    yield subject.shorten(subject.averager.describe())
    yield from _describe_empty_masks(subject.info, settings["smooth"])
    scored = select_scored(subject.shared_rows)
    for column, metric in results.info.metrics.items():
        title = results.info.name_metric(column, with_unit=False)
        if not is_built_in(metric) and math.isnan(metric.worst):
            yield f"{title} was computed on a structure in only one mask as on any other."
        elif not is_built_in(metric):
            yield f"For {title}, a structure in only one mask scored {metric.worst:g}."
        if undefined := int(scored[column].isna().sum()):
            yield (
                f"{title} was undefined in {undefined:,} of {len(scored):,} rows, which were "
                "left out."
            )
    unpaired = results.unpaired
    if (unpaired["model"].isin(subject.models) & (unpaired["lacks"] == "prediction")).any():
        fate = "counted as misses" if settings["missing"] == "empty" else "left out"
        yield f"Cases without a prediction were {fate}."


def _describe_statistics(subject: Subject) -> Iterator[Statement]:
    group = subject.group
    resampled = f"by {group}" if group else "of cases"
    yield Statement(
        f"Intervals are 95% expanded percentile intervals ({_HESTERBERG.short}) from "
        f"{RESAMPLES:,} bootstrap resamples {resampled}.",
        (_HESTERBERG,),
    )
    if len(subject.models) > 1 and subject.info.is_comparable:
        family = subject.results.comparison(*subject.models, group=group).family
        averaged = f", averaged per {group}," if group else ""
        yield Statement(
            f"Paired differences on the shared cases{averaged} were tested with the two-sided "
            f"signed-rank test ({_WILCOXON.short}), without zero differences, and "
            f"exactly for up to {MOST_EXACT} others. Holm's correction ({_HOLM.short}) spanned "
            f"{family}.",
            (_WILCOXON, _HOLM),
        )
