"""What can be said only of a whole run. That one case lacks a label is ordinary."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from segviz.core.label_names import make_structure_key
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode
from segviz.core.pair import Status
from segviz.core.segmentation import BACKGROUND, SURE_BACKGROUND
from segviz.formatting.text import list_first
from segviz.io.options import ROLES, ReadOptions, Role
from segviz.runs.plan import RunPlan
from segviz.runs.records import CaseResult


def list_run_notes(plan: RunPlan, results: Sequence[CaseResult]) -> Iterator[Note]:
    yield from dict.fromkeys(note for each in plan.inputs for note in each.notes)
    if scored := [result for result in results if not result.error]:
        labels = {(row.label, row.name) for result in scored for row in result.labels}
        yield from plan.score_settings.tolerances.note_unused(labels)
    # Format 1 kept no record of the values in arrays.
    if scored and all(result.interpretation.renumberings for result in scored):
        yield from _note_unused_map(plan.read_options, scored)
        yield from _note_unused_names(plan.read_options, scored)


def drop_refuted_hints(results: Sequence[CaseResult]) -> Iterator[CaseResult]:
    """Drop the hint that two labels are one class, if both sides use both labels in other cases.

    Where the case's own reference has both labels, the numbering may be shifted, so the hint stays.
    """
    marked, predicted = set(), set()
    for result in results:
        for row in result.labels:
            if row.counts.tp + row.counts.fn:
                marked.add((result.model, row.label))
            if row.counts.tp + row.counts.fp:
                predicted.add((result.model, row.label))

    def is_refuted(note: Note, result: CaseResult) -> bool:
        if note.code is not NoteCode.LABEL_IN_OTHERS_PLACE:
            return False
        label, other = note.labels
        is_shifted = any(x.label == other and x.counts.tp + x.counts.fn for x in result.labels)
        are_used = (result.model, other) in marked and (result.model, label) in predicted
        return are_used and not is_shifted

    for result in results:
        kept = tuple(note for note in result.notes if not is_refuted(note, result))
        yield result if len(kept) == len(result.notes) else replace(result, notes=kept)


def _note_unused_map(options: ReadOptions, results: Sequence[CaseResult]) -> Iterator[Note]:
    for role, option in zip(ROLES, ("map_reference", "map"), strict=True):
        stored = _collect_stored_labels(results, role)
        summaries = [result.interpretation.summaries[ROLES.index(role)] for result in results]
        names = {name for summary in summaries for name in summary.names.values()}
        renumberings = (x.interpretation.renumberings[ROLES.index(role)] for x in results)
        names.update(name for each in renumberings for name in each.names.values())
        names |= {f"#{label:06x}" for label in stored if label >= 0} | {SURE_BACKGROUND}
        names.update(protocol.names if (protocol := options.get_protocol()) else ())
        known = {*stored, *map(make_structure_key, names)}
        if unused := [
            str(old)
            for old in options.get_map(role)
            if (old if isinstance(old, int) else make_structure_key(old)) not in known
        ]:
            yield Note(
                NoteCode.UNUSED_MAP, {"labels": list_first(unused)}, Option(option), role=role
            )


def _note_unused_names(options: ReadOptions, results: Sequence[CaseResult]) -> Iterator[Note]:
    """A table may know more labels than the masks. It is suspect if it also misses some."""
    rows = [row for each in results for row in each.labels if row.status is not Status.ABSENT]
    present = {row.label for row in rows}.union(
        *(_collect_stored_labels(results, role) for role in ROLES)
    )
    unused = sorted(options.label_table.names.keys() - present)
    unnamed = sorted({row.label for row in rows if not row.name} - {BACKGROUND})
    if unused and unnamed:
        facts = {"unused": unused, "unnamed": unnamed}
        texts = {name: list_first(list(map(str, labels))) for name, labels in facts.items()}
        yield Note(NoteCode.UNUSED_NAMES, texts, Option("names"))


def _collect_stored_labels(results: Sequence[CaseResult], role: Role) -> set[int]:
    """Collect the numbers by which an option can reach one side's labels, before any ``map``."""
    labels, side = {BACKGROUND}, ROLES.index(role)
    for result in results:
        summary = result.interpretation.summaries[side]
        labels.update(summary.values, result.interpretation.renumberings[side].labels.values())
        if summary.white:
            labels.add(1)
    return labels
