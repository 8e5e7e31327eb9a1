"""A review as a CSV file, which takes verdicts to another run, tab or reviewer."""

import csv
import hashlib
import io
import json
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from segviz.core.errors import InputError
from segviz.core.label_names import normalise_name
from segviz.formatting.text import list_first
from segviz.io import tables
from segviz.io.datasets.inputs import CaseKey
from segviz.io.file import File
from segviz.io.read_errors import report_unreadable
from segviz.results.verdict_tables import ALL_VERDICTS, combine_verdicts
from segviz.runs.records import Verdict
from segviz.runs.review import PlacedVerdict, Review, ScoredCase
from segviz.runs.verdicts import REFERENCE_WRONG, VERDICTS, format_time

Cells = dict[str, str]

_TEXTS = ("model", "case", "name", "reviewer", "note", "structure")
_HASHES = ("reference", "prediction", "scored reference")
_COUNTS = ("tp", "fp", "fn")
# The case, the label and a hash of what was said, in a form that no spreadsheet alters.
_EXPORTED = "exported as"
_COLUMNS = (
    *("model", "case", "label", "name", "reviewer", "time", "verdict", "note", "structure"),
    *_HASHES,
    *_COUNTS,
    _EXPORTED,
)
_HASH_MARK = "sha256:"  # without it, a spreadsheet takes some hashes for numbers
_FRAGILE = re.compile(r"""^[\s"'=+\-@#]|^sep=|\s$|[\x00-\x1f]""", re.IGNORECASE)
_DATE_OR_ROUNDED = re.compile(
    r"\d+[-/. ](\d+|[^\W\d]{3,4}\.?)([-/. ]\d+)?( [\d:]+)?|[^\W\d]{3,4}[-. ]+\d+|[\d.,]+E[+-]\d+"
)


class _Line(NamedTuple):
    """``is_typed`` says that a person wrote the verdict into the file, at an unknown time."""

    number: int
    verdict: Verdict
    is_typed: bool = False


def write_review(verdicts: Iterable[Verdict], review: Review) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for each in sorted(verdicts, key=lambda each: each.key):
        case = review.cases.get((each.model, each.case))
        row = each._asdict() | {"scored reference": case.hashes[0] if case else ""}
        row[_EXPORTED] = json.dumps(
            [each.case, each.label, _hash_content(each)], ensure_ascii=False
        )
        row |= {name: _quote(row[name]) for name in _TEXTS}
        writer.writerow(row | {name: _HASH_MARK + row[name] for name in _HASHES})
    return text.getvalue()


def read_review(file: File, review: Review, kept: Sequence[Verdict]) -> list[Verdict]:
    """Read the verdicts that concern this run, from a review or from a table of scores."""
    with report_unreadable(file.name, "a review"):
        rows = _read_cells(file)
        if any("structure" in cells for cells in rows.values()):
            found = _take_from_review(rows, review)
        else:
            found = _take_from_table(rows, review, review.place(kept, lambda _: []))
        _require_order(found, kept)
        return [each.verdict for each in found]


def _require_order(found: Sequence[_Line], kept: Sequence[Verdict]) -> None:
    """Refuse two different verdicts of which the times cannot tell which is the later."""
    rivals = {each.key: each for each in kept}
    earlier: dict[tuple[object, str], _Line] = {}
    for each in found:
        line, verdict, is_typed = each
        twin = earlier.setdefault((verdict.key, verdict.time), each)
        if twin.verdict.content != verdict.content:
            raise InputError(
                f"line {line} and line {twin.number} give one reviewer different verdicts or "
                "notes on the same row. Delete one of them."
            )
        rival = rivals.get(verdict.key, verdict)
        if is_typed and rival.time > verdict.time and rival.content != verdict.content:
            raise InputError(
                f"line {line} was edited, but its reviewer has also changed that row here. "
                "Delete the line, or give it the present time, as in 2025-01-31T14:05:00Z."
            )


def _hash_content(verdict: Verdict) -> str:
    return hashlib.sha256(json.dumps(verdict.content).encode()).hexdigest()[:8]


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


