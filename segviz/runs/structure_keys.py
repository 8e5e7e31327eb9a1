"""What the files of a case call each of its structures. Verdicts are kept under these keys.

The number and the name in the table will not do, since options and other cases change them.
"""

from collections import Counter, defaultdict

from segviz.core.label_names import normalise_name
from segviz.core.segmentation import Coding
from segviz.io.match.label_encoding import CLASS_ZERO
from segviz.io.match.value_summary import MISSING, ValueSummary
from segviz.io.options import ROLES, ReadOptions, Role
from segviz.runs.records import CaseResult, LabelResult


def map_structure_keys(result: CaseResult, options: ReadOptions) -> dict[str, int]:
    """Give the label that each key stands for. A label's first key is the one for new verdicts.

    Its further keys are those that it may have had before the files or the options changed.
    """
    read = result.interpretation
    named = [each for each in read.summaries if _has_own_names(each, options)]
    own_names = {name for each in named for name in each.names.values()}
    in_reference, in_prediction = (_list_stored_values(result, role, options) for role in ROLES)
    uses = Counter(normalise_name(row.name) for row in result.labels if _is_present(row))
    aliased = _list_aliased_names(result)

    def list_keys(row: LabelResult) -> list[str]:
        name = normalise_name(row.name)
        by_name = [f"name {name}"] if row.name and uses[name] <= _is_present(row) else []
        if own := aliased.get(row.label):
            by_name.insert(0, f"name {normalise_name(own)}")
        by_number = [] if named else [f"label {row.label}", f"predicted {row.label}"]
        predicted = [f"predicted {value}" for value in in_prediction.get(row.label, ())]
        if values := in_reference.get(row.label):
            by_value = [f"label {each}" for each in ("+".join(map(str, values)), *values)]
            if row.label == 1 and read.summaries[0].white:  # 0 and 1 write the same mask
                by_value += by_number
            by_value += [] if named else predicted
        elif predicted:
            by_value = predicted + by_number
        else:
            is_given = row.name in options.label_table.names.values()
            return by_number + by_name if is_given else by_name + by_number
        return by_name + by_value if row.name in own_names or own else by_value + by_name

    # Where two rows want one key, the reference's structure has it.
    rows = sorted(result.labels, key=lambda x: (x.label not in in_reference, not _is_present(x)))
    wanted = {row.label: [*list_keys(row), f"row {row.label}"] for row in rows}
    labels: dict[str, int] = {}
    for label, keys in wanted.items():
        labels.setdefault(keys[0], label)
    for label, keys in wanted.items():
        for key in keys[1:]:
            labels.setdefault(key, label)
    return labels


def _list_aliased_names(result: CaseResult) -> dict[int, str]:
    """Give the reference's own name for each label that a table of aliases has renamed."""
    read = result.interpretation
    if not read.renumberings:
        return {}
    own, renumbering = read.summaries[0].names, read.renumberings[0]
    uses = Counter(map(normalise_name, own.values()))
    return {
        renumbering.labels.get(label, label): own[label]
        for label in renumbering.names
        if label in own and uses[normalise_name(own[label])] == 1
    }


def _is_present(row: LabelResult) -> bool:
    return bool(row.counts.tp or row.counts.fp or row.counts.fn)


def _has_own_names(summary: ValueSummary, options: ReadOptions) -> bool:
    """A mask without names was given the whole table of the ``names`` option."""
    if summary.coding is Coding.STRUCTURES:
        return True
    given = options.label_table.names
    return bool(summary.names) and not (given and given.items() <= summary.names.items())


def _list_stored_values(
    result: CaseResult, role: Role, options: ReadOptions
) -> dict[int, list[int]]:
    """For each label, list the values in one file that became that label."""
    read, side = result.interpretation, ROLES.index(role)
    if not read.renumberings:
        return {}
    summary, moves = read.summaries[side], read.renumberings[side].labels
    if summary.coding is Coding.STRUCTURES or summary.form == MISSING:
        return {}
    mapped, stored = options.get_map(role), defaultdict(list)
    for value in (0, *summary.values):
        held = 1 if value and summary.white else value
        label = mapped.get(value, moves.get(held, held))
        if isinstance(label, int) and label:
            stored[0 if label == CLASS_ZERO else label].append(value)
    return stored
