"""Numbers as people read them."""

import math
import re

from segviz.core.axial import End
from segviz.core.grid import Grid


def format_amount(value: float) -> str:
    """A count in full, or a length or area to about four digits."""
    if isinstance(value, int) or value >= 1000 or value == 0:
        return f"{value:,.0f}"
    return f"{value:.{max(1, 2 - math.floor(math.log10(value)))}f}"


def format_length(value: float, grid: Grid) -> str:
    return f"{value:,.0f} {grid.unit}" if value >= 10 else f"{value:.2g} {grid.unit}"


def format_percent(share: float) -> str:
    """Never 0% or 100% unless it is exactly that."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else pluralise(noun)}"


def pluralise(noun: str) -> str:
    if noun.endswith(("ch", "sh", "ss", "x")):
        return f"{noun}es"
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun if noun.endswith("s") else f"{noun}s"


def format_size(voxels: int, grid: Grid) -> str:
    """An area or a volume, in millilitres where that is the custom."""
    if not grid.is_physical:
        return format_count(voxels, grid.element)
    size = voxels * math.prod(grid.spacing)
    if grid.ndim == 3 and grid.unit == "mm" and size >= 1:
        return f"{size / 1000:,.0f} ml" if size >= 10_000 else f"{size / 1000:.2g} ml"
    return format_length(size, grid) + "²³"[grid.ndim - 2]


def format_end(end: End, grid: Grid) -> str:
    """Such as ``2 slices missing (5 mm)``."""
    if not end.extra:
        return "no slice missing or extra"
    length = format_length(abs(end.extra) * grid.spacing[end.axis], grid)
    kind = "extra" if end.extra > 0 else "missing"
    return f"{format_count(abs(end.extra), 'slice')} {kind} ({length})"


def format_score(value: float) -> str:
    """Three decimals, or three digits where those would hide a small distance."""
    return f"{value:.2e}" if 0 < abs(value) < 0.0005 else f"{value:.3f}"


def format_signed(value: float) -> str:
    if value > 0:
        return f"+{format_score(value)}"
    return f"−{format_score(-value)}" if value < 0 else format_score(abs(value))


def format_p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"


def format_duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"


def format_size_bin(low: float, high: float) -> str:
    """Such as ``64–128``, or ``1k–10k``."""

    def format_edge(size: float) -> str:
        for step, suffix in ((1e6, "M"), (1e3, "k")):
            if size >= step and size % step == 0:
                return f"{size / step:,.0f}{suffix}"
        return f"{size:,.0f}" if size >= 1000 else f"{size:.3g}"

    return f"{format_edge(low)}–{format_edge(high)}"
