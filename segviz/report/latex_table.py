"""The paper's table for LaTeX, with one line per label.

Columns that do not fit the text width go into a further block below, and lines that do not fit
the page into a further float. ``longtable`` would break pages by itself, but it fails in the
two-column classes that many journals use.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby
from operator import attrgetter

from segviz.formatting.text import escape_controls
from segviz.report.latex_text import escape_latex, measure_text, wrap_text, write_latex_caption
from segviz.report.paper import Line, build_lines, write_caption
from segviz.report.subject import Subject
from segviz.results import Results

# In points. The article and LNCS classes have about 345 by 550, and two-column classes have more.
_PAGE_WIDTH, _PAGE_HEIGHT = 344, 540
_LINE, _RULES, _GAP = 9.5, 30, 5
_CAPTION_LINE, _CAPTION_CHARACTERS = 14.5, 68  # in a class of 12 points
_SPARE = 5  # between two columns, as far as the page has room
_WIDEST_NAME, _WIDEST_HEAD = 135, 64
_FEWEST_LINES = 5  # of a block that is broken over two pages
_MOST_FLOATS = 16  # LaTeX holds back only so many


@dataclass(frozen=True)
class _Column:
    """``title`` spans the neighbours that share it, each of which is then headed by its model."""

    title: str
    model: str
    cells: list[str]

    @property
    def head(self) -> list[str]:
        return wrap_text(
            self.model or self.title, max(_WIDEST_HEAD, *map(measure_text, self.cells))
        )

    @property
    def width(self) -> float:
        longest_word = max(map(measure_text, self.title.split() or [""]))
        return max(min(longest_word, _WIDEST_HEAD), *map(measure_text, [*self.head, *self.cells]))


@dataclass(frozen=True)
class _Row:
    latex: str
    height: float


def latex(
    results: Results,
    group: str | None = None,
    *,
    models: Sequence[str] | None = None,
    metric: str | None = None,
) -> str:
    r"""Write the paper's table, with intervals and counts of misses, for LaTeX.

    Parameters
    ----------
    results : Results
        The run to describe.
    group : str, optional
        A column of the manifest, such as the patient, whose cases are resampled together.
    models, metric : optional
        As in :func:`html`.

    Returns
    -------
    str
        A table with one line per label, or per metric if there is one label. It needs the package
        ``booktabs``. A large table continues in further floats under the same number.

    Examples
    --------
    >>> import segviz as sv
    >>> results = sv.score([[1, 1], [1, 0]], [[1, 0], [0, 0]], "dice")
    >>> print(sv.report.latex(results).splitlines()[0])
    % Needs \usepackage{booktabs}
    """
    subject = Subject.of(results, group, models, metric)
    lines = build_lines(subject)
    caption = write_caption(subject, lines)
    text = [r"% Needs \usepackage{booktabs}", f"% {escape_controls(subject.describe_inputs())}"]
    caption_height = _CAPTION_LINE * (1 + math.ceil(len(caption) / _CAPTION_CHARACTERS))
    for number, page in enumerate(_fill_pages(list(_build_blocks(subject, lines)), caption_height)):
        if number and not number % _MOST_FLOATS:
            text.append(r"\clearpage")
        continued = r"\addtocounter{table}{-1}\caption[]{Continued.}"
        text += [
            r"\begin{table*}[tp]",
            continued if number else write_latex_caption(caption),
            r"\centering\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{2.5pt}",
            *page,
            r"\end{table*}",
        ]
    return "\n".join([*text, ""])


def _build_blocks(subject: Subject, lines: Sequence[Line]) -> Iterator[tuple[_Row, list[_Row]]]:
    """Give the head and the body of each ``tabular``."""
    structures = {line.label: line.structure for line in lines}
    if not structures:
        return
    corner, titles, spans = "Structure", [*structures.values()], [*_list_columns(subject, lines)]
    if len(structures) == 1:  # blocks of a single line would each repeat the head
        corner, titles, spans = titles[0], [span[0].title for span in spans], _turn(spans, lines)
    head, *names = (wrap_text(name, _WIDEST_NAME) for name in [corner, *titles])
    name_width = max(measure_text(each) for name in [head, *names] for each in name)
    blocks = list(_pack_columns(spans, _PAGE_WIDTH - name_width))
    widest = name_width + max(_measure(columns) + _SPARE * len(columns) for columns in blocks)
    for columns in blocks:
        body = []
        for index, name in enumerate(names):
            cells = [_stack(name, "t", "l"), *(escape_latex(x.cells[index]) for x in columns)]
            rule = "\\midrule\n" if None in structures and index == len(names) - 1 else ""
            body.append(_Row(rule + _join_cells(cells), _LINE * len(name)))
        yield _write_head(head, columns, min(math.ceil(widest), _PAGE_WIDTH)), body


def _turn(spans: Sequence[list[_Column]], lines: Sequence[Line]) -> list[list[_Column]]:
    """Give one label a column per model. A span of one column holds for every model."""
    return [
        [_Column(line.model, "", [span[place % len(span)].cells[0] for span in spans])]
        for place, line in enumerate(lines)
    ]


def _list_columns(subject: Subject, lines: Sequence[Line]) -> Iterator[list[_Column]]:
    """Give the columns that share a title together."""
    labels = list(dict.fromkeys(line.label for line in lines))
    models = list(dict.fromkeys(line.model for line in lines))
    found = {(line.label, line.model): line for line in lines}

    def span(title: str, write: Callable[[Line], str]) -> list[_Column]:
        return [
            _Column(
                escape_controls(title),
                model if len(subject.models) > 1 else "",
                [write(found[x, model]) if (x, model) in found else "–" for x in labels],
            )
            for model in models
        ]

    def write_score(index: int, line: Line) -> str:
        return f"{line.cells[index].centre} {line.list_details()[index]}".strip()

    sizes = span("n", lambda line: str(line.counts["n"]))
    is_shared = all(column.cells == sizes[0].cells for column in sizes)
    yield [_Column("n", "", sizes[0].cells)] if is_shared else sizes
    leading, *others = (
        span(subject.info.name_metric(column), partial(write_score, index))
        for index, column in enumerate(subject.metrics)
    )
    yield leading
    if any(line.counts["missed"] or line.counts["spurious"] for line in lines):
        yield span("Missed / spurious", lambda line: "{missed} / {spurious}".format(**line.counts))
    yield from others


def _pack_columns(spans: Sequence[list[_Column]], room: float) -> Iterator[list[_Column]]:
    """The models of one metric stay side by side wherever a block can hold them."""
    block: list[_Column] = []
    for span in spans:
        for part in [span] if _measure(span) <= room else [[column] for column in span]:
            if block and _measure([*block, *part]) > room:
                yield block
                block = []
            block += part
    yield block


def _measure(columns: Sequence[_Column]) -> float:
    return sum(column.width + _GAP for column in columns)


def _write_head(corner: Sequence[str], columns: Sequence[_Column], width: int) -> _Row:
    titles, rules, start, height = [""], "", 2, 0
    for title, neighbours in groupby(columns, attrgetter("title")):
        span = list(neighbours)
        wrapped = wrap_text(title, _measure(span) - _GAP) if span[0].model else []
        titles.append(rf"\multicolumn{{{len(span)}}}{{c}}{{{_stack(wrapped, 'b', 'c')}}}")
        if wrapped:
            rules += rf"\cmidrule(lr){{{start}-{start + len(span) - 1}}}"
        start, height = start + len(span), max(height, len(wrapped))
    text = [
        rf"\par\medskip\begin{{tabular*}}{{{width}pt}}"
        rf"{{@{{\extracolsep{{\fill}}}}l{'c' * len(columns)}@{{}}}}",
        r"\toprule",
        *([_join_cells(titles), rules] if rules else []),
        _join_cells([_stack(corner, "b", "l"), *(_stack(x.head, "b", "c") for x in columns)]),
        r"\midrule",
    ]
    height += max(len(corner), *(len(column.head) for column in columns))
    return _Row("\n".join(text), _RULES + _LINE * height)


def _fill_pages(blocks: Sequence[tuple[_Row, list[_Row]]], taken: float) -> Iterator[list[str]]:
    """``taken`` is the height of the first page's caption."""
    page: list[str] = []
    for head, body in blocks:
        while body:
            heights = accumulate(row.height for row in body)
            count = sum(taken + head.height + height <= _PAGE_HEIGHT for height in heights)
            if count < len(body):
                count = min(count, len(body) - _FEWEST_LINES)
            is_short = head.height + sum(row.height for row in body) < _PAGE_HEIGHT / 2
            if page and count < len(body) and (is_short or count < _FEWEST_LINES):
                yield page
                page, taken = [], 2 * _CAPTION_LINE
                continue
            rows, body = body[: max(count, 1)], body[max(count, 1) :]
            page += [head.latex, *(row.latex for row in rows), r"\bottomrule", r"\end{tabular*}"]
            taken += head.height + sum(row.height for row in rows)
    yield page


def _stack(lines: Sequence[str], vertical: str, horizontal: str) -> str:
    text = r"\\".join(map(escape_latex, lines))
    if len(lines) < 2:
        return text
    return rf"\begin{{tabular}}[{vertical}]{{@{{}}{horizontal}@{{}}}}{text}\end{{tabular}}"


def _join_cells(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
