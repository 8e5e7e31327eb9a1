"""Telling whether an input has changed."""

import hashlib
import re
from collections.abc import Iterator, MutableMapping
from contextlib import suppress

from segviz.core.errors import InputError
from segviz.io import formats
from segviz.io.file import File, Folder

MISSING = "missing"
_POINTER = re.compile(rb"(?im)^(?:data ?file:|ElementDataFile\s*=)\s*(.+?)\s*$")


def compute_fingerprint(source: File | Folder | None, known: MutableMapping[str, str]) -> str:
    """SHA-256 of a source's content. ``known`` spares reading files that were not touched."""
    if source is None:
        return ""
    try:
        if isinstance(source, Folder):
            masks = (file for file in source.files if file.suffix in formats.SUFFIXES)
            parts = [f"{file.stem} {compute_fingerprint(file, known)}" for file in masks]
        else:
            parts = [_hash_file(file, known) for file in _list_with_data_file(source)]
    except OSError:
        return MISSING
    return (
        parts[0]
        if isinstance(source, File) and len(parts) == 1
        else hashlib.sha256(repr(parts).encode()).hexdigest()
    )


def _list_with_data_file(file: File) -> Iterator[File]:
    yield file
    if file.suffix in (".mhd", ".nhdr"):
        with file.open() as stream, suppress(InputError):
            if pointer := _POINTER.search(stream.read(1 << 20)):
                yield file.companion(pointer[1].decode(errors="replace"))


def _hash_file(file: File, known: MutableMapping[str, str]) -> str:
    if file.path is None:
        return hashlib.sha256(file.content).hexdigest()
    # Unlike the time of modification, that of the last change cannot be set back by a copy.
    status = file.path.stat()
    stamp = f"{file.path} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    if stamp not in known:
        with file.path.open("rb") as stream:
            known[stamp] = hashlib.file_digest(stream, "sha256").hexdigest()
    return known[stamp]
