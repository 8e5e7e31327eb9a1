"""Whether the numbers of two sources correspond, and which options would make them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from segviz.core.case import Case
from segviz.core.errors import AmbiguityError
from segviz.core.label_overlap import count_overlaps
from segviz.core.messages import Message, Option
from segviz.core.segmentation import Coding
from segviz.io.match.label_scheme import VOID, Summaries, number_colours
from segviz.io.match.numbering import choose_numberings
from segviz.io.match.value_summary import ValueSummary, add_sizes
from segviz.io.options import ROLES, ReadOptions
from segviz.io.protocols import PROTOCOLS

_MANY_LABELS = 5
_LEAST_AGREEMENT = 0.25
_LONGEST_MAP = 255  # values; nobody could check a longer one, and finding it takes long

Confusion = Counter[tuple[int, int]]
"""The voxels of each reference label and predicted label."""


def require_correspondence(
    cases: Iterable[tuple[Summaries, int, int]],
    options: ReadOptions,
    count_confusions: Callable[[], Iterable[Confusion]],
) -> None:
    """Ask if the numbers mostly disagree, as those of instances or of two numberings do.

    Each case comes with the voxels on which its masks agree, and those that both label. The
    confusions cost a second reading, so they are counted only where a question is likely.
    """
    listed = list(cases)
    if _is_stated(options) or not listed:
        return
    references, predictions = sides = [[each[side] for each, _, _ in listed] for side in (0, 1)]
    if options.names is None and all(any(each.names for each in side) for side in sides):
        return
    agreed, shared = sum(case[1] for case in listed), sum(case[2] for case in listed)

    @cache
    def add_confusions() -> Confusion:
        total: Confusion = Counter()
        for each in count_confusions():
            total.update(each)
        return total

    if _may_gain_by_exchange(references, predictions, agreed):
        _require_same_channel_order(add_confusions(), references, predictions, options)
    # Colours, maps and numbers have no common numbering to begin with.
    kinds = [
        {(x.coding is Coding.COLOURS, x.coding is Coding.PROBABILITY) for x in side}
        for side in sides
    ]
    are_unlike = not agreed and kinds[0].isdisjoint(kinds[1])
    has_many = any(len(_list_values(side)) >= _MANY_LABELS for side in sides)
    if (are_unlike or has_many) and agreed < _LEAST_AGREEMENT * shared:
        raise AmbiguityError(
            f"The numbers in {predictions[0].source} and {references[0].source} agree on only "
            f"{agreed / shared:.0%} of the pixels that both label. They may number objects, or "
            "number the classes differently. If they number objects, give ",
            Option("instances", True),
            ". To match classes, give ",
            *(
                (Option("map"),)
                if any(map(is_crowded, references))
                else _advise_matching(add_confusions(), references, predictions, options)
            ),
            ". To score the numbers as they are, give ",
            Option("values", "reference=labels" if predictions[0].is_map else "labels"),
            ".",
        )


def require_correspondence_alone(case: Case, summaries: Summaries, options: ReadOptions) -> None:
    if len(case.labels) > 1 and not _is_stated(options):
        agreement = [(summaries, *case.count_agreement())]
        require_correspondence(agreement, options, lambda: [count_confusion(case)])


def is_crowded(reference: ValueSummary) -> bool:
    """Whether a mask has so many values that no map of them is worth offering."""
    return len(reference.values) > _LONGEST_MAP


def count_confusion(case: Case) -> Confusion:
    overlaps = count_overlaps(case.reference, case.prediction, case.labels)
    return Counter({(truth, predicted): shared for truth, predicted, shared in overlaps})


def _is_stated(options: ReadOptions) -> bool:
    """Whether the user has said what the numbers are."""
    stated = "labels" in map(options.get_values, ROLES) or options.map or options.map_reference
    return bool(stated or options.parse_labels() is not None or options.instances)


def _may_gain_by_exchange(references: Summaries, predictions: Summaries, agreed: int) -> bool:
    """Tell from the sizes of the colours whether exchanging red and blue could agree better."""
    if not _list_rgb_colours([*references, *predictions]):
        return False
    most: Counter[int] = Counter()
    for reference, prediction in zip(references, predictions, strict=True):
        exchanged = {_exchange(x): size for x, size in _count_colours(prediction).items()}
        most.update(_count_colours(reference) & Counter(exchanged))
    return most.total() - most[0] > agreed and any(_exchange(x) != x for x in most)


def _require_same_channel_order(
    confusion: Confusion, references: Summaries, predictions: Summaries, options: ReadOptions
) -> None:
    """OpenCV holds colours as blue, green, red, and every other library the other way round."""
    palette = number_colours(references) or number_colours(predictions)
    labels = {int(colour[1:], 16): label for colour, label in palette.items()}
    if (protocol := options.get_protocol()) and protocol.colours:
        labels = {colour: label for label, colour in enumerate(protocol.colours)}
    # OpenCV writes no palettes, so the colours to exchange are those of an RGB side.
    option, colours = "map", _list_rgb_colours(predictions)
    if not colours:
        option, colours = "map_reference", _list_rgb_colours(references)
        confusion = Counter({pair[::-1]: shared for pair, shared in confusion.items()})
    moves = {x: labels.get(_exchange(x), _exchange(x)) for x in colours if _exchange(x) != x}
    as_stored = sum(confusion[labels.get(x, x), labels.get(x, x)] for x in moves)
    exchanged = sum(confusion[new, labels.get(x, x)] for x, new in moves.items())
    if exchanged > max(2 * as_stored, 1):
        raise AmbiguityError(
            f"The colours of {predictions[0].source} match those of {references[0].source} "
            "better with red and blue exchanged, as OpenCV stores them. To exchange them, give ",
            Option(option, _format_moves(moves)),
            ". To score the colours as they are, give ",
            Option("values", "labels"),
            ".",
        )


def _exchange(colour: int) -> int:
    return int.from_bytes(colour.to_bytes(3), "little")


def _list_rgb_colours(summaries: Summaries) -> set[int]:
    return _list_values([each for each in summaries if each.coding is Coding.COLOURS])


def _count_colours(summary: ValueSummary) -> Counter[int]:
    if summary.coding is Coding.COLOURS:
        return Counter(summary.sizes)
    colours = {index: int(colour[1:], 16) for index, colour in summary.colours.items()}
    return Counter({colours[x]: size for x, size in summary.sizes.items() if x in colours})


def _advise_matching(
    confusion: Confusion, references: Summaries, predictions: Summaries, options: ReadOptions
) -> Message:
    if (protocol := options.get_protocol()) and protocol.names:
        return (Option("map"),)  # the confusion is of the protocol's classes, not of stored values
    partners = _find_partners(confusion)
    protocols = list(_fit_protocols(partners, references, predictions, options))
    moves = _complete_map(partners, references, predictions)
    offers = [Option("protocol", name) for name in protocols]
    offers.append(Option("map", _format_moves(moves) or None))
    if not (protocols or moves):
        offers.append(Option("protocol"))
    return tuple(part for offer in offers for part in (" or ", offer))[1:]


def _complete_map(
    partners: Mapping[int, int], references: Summaries, predictions: Summaries
) -> dict[int, int]:
    """Place every value of both sides or none.

    A predicted class must not be left to chance, and a reference value without a partner may be
    a benchmark's void, which the map would score as a missed class.
    """
    labels = set(+add_sizes(predictions)) - {VOID}
    shared = {0} if partners.get(0) == 0 else set()  # a background that both have
    labels -= shared
    shifts = [truth - label for label, truth in partners.items() if truth or label]
    if len(shifts) >= _MANY_LABELS and set(shifts) in ({1}, {-1}):
        partners = {label: max(0, label + shifts[0]) for label in labels}
    reached = {partners[label] for label in partners if label != VOID} | shared
    if not (labels <= partners.keys() and set(+add_sizes(references)) - {VOID} <= reached):
        return {}
    return {label: partners[label] for label in labels if partners[label] != label}


def _find_partners(confusion: Confusion) -> dict[int, int]:
    """Pair each predicted label with the reference label whose IoU with it is above a half."""
    truths: Counter[int] = Counter()
    predicted: Counter[int] = Counter()
    for (truth, label), shared in confusion.items():
        truths[truth] += shared
        predicted[label] += shared
    return {
        label: truth
        for (truth, label), shared in confusion.items()
        if 3 * shared > truths[truth] + predicted[label]
    }


def _fit_protocols(
    partners: Mapping[int, int], references: Summaries, predictions: Summaries, options: ReadOptions
) -> Iterator[str]:
    """Find each benchmark that would explain most partners."""
    if not all(each.is_flat for each in references):
        return
    pairs = [(truth, label) for label, truth in partners.items() if truth or label]
    for name in PROTOCOLS:
        try:
            chosen = choose_numberings(references, predictions, replace(options, protocol=name))
        except AmbiguityError:
            continue
        ours, theirs = (chosen.get(role, {}) for role in ROLES)
        explained = sum(ours.get(y) is not None and ours[y] == theirs.get(x) for y, x in pairs)
        # A 0 that both share is a background, unless the references have the class it stands for.
        classes = {ours.get(value) for value in +add_sizes(references)} - {None}
        is_zero_read = partners.get(0) != 0 or theirs.get(0) in {ours.get(0), *classes}
        if 2 * explained > len(pairs) and is_zero_read:
            yield name


def _list_values(summaries: Summaries) -> set[int]:
    return {value for each in summaries for value in each.values}


def _format_moves(moves: Mapping[int, int]) -> str:
    return ",".join(f"{old}={moves[old]}" for old in sorted(moves))
