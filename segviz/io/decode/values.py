"""What the values of one file mean: labels, a mask with soft edges, or probabilities."""

import math
from dataclasses import replace

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import InputError, NotAMaskError
from segviz.core.messages import Option
from segviz.core.notes import NoteCode
from segviz.core.probability import Scale
from segviz.core.region import Region, split_labels
from segviz.core.segmentation import Coding, Segmentation, Storage
from segviz.io.decode import colours, maps
from segviz.io.decode.colours import SMALL_NUMBER
from segviz.io.decode.texture import (
    Texture,
    classify_rough_reference,
    classify_texture,
    is_mostly_flat,
)
from segviz.io.options import NUMBERINGS, ReadOptions, Role
from segviz.io.raster import Medium, Raster, format_colour

_ROUNDING = 0.05  # scaled integers come back as 0.996 or 2.0000001
_FEW_IN_PICTURE, _FEW_ELSEWHERE = 16, 128


def decode_values(raster: Raster, role: Role, options: ReadOptions) -> Segmentation:
    """The labels of a raster whose axes are tidy."""
    if raster.array.dtype.kind not in "biuf":
        raise InputError(f"holds values of type {raster.array.dtype}, which are not labels.")
    blank = Segmentation(
        {},
        raster.grid,
        raster.source,
        raster.names,
        raster.colours,
        raster.notes,
        storage=Storage(doubt=raster.doubt, grid=raster.grid, nifti_geometry=raster.nifti_geometry),
    )
    meaning = options.get_values(role)
    by_colour = meaning == "colours"
    meaning = "labels" if meaning in NUMBERINGS else meaning
    if raster.axes.endswith("c"):
        return maps.decode_channels(raster.array, blank, role, options)
    meaning = "probability" if meaning == "independent" else meaning
    array, coding = _reduce_to_one_channel(raster, by_colour=by_colour)
    blank = _set_coding(blank, coding)
    if raster.axes.endswith("s") and colours.is_drawn_in_alpha(raster.array):
        blank = blank.add_note(NoteCode.ALPHA_CHANNEL)
    ignored = options.parse_ignore() or ()
    if role == "prediction" and array.dtype.kind != "f":
        # 255 may be the white of binary masks, which only their whole source shows.
        ignored = tuple(value for value in ignored if value != 255)
    if role == "prediction" and ignored and _is_map(array, raster, coding, meaning):
        ignored = tuple(value for value in ignored if not math.isfinite(value))  # 255 is "sure"
    elif role == "prediction" and (protocol := options.get_protocol()) and protocol.names:
        ignored = ()  # the prediction may number its classes otherwise
    # A value is renumbered before it is ignored.
    ignored = tuple(value for value in ignored if value not in options.get_map(role))
    array, blank = _remove_ignored(array, blank, ignored, meaning)
    if meaning == "grey" and array.dtype in (np.uint8, np.uint16):
        return maps.decode_map(array, blank, Scale.PROBABILITY, np.iinfo(array.dtype).max)
    if meaning in maps.UNSCALED and coding is not Coding.COLOURS:
        maps.require_finite(float(array.min()), float(array.max()))
        return maps.decode_map(array, blank, maps.UNSCALED[meaning])
    if coding is Coding.PALETTE and raster.palette is not None and meaning != "probability":
        regions = split_labels(array)
        has_zeros = sum(region.size for region in regions.values()) < array.size
        used = [0, *regions] if has_zeros else regions
        shades = {label: format_colour(raster.palette[label].tolist()) for label in used}
        return replace(blank, regions=regions, colours=shades)
    if coding is Coding.COLOURS:
        return _decode_colours(array, blank, meaning)
    if array.dtype.kind == "f":
        return _decode_floats(array, blank, raster.medium, role, meaning)
    return _decode_integers(array, blank, raster.medium, role, meaning)


def _reduce_to_one_channel(raster: Raster, *, by_colour: bool) -> tuple[Array, Coding]:
    array = raster.array
    if raster.axes.endswith("s"):
        return colours.merge_channels(array, is_lossy=raster.medium is Medium.LOSSY_PICTURE)
    if raster.palette is not None:
        return colours.resolve_palette(array, raster.palette, by_colour=by_colour)
    if array.dtype == bool:
        array = array.view(np.uint8)
        array = np.minimum(array, 1) if array.max() > 1 else array  # Pillow's true is the byte 255
    return array, Coding.NUMBERS if raster.medium is Medium.SCAN else Coding.GREYS


