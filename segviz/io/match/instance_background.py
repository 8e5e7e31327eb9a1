"""The background of a mask of instances, where it is not 0. It must never count as an object."""

from dataclasses import replace

from segviz.core import boxes
from segviz.core.errors import AmbiguityError, InputError
from segviz.core.messages import Option
from segviz.core.notes import NoteCode
from segviz.core.region import Region
from segviz.core.segmentation import BACKGROUND, Coding, Segmentation
from segviz.io.decode.colours import VIRIDIS_ZERO, WHITE
from segviz.io.match.label_scheme import MANY_PIXELS, VOID
from segviz.io.options import ReadOptions, Role


def remove_background(mask: Segmentation, role: Role, options: ReadOptions) -> Segmentation:
    """Make the background 0. What was 0 becomes an object, under the background's number."""
    value, is_addressed = options.get_instance_background(role)
    if mask.maps:
        if value and is_addressed:
            raise InputError(
                f"{mask.source} is a map and has no background value. Leave out ",
                Option("background"),
                ".",
            )
        return mask
    if value is None:
        label = _find_background(mask, role)
    else:
        label = _find_stated(mask, value, is_addressed=is_addressed)
    if label is None:
        return mask
    if value is None:
        mask = mask.add_note(NoteCode.CANVAS_COLOUR, colour=label)
    regions = {**mask.regions, label: mask.region(BACKGROUND)}
    if mask.ignored:
        regions[label] = regions[label].without(mask.ignored)
    return replace(mask, regions={x: region for x, region in regions.items() if region.size})


def _find_stated(mask: Segmentation, value: int, *, is_addressed: bool) -> int | None:
    """255 stands for white of any depth. A value for both sides spares numbers on black."""
    if value == VOID and mask.storage.coding is Coding.COLOURS:
        value = WHITE
    if mask.storage.white and value in (VOID, mask.storage.white):
        return 1
    if value not in mask.regions:
        return None
    is_on_black = len(mask.regions) > 1 and _count_zeros(mask) > mask.regions[value].size
    return None if is_on_black and not is_addressed else value


def _find_background(mask: Segmentation, role: Role) -> int | None:
    """Matplotlib's default is known. Ask about any other value that surrounds the rest."""
    is_coloured, zeros = mask.storage.coding is Coding.COLOURS, _count_zeros(mask)
    if is_coloured and not zeros and VIRIDIS_ZERO in mask.regions:
        return VIRIDIS_ZERO
    if not mask.regions or mask.grid.size < MANY_PIXELS or mask.storage.form == "independent":
        return None
    label, region = max(mask.regions.items(), key=lambda each: each[1].size)
    is_white = bool(mask.storage.white) or label == (WHITE if is_coloured else VOID)
    if len(mask.regions) == 1:
        replaces_zero = is_coloured and not zeros
    else:  # a colour map may give black to an object
        replaces_zero = zeros < region.size if is_coloured else not zeros
    # A model may mark nearly everything, so only references are suspected of being inverted.
    is_on_white = role == "reference" and is_white and 2 * region.size > mask.grid.size
    if (replaces_zero or is_on_white) and _reaches_every_edge(region, mask):
        number = VOID if is_white else label
        name = "White" if is_white else f"The colour #{label:06x}" if is_coloured else label
        raise AmbiguityError(
            f"{name} covers more of {mask.source} than any other value and reaches every edge, so "
            "it may be the background. If it is, give ",
            Option("background", str(number)),
            f", or if only the {role} is saved like that, ",
            Option("background", f"{role}={number}"),
            ". If it is an object, give ",
            Option("background", "0"),
            ".",
        )
    return None


def _count_zeros(mask: Segmentation) -> int:
    ignored = mask.ignored.size if mask.ignored else 0
    return max(0, mask.grid.size - ignored - sum(each.size for each in mask.regions.values()))


def _reaches_every_edge(region: Region, mask: Segmentation) -> bool:
    return boxes.shape(region.box) == mask.grid.shape
