"""The sentences that the captions of the paper's table and figures share."""

from collections import defaultdict
from collections.abc import Sequence

from segviz.formatting.numbers import format_count
from segviz.formatting.text import escape_controls, join_with_and
from segviz.metrics.base import Evidence
from segviz.metrics.tolerance import Tolerances
from segviz.metrics.tolerance_tables import TOLERANCE_TABLES
from segviz.report.subject import Subject
from segviz.scoring.average import Average

# The sentences of a caption state these settings, or the table's own heads and lines do.
_STATED = (
    "metrics",
    "tau",
    "average",
    "names",
    "include_background",
    "instances",
    "labels",
    "regions",
)
_AVERAGES = {
    Average.ROWS: "averaged over all structures of all cases",
    Average.CASES: "averaged over each case's labels, and then over cases",
    Average.LABELS: "averaged over each label's cases, and then over labels",
    Average.POOLED: (
        "computed from each label's counts added over all cases, and then averaged over labels"
    ),
}
_AVERAGES_OF_ONE_LABEL = dict.fromkeys(Average, "averaged over cases") | {
    Average.POOLED: "computed from the counts added over all cases"
}


def introduce(subject: Subject, columns: Sequence[str]) -> str:
    metrics = join_with_and([subject.spell_metric(column) for column in columns])
    models = join_with_and([subject.shorten(model) for model in subject.models])
    cases = subject.count_cases(subject.shared_rows)
    return f"Results of {models} on {cases}: {metrics}."


def name_interval(subject: Subject) -> str:
    return f"95% bootstrap interval, from resamples of whole {subject.units}"


def describe_average(subject: Subject) -> str:
    rows, average = subject.shared_rows, subject.averager.average
    if rows["case"].nunique() < 2:
        return "Scores were averaged over labels." if rows["label"].nunique() > 1 else ""
    wording = _AVERAGES if rows["label"].nunique() > 1 else _AVERAGES_OF_ONE_LABEL
    others = [
        subject.info.name_metric(column, with_unit=False)
        for column, metric in subject.metrics.items()
        if average.adapt_to(metric) is not average
    ]
    if len(others) == len(subject.metrics):
        return f"Scores were {wording[Average.LABELS]}."
    text = f"Scores were {wording[average]}."
    if others:
        verb = "was" if len(others) == 1 else "were"
        text += f" {join_with_and(others)} cannot be pooled, and {verb} {wording[Average.LABELS]}."
    return text


def describe_tolerances(subject: Subject, columns: Sequence[str]) -> str:
    metrics = [subject.metrics[column] for column in columns]
    titles = dict.fromkeys(each.title for each in metrics if each.uses_tau and each.tau is None)
    if not titles:
        return ""
    tolerances, unit = Tolerances.of(subject.results.settings["tau"]), subject.info.unit
    start = f"For {join_with_and(list(titles))}, the tolerance was"
    if tolerances.is_shared:
        return f"{start} {Tolerances(tolerances.default)} {unit}."
    names = defaultdict(list)
    for label, own in subject.table.dropna(subset="tau").groupby("label"):
        names[own["tau"].iloc[0]].append(own["name"].max() or f"label {label}")
    taus = [
        f"{tau:.4g} {unit} for {join_with_and(own)}"
        for tau, own in names.items()
        if tau != tolerances.default
    ]
    if tolerances.default in names:
        taus.append(f"{tolerances.default:.4g} {unit}{' for all other labels' if taus else ''}")
    listed = "; ".join(taus) if any(len(x) > 1 for x in names.values()) else join_with_and(taus)
    source = f", following {TOLERANCE_TABLES[tolerances.table].title}" if tolerances.table else ""
    return f"{start} {listed or 'not given'}{source}."


def describe_undefined(subject: Subject) -> list[str]:
    scored = subject.scored_rows
    return [
        f"{subject.info.name_metric(column, with_unit=False)} was undefined for {undefined:,} of "
        f"{format_count(len(scored), 'structure')}, which its means leave out."
        for column in subject.metrics
        if (undefined := int(scored[column].isna().sum()))
        and not subject.averager.pools_maps(column)
    ]


def describe_masks_as_maps(subject: Subject, columns: Sequence[str]) -> str:
    """Without this, a mask's calibration would pass for that of its model's probabilities."""
    info, mapped = subject.info, subject.info.provenance.find_mapped_models()
    titles = [
        info.name_metric(column, with_unit=False)
        for column in columns
        if subject.metrics[column].evidence == Evidence.MAP
    ]
    models = [subject.shorten(x) for x in subject.models if x not in mapped]
    if not (titles and models):
        return ""
    return (
        f"For {join_with_and(titles)}, the masks of {join_with_and(models)} counted as maps of 0 "
        "and 1, as no probabilities were given."
    )


def _name_standard(subject: Subject) -> str:
    if not subject.info.consensus:
        return "the reference"
    shown = [subject.shorten(x) for x in subject.models if x in subject.info.observers]
    if not shown:
        return "the consensus of the observers"
    return (
        f"the consensus of the observers, which for {join_with_and(shown)} left out their own mask"
    )


def complete(subject: Subject, sentences: Sequence[str], columns: Sequence[str]) -> str:
    """Add what every caption says: the tolerance, the cases left out, and the inputs."""
    inputs = "; ".join(filter(None, [subject.reference, subject.list_other_settings(_STATED)]))
    unscored = subject.info.listed_cases - subject.table["case"].nunique()
    everything = [
        subject.describe_changes(),
        *sentences,
        f"{subject.info.structures} were scored." if subject.info.structures else "",
        describe_tolerances(subject, columns),
        describe_masks_as_maps(subject, columns),
        subject.describe_tuning(),
        subject.shorten(subject.averager.coverage.describe()),
        f"{format_count(unscored, 'further case')} had no score." if unscored else "",
        f"Scored with segviz against {_name_standard(subject)} ({inputs}).",
    ]
    return escape_controls(" ".join(filter(None, everything)))