def _set_coding(segmentation: Segmentation, coding: Coding) -> Segmentation:
    return replace(segmentation, storage=replace(segmentation.storage, coding=coding))


def _is_map(array: Array, raster: Raster, coding: Coding, meaning: str | None) -> bool:
    if meaning or coding is not Coding.GREYS or array.dtype not in (np.uint8, np.uint16):
        return meaning not in (None, "labels")
    white, is_lossy = np.iinfo(array.dtype).max, raster.medium is Medium.LOSSY_PICTURE
    return classify_texture(array, white, _FEW_IN_PICTURE, is_lossy=is_lossy) is not Texture.LABELS


def _remove_ignored(
    array: Array, blank: Segmentation, values: tuple[float, ...], meaning: str | None
) -> tuple[Array, Segmentation]:
    if not values:
        return array, blank
    ignored = np.zeros_like(array, bool)
    for value in values:
        # To compare integers with a float, NumPy would convert them all.
        is_whole = array.dtype.kind != "f" and float(value).is_integer()
        ignored |= array == (int(value) if is_whole else np.float64(value))
    if any(map(math.isnan, values)):
        ignored |= np.isnan(array)
    if not ignored.any():
        return array, blank
    rest = array.copy("K")
    rest[ignored] = (
        maps.find_empty_value(array[~ignored], meaning) if array.dtype.kind == "f" else 0
    )
    return rest, blank.ignore(Region.of_mask(ignored))


def _decode_floats(
    array: Array, blank: Segmentation, medium: Medium, role: Role, meaning: str | None
) -> Segmentation:
    low, high = float(array.min()), float(array.max())
    maps.require_finite(low, high)
    rounded = np.rint(array)
    error = float(np.abs(array - rounded).max())
    if (
        meaning in (None, "labels")
        and low == 0
        and high <= 1
        and 0.003 < error < SMALL_NUMBER / 255
    ):
        # torchvision's ToTensor divides a mask by 255. A faint map may look the same, though.
        numbers = np.rint(array * 255).astype(np.uint8)
        is_mask = role == "reference" or meaning == "labels" or numbers.max() == 1
        are_labels = not ((numbers >= SMALL_NUMBER) & (numbers < 255)).any()
        if is_mask and are_labels and np.allclose(array * 255, numbers, 0, 1e-3):
            blank = replace(blank, storage=replace(blank.storage, form="scaled"))
            mask = _decode_integers(numbers, blank, medium, role, "labels")
            return mask.add_note(NoteCode.SCALED_LABELS, Option("values", f"{role}=probability"))
    is_whole = error <= _ROUNDING
    if is_whole and role == "reference" and 0 < high < 0.5 and meaning is None:
        raise maps.make_range_error("holds fractions", low, high, role)
    if is_whole and role == "prediction" and 0 < high <= 1:
        # A very faint or very sure map is still a map.
        is_whole = high > 0.5 and not ((array > 0) & (array < high)).any()
    if meaning == "labels" or (is_whole and (meaning is None or high > 1 + _ROUNDING)):
        if max(-low, high) >= 2**53:
            raise InputError(f"holds values from {low:g} to {high:g}, too large to be labels.")
        kind = np.min_scalar_type(round(high)) if low > -0.5 else np.dtype(np.int64)
        return _decode_integers(rounded.astype(kind), blank, medium, role, meaning)
    if meaning == "probability" and low >= 0 and 128 <= high <= 255:
        return _decode_shades(array, 255, blank, role, meaning, is_soft=False)
    if low < -_ROUNDING or high > 1 + _ROUNDING:
        raise maps.make_range_error("holds fractions", low, high, role)
    is_soft = role == "reference" and (
        classify_texture(array, high, 0) is not Texture.SMOOTH
        or classify_rough_reference(array, high) is Texture.SOFT_MASK
    )
    return _decode_shades(array, 1, blank, role, meaning, is_soft)


