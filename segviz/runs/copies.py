"""The files of a run that are for people to read, and that people may therefore have edited."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count, takewhile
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
        notices += _write_copy(folder / name, text.encode(), hashes)
    return hashes, notices


def _write_copy(wanted: Path, content: bytes, hashes: dict[str, str]) -> list[str]:
    """Write under the first name that is free to take, and enter it in ``hashes``."""
    draft, locked = wanted.with_name(f".{wanted.name}.{os.getpid()}"), []
    draft.write_bytes(content)
    names = _list_names(wanted, "new")
    for path in names:
        try:
            found = _hash(path.read_bytes()) if path.exists() else None
            if found == _hash(content):
                break
            if found in (None, hashes.get(path.name)):  # or else it has been edited
                draft.replace(path)
                break
        except PermissionError:  # Windows lets nobody replace a file that Excel has open
            if not path.exists():
                raise
            locked.append(path)
    draft.unlink(missing_ok=True)
    hashes[path.name] = _hash(content)
    _locate_warning(path).unlink(missing_ok=True)
    locked += _remove_spares(takewhile(lambda each: each.name in hashes, names), hashes)
    present = f"The present version is {path.name}."
    notices = []
    if path != wanted and wanted not in locked:
        notices.append(
            f"The run's {wanted.name} has been edited, so it was left as it is. {present}"
        )
    for each in locked:
        notices.append(
            f"The run's {each.name} is out of date. It could not be replaced, probably because "
            f"another program has it open. {present}"
        )
        # The file itself cannot be marked, and its next reader may not have seen the notice.
        _locate_warning(each).write_text(f"{notices[-1]}\n", encoding="utf-8")
    return notices


def _remove_spares(spares: Iterable[Path], hashes: Mapping[str, str]) -> Iterator[Path]:
    """An earlier "new" copy would pass for the present one. Yield those that are locked."""
    for spare in spares:
        try:
            if spare.exists() and _hash(spare.read_bytes()) == hashes[spare.name]:
                spare.unlink()
            _locate_warning(spare).unlink(missing_ok=True)
        except PermissionError:
            yield spare


def _locate_warning(path: Path) -> Path:
    return path.with_name(f"{path.name} is out of date.txt")


def _set_aside_unknown(folder: Path) -> Iterator[str]:
    """Format 1 kept no hashes. Files of one moment seem untouched, but copying can fake that."""
    paths = folder / TABLE, folder / SETTINGS
    if not all(path.exists() for path in paths):
        return
    times = [path.stat().st_mtime for path in paths]
    for path, time in zip(paths, times, strict=True):
        if time <= min(times) + _SAME_MOMENT:
            spare = next(each for each in _list_names(path, "old") if not each.exists())
            with suppress(PermissionError):  # it is open, and so stays like an edited one
                path.rename(spare)
                yield f"The run's earlier {path.name} is kept as {spare.name}."


def _list_names(path: Path, word: str) -> Iterator[Path]:
    yield path
    for number in count(1):
        yield path.with_suffix(f".{word}{number if number > 1 else ''}{path.suffix}")


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
