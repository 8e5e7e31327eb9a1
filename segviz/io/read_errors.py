"""Errors that name the file which caused them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from segviz.core.errors import GridError, InputError

JPEG_END = b"\xff\xd9"  # the marker that closes every kind of JPEG


@contextmanager
def name_source(source: str) -> Iterator[None]:
    """Put a source's name in front of the errors about it, which are written as predicates."""
    try:
        yield
    except GridError as error:
        raise InputError(f"{source}: ", *error.message) from None
    except InputError as error:
        raise type(error)(f"{source} ", *error.message) from error.__cause__
    except MemoryError:
        raise InputError(
            f"{source} is too large for the memory that is free. Close other programs, or crop it."
        ) from None


@contextmanager
def report_unreadable(source: str, kind: str) -> Iterator[None]:
    """Like :func:`name_source`, around a library that may raise anything at a damaged file."""
    with name_source(source):
        try:
            yield
        except (InputError, MemoryError):
            raise
        except FileNotFoundError:
            raise InputError("does not exist. Check the path.") from None
        except PermissionError:
            raise InputError("may not be read. Check its permissions.") from None
        except Exception as error:
            detail = " ".join(str(error).split())[:120].rstrip(".") or type(error).__name__
            raise InputError(
                f"cannot be read as {kind} ({detail}). It may be cut short, damaged or misnamed."
            ) from error


def read_to_end(stream: IO[bytes]) -> None:
    """Make a decompressor verify its checksum. Damage can decode to more data than are due."""
    while stream.read(1 << 20):
        pass