def _decode_integers(
    array: Array, blank: Segmentation, medium: Medium, role: Role, meaning: str | None
) -> Segmentation:
    # Where values change seldom, their runs cost no more than finding their range.
    regions = split_labels(array) if is_mostly_flat(array) else None
    values = array if regions is None else np.array([0, *regions])
    if array.dtype.kind == "i" and (low := int(values.min())) < 0:
        raise (NotAMaskError if low < -100 else InputError)(
            f"holds negative values (down to {low}), which are no labels. "
            "If it is the scan, give it with ",
            Option("image"),
            f". If {low} is the background, add {-low} to every value. If it marks what nobody "
            "labelled, give ",
            Option("ignore", str(low)),
            ". ",
            *maps.advise_unscaled_map(role),
        )
    high = int(values.max())
    white = 255 if high < 256 else 65535
    if meaning == "probability" and high > 1:
        white = 65535 if array.dtype == np.uint16 else white
        return _decode_shades(array, white, blank, role, meaning, is_soft=False)
    is_picture = medium in (Medium.PICTURE, Medium.LOSSY_PICTURE)
    is_lossy = medium is Medium.LOSSY_PICTURE and high > 0
    few = _FEW_IN_PICTURE if is_picture or 192 <= high < 256 else _FEW_ELSEWHERE
    # Whole numbers that stay low are labels. A prediction may yet be a faint map.
    is_low = role == "reference" and high < SMALL_NUMBER
    is_plain = is_low or (regions is not None and len(regions) <= 2)  # too few for a soft edge
    if meaning is None and ((high > few and not is_plain) or is_lossy):
        found = classify_texture(array, white, few, is_lossy=is_lossy)
        if is_lossy and (found is Texture.SMOOTH and high < 128):
            raise InputError(
                "is a dark JPEG, whose compression has blurred any label numbers. "
                "Save the mask as PNG."
            )
        if found is Texture.SMOOTH and role == "reference" and not is_lossy:
            found = classify_rough_reference(array, white)
        if found is Texture.SOFT_MASK or (
            found is Texture.SMOOTH and (high < 256 or medium is not Medium.SCAN)
        ):
            return _decode_shades(array, white, blank, role, meaning, found is Texture.SOFT_MASK)
        if found is Texture.SMOOTH:
            raise _make_image_error(role)
    regions = split_labels(array) if regions is None else regions
    if list(regions) == [white] and white not in blank.names:
        storage = replace(blank.storage, white=white)
        return replace(blank, regions={1: regions[white]}, storage=storage)
    return replace(blank, regions=regions)


def _decode_shades(
    array: Array, white: int, blank: Segmentation, role: Role, meaning: str | None, is_soft: bool
) -> Segmentation:
    """A map of values from 0 to ``white``."""
    if role == "reference" and meaning is None and not is_soft:
        raise _make_image_error(role)
    cut = maps.decode_map(array, blank, Scale.PROBABILITY, white)
    as_labels = Option("values", f"{role}=labels")
    if meaning is None:
        code = NoteCode.PROBABILITY_MAP if role == "prediction" else NoteCode.SOFT_EDGES
        return cut.add_note(code, as_labels)
    if white > 1 and not cut.labels:
        return cut.add_note(NoteCode.FAINT_MAP, as_labels, white=white)
    return cut


def _decode_colours(packed: Array, blank: Segmentation, meaning: str | None) -> Segmentation:
    if meaning not in (None, "labels"):
        raise InputError("is in colour, so its values cannot be read. Save the map in grey.")
    is_smooth = meaning is None and classify_texture(packed, 1, _FEW_IN_PICTURE) is Texture.SMOOTH
    colours.check_flat_colours(packed, is_smooth=is_smooth)
    regions = split_labels(packed)
    names = {label: f"#{label:06x}" for label in regions}
    return replace(blank, regions=regions, names=names, colours=names).add_note(
        NoteCode.COLOUR_LABELS
    )


def _make_image_error(role: Role) -> InputError:
    return NotAMaskError(
        "varies smoothly, so it is probably an image and not a mask. Give an image with ",
        Option("image"),
        ". If it is a mask, give ",
        Option("values", f"{role}=labels"),
        " or ",
        Option("values", f"{role}=probability"),
        ".",
    )
