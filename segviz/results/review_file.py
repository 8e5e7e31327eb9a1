"""A review as a CSV file, which takes verdicts to another run, tab or reviewer."""

import csv
import io
import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime

from segviz.core.errors import InputError
from segviz.core.label_names import normalise_name
from segviz.formatting.text import list_first
from segviz.io import tables
from segviz.io.file import File
from segviz.io.read_errors import report_unreadable
from segviz.results.verdict_tables import ALL_VERDICTS
from segviz.runs.records import Verdict
from segviz.runs.review import PlacedVerdict, Review, ScoredCase
from segviz.runs.verdicts import REFERENCE_WRONG, VERDICTS, format_time

Cells = dict[str, str]

_TEXTS = ("model", "case", "name", "reviewer", "note", "structure")
_HASHES = ("reference", "prediction", "scored reference")
_COUNTS = ("tp", "fp", "fn")
_COLUMNS = (
    *("model", "case", "label", "name", "reviewer", "time", "verdict", "note", "structure"),
    *_HASHES,
    *_COUNTS,
)
_HASH_MARK = "sha256:"  # without it, a spreadsheet takes some hashes for numbers
_FRAGILE = re.compile(r"""^[\s"'=+\-@#]|^sep=|\s$|[\x00-\x1f]""", re.IGNORECASE)


def write_review(verdicts: Iterable[Verdict], review: Review) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for each in sorted(verdicts, key=lambda each: each.key):
        case = review.cases.get((each.model, each.case))
        row = each._asdict() | {"scored reference": case.hashes[0] if case else ""}
        row |= {name: _quote(row[name]) for name in _TEXTS}
        writer.writerow(row | {name: _HASH_MARK + row[name] for name in _HASHES})
    return text.getvalue()


def read_review(file: File, review: Review, shown: Sequence[PlacedVerdict]) -> list[Verdict]:
    """Read the verdicts that concern this run, from a review or from a table of scores."""
    with report_unreadable(file.name, "a review"):
        rows = _read_cells(file)
        if any("structure" in cells for cells in rows.values()):
            return _take_from_review(rows, review)
        return _take_from_table(rows, review, shown)


def _quote(text: str) -> str:
    """Write as a JSON string what a spreadsheet would run, trim or break into lines."""
    return json.dumps(text, ensure_ascii=False) if _FRAGILE.search(text) else text


def _unquote(cell: str) -> str:
    try:
        return str(json.loads(cell)) if cell.startswith('"') else cell
    except ValueError:  # somebody typed it
        return cell


def _read_cells(file: File) -> dict[int, Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), tables.MAX_TABLE_BYTES))  # for long notes
    names: list[str] = []
    found = {}
    for line, row in tables.read_rows(file).items():
        headings = [" ".join(cell.lower().replace("_", " ").split()) for cell in row]
        if {"model", "case", "label", "verdict"} <= set(headings):
            names = headings
        elif names:
            if any(row[len(names) :]):
                raise InputError(f"line {line} has more cells than there are headings.")
            found[line] = dict(zip(names, row + [""] * len(names), strict=False))
    if not names:
        raise InputError(
            "is no review: it lacks the columns model, case, label and verdict. "
            "Give a file that segviz exported after a verdict was given."
        )
    return found


def _take_from_review(rows: dict[int, Cells], review: Review) -> list[Verdict]:
    listed = {each.case for each in review.plan.inputs}
    taken, is_ours, others = [], False, set()
    for line, cells in rows.items():
        if lacking := [name for name in _COLUMNS if name not in cells]:
            raise InputError(f"lacks the column {lacking[0]!r}. Export the review again.")
        texts = {name: _unquote(cells[name]) for name in _TEXTS}
        reference, prediction, scored = (cells[x].removeprefix(_HASH_MARK) for x in _HASHES)
        if not texts["structure"]:
            if not (cells["verdict"] or texts["note"]):
                continue
            raise InputError(f"line {line} does not say which structure was judged.")
        tp, fp, fn, label = (_parse_number(cells[name], line) for name in (*_COUNTS, "label"))
        verdict = Verdict(
            _find_name(texts["model"], review.models),
            _find_name(texts["case"], listed),
            texts["structure"],
            texts["reviewer"],
            _parse_time(cells["time"], line),
            _parse_verdict(cells["verdict"], line),
            texts["note"],
            reference,
            prediction,
        )._replace(tp=tp, fp=fp, fn=fn, label=label, name=texts["name"])
        cases = [case for x in review.models if (case := review.cases.get((x, verdict.case)))]
        is_ours = is_ours or any(case.hashes[0] in (reference, scored) for case in cases)
        if verdict.model not in review.models:  # the other reviewer may have called it otherwise
            twins = [case for case in cases if case.hashes == (reference, prediction)]
            verdict = verdict._replace(model=twins[0].result.model) if len(twins) == 1 else verdict
        if verdict.model not in review.models and verdict.verdict != REFERENCE_WRONG:
            others.add(verdict.model)
        elif verdict.case in listed:
            taken.append(verdict)
    if rows and not is_ours:
        raise InputError(
            "is a review of other references: none of its cases has the reference that was "
            "scored here. Open the masks on which it was made, and import it there."
        )
    if others and not taken:
        raise InputError(
            f"is a review of {list_first(sorted(others))}, which this run lacks. "
            "Add those predictions, and import it again."
        )
    return taken


