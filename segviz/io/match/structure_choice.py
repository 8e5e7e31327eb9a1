"""Which structures count, where two files list different ones, and the questions about that."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from segviz.core.both import Both
from segviz.core.label_names import LabelKey, find_names, make_structure_key
from segviz.core.messages import Message, Option
from segviz.core.roster import StructureError
from segviz.core.segmentation import Coding
from segviz.formatting.numbers import format_count
from segviz.formatting.text import join_with_and, list_first
from segviz.io.label_options import ALL, SHARED, format_names, list_chosen_names, quote_name
from segviz.io.match.name_pairing import NamedMask, Pairing, is_bare_mask, list_roster
from segviz.io.match.value_summary import MISSING
from segviz.io.options import ROLES, ReadOptions

_MOST_NAMES = 40
_MOST_REMEDIES = 4


@dataclass(frozen=True)
class CaseLabels:
    """The labels of one case as they will be scored, each with its name.

    A file ``lists`` the labels that it names or holds, and those with a voxel are ``drawn``.
    """

    pairing: Pairing
    listed: Both[dict[int, str]]
    drawn: Both[set[int]]

    @classmethod
    def of(
        cls, pairing: Pairing, moves: Sequence[Mapping[int, int]], options: ReadOptions
    ) -> "CaseLabels":
        """``moves`` renumber each mask, and the typed maps overrule them."""

        def find(key: LabelKey, mask: NamedMask) -> list[int]:
            return find_names(key, mask.names) if isinstance(key, str) else [key]

        listed, drawn = [], []
        for role, mask, own in zip(ROLES, pairing.masks, moves, strict=True):
            final = {label: own.get(label, label) for label in mask.labels}
            for old, new in options.get_map(role).items():
                known = [moves[0].get(x, x) for x in find(new, pairing.reference)]
                target = new if isinstance(new, int) else next(iter(known), 0)
                final |= {label: target for label in find(old, mask) if label in final}
            kept = {x: y for x, y in final.items() if y > 0 and mask.summary.form != MISSING}
            listed.append({new: mask.names.get(old, str(new)) for old, new in kept.items()})
            drawn.append({new for old, new in kept.items() if mask.is_drawn(old)})
        return cls(pairing, Both(*listed), Both(*drawn))

    @property
    def has_prediction(self) -> bool:
        return self.pairing.prediction.summary.form != MISSING


def find_shared(cases: Sequence[CaseLabels]) -> dict[int, str]:
    """Find the labels that both sources list, in any of their files.

    So a model that leaves an organ out in one case has missed it there.
    """
    ours, theirs = (_gather(case.listed[side] for case in cases) for side in (0, 1))
    return {label: ours[label] for label in sorted(ours.keys() & theirs.keys())}


def require_choice(models: Sequence[Sequence[CaseLabels]], options: ReadOptions) -> None:
    """Ask until it is clear which structures pair, and which count. Each model has its cases."""
    cases = [case for own in models for case in own]
    questions = (
        _ask_for_lone_structure(cases, options),
        _ask_which_count(cases, options),
        _ask_about_twins(cases, options),
        _ask_if_none_shared(models, options),
    )
    for message in (message for each in questions for message in each):
        raise StructureError(*message, roster=list_roster([case.pairing for case in cases]))


def require_one_list(models: Mapping[str, Sequence[CaseLabels]]) -> None:
    """Under ``shared``, a model that never draws a hard organ would gain on one that does."""
    shared = {model: find_shared(cases) for model, cases in models.items()}
    union = _gather(shared.values())
    lacking = {
        model: _gather(case.listed.reference for case in cases).keys()
        & union.keys() - {*shared[model]}
        for model, cases in models.items()
    }
    if not any(lacking.values()):
        return
    gaps = [
        f"{model} never draws {_list_names(union[x] for x in sorted(labels))}"
        for model, labels in lacking.items()
        if labels
    ]
    common = [name for x, name in union.items() if not any(x in own for own in lacking.values())]
    fewer = ". To leave them out for every model, give ", Option("labels", format_names(common))
    raise StructureError(
        "The models share different structures with the references, so their means could not be "
        f"compared: {join_with_and(gaps)}. ",
        "To count those as misses, give ",
        Option("labels", format_names(union.values())),
        *(fewer if common else ()),
        ".",
        roster=list_roster([case.pairing for cases in models.values() for case in cases]),
    )


def _ask_for_lone_structure(cases: Sequence[CaseLabels], options: ReadOptions) -> Iterator[Message]:
    meetings = [
        (bare, other)
        for case in cases
        for bare, other in (case.pairing.masks, case.pairing.masks[::-1])
        if is_bare_mask(bare.summary, other.summary) and other.summary.coding is Coding.STRUCTURES
    ]
    known = {key for _, other in meetings for key in other.keys.values()}
    for bare, other in meetings:
        if bare.keys.get(1) not in known:
            names = list(other.names.values())
            offers = [Option("labels", quote_name(name)) for name in names]
            yield (
                f"{bare.summary.source} is one mask without a name, and {other.summary.source} "
                f"lists {format_count(len(names), 'structure')}: {_list_names(names)}. "
                "Say which one the mask shows, with ",
                *_join_offers(offers if 0 < len(offers) <= _MOST_REMEDIES else [Option("labels")]),
                ".",
            )


def _ask_which_count(cases: Sequence[CaseLabels], options: ReadOptions) -> Iterator[Message]:
    if options.get_scope() or options.parse_labels() is not None:
        return
    cases = [case for case in cases if case.has_prediction]
    sets = [x for x in cases if any(mask.summary.is_structure_set for mask in x.pairing.masks)]
    if any(any(_list_unpaired(case)) for case in sets):
        yield _describe_differences(cases)


def _ask_if_none_shared(
    models: Sequence[Sequence[CaseLabels]], options: ReadOptions
) -> Iterator[Message]:
    for own in models if options.get_scope() == SHARED else ():
        cases = [case for case in own if any(_list_unpaired(case)) and case.has_prediction]
        if cases and not find_shared(own):
            yield _describe_differences(cases)


def _list_unpaired(case: CaseLabels) -> Both[dict[int, str]]:
    """An empty structure without a partner changes no score."""
    ours, theirs = (
        {x: case.listed[side][x] for x in sorted(case.drawn[side] - {*case.listed[1 - side]})}
        for side in (0, 1)
    )
    return Both(ours, theirs)


def _describe_differences(cases: Sequence[CaseLabels]) -> Message:
    shared, unpaired = find_shared(cases), list(map(_list_unpaired, cases))
    ours, theirs = (_gather(each[side] for each in unpaired) for side in (0, 1))
    sources = [mask.summary.source for mask in cases[0].pairing.masks]
    if len({case.pairing.prediction.summary.source for case in cases}) > 1:
        sources = ["The references", "the predictions"]
    groups = {
        "Both list": list(shared.values()),
        "Only the reference lists": [name for x, name in ours.items() if x not in shared],
        "Only the prediction lists": [name for x, name in theirs.items() if x not in shared],
        "In some cases one side lacks": [y for x, y in shared.items() if x in ours or x in theirs],
    }
    facts = "".join(f"{start} {_list_names(names)}. " for start, names in groups.items() if names)
    pair = None
    if len(ours) == len(theirs) == 1 and not shared:
        pair = "=".join(quote_name(name) for name in (*theirs.values(), *ours.values()))
    sharing = "To score those that both list, give ", Option("labels", SHARED), ". "
    return (
        f"{sources[0]} and {sources[1]} list different structures. ",
        facts,
        *(sharing if shared else ()),
        "To count every structure without a partner as missed or spurious, give ",
        Option("labels", ALL),
        ". To choose, list the names with ",
        Option("labels"),
        ". To pair names that differ, give ",
        Option("map", pair),
        ".",
    )


def _ask_about_twins(cases: Sequence[CaseLabels], options: ReadOptions) -> Iterator[Message]:
    selection = options.parse_labels()
    chosen = set(map(make_structure_key, list_chosen_names(selection)))
    by_number = any(isinstance(key, int) for _, keys in selection or () for key in keys)
    for pairing in (case.pairing for case in cases):
        for doubt in pairing.doubts:
            ours, theirs = (
                [mask.names[x] for x in labels]
                for mask, labels in zip(pairing.masks, doubt, strict=True)
            )
            if selection is None or by_number or make_structure_key(ours[0]) in chosen:
                pairs = [f"{quote_name(x)}={quote_name(y)}" for x in theirs for y in ours]
                reference, prediction = map(_describe_candidates, pairing.masks, doubt)
                yield (
                    f"{reference}, and {prediction}. These names mean one structure, so it is not "
                    "clear which two belong together. ",
                    "Pair them with ",
                    *_join_offers([Option("map", pair) for pair in pairs[:_MOST_REMEDIES]]),
                    ".",
                )


def _describe_candidates(mask: NamedMask, labels: Sequence[int]) -> str:
    def describe(label: int) -> str:
        name, own = mask.names[label], mask.summary.names.get(label, "")
        return name if name.startswith(own) else f"{own} (as {name})"

    return f"{mask.summary.source} has {join_with_and(list(map(describe, labels)))}"


def _gather(tables: Iterable[Mapping[int, str]]) -> dict[int, str]:
    """Each label keeps the first name that it has."""
    gathered: dict[int, str] = {}
    for table in tables:
        gathered |= {label: name for label, name in table.items() if label not in gathered}
    return gathered


def _list_names(names: Iterable[str]) -> str:
    return list_first(list(names), _MOST_NAMES)


def _join_offers(offers: Sequence[Option]) -> Message:
    return tuple(part for offer in offers for part in (" or ", offer))[1:]
