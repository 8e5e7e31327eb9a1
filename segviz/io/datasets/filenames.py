"""Which file of one folder goes with which of another, by name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from segviz.core.errors import InputError
from segviz.core.lazy import lazy
from segviz.core.messages import Option
from segviz.core.notes import Note, NoteCode

Tokens = tuple[str, ...]
USE_A_MANIFEST = "list the pairs in a table, and give it with ", Option("manifest"), "."
_CONVINCING = 3  # matches after which even a bare number counts as a tag
_MOST_CHANNELS = 16
# Words for who made a mask. Any other word with two numbers may stand for two cases.
_AUTHORS = frozenset({
    "manual", "rater", "reader", "observer", "obs", "ho", "annotator", "annotation", "expert",
    "grader", "labeler", "labeller", "radiologist", "model", "fold", "epoch", "seed",
})  # fmt: skip
# These say what a file is, so they do not say what the number beside them counts.
_KINDS = frozenset({"", "gt", "label", "mask", "pred", "prediction", "ref", "reference", "seg"})
_FIRST_CHANNEL = "0000"  # nnU-Net's tag
# A number, with the word before it and the letters after it: run-1, 2CH or 1st_manual.
_COUNT = re.compile(
    r"(?:(?P<before>[^\W\d_]+)(?P<gap>[\W_]*))?(?P<number>\d+)"
    r"(?=(?P<ordinal>(?:(?<=1)st|(?<=2)nd|(?<=3)rd|th)[\W_]*)?(?P<after>[^\W\d_]*))"
)
_DIMENSION = re.compile(r"(?<![^\W_])[23]d(?![^\W_])")
# In gt_v1 the number is a version of gt. In p1_v1 it may be a visit.
_VERSION = re.compile(r"(?<=[^\W\d_])[\W_]+v(?=\d)")
_OPPOSITES = (
    ({"l", "lt", "left", "os"}, {"r", "rt", "right", "od"}),
    ({"ed", "diastole"}, {"es", "systole"}),
    ({"pre"}, {"post"}),
)


@dataclass(frozen=True)
class _Count:
    """A number that may tell cases apart, the word that it counts, and its place among the
    numbers of its name. A loose number is not joined to that word, so it may count anything.
    """

    word: str
    number: int
    place: int
    is_loose: bool


@dataclass(frozen=True)
class _Twins:
    """Two names of one folder that differ only in a tag.

    ``is_nested`` says that one has a part of the other's tag, as ``pred`` and ``pred_post`` do.
    """

    names: tuple[str, str]
    is_nested: bool


@dataclass(frozen=True)
class _Trim:
    """A folder's names less one prefix and one suffix. Those that lack them are ``left_out``."""

    prefix: Tokens
    suffix: Tokens
    keys: Mapping[Tokens, list[str]]
    left_out: Mapping[str, Tokens]
    has_channels: bool

    @property
    def removed(self) -> Tokens:
        return self.prefix + self.suffix

    @lazy
    def numbers(self) -> set[str]:
        """The dropped numbers, but for a bit depth such as that of ``leftImg8bit``."""
        neighbours = pairwise((*self.removed, ""))
        return {token for token, after in neighbours if token.isdecimal() and after != "bit"}

    @lazy
    def ids(self) -> set[str]:
        """The dropped numbers that stand by themselves, unlike that of ``manual1``."""
        example = next(iter(self.keys.values()))[0]
        bare = re.findall(r"(?<![^\W_])\d+(?![^\W_])", example)
        return {_tokenise(word)[0] for word in bare} & set(self.removed)

    def find_loose_numbers(self, name: str) -> Counter[tuple[bool, int]]:
        """Find those that a name loses, each with whether it stood in the prefix."""
        start = sum(map(str.isdecimal, self.prefix))
        end = sum(map(str.isdecimal, _tokenise(name))) - sum(map(str.isdecimal, self.suffix))
        return Counter(
            (each.place < start, each.number)
            for each in _find_counts(name)
            if each.is_loose and not start <= each.place < end
        )

    @lazy
    def twins(self) -> list[_Twins]:
        found: list[_Twins] = []
        for name, tokens in self.left_out.items():
            if not self.has_channels:
                found += _find_twins(name, tokens, self.prefix, self.suffix, self.keys)
            # Read backwards, a prefix is a suffix.
            found += _find_twins(
                name, tokens[::-1], self.suffix[::-1], self.prefix[::-1], self._reversed_keys
            )
        return found

    @lazy
    def _reversed_keys(self) -> dict[Tokens, list[str]]:
        return {key[::-1]: names for key, names in self.keys.items()}


