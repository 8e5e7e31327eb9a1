"""One HTML file that needs nothing else, and runs no script."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from segviz.core.progress import Progress, ignore_progress
from segviz.formatting.numbers import format_score, format_signed
from segviz.formatting.seal import add_seal
from segviz.report.comparison_section import build_comparison_section
from segviz.report.diagnosis_section import build_diagnosis_section
from segviz.report.limit_sections import build_case_pages, build_limit_section
from segviz.report.map_section import build_map_section
from segviz.report.methods_text import write_methods
from segviz.report.object_section import build_object_section
from segviz.report.observer_section import build_observer_section
from segviz.report.review_sections import (
    build_finding_section,
    build_note_section,
    build_verdict_section,
    build_worst_section,
)
from segviz.report.robustness_section import build_robustness_section
from segviz.report.subgroup_section import build_subgroup_section
from segviz.report.subject import Subject
from segviz.report.summary_section import build_summary_section
from segviz.results import Results
from segviz.scoring.limit_file import NO_LIMITS, LimitsLike
from segviz.stats.paired import SIGNIFICANT

SECTIONS: list[tuple[str, Callable[[Subject], object]]] = [
    ("limits.html", build_limit_section),
    ("summary.html", build_summary_section),
    ("comparison.html", build_comparison_section),
    ("robustness.html", build_robustness_section),
    ("subgroups.html", build_subgroup_section),
    ("observers.html", build_observer_section),
    ("maps.html", build_map_section),
    ("diagnosis.html", build_diagnosis_section),
    ("objects.html", build_object_section),
    ("findings.html", build_finding_section),
    ("worst.html", build_worst_section),
    ("verdicts.html", build_verdict_section),
    ("notes.html", build_note_section),
    ("methods.html", write_methods),
    ("case_pages.html", build_case_pages),
]
"""Each template gets what its function returns as ``section``, and is left out if that is empty."""


def html(
    results: Results,
    group: str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str | None = None,
    by: str | None = None,
    require: LimitsLike | None = None,
    with_images: bool = False,
    with_notes: bool = True,
    with_robustness: bool = True,
    progress: Progress = ignore_progress,
) -> str:
    """Write a report as one HTML page, which opens offline and names no input by its path.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.
    models : sequence of str, optional
        The models to show, in this order. By default, all. Means cover the cases that they share.
    metric : str, optional
        The column that stands first, and by which models and cases are judged.
    by : str, optional
        A trait by which to give that metric, as in :meth:`segviz.Results.summary`. No other
        column of the manifest has its values printed.
    require : str, path or a list of those, optional
        Limits, as in :meth:`segviz.Results.check_limits`. Limits per organ give each case a page
        with pass or fail. The default is those that the run remembers, and ``"none"`` gives none.
    with_images : bool
        Whether to draw the scans under the masks. They are often patient data.
    with_notes : bool
        Whether to print the reviewers' notes. They appear exactly as they were typed.
    with_robustness : bool
        Whether to compare the first two models under other choices, which reads their masks again.
    progress : callable, optional
        As in :func:`segviz.evaluate`.

    Returns
    -------
    str
        The page, with each section that the run has something for.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice")
    >>> sv.report.html(results).splitlines()[0]
    '<!doctype html>'
    """
    limits = results.limits if require is None else require
    has_limits = limits not in ([], (), NO_LIMITS, [NO_LIMITS])
    subject = replace(
        Subject.of(results, group, models, metric),
        by=by,
        with_images=with_images,
        with_notes=with_notes,
        with_robustness=with_robustness,
        progress=progress,
        check=results.check_limits(require, models=models) if has_limits else None,
    )
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {
        "number": _format_number,
        "shorten": subject.shorten,
        "gain": lambda value: f"{value:+.4f}".replace("inf", "∞").replace("-", "−"),
        "signed": lambda value: format_signed(value).replace("nan", "–").replace("inf", "∞"),
    }
    page = environment.get_template("report.html").render(
        subject=subject,
        version=results.versions["segviz"],
        info=subject.info,
        metric=subject.metric,
        significant=SIGNIFICANT,
        sections=[(name, section) for name, build in SECTIONS if (section := build(subject))],
    )
    return add_seal(f"{page}\n")


def _format_number(value: float) -> str:
    return format_score(value).replace("nan", "–").replace("inf", "∞")
