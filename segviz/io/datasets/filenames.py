"""Which file of one folder goes with which of another, by name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from segviz.core.errors import InputError
from segviz.core.messages import Option

Tokens = tuple[str, ...]
USE_A_MANIFEST = "list the pairs in a table, and give it with ", Option("manifest"), "."
_CONVINCING = 3  # matches after which even a bare number counts as a tag


@dataclass(frozen=True)
class _Trim:
    """Names less one prefix and one suffix. Those that lack them are left out."""

    keys: dict[Tokens, list[str]]
    removed: Tokens
    ids: frozenset[str]


def pair_names(
    ours: Sequence[str], theirs: Sequence[str], *, is_strict: bool = True
) -> dict[str, str]:
    """For each of our names that has one, its partner among theirs.

    Whatever prefix or tag most names of one side share may be dropped; the choice that pairs most
    names wins. Unless ``is_strict``, as for an image with several channels, a tie takes the first.
    """
    exact = set(ours) & set(theirs)
    if len(exact) == min(len(ours), len(theirs)):
        return {name: name for name in ours if name in exact}
    best: list[dict[str, str]] = []
    top = (0, 0)
    their_trims = list(_list_trims(theirs))
    for mine in _list_trims(ours):
        for other in their_trims:
            shared = mine.keys.keys() & other.keys.keys()
            digits = sum(token.isdecimal() for token in mine.removed + other.removed)
            rank = (len(shared), -digits)
            if not shared or rank < top or not _is_plausible(mine, other, shared):
                continue
            if rank > top:
                best, top = [], rank
            best.append(_match_trims(mine, other, shared, is_strict))
    rivals = [each for each in best if each != best[0]]
    if rivals and is_strict and not any(all(a == b for a, b in each.items()) for each in best):
        name = min(
            name for name in {*best[0], *rivals[0]} if best[0].get(name) != rivals[0].get(name)
        )
        partner = best[0].get(name) or rivals[0][name]
        options = sorted(
            {
                f"{a} with {b}"
                for each in (best[0], rivals[0])
                for a, b in each.items()
                if a == name or b == partner
            }
        )
        raise _make_ambiguity_error(" or ".join(options))
    return max(best, key=lambda each: sum(a == b for a, b in each.items()), default={})


def _tokenise(name: str) -> Tokens:
    """Words and numbers, so that case, separators and leading zeros do not matter."""
    words = re.findall(r"\d+|[^\W\d_]+", name.casefold())
    return tuple(word.lstrip("0") or "0" if word.isdecimal() else word for word in words) or (name,)


def _list_trims(names: Sequence[str]) -> Iterator[_Trim]:
    tokens = {name: _tokenise(name) for name in names}
    prefixes = Counter(each[:n] for each in tokens.values() for n in range(len(each)))
    suffixes = Counter(each[n + 1 :] for each in tokens.values() for n in range(len(each)))
    enough = max(min(2, len(names)), len(names) / 2)
    for prefix in sorted(each for each, count in prefixes.items() if count >= enough):
        for suffix in sorted(each for each, count in suffixes.items() if count >= enough):
            keys = defaultdict(list)
            for name, each in tokens.items():
                end = len(each) - len(suffix)
                if each[: len(prefix)] == prefix and each[end:] == suffix and end > len(prefix):
                    keys[each[len(prefix) : end]].append(name)
            if keys:
                example = next(iter(keys.values()))[0]
                bare = {
                    _tokenise(word)[0] for word in re.findall(r"(?<![^\W_])\d+(?![^\W_])", example)
                }
                yield _Trim(keys, prefix + suffix, frozenset(bare & {*prefix, *suffix}))


def _is_plausible(mine: _Trim, other: _Trim, shared: set[Tokens]) -> bool:
    """With few files, what was dropped may be the very case number."""
    if len(shared) >= _CONVINCING:
        return True
    if mine.ids and other.ids and mine.ids != other.ids:
        return False
    has_number = all(any(token.isdecimal() for token in key) for key in shared)
    ours, theirs = (set(filter(str.isdecimal, trim.removed)) for trim in (mine, other))
    return (
        has_number or not (mine.removed and other.removed) or (len(shared) > 1 and ours == theirs)
    )


def _match_trims(mine: _Trim, other: _Trim, shared: set[Tokens], is_strict: bool) -> dict[str, str]:
    for key in shared if is_strict else ():
        for names in (mine.keys[key], other.keys[key]):
            if len(names) > 1:
                raise _make_ambiguity_error(f"{names[0]} and {names[1]} seem to be the same case")
    return {name: min(other.keys[key]) for key in sorted(shared) for name in mine.keys[key]}


def _make_ambiguity_error(detail: str) -> InputError:
    return InputError(
        f"The files can be paired in more than one way: {detail}. Move the extra files away, or ",
        *USE_A_MANIFEST,
    )