@dataclass(frozen=True)
class _Choice:
    """What to drop on each side, and the keys that then stand on both."""

    mine: _Trim
    other: _Trim
    shared: set[Tokens]

    @lazy
    def pairs(self) -> dict[str, str]:
        ours, theirs = self.mine.keys, self.other.keys
        return {name: min(theirs[key]) for key in sorted(self.shared) for name in ours[key]}

    @property
    def twins(self) -> list[_Twins]:
        return self.mine.twins + self.other.twins

    @lazy
    def rank(self) -> tuple[bool, int, int]:
        """Nested tags do compete: otherwise the shorter would win without a question."""
        digits = sum(token.isdecimal() for token in self.mine.removed + self.other.removed)
        return all(each.is_nested for each in self.twins), len(self.shared), -digits


def pair_names(
    ours: Sequence[str], theirs: Sequence[str], *, are_images: bool = False
) -> dict[str, str]:
    """For each of our names that has one, find its partner among theirs.

    Equal names are partners. For the rest, a prefix or tag that most names of one side share may
    be dropped, unless it tells two of them apart. The choice that pairs most names wins. Images
    change no score, so of several that fit, such as the channels of a scan, the first is taken.
    """
    equal = {name: name for name in sorted(set(ours) & set(theirs))}
    if len(equal) == min(len(ours), len(theirs)):
        return equal
    alike = set(map(_tokenise, ours)) & set(map(_tokenise, theirs))
    trims = product(
        _list_trims(ours, alike, has_channels=False), _list_trims(theirs, alike, are_images)
    )
    plain, *tagged = (
        _Choice(mine, other, mine.keys.keys() & other.keys.keys()) for mine, other in trims
    )
    taken = {*plain.pairs, *plain.pairs.values()}
    choices = [
        each
        for each in tagged
        if each.shared
        and _is_plausible(each)
        and not _crosses_cases(each)
        and taken.isdisjoint({*each.pairs, *each.pairs.values()})
    ]
    top = max((each.rank for each in choices), default=None)
    best = [each for each in choices if each.rank == top]
    if are_images or plain.shared:
        # Names that pair as they are show that a tag which tells twins apart belongs to the case.
        best = [each for each in best if each.rank[0]]
    if not are_images:
        _require_one_name_each(plain, equal)
        _require_one_way(best)
    first = min((each.pairs for each in best), key=lambda pairs: sorted(pairs.items()), default={})
    as_they_are = {a: b for a, b in plain.pairs.items() if b not in equal}
    return first | as_they_are | equal


def _crosses_cases(choice: _Choice) -> bool:
    """Tell whether any pair has two numbers for one word, or loses two loose numbers."""
    if not any(map(str.isdecimal, choice.mine.removed + choice.other.removed)):
        return False
    name, partner = next(iter(choice.pairs.items()))
    ours, theirs = choice.mine.find_loose_numbers(name), choice.other.find_loose_numbers(partner)
    return bool(ours - theirs and theirs - ours) or any(
        _count_differently(*pair) for pair in choice.pairs.items()
    )


def _count_differently(*names: str) -> bool:
    """``run1`` and ``run2`` may be two cases, unlike ``manual1`` and ``manual2``."""
    ours, theirs = ({(x.word, x.number) for x in _find_counts(name)} for name in names)
    return bool(({word for word, _ in ours - theirs} & {x for x, _ in theirs - ours}) - _KINDS)


def _find_counts(name: str) -> Iterator[_Count]:
    name = _VERSION.sub("v", name.casefold())
    for place, found in enumerate(_COUNT.finditer(name)):
        before, after = found["before"] or "", found["after"]
        is_joined = before and not (found["gap"] or found["ordinal"])
        word = before if is_joined else after or before
        is_tag = word in _AUTHORS or _DIMENSION.match(name, found.start("number"))
        if not is_tag and found["number"] != _FIRST_CHANNEL:
            is_loose = word in _KINDS or not (is_joined or after)
            yield _Count(word, int(found["number"]), place, is_loose)


