"""A walk over a .mat file's tags. SciPy trusts them: it loads any size, and crashes on a wrong type."""

import io
import math
import struct
import zlib
from typing import Any, BinaryIO

from workbench.tables.limits import MAX_LOADED_BYTES, check_bytes, check_size

_HEADER_BYTES, _PIECE, _COMPLEX = 128, 1 << 16, 0x800
_MATRIX, _COMPRESSED, _DATA_TYPES = 14, 15, {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_TEXT, _SPARSE, _ARRAY_CLASSES = 4, 5, range(4, 16)


def check_elements(file: BinaryIO) -> None:
    """Raises `DataError` past a limit, and `ValueError` or `struct.error` for damage."""
    order = "<" if file.read(_HEADER_BYTES).endswith(b"IM") else ">"
    place, total = _HEADER_BYTES, 0
    while len(tag := file.read(8)) == 8:
        kind, stored = struct.unpack(f"{order}II", tag)
        stream = io.BufferedReader(_Inflated(file), _PIECE) if kind == _COMPRESSED else file
        size = struct.unpack(f"{order}4xI", stream.read(8))[0] if kind == _COMPRESSED else stored
        check_bytes(total := total + size, MAX_LOADED_BYTES)
        _check_matrix(stream, order, size)
        place = file.seek(place + 8 + stored)
    file.seek(0)


def _check_matrix(stream: BinaryIO, order: str, size: int) -> None:
    """Its elements are flags, shape and name, then either data or the matrices of its cells and fields."""
    flags = struct.unpack(f"{order}8xI4x", stream.read(16))[0]
    form, left, count = flags & 0xFF, size - 16, 0
    while left > 0:
        kind, length = struct.unpack(f"{order}II", stream.read(8))
        kind, length = (kind & 0xFFFF, 0) if kind >> 16 else (kind, length + -length % 8)  # data in the tag
        left, count = left - 8 - length, count + 1
        if left < 0 or not (kind in _DATA_TYPES or (kind == _MATRIX and form not in _ARRAY_CLASSES)):
            raise ValueError("an element has a wrong type or size")
        if kind == _MATRIX and length:
            _check_matrix(stream, order, length)
        elif count == 1 and form <= _ARRAY_CLASSES[-1]:
            shape = struct.unpack(f"{order}{length // 4}i", stream.read(length))
            if form > _TEXT and len(shape) == 2:
                check_size(max(shape), min(shape))
            if len(shape) < 2 or (form != _SPARSE and math.prod(shape) > max(size, _PIECE)):
                raise ValueError("a matrix has a wrong shape")
        else:
            for start in range(0, length, _PIECE):
                stream.read(min(_PIECE, length - start))
    if form in _ARRAY_CLASSES and count < 3 + 2 * (form == _SPARSE) + bool(flags & _COMPLEX):
        raise ValueError("a matrix lacks its data")


class _Inflated(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._zlib = file, zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, packed = b"", b" "
        while packed and not data and not self._zlib.eof:
            packed = self._zlib.unconsumed_tail or self._file.read(_PIECE)
            data = self._zlib.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)
