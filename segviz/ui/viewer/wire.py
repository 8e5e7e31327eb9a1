"""The bytes that ``static/wire.js`` reads: a length, a JSON header, then aligned arrays."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from isal import isal_zlib

from segviz.core.arrays import Array

_ALIGNMENT = 8


@dataclass(frozen=True)
class Payload:
    body: bytes
    encoding: str
    media_type: str = "application/octet-stream"


def encode_json(value: object) -> bytes:
    """NumPy's numbers become plain ones, and NaN and infinity become null."""
    return msgspec.json.encode(value, enc_hook=lambda number: number.item())


def pack(facts: dict[str, Any], *, deflate: bool = True, **arrays: Array) -> Payload:
    chunks: list[Any] = []
    layout, offset = {}, 0
    for name, array in arrays.items():
        flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1)
        layout[name] = {"type": flat.dtype.name, "offset": offset, "length": flat.size}
        padding = bytes(-flat.nbytes % _ALIGNMENT)
        chunks += [flat.data, padding]
        offset += flat.nbytes + len(padding)
    header = encode_json({"facts": facts, "arrays": layout})
    header += b" " * (-(len(header) + 4) % _ALIGNMENT)
    body = b"".join([len(header).to_bytes(4, "little"), header, *chunks])
    return Payload(isal_zlib.compress(body, 1), "deflate") if deflate else Payload(body, "identity")