def note_dropped_tags(partners: Mapping[str, str], role: str) -> tuple[Note, ...]:
    """Show one pair whose names differ, so that a user can see whether the pairing is right."""
    for case, partner in partners.items():
        if _tokenise(case) != _tokenise(partner):
            return (Note(NoteCode.PAIRED_BY_TAG, {"case": case, "partner": partner}, role=role),)
    return ()


def _tokenise(name: str) -> Tokens:
    """Words and numbers, so that case, separators and leading zeros do not matter."""
    words = re.findall(r"\d+|[^\W\d_]+", name.casefold())
    return tuple(word.lstrip("0") or "0" if word.isdecimal() else word for word in words) or (name,)


def _list_trims(names: Sequence[str], alike: set[Tokens], has_channels: bool) -> Iterator[_Trim]:
    """The first drops nothing. None drops a part of a name that both folders have ``alike``."""
    tokens = {name: _tokenise(name) for name in names}
    prefixes = Counter(each[:n] for each in tokens.values() for n in range(len(each)))
    suffixes = Counter(each[n + 1 :] for each in tokens.values() for n in range(len(each)))
    most = max(min(2, len(names)), len(names) / 2)
    enough = len(names) / _MOST_CHANNELS if has_channels else most
    for prefix, suffix in product(
        sorted(each for each, count in prefixes.items() if count >= most),
        sorted(each for each, count in suffixes.items() if count >= enough),
    ):
        keys, left_out = defaultdict(list), {}
        for name, each in tokens.items():
            end = len(each) - len(suffix)
            if each[: len(prefix)] == prefix and each[end:] == suffix and end > len(prefix):
                keys[each[len(prefix) : end]].append(name)
            else:
                left_out[name] = each
        if keys and not (prefix + suffix and any(prefix + key + suffix in alike for key in keys)):
            yield _Trim(prefix, suffix, keys, left_out, has_channels)


def _find_twins(
    name: str, tokens: Tokens, prefix: Tokens, suffix: Tokens, keys: Mapping[Tokens, list[str]]
) -> Iterator[_Twins]:
    """Find the names that are this one but for their ``suffix``."""
    if tokens[: len(prefix)] != prefix:
        return
    for end in range(len(prefix) + 1, len(tokens) + 1):
        key, tag = tokens[len(prefix) : end], tokens[end:]
        # A stray such as "c1_pred copy" merely extends the tag.
        if key in keys and tag[: len(suffix)] != suffix:
            yield _Twins((keys[key][0], name), is_nested=suffix[: len(tag)] == tag)


def _is_plausible(choice: _Choice) -> bool:
    mine, other, shared = choice.mine, choice.other, choice.shared
    ours, theirs = set(mine.removed) - set(other.removed), set(other.removed) - set(mine.removed)
    if any((a & ours and b & theirs) or (b & ours and a & theirs) for a, b in _OPPOSITES):
        return False
    if len(shared) >= _CONVINCING:
        return True
    # With few files, what was dropped may be the very case number.
    if mine.ids and other.ids and mine.ids != other.ids:
        return False
    has_number = all(any(token.isdecimal() for token in key) for key in shared)
    has_same_numbers = mine.numbers == other.numbers
    return (
        has_number or not (mine.removed and other.removed) or (len(shared) > 1 and has_same_numbers)
    )


def _require_one_name_each(choice: _Choice, settled: Mapping[str, str]) -> None:
    for key in sorted(choice.shared):
        for names in (choice.mine.keys[key], choice.other.keys[key]):
            if len(names) > 1 and settled.keys().isdisjoint(names):
                raise _make_ambiguity_error(f"{names[0]} and {names[1]} seem to be the same case")


def _require_one_way(best: Sequence[_Choice]) -> None:
    for choice in best:
        _require_one_name_each(choice, {})
        if choice.twins:
            first, second = sorted(choice.twins[0].names)
            raise _make_ambiguity_error(f"only a tag tells {first} from {second}")
        if rivals := sorted(choice.pairs.items() ^ best[0].pairs.items()):
            name, partner = rivals[0]
            options = [f"{a} with {b}" for a, b in rivals if a == name or b == partner]
            raise _make_ambiguity_error(" or ".join(options))


def _make_ambiguity_error(detail: str) -> InputError:
    return InputError(
        f"The files can be paired in more than one way: {detail}. Move the extra files away, or ",
        *USE_A_MANIFEST,
    )
