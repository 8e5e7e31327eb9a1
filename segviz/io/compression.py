"""A small copy of a mask in memory, made quickly enough to go with every score."""

import pickle
from dataclasses import dataclass

import numpy as np
from isal import isal_zlib

from segviz.core.arrays import Array
from segviz.core.run_lengths import find_used_rows
from segviz.io.arrays import Content

_ROW_BYTES = 8192
_ROWS_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class _CompressedBuffer:
    """The memory of one array, cut into rows. Rows of zeros, which most are, are left out."""

    size: int
    pieces: list[tuple[Array, bytes]]  # the numbers of some rows, and those rows compressed
    tail: bytes

    @classmethod
    def of(cls, buffer: pickle.PickleBuffer) -> "_CompressedBuffer":
        memory = np.frombuffer(buffer.raw(), np.uint8)
        rows, tail = _cut_into_rows(memory)
        used = find_used_rows(rows)
        groups = (used[at : at + _ROWS_AT_ONCE] for at in range(0, len(used), _ROWS_AT_ONCE))
        pieces = [(group, isal_zlib.compress(rows.take(group, axis=0).data, 1)) for group in groups]
        return cls(len(memory), pieces, tail.tobytes())

    def restore(self) -> Array:
        memory = np.zeros(self.size, np.uint8)
        rows, tail = _cut_into_rows(memory)
        for group, compressed in self.pieces:
            rows[group] = _cut_into_rows(np.frombuffer(isal_zlib.decompress(compressed), "u1"))[0]
        tail[:] = np.frombuffer(self.tail, np.uint8)
        return memory


@dataclass(frozen=True, eq=False)
class CompressedContent:
    """The pickle never leaves this program and its workers, so it is safe to load."""

    pickled: bytes
    buffers: list[_CompressedBuffer]

    @classmethod
    def of(cls, content: Content) -> "CompressedContent":
        buffers: list[pickle.PickleBuffer] = []
        pickled = pickle.dumps(content, protocol=5, buffer_callback=buffers.append)
        return cls(isal_zlib.compress(pickled, 1), list(map(_CompressedBuffer.of, buffers)))

    def restore(self) -> Content:
        buffers = [buffer.restore().data for buffer in self.buffers]
        content: Content = pickle.loads(isal_zlib.decompress(self.pickled), buffers=buffers)
        return content


def _cut_into_rows(memory: Array) -> tuple[Array, Array]:
    end = len(memory) - len(memory) % _ROW_BYTES
    return memory[:end].reshape(-1, _ROW_BYTES), memory[end:]
