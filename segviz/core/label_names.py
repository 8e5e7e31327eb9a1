"""How users refer to labels: by number, or by a name however it is spelled."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Integral

from segviz.core.errors import InputError
from segviz.core.messages import Option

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
    joined = joined.replace("oesophag", "esophag").replace("tumour", "tumor")
    return re.sub(r"^(left|right)(.+)", r"\2\1", joined)


def refuse_repeated_keys(option: str, entries: Iterable[Sequence[object]]) -> None:
    """Refuse an option's ``key=value`` entries if they give one key two values."""
    seen: dict[LabelKey, object] = {}
    for key, value in entries:
        label = parse_label(key)
        first = seen.setdefault(
            label if isinstance(label, int) else make_structure_key(label), value
        )
        if first != value:
            subject = f" for {label}" if label != "" else ""
            raise InputError(Option(option), f" gives both {first} and {value}{subject}. Keep one.")
