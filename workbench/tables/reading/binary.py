"""Binary formats other than workbooks, told by how they begin."""

import re
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from workbench.errors import DataError
from workbench.progress import Progress
from workbench.tables.reading import statistical
from workbench.tables.reading.matlab import read_matlab
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.reading.parquet import read_parquet
from workbench.tables.table import Table

_Reader = Callable[[str, BinaryIO, ReadOptions, Findings, Progress], Table]


def _statistical(form: statistical.Format) -> _Reader:
    return partial(statistical.read_statistical, form)


_READ: dict[bytes, tuple[str, _Reader]] = {
    rb"\$FL[23]@\(#\)": ("an SPSS file", _statistical(statistical.SPSS)),
    rb".{40}ASCII SPSS PORT FILE": ("an SPSS portable file", _statistical(statistical.SPSS_PORTABLE)),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": ("a Stata file", _statistical(statistical.STATA)),
    rb"\0{12}\xc2\xea\x81\x60": ("a SAS file", _statistical(statistical.SAS)),
    rb"HEADER RECORD\*{7}LIB(RARY|V8  ) ": ("a SAS transport file", _statistical(statistical.SAS_TRANSPORT)),
    rb".{124}(\0\x01IM|\x01\0MI)": ("a MATLAB file", read_matlab),
    rb"PAR1\x15": ("a Parquet file", read_parquet),
}
_AS_CSV = "Save the table in it as CSV."
_AS_V7 = "Save it again in MATLAB with save(..., '-v7')."
_UNPACK = "Unpack it first."
_UNREAD = {
    rb"MATLAB 7\.3 MAT": ("a MATLAB 7.3 file", _AS_V7),
    rb"\0{12}\xc2\xea\x81\x63": ("a SAS catalogue of value labels", "Open the .sas7bdat file beside it."),
    rb"\*\*COMPRESSED\*\* ": ("a SAS CPORT file", _AS_CSV),
    rb"\x1c\0{7}ENCRYPTEDSAV": ("an SPSS file with a password", "Save it without one."),
    rb"\xff\xff\0\0[\x03-\x07]\0\0\0": ("a JMP table", _AS_CSV),
    rb"(.\0\0\0|\0\0[\3\4].).{8}[\0\1]\0\0[\0\1].\0\0.[A-Za-z]\w*\0": ("a MATLAB 4 file", _AS_V7),
    rb"\x89HDF\r\n": ("an HDF5 file", _AS_CSV),
    rb"CDF[\x01\x02\x05]": ("a NetCDF file", _AS_CSV),
    rb"RD[ABX][23]\n[ABX]\n|X\n\0\0\0[\x02\x03]": ("an R data file", "Save the table in it with write.csv."),
    rb"\x93NUMPY": ("a NumPy array", _AS_CSV),
    rb"\x80[\x02-\x05]": ("a Python pickle", _AS_CSV),
    rb"ARROW1\0\0|FEA1\0": ("an Arrow or Feather file", "Save it as Parquet or CSV."),
    rb"SQLite format 3\0": ("an SQLite database", _AS_CSV),
    rb"\0\x01\0\0Standard (Jet|ACE) DB": ("an Access database", _AS_CSV),
    rb"%PDF-\d": ("a PDF document", _AS_CSV),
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
    for signature, (kind, read) in _READ.items():
        if re.match(signature, start, re.DOTALL):
            try:
                return read(name, file, options, found, progress)
            except DataError:
                raise
            except (ValueError, OSError) as error:
                raise DataError(f"It is {kind}, but is damaged or cut off ({error}).") from error
    for signature, (kind, remedy) in _UNREAD.items():
        if re.match(signature, start, re.DOTALL):
            raise DataError(f"It is {kind}, which cannot be read here. {remedy}")
    return None
