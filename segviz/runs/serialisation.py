"""Typed records to JSON and back.

msgspec does the types. The text comes from the standard library, which keeps NaN and infinity.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


def encode(record: object) -> str:
    return json.dumps(msgspec.to_builtins(record, str_keys=True, enc_hook=_simplify))


def decode(text: str, kind: type[T]) -> T:
    return from_plain(json.loads(text), kind)


def to_plain(record: object) -> Any:
    """Give a record as it would come back from JSON, so that the two can be compared."""
    return json.loads(encode(record))


def from_plain(plain: object, kind: type[T]) -> T:
    return msgspec.convert(plain, kind, str_keys=True)


def _simplify(value: Any) -> object:
    """Options may be given as NumPy values, ranges, fractions and the like."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) else str(value)