def _take_from_review(rows: dict[int, Cells], review: Review) -> list[_Line]:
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
        name, content = _read_exported(cells[_EXPORTED], texts["case"], label, listed, line)
        verdict = Verdict(
            _find_name(texts["model"], review.models, line),
            name,
            texts["structure"],
            texts["reviewer"],
            _parse_time(cells["time"], line),
            _parse_verdict(cells["verdict"], line),
            texts["note"],
            reference,
            prediction,
        )._replace(tp=tp, fp=fp, fn=fn, label=label, name=texts["name"])
        is_edited = _hash_content(verdict) != content
        if is_edited and verdict.time:  # so that the file as it was exported cannot undo the edit
            later = datetime.fromisoformat(verdict.time) + timedelta(microseconds=1)
            verdict = verdict._replace(time=format_time(later))
        cases = [case for x in review.models if (case := review.cases.get((x, verdict.case)))]
        is_ours = is_ours or any(case.hashes[0] in (reference, scored) for case in cases)
        if verdict.model not in review.models:  # the other reviewer may have called it otherwise
            twins = [case for case in cases if case.hashes == (reference, prediction)]
            verdict = verdict._replace(model=twins[0].result.model) if len(twins) == 1 else verdict
        if verdict.model not in review.models and verdict.verdict != REFERENCE_WRONG:
            others.add(verdict.model)
        elif verdict.case in listed:
            taken.append(_Line(line, verdict, is_edited))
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


def _read_exported(
    exported: str, cell: str, label: int | None, listed: Collection[str], line: int
) -> tuple[str, str]:
    """Give the case's true name, and the hash of what was said.

    A line holds the hashes and counts of one row, so it cannot be turned into another.
    """
    case, exported_label, content = json.loads(exported) if exported else (None, None, "")
    is_moved = cell in listed and _simplify(cell) != _simplify(case or "")
    if case is None or is_moved or label != exported_label:
        raise InputError(
            f"line {line} was not exported for its case and label. Delete it, and give that "
            "verdict in segviz or in the table of scores."
        )
    return case, content


def _take_from_table(
    rows: dict[int, Cells], review: Review, shown: Sequence[PlacedVerdict]
) -> list[_Line]:
    """A table does not identify its masks, so a row's scores have to vouch for them."""
    table = {
        line: defaultdict(str, {name: _undo_defusing(cell) for name, cell in written.items()})
        for line, written in rows.items()
    }
    cases = _TableCases(review, {cells["case"] for cells in table.values()})
    here = {(x.model, x.given.case, x.label, x.given.reviewer): x.given for x in shown if x.has_row}
    # A "reference wrong" stands in the table once per model, but was given once.
    seen = {_identify(each.given, each.label) for each in shown}
    taken, is_ours = [], False
    for line, cells in table.items():
        if not (key := cases.find_key(cells, line)):
            continue
        case = review.cases.get(key)
        for entry in _list_entries(cells, line):
            number = _parse_number(entry["label"], line)
            label = _find_label(case, number, entry["name"]) if case else None
            is_same = bool(case and label is not None and _has_same_scores(case, label, cells))
            is_ours = is_ours or is_same
            said = _parse_entry(key, entry, line)
            old = here.get((*key, label, said.reviewer))
            if said.is_blank:
                if old and old.time == said.time and (said.time or said.reviewer):  # it was erased
                    taken.append(_Line(line, old._replace(verdict="", note="")))
                continue
            if said.verdict == REFERENCE_WRONG and _identify(said, label) in seen:
                continue
            seen.add(_identify(said, label))
            if case and label is not None:
                verdict = case.start_verdict(label, said.reviewer)
                if old and old.model == key[0]:  # a label has several keys
                    verdict = verdict._replace(structure=old.structure)
            else:
                name = normalise_name(entry["name"])
                structure = f"name {name}" if name else f"label {number}"
                verdict = Verdict(*key, structure, said.reviewer, label=number, name=name)
            if not is_same or entry["outdated"].lower() not in ("", "false", "0", "no"):
                verdict = verdict._replace(reference="unknown", prediction="unknown")
            verdict = verdict._replace(time=said.time, verdict=said.verdict, note=said.note)
            taken.append(_Line(line, verdict, bool(said.reviewer and not said.time)))
    if rows and not is_ours:
        raise InputError(
            "is a table of other references or predictions: none of its rows has the scores "
            "of this run. Open the masks on which it was made, and import it there."
        )
    return taken


