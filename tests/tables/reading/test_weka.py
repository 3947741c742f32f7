"""ARFF as Weka's manual specifies it, and KEEL's variety of it."""

import pytest

from workbench.errors import DataError
from workbench.tables import limits
from workbench.tables.reading import weka

HEAD = """@relation demo % a comment
@attribute size real % in mm, it's said
@attribute note string
@attribute 'the k' {p, 'q, r', "5%"} % the classes
@data
"""
CLEAN = {"size": [1.5, 0, None], "note": ["it's", "a\tb", None], "the k": ["q, r", "p", "5%"]}


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,'it\\'s','q, r'\n0,'a\\tb',p\n?,?,'5%'\n",
        "1.5\t\"it's\"\t'q, r'\n0\t 'a\tb'\t p\n?\t?\t'5%'\n",
        "1.5 it's 'q, r'\n0  'a\\tb' p,\n? ? '5%'",
        "1.5 , it's , 'q, r' % it's one, two\n\n% between\n0,\t'a\\tb',p%close\n?,?,\"5%\" %\n",
        "{0 1.5, 1 it's, 2 'q, r'}\n{1 'a\\tb'} % sparse\n{0 ?,1 ?,2 '5%'}\n",
        "1.5,it's,'q, r', {2}\n{1 'a\\tb'}, {0.5}\n?,?,'5%'\n",
    ],
)
def test_every_way_to_write_rows(read, values, rows):
    data = read(HEAD + rows)
    assert values(data) == CLEAN
    assert any("weights" in note for note in data.table.notes) == ("{2}" in rows)


@pytest.mark.parametrize(
    ("declared", "cell", "date"),
    [
        ("", "2024-01-31T08:05:00", "2024-01-31 08:05:00"),
        ("", "2024-01-31", "2024-01-31"),
        ("yyyyMMdd", "20240131", "2024-01-31"),
        ("'MM/dd/yy'", "02/01/24", "2024-02-01"),
        ("\"d MMM yyyy 'at' h:mm a\"", "'1 Feb 2024 at 3:05 PM'", "2024-02-01 15:05:00"),
        ("HH:mm", "08:05", "08:05"),
    ],
)
def test_a_date_is_a_date_in_any_format(read, values, declared, cell, date):
    data = read(
        f"@relation r\n@attribute t DATE {declared}\n@attribute x real\n@attribute y real\n"
        f"@data\n{cell},1,2\n?,2,3"
    )
    assert values(data)["t"] == [date, None]
    assert (data.roles[0], data.kinds[0]) == ("input", "date")


def test_a_date_of_digits_still_suits_a_model_that_took_it_for_a_number(read):
    data = read(
        "@relation r\n@attribute t date yyyyMMdd\n@attribute y real\n@data\n20240131,1\n20240201,2",
        rules="0.1",
    )
    assert data.table.columns[0].numbers.tolist() == [20240131, 20240201]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + "1,a,p\n" * 300 + "1,a,P\n1,a,p", "Line 306 has a label that its attribute 'the k' does not"),
        (HEAD + "{3 1}", "Line 6 is not a list of attribute numbers"),
        (HEAD, "no rows of data"),
        (HEAD.replace("string", "relational"), "Line 3 declares a table inside each row"),
        (HEAD.replace("note", "size"), "Line 3 repeats"),
        (HEAD.replace('"5%"', "5%"), "Line 4 .* % outside quotes"),
        (HEAD.replace("@data", "1,a,p"), "Line 5 is not a declaration"),
        (HEAD.replace("string", "date yyyy") + "1,x,p", "Line 6 has a date that is not in the format 'yyyy'"),
    ],
    ids=range(8),
)
def test_a_fault_is_named_with_its_line(read, text, cause):
    with pytest.raises(DataError, match=cause):
        read(text)


def test_blocks_of_rows_are_joined(read, values, monkeypatch):
    monkeypatch.setattr(weka, "_BLOCK_CELLS", 1)
    data = values(read(HEAD + "1,7,p\n" * 150 + "?,b,'5%'\n" * 150))
    assert (data["size"], data["note"]) == ([1] * 150 + [None] * 150, ["7"] * 150 + ["b"] * 150)


def test_too_many_rows_are_refused_before_they_are_parsed(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(DataError, match="limit of 100 rows"):
        read(HEAD + "not a row\n" * 101)


def test_keel_names_the_inputs_and_the_output(read, values):
    data = read(
        "@relation k\n@attribute Kind{good, not good}\n@attribute A real[0.0,9.0]\n"
        "@attribute B integer [1, 5]\n@attribute C real [0.0, 1.0]\n@inputs A, B\n@outputs Kind\n@data\n"
        "good, 1.5, 2, 0.1\nnot good, <null>, 3, 0.2\ngood, 2.5, ?, 0.3\n"
    )
    assert data.roles == ("target", "input", "input", "ignored")
    assert list(values(data).values())[:3] == [["good", "not good", "good"], [1.5, None, 2.5], [2, 3, None]]
