"""Probabilities, logits and attention: one map, or one channel per class."""

from dataclasses import replace

import numpy as np

from segviz.core.arrays import Array
from segviz.core.errors import InputError, NotAMaskError
from segviz.core.messages import Message, Option
from segviz.core.notes import Note, NoteCode
from segviz.core.probability import ProbabilityMap, Scale, split_softmax
from segviz.core.region import Region
from segviz.core.segmentation import Coding, Segmentation
from segviz.io.decode import softmax
from segviz.io.options import ReadOptions, Role

OVERSHOOT = 0.05  # of the range; resampling and scaled integers leave as much
_SURE = 10_000  # a logit
UNSCALED = {"logits": Scale.LOGITS, "sigmoid": Scale.LOGITS, "attention": Scale.ATTENTION}


def decode_map(values: Array, blank: Segmentation, scale: Scale, white: float = 1) -> Segmentation:
    storage = replace(blank.storage, coding=Coding.PROBABILITY, form="grey" if white > 1 else "")
    return replace(blank, storage=storage).with_maps({1: ProbabilityMap.of(values, scale, white)})


def find_empty_value(valid: Array, meaning: str | None) -> float:
    """The value that a map has where it marks nothing."""
    if meaning == "attention":
        return float(valid.min()) if valid.size else 0
    return -_SURE if meaning in UNSCALED else 0


def decode_channels(
    array: Array, blank: Segmentation, role: Role, options: ReadOptions
) -> Segmentation:
    """One channel per class, along the last axis."""
    meaning, gaps = options.get_values(role), None
    array = array.view(np.uint8) if array.dtype == bool else array
    if any(np.isnan(options.parse_ignore() or [0])) and np.isnan(array).any():
        gaps = np.asarray(np.isnan(array).any(axis=-1))
        blank = blank.ignore(Region.of_mask(gaps))
    valid = array if gaps is None else array[~gaps]
    scale, white = UNSCALED.get(meaning or "", Scale.PROBABILITY), _find_white(valid, role, meaning)
    is_softmax = meaning == "logits" or (
        meaning not in (*UNSCALED, "independent") and softmax.is_softmax(valid, white)
    )
    if gaps is not None:
        array = np.where(gaps[..., None], array.dtype.type(find_empty_value(valid, meaning)), array)
        if is_softmax:
            array[gaps, 0] = white
    channels = np.moveaxis(_compute_log_odds(array) if meaning == "logits" else array, -1, 0)
    if is_softmax:
        maps = split_softmax(dict(enumerate(channels)), scale, white)
        otherwise = "sigmoid" if meaning == "logits" else "independent"
        blank = blank.add_note(NoteCode.SOFTMAX, Option("values", f"{role}={otherwise}"))
    else:
        maps = dict(enumerate((ProbabilityMap.of(each, scale, white) for each in channels), 1))
        blank = blank.add_note(NoteCode.INDEPENDENT_CHANNELS)
    storage = replace(blank.storage, form="softmax" if is_softmax else "independent")
    mask = replace(blank, storage=storage).with_maps(maps)
    if meaning not in UNSCALED and not ((array != 0) & (array != white)).any():  # one-hot
        return replace(mask, maps={})
    return mask


def match_channels(
    prediction: Segmentation, reference: Segmentation, options: ReadOptions
) -> Segmentation:
    """Where both masks have as many channels, keep each channel with its partner."""
    forms = reference.storage.form, prediction.storage.form
    surplus = len(prediction.regions) - len(reference.regions)
    if forms == ("softmax", "independent") and surplus == 1:
        notes = tuple(
            Note(NoteCode.SOFTMAX) if note.code is NoteCode.INDEPENDENT_CHANNELS else note
            for note in prediction.reading_notes
        )
        shifted = prediction.relabel({label: label - 1 for label in prediction.regions})
        # Its numbers are now those of a softmax, which is what its folder has to know.
        storage = replace(prediction.storage, form="softmax")
        return replace(shifted, reading_notes=notes, storage=storage)
    if forms == ("independent", "softmax") and surplus == -1 and prediction.labels:
        is_logits = options.get_values("prediction") == "logits"
        raise InputError(
            f"The channels of {prediction.source} sum to 1, but those of {reference.source} do "
            "not. If the first channel is the background, give the reference as class numbers. "
            "If it is a class, give ",
            Option("values", "sigmoid" if is_logits else "independent"),
            ".",
        )
    return prediction


def _find_white(channels: Array, role: Role, meaning: str | None) -> int:
    """The value that stands for certainty, once the range is found sound."""
    low, high = float(channels.min(initial=0)), float(channels.max(initial=0))
    if np.isinf([low, high]).any():  # which, unlike NaN, cannot be ignored in channels
        raise InputError(
            "has infinite values in its channels, as when half precision overflows or a class is "
            "masked. Clip them, for example to ±10000."
        )
    require_finite(low, high)
    is_grey = channels.dtype in (np.uint8, np.uint16) and high > 1
    white = int(np.iinfo(channels.dtype).max) if is_grey else 1
    is_sound = low >= -OVERSHOOT and (white / 8 < high if is_grey else high <= 1 + OVERSHOOT)
    if not (is_sound or meaning in UNSCALED):
        raise make_range_error(f"has {channels.shape[-1]} channels with values", low, high, role)
    return white


def _compute_log_odds(logits: Array) -> Array:
    """Of each class against the rest. Unlike a softmax, these never saturate and tie."""
    logits = logits.astype(np.result_type(logits, np.float32))
    is_top = np.arange(logits.shape[-1]) == logits.argmax(axis=-1, keepdims=True)
    rest = np.logaddexp.reduce(np.where(is_top, -np.inf, logits), axis=-1, keepdims=True)
    total = np.logaddexp(rest, logits.max(axis=-1, keepdims=True))
    shares = np.exp(np.where(is_top, -np.inf, logits - total))
    return np.asarray(logits - np.where(is_top, rest, total + np.log1p(-shares)))


def require_finite(low: float, high: float) -> None:
    for value in (high, low):
        if not np.isfinite(value):
            raise InputError(
                f"holds {'NaN' if np.isnan(value) else value}, which is no label. "
                "To leave those voxels out, give ",
                Option("ignore", str(value)),
                ".",
            )


def make_range_error(start: str, low: float, high: float, role: Role) -> InputError:
    return NotAMaskError(
        f"{start} from {low:.4g} to {high:.4g}, which are neither labels nor probabilities. ",
        *advise_unscaled_map(role),
        " To round them, give ",
        Option("values", f"{role}=labels"),
        ". If it is the scan, give it with ",
        Option("image"),
        ".",
    )


def advise_unscaled_map(role: Role) -> Message:
    side = "reference=" if role == "reference" else ""
    logits, attention = (Option("values", side + kind) for kind in ("logits", "attention"))
    return "If it is a map, give ", logits, " or ", attention, "."
