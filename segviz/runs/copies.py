"""The files of a run that are for people to read, and that people may therefore have edited."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

TABLE, SETTINGS = "table.csv", "settings.json"
_SAME_MOMENT = 2  # seconds, which is the precision of the coarsest file systems


def write_copies(
    folder: Path, texts: Mapping[str, str], written: Mapping[str, str] | None
) -> tuple[dict[str, str], list[str]]:
    """Replace only files that are as segviz left them. ``written`` has their hashes, by name.

    Return the hashes as they are now, and what the user is to be told.
    """
    hashes = dict(written or {})
    notices = list(_set_aside_unknown(folder)) if written is None else []
    for name, text in texts.items():
        content = text.encode()
        path = next(
            each
            for each in _list_names(folder / name, "new")
            if not each.exists()
            or _hash(each.read_bytes()) in (hashes.get(each.name), _hash(content))
        )
        draft = folder / f".{name}.{os.getpid()}"
        draft.write_bytes(content)
        draft.replace(path)
        hashes[path.name] = _hash(content)
        if path.name != name:
            notices.append(
                f"The run's {name} has been edited, so it was left as it is. "
                f"The present version is {path.name}."
            )
    return hashes, notices


def _set_aside_unknown(folder: Path) -> Iterator[str]:
    """Format 1 kept no hashes. Files of one moment seem untouched, but copying can fake that."""
    paths = folder / TABLE, folder / SETTINGS
    if not all(path.exists() for path in paths):
        return
    times = [path.stat().st_mtime for path in paths]
    for path, time in zip(paths, times, strict=True):
        if time <= min(times) + _SAME_MOMENT:
            spare = next(each for each in _list_names(path, "old") if not each.exists())
            path.rename(spare)
            yield f"The run's earlier {path.name} is kept as {spare.name}."


def _list_names(path: Path, word: str) -> Iterator[Path]:
    yield path
    for number in count(1):
        yield path.with_suffix(f".{word}{number if number > 1 else ''}{path.suffix}")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
