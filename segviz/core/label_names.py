"""How users refer to labels: by number, or by a name however it is spelled."""

import re
import unicodedata
from numbers import Integral

LabelKey = int | str

_SAME_WORD = {"l": "left", "lt": "left", "r": "right", "rt": "right"}


def parse_label(key: object) -> LabelKey:
    if isinstance(key, Integral):
        return int(key)
    text = str(key).strip()
    return int(text) if re.fullmatch(r"-?\d+", text) else text


def normalise_name(name: str) -> str:
    """One key for ``Kidney-Lt``, ``kidney_left`` and ``left kidney``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", name))
    words = [_SAME_WORD.get(word, word) for word in re.findall(r"[^\W_]+|\+", spaced.casefold())]
    sides = [word for word in words if word in ("left", "right")]
    return " ".join([word for word in words if word not in sides] + sides) or name
