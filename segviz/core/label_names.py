"""How users refer to labels: by number, or by a name however it is spelled."""

import re
import unicodedata
from numbers import Integral

LabelKey = int | str

_SAME_WORD = {"l": "left", "lt": "left", "r": "right", "rt": "right"}
_SIGNS = str.maketrans({"<": " below ", "≤": " below ", ">": " above ", "≥": " above "})


def parse_label(key: object) -> LabelKey:
    if isinstance(key, Integral):
        return int(key)
    text = str(key).strip()
    return int(text) if re.fullmatch(r"-?\d+", text) else text


def normalise_name(name: str) -> str:
    """One key for ``Kidney-Lt``, ``kidney_left`` and ``left kidney``.

    Saved verdicts lie under this key, so it must not change.
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", name))
    words = [_SAME_WORD.get(word, word) for word in re.findall(r"[^\W_]+|\+", spaced.casefold())]
    sides = [word for word in words if word in ("left", "right")]
    return " ".join([word for word in words if word not in sides] + sides) or name


def make_structure_key(name: str) -> str:
    """Make the key by which names match. Only between numbers does a gap between words count."""
    joined = re.sub(r"(?<!\d) | (?!\d)", "", normalise_name(name.translate(_SIGNS)))
    return re.sub(r"^(left|right)(.+)", r"\2\1", joined)
