"""JSON as tools and people write it, parsed against a declared structure."""

import json
from typing import TypeVar

import msgspec

from segviz.core.errors import InputError
from segviz.io.file import File
from segviz.io.tables import decode_text

T = TypeVar("T")


def read_json(file: File, structure: type[T], kind: str) -> T:
    with file.open() as stream:
        data = stream.read()
    try:
        return parse_json(data, structure, kind)
    except (msgspec.DecodeError, UnicodeDecodeError):
        # The slower parser takes NaN, which Python writes, and says on which line it fails.
        text = decode_text(file)
        try:
            return parse_json(msgspec.json.encode(json.loads(text)), structure, kind)
        except json.JSONDecodeError as error:
            raise InputError(
                f"is not valid JSON ({error.msg.removesuffix(' at')} at line {error.lineno}, "
                f"column {error.colno}). It may be cut short; copy or export it again."
            ) from None


def parse_json(data: bytes | msgspec.Raw, structure: type[T], kind: str) -> T:
    """Numbers may be written as text, and whole numbers with a decimal point."""
    try:
        return msgspec.json.decode(data, type=structure, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"is not valid {kind}: {str(error).replace('`', '')}.") from None
