"""A protocol's rules name structures by number. Labels with names of their own may not fit."""

from collections.abc import Iterator, Mapping

from segviz.core.errors import InputError
from segviz.core.messages import Option
from segviz.core.segmentation import Segmentation
from segviz.io.options import ReadOptions
from segviz.io.protocols import PROTOCOLS, Protocol


def require_protocol_numbers(reference: Segmentation, options: ReadOptions) -> None:
    """Refuse to select labels by the protocol's numbers where those mean other structures."""
    protocol = options.get_protocol()
    if protocol is None or not protocol.structures:
        return
    regions = ReadOptions(protocol=options.protocol).parse_labels() or ()
    chosen = options.parse_labels() or ()
    if options.labels is not None and not any(entry[0] and entry in regions for entry in chosen):
        return
    if misfit := next(_describe_misfits(reference.names, protocol), ""):
        raise InputError(
            f"{reference.source} does not number its labels as {protocol.title} does: {misfit}. "
            "Say which of its labels to score with ",
            Option("labels"), ", or leave out ", Option("protocol"), ".",
        )  # fmt: skip


def find_cropped_labels(reference: Segmentation, options: ReadOptions) -> tuple[int, ...]:
    """Find the labels that count only on their reference's slices, by name if numbers differ."""
    protocol = options.get_protocol()
    if protocol is None or not protocol.cropped:
        return ()
    if not any(_describe_misfits(reference.names, protocol)):
        return tuple(protocol.cropped)
    names = reference.names
    return tuple(x for x in names if protocol.find_structure(names[x]) in protocol.cropped)


def _describe_misfits(names: Mapping[int, str], protocol: Protocol) -> Iterator[str]:
    """A name that no protocol knows, such as one in another language, contradicts nothing."""
    for label, name in names.items():
        number = protocol.find_structure(name)
        if number not in (None, label):
            yield f"its {name} is label {label}, not {number}"
        elif number is None and label in protocol.structures and _is_known(name):
            yield f"its label {label} is {name}, not {protocol.structures[label][0]}"


def _is_known(name: str) -> bool:
    return any(protocol.find_structure(name) for protocol in PROTOCOLS.values())
