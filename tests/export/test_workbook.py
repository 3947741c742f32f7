import math
import os
import subprocess
import sys

import pytest
from python_calamine import CalamineWorkbook

from workbench.errors import FileError
from workbench.export.workbook import save_workbook


def cells_of(path):
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()


def test_texts_and_numbers_come_back_as_they_were(tmp_path):
    texts = ["=1+1", " 007 ", "<r>&amp;</r>", "a\r\nb\t\x01", "_x0041_", "_x0041", "耳 😀", "http://a.b"]
    numbers = [0.1234567890123456, -1e-300, 1e22, 3, 0.0, 2.0**53, math.nan, math.inf]
    save_workbook(tmp_path / "a.xlsx", ["a&b", "n"], zip(texts, numbers, strict=True), len(texts))
    expected = [[text, n if math.isfinite(n) else ""] for text, n in zip(texts, numbers, strict=True)]
    assert cells_of(tmp_path / "a.xlsx") == [["a&b", "n"], *expected]


def test_wide_tables_keep_their_order(tmp_path):
    names, row = [f"c{j}" for j in range(800)], list(range(800))
    save_workbook(tmp_path / "a.xlsx", names, [row], 1)
    assert cells_of(tmp_path / "a.xlsx") == [names, row]


@pytest.mark.parametrize(("rows", "count"), [([], 2**20), ([["x" * 40_000]], 1)])
def test_what_a_workbook_cannot_hold_is_refused(tmp_path, rows, count):
    with pytest.raises(FileError, match="holds at most"):
        save_workbook(tmp_path / "a.xlsx", ["a"], rows, count)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
@pytest.mark.parametrize(
    ("mishap", "said"),
    [
        ("os._exit(9)", ""),
        (
            "resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))",
            "a.xlsx cannot be written. File too large.",
        ),
    ],
)
def test_a_kill_or_a_full_disk_leaves_nothing(tmp_path, mishap, said):
    script = f"""
import os, resource, sys
from workbench.export.workbook import FileError, save_workbook
def rows():
    for i in range(20_000):
        if i == 10_000: {mishap}
        yield [i / 7]
try: save_workbook(sys.argv[1], ["a"], rows(), 20_000)
except FileError as error: sys.exit(os.path.basename(str(error)))
"""
    command, env = [sys.executable, "-c", script, tmp_path / "a.xlsx"], os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode
    assert (done.stderr.strip(), list(tmp_path.iterdir())) == (said, [])
