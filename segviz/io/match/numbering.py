"""Which numbering of a benchmark each source uses."""

from collections.abc import Mapping
from itertools import product

from segviz.core.errors import AmbiguityError
from segviz.core.messages import Option
from segviz.core.segmentation import Coding
from segviz.io.match.label_scheme import VOID, Summaries
from segviz.io.match.value_summary import MISSING, ValueSummary
from segviz.io.options import ROLES, ReadOptions, Role
from segviz.io.protocols import Numbering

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