class _TableCases:
    """Finds the case of each line, although a spreadsheet may have taken its name for a number."""

    def __init__(self, review: Review, written: Collection[str]) -> None:
        self._review = review
        self._listed = {each.case for each in review.plan.inputs}
        self._unwritten = defaultdict(list)
        for case in sorted(self._listed.difference(written)):
            self._unwritten[_simplify(case)].append(case)

    def find_key(self, cells: Cells, line: int) -> CaseKey | None:
        model, name = _find_name(cells["model"], self._review.models, line), cells["case"]
        if model not in self._review.models:
            return None
        cases = [name] if name in self._listed else []
        cases += self._unwritten.get(_simplify(name), ())
        may_be_ours = bool(cases or (self._unwritten and _DATE_OR_ROUNDED.fullmatch(name)))
        if len(cases) > 1:
            cases = [case for case in cases if self._has_scores((model, case), cells, line)]
        if len(cases) == 1:
            return model, cases[0]
        if may_be_ours and (cells["verdict"] or cells["verdict note"]):
            raise InputError(
                f"line {line} has the case {name!r}, which a spreadsheet may have made of another "
                "name. Restore the name and save that column as text, or delete the line."
            )
        return None

    def _has_scores(self, key: CaseKey, cells: Cells, line: int) -> bool:
        if (case := self._review.cases.get(key)) is None:
            return False
        label = _find_label(case, _parse_number(cells["label"], line), cells["name"])
        return label is not None and _has_same_scores(case, label, cells)


def _identify(verdict: Verdict, label: int | None) -> tuple[object, ...]:
    return verdict.case, label, verdict.reviewer, verdict.time, repr(verdict.content)


def _parse_entry(key: CaseKey, entry: Cells, line: int) -> Verdict:
    time, verdict = _parse_time(entry["time"], line), _parse_verdict(entry["verdict"], line)
    return Verdict(*key, "", entry["reviewer"], time, verdict, entry["note"])


def _list_entries(cells: Cells, line: int) -> list[Cells]:
    if not cells[ALL_VERDICTS]:
        own = {name: cells[name] for name in ("label", "name", "reviewer", "verdict")}
        return [own | {name: cells[f"verdict {name}"] for name in ("note", "time", "outdated")}]
    listed = json.loads(cells[ALL_VERDICTS])
    entries = [{name: "" if x is None else str(x) for name, x in each.items()} for each in listed]
    combined = combine_verdicts(
        [
            PlacedVerdict(
                "", each["label"], entry["name"], _parse_entry(("", ""), entry, line), False
            )
            for each, entry in zip(listed, entries, strict=True)
        ]
    )
    for name in ("verdict", "verdict note", "reviewer"):
        if name in cells and cells[name].split() != combined[name].split():
            raise InputError(
                f"line {line} has another {name} than its cell {ALL_VERDICTS!r}. To give one "
                "reviewer's verdict there, empty that cell and name the reviewer. Or else edit "
                "an exported review, which has a line per reviewer."
            )
    return entries


def _undo_defusing(cell: str) -> str:
    return re.sub(r"^'(?= *[=+\-@\t\r\n])", "", cell)


def _simplify(name: str) -> str:
    """A spreadsheet saves 007 as 7 and 1e5 as 1.00E+05, and may correct the spelling of a name."""
    name = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
    is_number = re.fullmatch(r"\+?\d*[.,]?\d+(e[+-]?\d{1,2})?", name)
    return str(Fraction(name.replace(",", "."))) if is_number else name


def _find_name(name: str, listed: Collection[str], line: int) -> str:
    if name in listed:
        return name
    similar = [each for each in listed if _simplify(each) == _simplify(name)]
    if len(similar) > 1:
        raise InputError(f"line {line} has {name!r}, which may be {' or '.join(similar)}.")
    return similar[0] if similar else name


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
