"""Whether the numbers of two sources correspond, and which options would make them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import permutations

from segviz.core.case import Case
from segviz.core.errors import AmbiguityError
from segviz.core.label_overlap import count_overlaps
from segviz.core.messages import Message, Option
from segviz.core.segmentation import Coding
from segviz.io.match.label_scheme import VOID, Summaries
from segviz.io.match.value_summary import add_sizes
from segviz.io.options import ROLES, ReadOptions
from segviz.io.protocols import PROTOCOLS

_MANY_LABELS = 5
_LEAST_AGREEMENT = 0.25

Confusion = Counter[tuple[int, int]]
"""The voxels of each reference label and predicted label."""


def require_correspondence(
    cases: Iterable[tuple[Summaries, int, int]],
    options: ReadOptions,
    count_confusions: Callable[[], Iterable[Confusion]],
) -> None:
    """Ask if the numbers mostly disagree, as those of instances or of two numberings do.

    Each case comes with the voxels on which its masks agree, and those that both label. The
    confusions cost a second reading, so they are counted only for a question.
    """
    listed = list(cases)
    stated = "labels" in map(options.get_values, ROLES) or options.map or options.map_reference
    if stated or options.parse_labels() is not None or not listed:
        return
    references, predictions = sides = [[each[side] for each, _, _ in listed] for side in (0, 1)]
    if options.names is None and all(any(each.names for each in side) for side in sides):
        return
    _require_same_channel_order(references, predictions)
    agreed, shared = sum(case[1] for case in listed), sum(case[2] for case in listed)
    # Colours, maps and numbers have no common numbering to begin with.
    kinds = [
        {(x.coding is Coding.COLOURS, x.coding is Coding.PROBABILITY) for x in side}
        for side in sides
    ]
    are_unlike = not agreed and kinds[0].isdisjoint(kinds[1])
    has_many = any(len(_list_values(side)) >= _MANY_LABELS for side in sides)
    if (are_unlike or has_many) and agreed < _LEAST_AGREEMENT * shared:
        confusion: Confusion = Counter()
        for each in count_confusions():
            confusion.update(each)
        raise AmbiguityError(
            f"The numbers in {predictions[0].source} and {references[0].source} agree on only "
            f"{agreed / shared:.0%} of the pixels that both label. They may number objects, or "
            "number the classes differently. To match classes, give ",
            *_advise_matching(confusion, references, predictions),
            ". To score the numbers as they are, give ",
            Option("values", "reference=labels" if predictions[0].is_map else "labels"),
            ".",
        )


def count_confusion(case: Case) -> Confusion:
    overlaps = count_overlaps(case.reference, case.prediction, case.labels)
    return Counter({(truth, predicted): shared for truth, predicted, shared in overlaps})


def _require_same_channel_order(references: Summaries, predictions: Summaries) -> None:
    """OpenCV holds colours as blue, green, red, and every other library the other way round."""
    if not all(any(x.coding is Coding.COLOURS for x in side) for side in (references, predictions)):
        return
    ours = _list_values([each for each in references if each.coding is Coding.COLOURS])
    theirs = _list_values([each for each in predictions if each.coding is Coding.COLOURS])
    reversed_ = {colour: int.from_bytes(colour.to_bytes(3), "little") for colour in theirs}
    if len(ours & set(reversed_.values())) > len(ours & theirs):
        raise AmbiguityError(
            f"The colours of {predictions[0].source} match those of {references[0].source} "
            "better with red and blue exchanged, as OpenCV stores them. To exchange them, give ",
            _make_map_option(reversed_),
            ". To score the colours as they are, give ",
            Option("values", "labels"),
            ".",
        )


def _advise_matching(
    confusion: Confusion, references: Summaries, predictions: Summaries
) -> Message:
    partners = _find_partners(confusion)
    offers = [
        Option("protocol", name) for name in _fit_protocols(partners, references, predictions)
    ]
    # A map that leaves a class to chance would be a wrong number at one click.
    labels = _list_values(predictions) - {VOID}
    shifts = {truth - predicted for predicted, truth in partners.items()}
    if len(partners) >= _MANY_LABELS and shifts in ({1}, {-1}):
        (shift,) = shifts
        labels |= {0} if add_sizes(predictions)[0] and 0 in partners else set()
        offers.append(_make_map_option({label: label + shift for label in labels}))
    elif labels and labels <= partners.keys():
        offers.append(_make_map_option(partners))
    offers = offers or [Option("map"), Option("protocol")]
    return tuple(part for offer in offers for part in (" or ", offer))[1:]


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
        if (truth or label) and 3 * shared > truths[truth] + predicted[label]
    }


def _fit_protocols(
    partners: Mapping[int, int], references: Summaries, predictions: Summaries
) -> Iterator[str]:
    """Name each benchmark whose two numberings hold the values, and explain most partners."""
    for name, protocol in PROTOCOLS.items():
        for ours, theirs in permutations(protocol.numberings.values(), 2):
            if (
                _list_values(references) <= ours.keys()
                and _list_values(predictions) <= theirs.keys()
            ):
                explained = sum(ours.get(y) == theirs.get(x) for x, y in partners.items())
                if 2 * explained > len(partners):
                    yield name
                    break


def _list_values(summaries: Summaries) -> set[int]:
    return {value for each in summaries for value in each.values}


def _make_map_option(moves: Mapping[int, int]) -> Option:
    return Option(
        "map", ",".join(f"{old}={moves[old]}" for old in sorted(moves) if moves[old] != old)
    )
