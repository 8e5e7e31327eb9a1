"""What the paper's figures share: their size, their type, and how they are saved."""

import io
import textwrap
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from segviz.formatting.text import escape_controls

COLUMN, TWO_COLUMNS = 3.3, 6.9  # inches, as are all lengths in these figures
FONT_SIZE, TEXT_LINE = 7, 0.115
CHARACTERS_PER_INCH = 17
_STYLE = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # a name with two dollar signs is no formula
    "svg.fonttype": "none",
    "svg.hashsalt": "segviz",  # so that the same scores give the same file
    "pdf.fonttype": 42,  # TrueType; publishers refuse Type 3
    "axes.linewidth": 0.5,
    "xtick.major.width": 0.5,
    "xtick.major.size": 2,
    "ytick.major.size": 0,
}
# Matplotlib's own font has no Chinese, Japanese or Korean.
_OTHER_SCRIPTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
_LOCK = threading.Lock()  # Matplotlib's settings are global, and the app has a thread per visitor


@dataclass(frozen=True)
class Drawing:
    name: str
    figure: Figure
    caption: str

    @property
    def width(self) -> float:
        return self.figure.get_figwidth()

    @property
    def is_wide(self) -> bool:
        return self.width > COLUMN

    def save(self, format: str, inputs: str) -> bytes:
        metadata = {
            "pdf": {"Subject": inputs, "CreationDate": None},
            "svg": {"Description": inputs, "Date": None},
        }
        stream = io.BytesIO()
        self.figure.savefig(stream, format=format, metadata=metadata[format])
        return stream.getvalue()


@contextmanager
def use_style() -> Iterator[None]:
    """Set the user's own Matplotlib settings aside, and put them back afterwards."""
    installed = fontManager.get_font_names()
    families = ["sans-serif", *(name for name in _OTHER_SCRIPTS if name in installed)]
    with _LOCK, matplotlib.style.context(["default", _STYLE | {"font.family": families}]):
        yield


def wrap_name(name: str, width: float) -> list[str]:
    return textwrap.wrap(escape_controls(name), max(4, int(width * CHARACTERS_PER_INCH))) or [""]


def add_legend(figure: Figure, entries: Sequence[tuple[str, Artist]]) -> float:
    """Put a legend at the top, in as many columns as fit, and give its height."""
    names = ["\n".join(wrap_name(name, figure.get_figwidth() - 0.5)) for name, _ in entries]
    for columns in range(len(entries), 0, -1):
        legend = figure.legend(
            [handle for _, handle in entries],
            names,
            loc="upper center",
            ncols=columns,
            frameon=False,
            borderaxespad=0,
            handlelength=1,
            handletextpad=0.4,
            columnspacing=1.2,
            labelspacing=0.3,
        )
        size = legend.get_window_extent()
        if columns == 1 or size.width <= figure.bbox.width:
            break
        legend.remove()
    return size.height / figure.dpi
