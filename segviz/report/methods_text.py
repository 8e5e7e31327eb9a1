"""A methods paragraph, written from the settings and the notes that a run really had."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segviz.core.connectivity import Connectivity
from segviz.core.notes import NoteCode
from segviz.core.pair import Status
from segviz.core.segmentation import BACKGROUND
from segviz.formatting.numbers import format_count
from segviz.formatting.text import escape_controls, join_with_and
from segviz.io.label_options import SHARED, parse_map
from segviz.io.options import ReadOptions
from segviz.metrics.base import Citation, Evidence, Metric, Statement
from segviz.metrics.calibration import OfCalibration
from segviz.metrics.registry import is_built_in
from segviz.report import captions
from segviz.report.map_section import describe_thresholds
from segviz.report.observer_section import describe_observers, name_standard
from segviz.report.subject import Subject
from segviz.results import Results
from segviz.results.info import RunInfo
from segviz.scoring.average import Average
from segviz.stats.bootstrap import RESAMPLES
from segviz.stats.signed_rank import MOST_EXACT
from segviz.stats.summary import has_class_zero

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
# The paragraph has sentences for these settings. Any other is listed at its end.
_STATED = (
    "metrics", "tau", "smooth", "include_background", "average", "missing", "names", "regions",
    "labels", "protocol", "instances", "drop_edge_objects", "largest_component", "fill_holes",
    "connectivity", "spacing", "roi", "ignore", "map", "map_reference", "aliases", "threshold",
    "resample", "observers", "consensus",
)  # fmt: skip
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
    others = subject.list_other_settings(_STATED)
    statements = dict.fromkeys(
        [
            *_describe_metrics(subject),
            *_describe_protocol(subject.results),
            *map(Statement, _describe_reading(subject.results)),
            *map(Statement, describe_thresholds(subject)),
            *map(Statement, _describe_components(subject.results)),
            *map(Statement, _describe_means(subject)),
            *_describe_statistics(subject),
            Statement(subject.describe_few_groups()),
            Statement(f"Further settings were: {others}." if others else ""),
            Statement(subject.describe_changes()),
        ]
    )
    paragraph = " ".join(each.text for each in statements if each.text)
    cited = {citation.full for each in statements for citation in each.citations}
    return Methods(escape_controls(paragraph), sorted(cited))


def _cite_metrics(subject: Subject) -> Iterator[str]:
    """Neighbours with one source cite it once, after the last of them."""
    sources = [each.citation.short if each.citation else "" for each in subject.metrics.values()]
    for column, source, following in zip(subject.metrics, sources, [*sources[1:], ""], strict=True):
        yield subject.spell_metric(column, "" if source == following else source)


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
    outcomes = []
    if any(x.worst == 0 and x.evidence != Evidence.MAP for x in info.metrics.values()):
        outcomes.append("its smoothed overlap" if smooth else "an overlap of 0")
    if any(
        x.is_length and x.worst == math.inf and x.penalty is None and not x.measures_misses
        for x in info.metrics.values()
    ):
        outcomes.append("an infinite distance")
    if outcomes:
        yield f"A structure present in only one mask scored {join_with_and(outcomes)}."
    of_maps = _group_titles(info, lambda x: "the map" if x.evidence == Evidence.MAP else "")
    for source, titles in of_maps.items() if info.has_maps else ():
        yield f"For {titles}, {source} was scored even where its mask missed the structure."
    for penalty, titles in penalties.items():
        yield f"In {titles}, a missed or spurious structure counted as {penalty} {info.unit}."
    yield _describe_absent_structures(info)


def _describe_absent_structures(info: RunInfo) -> str:
    def describe_score(metric: Metric) -> str:
        if info.averager.average.adapt_to(metric) is Average.POOLED:
            is_whole = isinstance(metric, OfCalibration) and metric.near is None
            return "its map" if is_whole and info.has_maps else ""
        if metric.is_count:
            return "0"
        return "" if metric.absent is None else f"{metric.absent:g}"

    scores = _group_titles(info, describe_score)
    if not scores:
        return "A structure in neither mask was left out."
    listed = ", and ".join(f"{score} for {titles}" for score, titles in scores.items())
    has_others = not all(map(describe_score, info.metrics.values()))
    rest = ", and was left out of the other metrics" if has_others else ""
    return f"A structure in neither mask counted in the means, with {listed}{rest}."


def _describe_metrics(subject: Subject) -> Iterator[Statement]:
    results, info = subject.results, subject.info
    yield Statement(
        f"We evaluated {_describe_cohort(subject) if info.models else 'each observer'} against "
        f"{name_standard(subject)} with segviz {results.versions['segviz']}."
    )
    yield from describe_observers(subject)
    cited = join_with_and(list(_cite_metrics(subject)))
    dimensions = " or ".join(f"{each}D" for each in info.dimensions)
    space = f", in {dimensions}" if dimensions else ""
    scope = "For each case and label" if subject.table["label"].nunique() > 1 else "For each case"
    yield Statement(
        f"{scope}, we computed {cited}{space}.",
        tuple(metric.citation for metric in info.metrics.values() if metric.citation),
    )
    yield from map(Statement, _describe_matching(info))
    unit = info.unit
    if unit == "px":
        unit = "pixels" if info.dimensions == [2] else "voxels"
    for metric in subject.metrics.values():
        yield from metric.describe_method(info.dimensions, unit)
    yield Statement(captions.describe_tolerances(subject, list(subject.metrics)))
    yield Statement(captions.describe_masks_as_maps(subject, list(subject.metrics)))


def _describe_cohort(subject: Subject) -> str:
    info, names = subject.info, list(map(subject.shorten, subject.models))
    if all(info.scored_cases[model] == info.listed_cases for model in subject.models):
        return f"{join_with_and(names)} on {subject.count_cases(subject.table)}"
    counts = [
        f"{x} on {info.scored_cases[y]:,}" for x, y in zip(names, subject.models, strict=True)
    ]
    units = format_count(subject.table["group"].nunique(), subject.unit)
    origin = "" if subject.unit == "case" else f" (from {units})"
    return f"{join_with_and(counts)} of {format_count(info.listed_cases, 'case')}{origin}"


def _describe_protocol(results: Results) -> Iterator[Statement]:
    """The sentences on each metric state the parameters that the protocol supplied."""
    if protocol := ReadOptions(protocol=results.settings.get("protocol")).get_protocol():
        subject = "The evaluation followed" if protocol.metrics else "The averaging followed"
        if protocol.names:
            subject = "The classes, and which pixels were left out as unlabelled, followed"
        unless = ", with the settings stated here" if protocol.metrics else ""
        cited = (Citation(protocol.source, protocol.publication),) if protocol.publication else ()
        yield Statement(f"{subject} {protocol.title} ({protocol.source}){unless}.", cited)
    yield from (
        Statement(x.word()) for x in results.info.notes if x.code is NoteCode.CROPPED_LABELS
    )


def _describe_reading(results: Results) -> Iterator[str]:
    settings, info = results.settings, results.info
    of_prediction = {note.code for note in info.notes if note.role == "prediction"}
    if ReadOptions(values=settings.get("values")).get_values("prediction") in ("logits", "sigmoid"):
        yield "Logits were turned into probabilities."
    if info.provenance.has_structure_sets:
        yield "Contours were filled by taking each voxel whose centre lay inside (even-odd rule)."
    if any(note.code is NoteCode.RESAMPLED_CONTOURS for note in info.notes):
        yield "Where contours lay between slices, each slice was filled from the nearest ones."
    if NoteCode.RESAMPLED_MAP in of_prediction:
        yield "Maps on another grid were resampled to the reference's by linear interpolation."
    if NoteCode.RESAMPLED_MASK in of_prediction:
        yield "Predictions on another grid were resampled to the reference's by nearest neighbour."
    ignored = list(ReadOptions(ignore=settings.get("ignore")).parse_ignore() or ())
    if "ignore" not in settings and "names" in settings:
        ignored = settings["names"]["ignored"]
    ignored += [float(note.facts["value"]) for note in info.notes if note.code is NoteCode.VOID]
    element = "pixel" if info.dimensions == [2] else "voxel"
    if ignored:
        values = join_with_and(list(dict.fromkeys(f"{value:g}" for value in ignored)))
        yield f"Reference {element}s of value {values} were excluded."
    if info.has_roi:
        roi = info.provenance.name_inputs("roi", info.models)
        yield f"Only {element}s inside a region of interest ({roi}) were counted."
    if spacing := ReadOptions(spacing=settings.get("spacing")).parse_spacing():
        steps = " × ".join(f"{step:g}" for step in spacing[0])
        yield f"The {element} spacing was set to {steps} {spacing[1]}."
    for option, whose in (("map", "Predicted"), ("map_reference", "Reference")):
        if moves := parse_map(settings.get(option)):
            listed = join_with_and([f"{old} to {new}" for old, new in moves.items()])
            yield f"{whose} labels were changed from {listed}."
    if aliases := settings.get("aliases"):
        listed = join_with_and(list(dict.fromkeys(f"{old} as {new}" for old, new, _ in aliases)))
        yield f"Structures were paired by name, reading {listed}."
    if info.structures:
        yield from _describe_structures(results)
    elif "labels" in settings or settings.get("names", {}).get("unions"):
        yield from _describe_labels(results)


def _describe_structures(results: Results) -> Iterator[str]:
    options = results.info.provenance.plan.read_options
    rule = ", those that both sides listed" if options.get_scope() == SHARED else ""
    yield f"We scored {results.info.structures}{rule}."
    yield from _describe_labels(results)
    if any(note.code is NoteCode.NOT_IN_REFERENCE for note in results.info.notes):
        yield "A structure was not scored in the cases whose reference did not list it."


def _describe_labels(results: Results) -> Iterator[str]:
    names, listed = results.table.groupby("label")["name"].max(), []
    for name, members in results.info.provenance.plan.read_options.parse_labels() or ():
        if len(members) > 1:
            union = f"the union of labels {join_with_and(list(map(str, members)))}"
            listed.append(f"{name} ({union})" if name else union)
        elif isinstance(label := members[0], str):
            listed.append(name or label)
        else:
            listed.append(
                f"{name} (label {label})" if name else names.get(label) or f"label {label}"
            )
    if listed:
        yield f"We scored {join_with_and(listed)}."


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
        yield f"{smoothing}, and no class was treated as background."
    else:
        is_listed = results.table["label"].eq(BACKGROUND).any()
        background = "is reported separately" if is_listed else "was excluded"
        yield f"{smoothing}, and the background {background}."
    yield captions.describe_average(subject)
    yield subject.shorten(subject.averager.coverage.describe())
    yield from _describe_empty_masks(subject.info, settings["smooth"])
    if np.isinf(subject.scored_rows[list(subject.metrics)].to_numpy(float)).any():
        yield "Where a score was infinite, medians are given in place of means."
    for column, metric in results.info.metrics.items():
        title = results.info.name_metric(column, with_unit=False)
        if not is_built_in(metric) and math.isnan(metric.worst):
            yield f"{title} was computed on a structure in only one mask as on any other."
        elif not is_built_in(metric):
            yield f"For {title}, a structure in only one mask scored {metric.worst:g}."
    yield from captions.describe_undefined(subject)
    unpaired = results.unpaired
    if (unpaired["model"].isin(subject.models) & (unpaired["lacks"] == "prediction")).any():
        fate = "counted as misses" if settings["missing"] == "empty" else "left out"
        yield f"Cases without a prediction were {fate}."
    table = results.table
    failed = table[table["status"].eq(Status.FAILED) & table["model"].isin(subject.models)]
    if counts := [
        f"{format_count(own['case'].nunique(), 'case')} of {subject.shorten(str(model))}"
        for model, own in failed.groupby("model", sort=False)
    ]:
        yield f"We left out {join_with_and(counts)} that could not be scored."


def _describe_statistics(subject: Subject) -> Iterator[Statement]:
    """One case, or one patient, gives neither an interval nor a test."""
    if subject.scored_rows["group"].nunique() < 2:
        return
    yield Statement(
        f"Intervals are 95% expanded percentile intervals ({_HESTERBERG.short}) from "
        f"{RESAMPLES:,} bootstrap resamples of whole {subject.units}.",
        (_HESTERBERG,),
    )
    if len(subject.models) > 1 and subject.info.is_comparable:
        family = subject.results.comparison(*subject.models, group=subject.group).family
        averaged = "" if subject.unit == "case" else f", averaged per {subject.unit},"
        distribution = "the exact distribution"
        if subject.table["group"].nunique() > MOST_EXACT:
            distribution += f" for up to {MOST_EXACT} differences, or else its normal approximation"
        yield Statement(
            f"Paired differences between models{averaged} were tested with the two-sided "
            f"signed-rank test ({_WILCOXON.short}), leaving out differences of zero and using "
            f"{distribution}. Holm's correction ({_HOLM.short}) spanned {family}. Any other "
            "p-value, such as one over all labels, is uncorrected.",
            (_WILCOXON, _HOLM),
        )
