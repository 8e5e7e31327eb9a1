"""How users refer to labels: by number, or by a name however it is spelled."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from numbers import Integral

from segviz.core.anatomy import list_synonyms
from segviz.core.errors import InputError
from segviz.core.messages import Option

LabelKey = int | str

_SAME_WORD = {"l": "left", "lt": "left", "r": "right", "rt": "right"}
# In TG-263, ~ marks a part of a structure, and ! a target less its overlap with another.
_SIGNS = str.maketrans({
    "<": " below ", "≤": " below ", ">": " above ", "≥": " above ",
    "+": " plus ", "~": " partial ", "!": " segmented ",
})  # fmt: skip
_REPEAT = re.compile(r" \[\d+ of \d+\]$")
_QUALIFIED = re.compile(r"(.+?)((?:prv|plus|partial|\d).*?)?(left|right)?")
_JOINED_SIDES = {"lt": "left", "rt": "right", "l": "left", "r": "right"}
_MOST_NAMES = 2**14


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


@lru_cache(_MOST_NAMES)
def make_spelling_key(name: str) -> str:
    """One key for the spellings of a name. Only between numbers does a gap between words count."""
    joined = re.sub(r"(?<!\d) | (?!\d)", "", normalise_name(name.translate(_SIGNS)))
    joined = joined.replace("oesophag", "esophag").replace("tumour", "tumor")
    return re.sub(r"^(left|right)(.+)", r"\2\1", joined)


@lru_cache(_MOST_NAMES)
def make_structure_key(name: str) -> str:
    """Make the key by which names match: one for ``Glnd_Submand_L`` and ``Lt SMG``.

    A side, a margin and any word that is not known stay in the key.
    """
    key, synonyms = make_spelling_key(strip_repeat(name)), list_synonyms()
    if key in synonyms or not (parts := _QUALIFIED.fullmatch(key)):
        return synonyms.get(key, key)
    stem, qualifier, side = parts.groups("")
    if stem + qualifier in synonyms:  # the number is part of the name, as a rib's is
        return synonyms[stem + qualifier] + side
    for start, joined_side in () if side or stem in synonyms else _JOINED_SIDES.items():
        if stem.startswith(start) and (organ := synonyms.get(stem.removeprefix(start))):
            return organ + qualifier + joined_side  # such as LTPAROTID
    return synonyms.get(stem, stem) + qualifier + side


LIKENESSES: tuple[Callable[[str], str], ...] = (str, make_spelling_key, make_structure_key)
"""The keys under which two names may be equal, from the strictest on."""


def find_names(name: str, names: Mapping[int, str]) -> list[int]:
    """Find the labels whose names match this one, and of those only the most alike."""
    for make_key in LIKENESSES:
        key = make_key(name)
        if labels := [label for label, each in names.items() if make_key(each) == key]:
            return labels
    return []


def number_repeat(name: str, place: int, total: int) -> str:
    """Tell apart the structures to which one file gives the very same name."""
    return f"{name} [{place} of {total}]"


def strip_repeat(name: str) -> str:
    return _REPEAT.sub("", name)


def refuse_repeated_keys(
    option: str,
    entries: Iterable[Sequence[object]],
    make_key: Callable[[str], str] = make_structure_key,
) -> None:
    """Refuse an option's ``key=value`` entries if they give one key two values."""
    seen: dict[LabelKey, object] = {}
    for key, value in entries:
        label = parse_label(key)
        first = seen.setdefault(label if isinstance(label, int) else make_key(label), value)
        if first != value:
            subject = f" for {label}" if label != "" else ""
            raise InputError(Option(option), f" gives both {first} and {value}{subject}. Keep one.")
