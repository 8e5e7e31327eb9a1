"""Whether the numbers of two sources correspond, and which numbering of a benchmark each uses."""

from collections.abc import Iterable, Mapping
from itertools import product

from segviz.core.errors import AmbiguityError
from segviz.core.messages import Option
from segviz.core.segmentation import Coding
from segviz.io.match.label_scheme import VOID, Summaries
from segviz.io.match.value_summary import MISSING, ValueSummary
from segviz.io.options import ROLES, ReadOptions, Role
from segviz.io.protocols import Numbering

_MANY_LABELS = 5
_LEAST_AGREEMENT = 0.25
_CLEARLY_BETTER = 1.5


def choose_numberings(
    references: Summaries, predictions: Summaries, options: ReadOptions
) -> dict[Role, Numbering]:
    """Under a protocol, find how each side numbers the classes."""
    protocol = options.get_protocol()
    if protocol is None or not protocol.numberings:
        return {}
    sides = references, [each for each in predictions if each.form != MISSING]
    candidates = [_list_candidates(*side, options) for side in zip(sides, ROLES, strict=True)]
    # Where the values alone do not tell, the right pair gives the classes similar sizes.
    fits = {
        names: _add_common_sizes(references, predictions, *map(protocol.get_numbering, names))
        for names in product(*candidates)
    }
    best, *rivals = sorted(fits, key=fits.__getitem__, reverse=True)
    if rivals and fits[best] <= _CLEARLY_BETTER * fits[rivals[0]]:
        first, second = (
            Option("values", ",".join(map("=".join, zip(ROLES, names, strict=True))))
            for names in (best, rivals[0])
        )
        raise AmbiguityError(
            f"{protocol.title} comes in two numberings, and {references[0].source} and its "
            "prediction do not show which they use. Give ",
            first,
            " or ",
            second,
            ".",
        )
    return dict(zip(ROLES, map(protocol.get_numbering, best), strict=True))


def _list_candidates(summaries: Summaries, role: Role, options: ReadOptions) -> list[str]:
    protocol = options.get_protocol()
    assert protocol is not None
    if (stated := options.get_values(role)) in protocol.numberings:
        return [str(stated)]
    if any(each.coding is Coding.COLOURS for each in summaries):
        names = ["colours"]
    elif not summaries:
        return ["train_ids"]
    else:
        names = list(protocol.numberings)
    values = {value for each in summaries for value in each.values}
    values -= set(options.get_map(role))
    fitting = [name for name in names if values <= protocol.get_numbering(name).keys()]
    if not fitting:
        odd = min(values - protocol.get_numbering(names[0]).keys())
        example = next(each for each in summaries if odd in each.values)
        value = f"colour #{odd:06x}" if odd > VOID and names == ["colours"] else f"value {odd}"
        raise AmbiguityError(
            f"{example.source} has the {value}, which {protocol.title} does not use beside the "
            "other values. Check the folder, or score without ",
            Option("protocol"),
            ".",
        )
    # A model has a channel for each class, which shows the numbering.
    return fitting[:1] if any(each.is_map for each in summaries) else fitting


def _add_common_sizes(
    references: Summaries, predictions: Summaries, ours: Numbering, theirs: Numbering
) -> int:
    def count_classes(summary: ValueSummary, numbering: Numbering) -> Mapping[int | None, int]:
        return {numbering.get(value): size for value, size in summary.sizes.items()}

    total = 0
    for reference, prediction in zip(references, predictions, strict=True):
        sizes, others = count_classes(reference, ours), count_classes(prediction, theirs)
        total += sum(min(sizes[each], others.get(each, 0)) for each in sizes if each is not None)
    return total


def require_correspondence(
    cases: Iterable[tuple[Summaries, int, int]], options: ReadOptions
) -> None:
    """Ask if the numbers mostly disagree, as those of instances or of two numberings do.

    Each case comes with the voxels on which its masks agree, and those that both label.
    """
    listed = list(cases)
    stated = "labels" in map(options.get_values, ROLES) or options.map or options.map_reference
    if stated or options.parse_labels() is not None or not listed:
        return
    sides = [[summaries[side] for summaries, _, _ in listed] for side in (0, 1)]
    if options.names is None and all(any(each.names for each in side) for side in sides):
        return
    counts = [len({value for each in side for value in each.values}) for side in sides]
    agreed, shared = sum(case[1] for case in listed), sum(case[2] for case in listed)
    # Colours, maps and numbers have no common numbering to begin with.
    kinds = [
        {(x.coding is Coding.COLOURS, x.coding is Coding.PROBABILITY) for x in side}
        for side in sides
    ]
    are_unlike = not agreed and kinds[0].isdisjoint(kinds[1])
    if (are_unlike or max(counts) >= _MANY_LABELS) and agreed < _LEAST_AGREEMENT * shared:
        raise AmbiguityError(
            f"The numbers in {sides[1][0].source} and {sides[0][0].source} agree on only "
            f"{agreed / shared:.0%} of the pixels that both label. They may number objects, or "
            "number the classes differently. To match classes, give ",
            Option("map"),
            " or ",
            Option("protocol"),
            ". To score the numbers as they are, give ",
            Option("values", "reference=labels" if sides[1][0].is_map else "labels"),
            ".",
        )
