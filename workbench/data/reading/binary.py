"""Binary formats other than workbooks, told by how they begin."""

import re
from typing import BinaryIO

from workbench.data.reading.options import Findings, ReadOptions
from workbench.data.table import Table
from workbench.errors import DataError
from workbench.progress import Progress

_AS_CSV = "Save the table in it as CSV."
_UNPACK = "Unpack it first."
_UNREAD = {
    rb"MATLAB 7\.3 MAT": ("a MATLAB 7.3 file", "Save it again in MATLAB with save(..., '-v7')."),
    rb"\x89HDF\r\n": ("an HDF5 file", _AS_CSV),
    rb"CDF[\x01\x02\x05]": ("a NetCDF file", _AS_CSV),
    rb"RD[ABX][23]\n[ABX]\n|X\n\0\0\0[\x02\x03]": ("an R data file", "Save the table in it with write.csv."),
    rb"\x93NUMPY": ("a NumPy array", _AS_CSV),
    rb"\x80[\x02-\x05]": ("a Python pickle", _AS_CSV),
    rb"ARROW1\0\0|FEA1\0": ("an Arrow or Feather file", "Save it as Parquet or CSV."),
    rb"SQLite format 3\0": ("an SQLite database", _AS_CSV),
    rb"\0\x01\0\0Standard (Jet|ACE) DB": ("an Access database", _AS_CSV),
    rb"%PDF-\d": ("a PDF document", _AS_CSV),
    rb"\x1f\x8b\x08": ("a gzip archive inside an archive", _UNPACK),
    rb"BZh\d1AY&SY": ("a bzip2 archive", _UNPACK),
    rb"\xfd7zXZ\0": ("an xz archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("a Zstandard archive", _UNPACK),
    rb"\x1f\x9d\x90": ("a Unix compress (.Z) archive", _UNPACK),
    rb"7z\xbc\xaf\x27\x1c": ("a 7-Zip archive", _UNPACK),
    rb"Rar!\x1a\x07": ("a RAR archive", _UNPACK),
    rb".{257}ustar(\0|  \0)": ("a tar archive", _UNPACK),
}


def read_binary(
    name: str, file: BinaryIO, options: ReadOptions, found: Findings, progress: Progress
) -> Table | None:
    """None, with the file back at its start, where it is in none of these formats."""
    start = file.read(512)
    file.seek(0)
    for signature, (kind, remedy) in _UNREAD.items():
        if re.match(signature, start, re.DOTALL):
            raise DataError(f"It is {kind}, which cannot be read here. {remedy}")
    return None
