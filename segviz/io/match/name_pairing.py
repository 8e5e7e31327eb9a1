"""Which structure of a reference pairs with which of a prediction, by their names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from segviz.core.both import Both
from segviz.core.label_names import (
    find_names,
    make_spelling_key,
    make_structure_key,
    number_repeat,
    strip_repeat,
)
from segviz.core.roster import Listed, Roster
from segviz.core.segmentation import Coding
from segviz.io.alias_table import apply_aliases
from segviz.io.label_options import join_members, list_chosen_names
from segviz.io.match.value_summary import MISSING, ValueSummary
from segviz.io.options import ROLES, ReadOptions

_OTHER = "\0"  # parts a key from the name of a twin that does not get it


@dataclass(frozen=True)
class NamedMask:
    """A file's labels under the ``names`` that they are scored by.

    Labels that pair have one of the ``keys``, and no two labels of a file have the same.
    """

    summary: ValueSummary
    own_names: Mapping[int, str]
    names: Mapping[int, str]
    keys: Mapping[int, str]

    @property
    def labels(self) -> list[int]:
        """All that the file lists, drawn or not."""
        return sorted({*self.names, *self.stored})

    @property
    def stored(self) -> tuple[int, ...]:
        return (1,) if self.summary.white else self.summary.values

    def get_key(self, label: int) -> str:
        return self.keys.get(label, f"{_OTHER}{label}")

    def is_drawn(self, label: int) -> bool:
        return label in self.stored and bool(self.summary.sizes.get(self.summary.white or label))


@dataclass(frozen=True)
class Pairing:
    """``doubts`` has the labels of each structure for which a file has several candidates."""

    reference: NamedMask
    prediction: NamedMask
    doubts: Sequence[Both[list[int]]] = ()

    @property
    def masks(self) -> Both[NamedMask]:
        return Both(self.reference, self.prediction)


def pair_names(summaries: Sequence[ValueSummary], options: ReadOptions) -> Pairing:
    reference, prediction = summaries
    are_ours = Coding.STRUCTURES in (reference.coding, prediction.coding)
    own = [_number_repeats(each.names) if are_ours else each.names for each in summaries]
    ours, theirs = (
        apply_aliases(names, options.aliases, role) for names, role in zip(own, ROLES, strict=True)
    )
    if prediction.form == MISSING:
        theirs = ours
    if is_bare_mask(prediction, reference):
        theirs = _name_bare_mask(reference, ours, options)
    elif is_bare_mask(reference, prediction):
        ours = _name_bare_mask(prediction, theirs, options)
    # Equal tables say that the numbers agree, even where a name occurs twice.
    is_by_number = ours == theirs and not are_ours
    if not is_by_number and ours and theirs:
        ours, theirs = _number_repeats(ours), _number_repeats(theirs)
    masks = Both(_make_mask(reference, own[0], ours), _make_mask(prediction, own[1], theirs))
    if all(len(set(mask.keys.values())) == len(mask.keys) for mask in masks):
        return Pairing(*masks)
    return _part_twins(masks, options, is_by_number=is_by_number or prediction.form == MISSING)


def is_bare_mask(summary: ValueSummary, other: ValueSummary) -> bool:
    """Whether this is a binary mask without a name, and the other file holds structures."""
    is_binary = bool(summary.white) or summary.values in ((), (1,))
    is_bare = is_binary and not summary.names and summary.coding is not Coding.STRUCTURES
    return (
        is_bare
        and summary.form != MISSING
        and (other.coding is Coding.STRUCTURES or other.form == MISSING)
    )


def list_roster(pairings: Sequence[Pairing]) -> Roster:
    return tuple(
        Listed(role, row, mask.own_names[label], mask.names[label], mask.keys[label])
        for row, pairing in enumerate(pairings)
        for role, mask in zip(ROLES, pairing.masks, strict=True)
        for label in (mask.stored if role == "reference" else mask.labels)
        if label in mask.own_names and mask.summary.form != MISSING
    )


def _make_mask(
    summary: ValueSummary, own: Mapping[int, str], names: Mapping[int, str]
) -> NamedMask:
    return NamedMask(
        summary, own, names, {x: make_structure_key(name) for x, name in names.items()}
    )


def _name_bare_mask(
    other: ValueSummary, names: Mapping[int, str], options: ReadOptions
) -> dict[int, str]:
    """A binary mask shows the one structure that is chosen, or else the only one that is drawn."""
    selection = options.parse_labels() or []
    if len(selection) == 1 and isinstance(first := selection[0][1][0], str):
        found = find_names(join_members(selection[0][1]), names) or find_names(first, names)
        return {1: names[found[0]] if found else first}
    drawn = [name for label, name in names.items() if other.sizes.get(label)]
    lone = drawn or list(names.values())
    return {1: lone[0]} if len(lone) == 1 else {}


def _number_repeats(names: Mapping[int, str]) -> dict[int, str]:
    """Tell equal names apart, so that an option can name each."""
    totals, seen, numbered = Counter(names.values()), Counter[str](), dict(names)
    for label, name in sorted(names.items()):
        if totals[name] > 1:
            seen[name] += 1
            numbered[label] = number_repeat(name, seen[name], totals[name])
    return numbered


def _part_twins(masks: Both[NamedMask], options: ReadOptions, *, is_by_number: bool) -> Pairing:
    """Twins are labels of one file whose names mean the same. The best pair keeps the key."""
    groups: dict[str, Both[list[int]]] = defaultdict(lambda: Both([], []))
    for side, mask in enumerate(masks):
        for label, key in sorted(mask.keys.items()):
            groups[key][side].append(label)
    ours, theirs = (dict(mask.keys) for mask in masks)
    doubts = []
    for key, group in groups.items():
        if max(map(len, group)) < 2:
            continue
        rest = _list_candidates(masks, group, options)
        if is_by_number:
            pairs = [(label, label) for label in dict.fromkeys(rest.reference + group.reference)]
        else:
            pairs = list(_take_pairs(masks, group, rest, options))
            doubts += [rest] if all(rest) else []
        first = next(iter([x for x, _ in pairs] + rest.reference), None)
        for label in group.reference:
            name = label if is_by_number else masks.reference.names[label]
            ours[label] = key if label == first else f"{key}{_OTHER}{name}"
        for label in group.prediction:
            theirs[label] = f"{key}{_OTHER}{_OTHER}{masks.prediction.names[label]}"
        if not group.reference and rest.prediction:
            theirs[rest.prediction[0]] = key
        theirs |= {predicted: ours[label] for label, predicted in pairs}
    return Pairing(
        replace(masks.reference, keys=ours), replace(masks.prediction, keys=theirs), doubts
    )


def _list_candidates(
    masks: Both[NamedMask], group: Both[list[int]], options: ReadOptions
) -> Both[list[int]]:
    """A twin is no candidate if an option names another, or if it is empty and another is not."""
    ours, theirs = group
    names = {label: masks.reference.names[label] for label in ours}
    chosen = {
        x for name in list_chosen_names(options.parse_labels()) for x in find_names(name, names)
    }
    ours = [label for label in ours if label in chosen] or ours
    candidates = []
    for role, mask, labels in zip(ROLES, masks, (ours, theirs), strict=True):
        moved = {
            label
            for old, new in options.get_map(role).items()
            if make_structure_key(str(new)) != make_structure_key(str(old))
            for label in (find_names(old, mask.names) if isinstance(old, str) else [old])
        }
        kept = [label for label in labels if label not in moved]
        candidates.append(list(filter(mask.is_drawn, kept)) or kept)
    return Both(*candidates)


def _take_pairs(
    masks: Both[NamedMask], group: Both[list[int]], rest: Both[list[int]], options: ReadOptions
) -> Iterator[tuple[int, int]]:
    """Take the pairs that are certain out of the ``rest``, the surest first."""
    reference, prediction = masks

    def take(ours: Sequence[int], theirs: Sequence[int]) -> Iterator[tuple[int, int]]:
        if len(ours) == len(theirs) == 1:
            rest.reference[:] = [label for label in rest.reference if label != ours[0]]
            rest.prediction[:] = [label for label in rest.prediction if label != theirs[0]]
            yield ours[0], theirs[0]

    for old, new in options.get_map("prediction").items():
        yield from take(
            find_names(str(new), {label: reference.names[label] for label in group.reference}),
            find_names(str(old), {label: prediction.names[label] for label in group.prediction}),
        )
    likenesses: list[Callable[[NamedMask, int], str]] = [
        lambda mask, x: strip_repeat(mask.names[x]),
        lambda mask, x: mask.summary.names.get(x, mask.names[x]),  # before any alias
        lambda mask, x: make_spelling_key(strip_repeat(mask.names[x])),
        lambda mask, x: "",  # the last two that are left
    ]
    for describe in likenesses:
        for word in dict.fromkeys(describe(reference, label) for label in rest.reference):
            yield from take(
                [label for label in rest.reference if describe(reference, label) == word],
                [label for label in rest.prediction if describe(prediction, label) == word],
            )
