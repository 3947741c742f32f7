import csv
import io

import pytest

from workbench.errors import FileError
from workbench.evaluation.comparison.sheets import ABSENT, Sheet, number
from workbench.export.sheets import as_csv, as_latex, as_markdown, save_sheets

SHEET = Sheet(
    "a_b & 5%", ("method", "error"), [("=1|<b>\n$x", number(1 / 3, "error")), ("é", ABSENT)], "Fine."
)


def test_csv_has_numbers_in_full_and_no_formula():
    rows = list(csv.reader(io.StringIO(as_csv([SHEET]))))
    assert rows == [
        ["table", "method", "error"],
        ["a_b & 5%", "'=1|<b>\n$x", str(1 / 3)],
        ["a_b & 5%", "é", ""],
    ]


def test_markdown_keeps_a_cell_in_its_column():
    assert r"| =1\|\<b\> \$x | 33.3% |" in as_markdown([SHEET]).splitlines()


def test_latex_escapes_its_special_characters():
    lines = as_latex([SHEET]).splitlines()
    assert r"\caption{a\_b \& 5\%. Fine.}" in lines
    assert r"=1\textbar{}\textless{}b\textgreater{} \$x & 33.3\% \\" in lines


def test_the_suffix_chooses_the_format(tmp_path):
    save_sheets([SHEET], tmp_path / "a.TEX")
    assert (tmp_path / "a.TEX").read_text("utf-8") == as_latex([SHEET])
    with pytest.raises(FileError, match="none of those"):
        save_sheets([SHEET], tmp_path / "a.doc")


def test_a_saved_csv_has_the_byte_order_mark_that_excel_needs(tmp_path):
    save_sheets([SHEET], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == as_csv([SHEET]).encode("utf-8-sig")
