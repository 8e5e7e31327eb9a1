"""The arguments of one update as a list of cases."""

import os
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from segviz.core.errors import InputError
from segviz.core.grid import format_shape
from segviz.core.messages import Option
from segviz.io import arrays
from segviz.io.datasets.inputs import CaseInputs
from segviz.io.decode.axes import infer_both_axes, name_axes
from segviz.io.decode.masks import apply_axes_option
from segviz.io.options import ROLES, ReadOptions
from segviz.io.raster import Raster
from segviz.io.read_errors import name_source, report_unreadable
from segviz.io.sources import MaskLike, make_source
from segviz.training.layouts import choose_layout, fit_letters, get_stated_layout


def split_masks(
    reference: MaskLike, prediction: MaskLike, options: ReadOptions, earlier: str
) -> tuple[list[MaskLike], list[MaskLike], str]:
    """Give the masks of each case, and the layout if it had to be chosen."""
    given, layout = dict(zip(ROLES, (reference, prediction), strict=True)), ""
    for role, masks in given.items():
        if any(map(_is_path, masks if _is_list(masks) else [masks])):
            raise InputError(
                f"The {role} is a path. Read it with load(), or score files with evaluate()."
            )
    if any(map(_is_list, given.values())):
        sides = [_list_items(masks, f"the {role}") for role, masks in given.items()]
    else:
        contents = [_convert(masks, f"the {role}") for role, masks in given.items()]
        bare = [each.array for each in contents if isinstance(each, Raster) and not each.axes]
        if len(bare) == 2 and not get_stated_layout(options, "prediction"):
            layout = choose_layout(bare[0], bare[1], earlier, resample=options.resample)
        sides = [
            _split(content, layout or get_stated_layout(options, role), role)
            for content, role in zip(contents, ROLES, strict=True)
        ]
    references, predictions = sides
    if len(references) != len(predictions):
        raise InputError(
            f"The batch has {len(references)} references but {len(predictions)} predictions."
        )
    return references, predictions, layout


def split_companions(given: MaskLike | None, count: int, role: str) -> list[MaskLike | None]:
    """Give each case its image or its region of interest."""
    if given is None:
        return [None] * count
    items = [given] if _is_path(given) else _list_items(given, f"the {role}")
    if len(items) != count == 1 and not _is_list(given):
        return [given]
    if len(items) != count:
        raise InputError(f"The batch has {count} cases, but the {role} has {len(items)} items.")
    return items


def list_names(given: Any, count: int, first: int) -> list[str]:
    """Cases without names are numbered from ``first``."""
    if given is None:
        return [str(first + index) for index in range(count)]
    names = given.tolist() if hasattr(given, "tolist") else given
    names = [names] if _is_path(names) or isinstance(names, Real) else list(names)
    if len(names) != count:
        raise InputError(f"The batch has {count} cases, but {len(names)} names.")
    return [str(name.item() if hasattr(name, "item") else name) for name in names]


def list_spacings(given: Any, count: int) -> list[Any]:
    """A row per case gives each its own. A flat sequence has one number per axis, for all."""
    if given is None or isinstance(given, str | Real):
        return [given] * count
    rows = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(rows, Real):
        return [rows] * count
    if any(hasattr(row, "detach") and row.ndim for row in rows):
        raise InputError(
            "The spacing is a list of tensors, which may be one per case or, from a DataLoader, "
            "one per axis. Give one tensor with a row per case, as torch.stack(spacing, dim=1) "
            "makes of the latter."
        )
    rows = [row.tolist() if hasattr(row, "tolist") else row for row in rows]
    if all(isinstance(row, Real) for row in rows):
        return [rows] * count
    if len(rows) != count:
        raise InputError(f"The batch has {count} cases, but the spacing has {len(rows)} rows.")
    return list(rows)


def describe_source(role: str, case: str) -> str:
    return f"the {role} of case {case}"


def make_inputs(model: str, case: str, **masks: MaskLike | None) -> CaseInputs:
    """``masks`` are by the name of their field."""
    sources: dict[str, Any] = {
        role: make_source(mask, describe_source(role, case))
        for role, mask in masks.items()
        if mask is not None
    }
    if missing := [role for role in ROLES if role not in sources]:
        raise InputError(f"Case {case} has no {missing[0]}.")
    return CaseInputs(model, case, **sources)


def apply_spacing(inputs: CaseInputs, spacing: Any, options: ReadOptions) -> CaseInputs:
    """Write a case's own spacing into its masks, so that it holds whenever they are read."""
    if (stated := ReadOptions(spacing=spacing).parse_spacing()) is None:
        return inputs
    if options.spacing is not None:
        raise InputError("Give ", Option("spacing"), " to the Evaluator or to update(), not both.")
    stored: Sequence[Any] = [inputs.sources[role].read() for role in ROLES]
    if not all(isinstance(each, Raster) and each.spacing is None for each in stored):
        raise InputError("The masks have a spacing of their own, so leave out ", Option("spacing"))
    named = (apply_axes_option(x, role, options) for x, role in zip(stored, ROLES, strict=True))
    rasters: Sequence[Any] = infer_both_axes(*named)
    (steps, unit), grid = stated, rasters[0].grid
    grid = grid.with_spacing(steps * grid.ndim if len(steps) == 1 else steps, unit)
    sources: dict[str, Any] = {
        role: make_source(replace(raster, spacing=grid.spacing, unit=unit), raster.source)
        for role, raster in zip(ROLES, rasters, strict=True)
        if raster.grid.shape == grid.shape
    }
    return replace(inputs, **sources)


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def _is_list(given: Any) -> bool:
    """Whether this is a list of masks, and not the rows of one."""
    if not isinstance(given, list | tuple):
        return False
    return not (given and isinstance(given[0], list | tuple) and np.ndim(given[0]) < 2)


def _convert(given: MaskLike, description: str) -> arrays.Content:
    with report_unreadable(description, "an array"):
        return arrays.convert(given)


def _list_items(given: MaskLike, description: str) -> list[MaskLike]:
    if _is_list(given):
        return list(given)
    content = _convert(given, description)
    is_stack = isinstance(content, Raster) and not content.axes and content.array.ndim > 2
    return list(content.array) if isinstance(content, Raster) and is_stack else [given]


def _split(content: arrays.Content, layout: str, role: str) -> list[MaskLike]:
    if not isinstance(content, Raster) or content.axes or not layout:
        return [content]
    if not (letters := fit_letters(layout, content.array)):
        shape = format_shape(content.array.shape)
        raise InputError(f"The {role} is {shape}, so axes {layout!r} do not fit it.")
    items = np.moveaxis(content.array, letters.index("N"), 0) if "N" in letters else [content.array]
    with name_source(f"the {role}"):
        return [name_axes(Raster(item), letters.replace("N", "")) for item in items]
