"""A mask whose numbers are objects, as one label that keeps them."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from segviz.core import boxes
from segviz.core.connectivity import Connectivity
from segviz.core.errors import AmbiguityError
from segviz.core.messages import Option
from segviz.core.notes import NoteCode
from segviz.core.objects import Instances, Objects
from segviz.core.region import Region
from segviz.core.segmentation import Coding, Segmentation
from segviz.io.decode.colours import SMALL_NUMBER
from segviz.io.match.instance_background import remove_background
from segviz.io.match.label_scheme import VOID, find_white, list_values
from segviz.io.match.value_summary import ValueSummary
from segviz.io.options import ReadOptions, Role

NUMBERED, BINARY = "numbered", "binary"
"""The forms of a mask of instances: it has several numbers, or one number in several pieces."""
_OF_CLASSES = NoteCode.COLOUR_LABELS, NoteCode.INDEPENDENT_CHANNELS, NoteCode.SOFTMAX
_SPARSE = 3  # only objects that fill under a third of their box are searched for pieces
_SMALLEST_PIECE = 0.1
_FEW_SCATTERED = 4  # as where objects in front cut those behind them in two
_FAR_APART = 3  # lengths of the longer piece
_SPECK = 8  # voxels


def group_instances(mask: Segmentation, role: Role, options: ReadOptions) -> Segmentation:
    """Apply the ``instances`` option. The objects of a map are its connected components."""
    if not options.instances or mask.instances or mask.storage.coding is Coding.ANNOTATIONS:
        return mask
    if options.get_values(role) != "labels":
        mask = _cut_strays(mask)
    mask = remove_background(mask, role, options)
    if mask.maps and mask.storage.form != "independent":
        _confirm_map(mask, role, options)
        return mask
    # Each channel is the map of one object, as a detector gives them.
    if mask.maps and role == "prediction":  # all models share the reference
        mask = mask.cut(options.parse_threshold())
    white = mask.storage.white
    instances: Instances = {white or x: each for x, each in mask.regions.items() if each.size}
    _confirm_no_void(instances, mask, role, options)
    region = Region.union(list(instances.values())) if instances else None
    form = NUMBERED if len(_list_numbers(instances, mask)) > 1 else ""
    if region and not form and options.get_values(role) != "labels":
        pieces = Objects.of_components(
            region, options.parse_connectivity(), mask.grid.shape, region.order
        )
        if len(pieces) > len(instances):
            instances = {index + 1: pieces.get_region(index) for index in range(len(pieces))}
            form = BINARY
    notes = tuple(note for note in mask.reading_notes if note.code not in _OF_CLASSES)
    grouped = replace(
        mask,
        regions={1: region} if region else {},
        instances={1: instances} if region else {},
        names={},
        colours={},
        maps={},
        reading_notes=notes,
        storage=replace(mask.storage, coding=Coding.NUMBERS, white=None, form=form),
    )
    if form == BINARY:
        return grouped.add_note(NoteCode.BINARY_INSTANCES, Option("values", f"{role}=labels"))
    pieces_of = {number: _find_pieces(each, mask) for number, each in instances.items()}
    if scattered := {number: own for number, own in pieces_of.items() if len(own) > 1}:
        if options.get_values(role) != "labels":
            _confirm_no_reuse(scattered, len(instances), mask, role)
        return grouped.add_note(NoteCode.SCATTERED_INSTANCES, count=len(scattered))
    return grouped


def _cut_strays(mask: Segmentation) -> Segmentation:
    """A few grey pixels in a black and white mask are no objects, and do not make it numbered."""
    is_mixed = len(mask.regions) > 1 and bool(mask.regions.keys() & {VOID, 65535})
    if mask.maps or not is_mixed or not (white := find_white([ValueSummary.of(mask)])):
        return mask
    cut = mask.relabel({value: int(2 * value > white) for value in mask.regions})
    return replace(cut, storage=replace(mask.storage, white=white)).add_note(NoteCode.STRAYS)


def _find_pieces(region: Region, mask: Segmentation) -> list[Region]:
    """Find the largest pieces of one number, which may have been used for several objects."""
    is_compact = _SPARSE * region.size >= math.prod(boxes.shape(region.box))
    if is_compact and mask.storage.coding is not Coding.COLOURS:
        return [region]
    pieces = Objects.of_components(region, Connectivity.CORNERS, mask.grid.shape, region.order)
    count = int((pieces.sizes >= _SMALLEST_PIECE * pieces.sizes.max()).sum())
    return list(map(pieces.get_region, range(min(count, 2))))


def _lie_far_apart(first: Region, second: Region) -> bool:
    """What hides the middle of an object is seldom much wider than the ends that it leaves."""
    gap = math.hypot(
        *(
            max(0, a.start - b.stop, b.start - a.stop)
            for a, b in zip(first.box, second.box, strict=True)
        )
    )
    length = max(*boxes.shape(first.box), *boxes.shape(second.box))
    return second.size > _SPECK and gap > _FAR_APART * length


def _confirm_no_reuse(
    scattered: Mapping[int, list[Region]], total: int, mask: Segmentation, role: Role
) -> None:
    """A rendering repeats its few colours, and 8 bits start again after 255."""
    count = len(scattered)
    if count > _FEW_SCATTERED and (2 * count >= total or total == VOID):
        raise AmbiguityError(
            f"{mask.source} has separate pieces under {count} of its {total} numbers. It seems "
            "to use them for several objects each, as a picture with few colours or 8 bits does. "
            "Export the objects as a 16-bit PNG or TIFF. If each number is one object, give ",
            Option("values", f"{role}=labels"),
            ".",
        )
    if apart := sum(_lie_far_apart(*pieces) for pieces in scattered.values()):
        raise AmbiguityError(
            f"{mask.source} has pieces that lie far apart under {apart} of its {total} numbers, "
            "so those seem to be used for several objects each. Give each object its own number. "
            "If each number is one object, give ",
            Option("values", f"{role}=labels"),
            ".",
        )


def _list_numbers(instances: Instances, mask: Segmentation) -> frozenset[int]:
    sizes = Counter({number: region.size for number, region in instances.items()})
    sizes[0] = max(0, mask.grid.size - sizes.total())
    return list_values(sizes)


def _confirm_map(mask: Segmentation, role: Role, options: ReadOptions) -> None:
    """Many small objects in a picture can look as smooth as a map does."""
    if mask.storage.form == "grey" and options.get_values(role) is None:
        raise AmbiguityError(
            f"{mask.source} varies like a probability map. If it is one, give ",
            Option("values", f"{role}=probability"),
            ", and its connected components are the objects. If its values number objects, give ",
            Option("values", f"{role}=labels"),
            ".",
        )


def _confirm_no_void(
    instances: Instances, mask: Segmentation, role: Role, options: ReadOptions
) -> None:
    """PASCAL VOC outlines its objects with 255, but 255 may as well number an object."""
    others = instances.keys() - {VOID}
    is_apart = VOID in instances and others and max(others) < SMALL_NUMBER
    is_open = role == "reference" and options.parse_ignore() is None
    if is_apart and is_open and mask.storage.coding is not Coding.NUMBERS:
        raise AmbiguityError(
            f"{mask.source} has 255 beside numbers up to {max(others)}. If 255 marks what nobody "
            "labelled, give ",
            Option("ignore", "255"),
            ". If it is an object, give ",
            Option("ignore", "none"),
            ".",
        )