def _take_from_table(
    rows: dict[int, Cells], review: Review, shown: Sequence[PlacedVerdict]
) -> list[Verdict]:
    """A table does not identify its masks, so a row's scores have to vouch for them."""
    listed = {each.case for each in review.plan.inputs}
    # A "reference wrong" stands in the table once per model, but was given once.
    seen = {(x.given.case, x.label, x.given.reviewer, x.given.time, x.given.verdict) for x in shown}
    taken, is_ours = [], False
    for line, written in rows.items():
        cells = defaultdict(str, {name: _undo_defusing(cell) for name, cell in written.items()})
        key = _find_name(cells["model"], review.models), _find_name(cells["case"], listed)
        if key[0] not in review.models or key[1] not in listed:
            continue
        case = review.cases.get(key)
        for entry in _list_entries(cells):
            number = _parse_number(entry["label"], line)
            label = _find_label(case, number, entry["name"]) if case else None
            is_same = bool(case and label is not None and _has_same_scores(case, label, cells))
            is_ours = is_ours or is_same
            decision, time = (
                _parse_verdict(entry["verdict"], line),
                _parse_time(entry["time"], line),
            )
            identity = key[1], label, entry["reviewer"], time, decision
            if not (decision or entry["note"]) or (
                decision == REFERENCE_WRONG and identity in seen
            ):
                continue
            seen.add(identity)
            if case and label is not None:
                verdict = case.start_verdict(label, entry["reviewer"])
            else:
                name = normalise_name(entry["name"])
                structure = f"name {name}" if name else f"label {number}"
                verdict = Verdict(*key, structure, entry["reviewer"], label=number, name=name)
            if not is_same or entry["outdated"].lower() not in ("", "false", "0", "no"):
                verdict = verdict._replace(reference="unknown", prediction="unknown")
            taken.append(verdict._replace(time=time, verdict=decision, note=entry["note"]))
    if rows and not is_ours:
        raise InputError(
            "is a table of other references or predictions: none of its rows has the scores "
            "of this run. Open the masks on which it was made, and import it there."
        )
    return taken


def _list_entries(cells: Cells) -> Iterator[Cells]:
    if cells[ALL_VERDICTS]:
        for entry in json.loads(cells[ALL_VERDICTS]):
            yield {name: "" if value is None else str(value) for name, value in entry.items()}
    else:
        own = {name: cells[name] for name in ("label", "name", "reviewer", "verdict")}
        yield own | {name: cells[f"verdict {name}"] for name in ("note", "time", "outdated")}


def _undo_defusing(cell: str) -> str:
    return re.sub(r"^'(?= *[=+\-@\t\r\n])", "", cell)


def _find_name(name: str, listed: Collection[str]) -> str:
    """A spreadsheet saves the case 007 as 7, and may correct the spelling of a name."""

    def simplify(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold().lstrip("0").rstrip(".")

    if name in listed:
        return name
    similar = [each for each in listed if simplify(each) == simplify(name)]
    return similar[0] if len(similar) == 1 else name


def _find_label(case: ScoredCase, number: int | None, name: str) -> int | None:
    """A name decides only if it is the files' own, since the option ``names`` may differ."""
    key = f"name {normalise_name(name)}"
    label = case.labels.get(key)
    if number not in case.rows or (label is not None and case.get_key(label) == key):
        return label
    return label if name and case.get_key(number).startswith("name ") else number


def _has_same_scores(case: ScoredCase, label: int, cells: Cells) -> bool:
    scores = case.rows[label].scores
    written = {name: cells.get(name.lower().replace("_", " ")) for name in scores}
    try:
        pairs = [
            (scores[name], float(cell.replace(",", ".") or "nan"))
            for name, cell in written.items()
            if cell is not None
        ]
    except ValueError:
        return False
    return bool(pairs) and all(
        math.isclose(ours, theirs, rel_tol=1e-6) or (math.isnan(ours) and math.isnan(theirs))
        for ours, theirs in pairs
    )


def _parse_number(cell: str, line: int) -> int | None:
    if not cell:
        return None
    # A spreadsheet may write 12 as 12,0 or 1.2E+01. Three decimals could be thousands.
    if re.fullmatch(r"\d{1,15}([.,]0{1,2})?|\d([.,]\d+)?[eE]\+?(0?\d|1[0-4])", cell):
        number = float(cell.replace(",", "."))
        if number.is_integer():
            return int(number)
    raise InputError(f"line {line} has {cell!r} where a whole number belongs.")


def _parse_verdict(cell: str, line: int) -> str:
    verdict = " ".join(cell.lower().split())
    if verdict and verdict not in VERDICTS:
        raise InputError(f"line {line} has the verdict {cell!r}. Use one of {', '.join(VERDICTS)}.")
    return verdict


def _parse_time(cell: str, line: int) -> str:
    if not cell:
        return ""
    try:
        time = datetime.fromisoformat(cell.upper())
    except ValueError:
        raise InputError(
            f"line {line} has the time {cell!r}. Write it as in 2025-01-31T14:05:00Z."
        ) from None
    return format_time(time if time.tzinfo else time.replace(tzinfo=UTC))
