"""The paper's two figures with their captions, as files."""

import io
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from zipfile import ZIP_DEFLATED, ZipFile

from segviz.core.errors import InputError
from segviz.core.progress import Progress, ignore_progress
from segviz.formatting.text import escape_controls
from segviz.report.latex_text import write_latex_caption
from segviz.report.subject import Subject
from segviz.results import Results


def figures(
    results: Results,
    group: str | None = None,
    *,
    format: str = "pdf",
    models: Sequence[str] | None = None,
    metric: str | None = None,
    with_images: bool = False,
    progress: Progress = ignore_progress,
) -> dict[str, bytes]:
    """Draw the paper's figures: every case's score, and a grid of cases by models.

    They need Matplotlib, which the extra ``figures`` installs.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.
    format : {"pdf", "svg"}
        In both, the text is real text.
    models, metric, with_images, progress : optional
        As in :func:`html`.

    Returns
    -------
    dict
        The content of each file, by its name. Scores that one page cannot hold continue in
        ``scores-2.pdf``. With PDF comes ``figures.tex``, which needs the package ``graphicx``.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice")
    >>> list(sv.report.figures(results, format="svg"))
    ['scores.svg', 'cases.svg', 'captions.txt']
    """
    if format not in ("pdf", "svg"):
        raise InputError(f"The format of a figure must be pdf or svg, not {format!r}.")
    subject = Subject.of(results, group, models, metric)
    return _draw_files(replace(subject, with_images=with_images, progress=progress), format)


def zip_figures(subject: Subject, format: str) -> bytes:
    stream = io.BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for name, content in _draw_files(subject, format).items():
            archive.writestr(name, content)
    return stream.getvalue()


def _draw_files(subject: Subject, format: str) -> dict[str, bytes]:
    check_figures(subject)
    # These import Matplotlib, which is an extra.
    from segviz.report import case_figure, figure_style, score_figure

    files, captions, floats = {}, [], ["% Needs \\usepackage{graphicx}\n"]
    with figure_style.use_style():
        for drawing in [*score_figure.draw_scores(subject), *case_figure.draw_cases(subject)]:
            name, caption = f"{drawing.name}.{format}", escape_controls(drawing.caption)
            files[name] = drawing.save(format, escape_controls(subject.describe_inputs()))
            captions.append(f"{drawing.name}: {caption}\n")
            kind = "figure*" if drawing.is_wide else "figure"
            # A column of the journal may be a little narrower than the figure.
            width = rf"\ifdim\linewidth<{drawing.width}in\linewidth\else{drawing.width}in\fi"
            floats.append(
                f"\\begin{{{kind}}}[tp]\n"
                f"\\centerline{{\\includegraphics[width={width}]{{{name}}}}}\n"
                f"{write_latex_caption(caption)}\n\\end{{{kind}}}\n"
            )
    files["captions.txt"] = "\n".join(captions).encode()
    if format == "pdf":
        files["figures.tex"] = "".join(floats).encode()
    return files


def check_figures(subject: Subject) -> None:
    if not find_spec("matplotlib"):
        raise InputError('Figures need an extra. In the segviz folder: pip install ".[figures]"')
    if subject.scored_rows[subject.metric].isna().all():
        title = subject.info.name_metric(subject.metric, with_unit=False)
        raise InputError(f"No case that the models share has a score for {title} to draw.")
