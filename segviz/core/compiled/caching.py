"""Compiling a function, and keeping its code where only this user can change it.

Numba unpickles its cache and runs it, so whoever can write there can act as this user.
"""

import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])
_config: Any = numba.config


def kernel(function: Function) -> Function:
    """Compile at the first call. Without a folder for the code, every process compiles anew."""
    chosen = _config.CACHE_DIR
    try:
        for folder in _list_folders(chosen):
            _config.CACHE_DIR = folder  # Numba takes no folder for one function alone
            with suppress(RuntimeError, OSError):  # it has found none that can be written
                cached: Any = numba.njit(cache=True, nogil=True)(function)
                if _config.DISABLE_JIT or is_private(Path(cached.stats.cache_path)):
                    return cast(Function, cached)
    finally:
        _config.CACHE_DIR = chosen
    return cast(Function, numba.njit(nogil=True)(function))


def _list_folders(chosen: str) -> Iterator[str]:
    """Left to itself, Numba tries the installed package and then the user's cache folder."""
    yield chosen
    if sys.platform == "win32":
        return
    with suppress(OSError, RuntimeError):  # the latter if the user has no home at all
        yield _make_private(user_cache_path("segviz"))
    with suppress(OSError):
        yield _make_private(Path(tempfile.gettempdir(), f"segviz-{os.geteuid()}"))


def _make_private(folder: Path) -> str:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if not is_private(folder := folder.resolve()):
        raise PermissionError(folder)
    return str(folder)


def is_private(folder: Path) -> bool:
    """Whether no other user can write into a folder, or put another in its place."""
    if sys.platform == "win32":  # whose access lists do not show in a mode
        return True
    folder = folder.resolve()
    for each in (*reversed(folder.parents), folder):
        found = each.stat()
        # In a sticky folder, such as /tmp, others may add entries but not replace ours.
        protects_entries = each != folder and found.st_mode & stat.S_ISVTX
        is_shared = found.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not protects_entries
        if is_shared or found.st_uid not in (0, os.geteuid()):
            return False
        if not found.st_mode & (stat.S_IXGRP | stat.S_IXOTH):  # nobody else gets further
            break
    return True
