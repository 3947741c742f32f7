"""Finding the table in a file. No row may vanish."""

import pytest

from workbench.errors import DataError

HEADER = "x,z,k\n"
BODY = "1.5,2,a\n2.5,3,b\n3.5,5,a\n4.5,1,b\n5.5,8,a\n6.5,2,b\n"
COLUMNS = [[1.5, 2.5, 3.5, 4.5, 5.5, 6.5], [2, 3, 5, 1, 8, 2], list("ababab")]
CLEAN = dict(zip("xzk", COLUMNS, strict=True))


def test_three_lines_without_a_header_are_three_rows(read, values):
    data = read("4.8,3.1,red\n6.6,2.9,green\n6.1,3.0,blue\n")
    assert values(data) == {"x1": [4.8, 6.6, 6.1], "x2": [3.1, 2.9, 3.0], "x3": ["red", "green", "blue"]}
    assert not data.table.named


def test_the_separator_comes_from_the_content_not_the_name(read, values):
    data = read("place\tx\tk\nBern, CH\t1.5\ta\nOslo, NO\t2.5\tb\nBern, CH\t3\ta\n")
    assert values(data)["place"] == ["Bern, CH", "Oslo, NO", "Bern, CH"]


@pytest.mark.parametrize(
    "above",
    [
        "Results of the survey\n\n",
        "Data from the survey, collected in 2020, by us.\n\n",
        "Report,,\n,,\n",
        "Exported:,2024-01-31\nOperator:,Kim\n\n",
        "Version,2\nRows,6\n",
        "# made by a script\n# on Monday\n",
        "sep=,\n",
        "```csv\n",
    ],
)
@pytest.mark.parametrize("header", [HEADER, ""])
def test_lines_above_the_table_are_skipped_and_shown(read, values, above, header):
    data = read(above + header + BODY)
    assert list(values(data).values()) == COLUMNS
    assert data.table.named == bool(header)
    assert data.table.notes[0].startswith("Skipped: line 1 (")


def test_prose_may_be_longer_than_the_table(read, values):
    prose = "About the data, and more.\nA line.\nA third, with, many, commas.\nFourth\nFifth\n\n"
    assert values(read(prose + "x,y\n1,2\n3,4\n5,7\n")) == {"x": [1, 3, 5], "y": [2, 4, 7]}


@pytest.mark.parametrize("second", ["cm,kg,", "[cm],[kg],[-]", "-,-,", "float,int,str", "---,---,---"])
def test_a_row_of_units_is_no_data(read, values, second):
    data = read(f"{HEADER}{second}\n{BODY}")
    assert values(data) == CLEAN
    assert data.table.notes[0].startswith("Skipped: line 2 (")


@pytest.mark.parametrize(
    "below", ["Total,21,\n", "\nSource: our lab, 2020\n", "(6 rows)\n", "\nMeasured in spring\n", "```\n"]
)
def test_totals_and_footnotes_are_skipped_and_shown(read, values, below):
    data = read(HEADER + BODY + below)
    assert values(data) == CLEAN
    assert data.table.notes[0].startswith("Skipped: line")


def test_a_label_such_as_sum_is_no_footer(read):
    assert len(read("k,x,y\nmean,1,2\nmax,2,3\nsum,3,4\n")) == 3


@pytest.mark.parametrize("odd", ["7.5,3", "7.5", "7.5,3,a,9", "7.5,a"])
@pytest.mark.parametrize("header", [HEADER, ""])
@pytest.mark.parametrize("place", [0, 1, 3, 6])
def test_a_ragged_row_is_named_by_its_line(read, odd, header, place):
    rows = BODY.splitlines()
    rows.insert(place, odd)
    with pytest.raises(DataError, match=f"Line {place + 1 + bool(header)} has"):
        read(header + "\n".join(rows))


def test_a_quote_that_would_swallow_rows_is_named(read):
    with pytest.raises(DataError, match="Line 2 opens a quote"):
        read('x,h,k\n1,"open,a\n2,b,b\n3,c,a\n')


@pytest.mark.parametrize(
    "text",
    [
        "| x | z | k |\n|---|---|---|\n" + "".join(f"|{row.replace(',', '|')}|\n" for row in BODY.split()),
        "".join(f'"{row}"\n' for row in (HEADER + BODY).split()),
        "".join(f",{row},,\n" for row in (HEADER + BODY).split()),
        HEADER + BODY.replace("\n", ",\n"),
        (HEADER + BODY).replace("\n", "\r\r\n"),
        (HEADER + BODY).replace(",", "，"),
        "# x z k\n" + BODY.replace(",", " "),
        "x,Size,\n,z,k\n" + BODY,
        HEADER + BODY + ",,\n,,\n\x1a",
    ],
    ids=["markdown", "one cell", "margins", "trailing", "doubled", "wide", "numpy", "two rows", "padding"],
)
def test_other_ways_to_lay_a_table_out(read, values, text):
    assert values(read(text)) == CLEAN


def test_files_joined_end_to_end_keep_one_header(read, values):
    assert values(read(2 * (HEADER + BODY)))["z"] == 2 * CLEAN["z"]


@pytest.mark.parametrize("header", ["400,410,class", "1,2,label", "2019,2020,type"])
def test_numbers_can_name_columns(read, header):
    assert ",".join(read(f"{header}\n{BODY}").table.names) == header


@pytest.mark.parametrize("first", ["?,?,c", "NA,NA,a", ",,a", "abc,2,c", "1,2,c", "900,800,c"])
def test_an_odd_first_row_is_still_a_row(read, first):
    assert len(read(f"{first}\n{BODY}")) == 7


def test_a_header_over_words_alone_is_told_by_its_new_words(read):
    rows = "sunny,hot,no\nrain,mild,yes\nsunny,mild,yes\nrain,hot,no\n"
    assert len(read(rows)) == len(read("sky,air,play\n" + rows)) == 4


def test_row_names_as_r_writes_them(read):
    data = read('"a" "k"\n' + "".join(f'"{n}" {n * 1.5} "{"xy"[n % 2]} z"\n' for n in range(1, 7)))
    assert (data.table.names, data.roles) == (("x1", "a", "k"), ("ignored", "input", "target"))


def test_repeated_names_are_numbered(read):
    data = read("x,x,x (2)\n" + BODY)
    assert data.table.names == ("x", "x (3)", "x (2)")
    assert "Repeated column names" in data.table.notes[0]


def test_every_guess_can_be_overruled(read):
    assert len(read(HEADER + BODY, header="no")) == 7
    assert read(BODY, header="yes").table.names == ("1.5", "2", "a")
    assert len(read(HEADER + BODY, skip=3)) == 4
    assert len(read(HEADER + BODY, separator="semicolon").roles) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n , ,\n", "empty"),
        (HEADER, "no rows of data"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "binary"),
        (b"PK\x03\x04 cut off", "not a workbook"),
        ('[{"x": 1}]', "JSON"),
    ],
)
def test_what_is_no_table_gets_a_message(read, content, cause):
    with pytest.raises(DataError, match=f"table.csv: .*{cause}"):
        read(content)


def test_a_name_may_be_one_of_its_columns_labels(read, values):
    assert values(read("x,z,a\n" + BODY)) == dict(zip("xza", COLUMNS, strict=True))


def test_among_words_a_name_found_nowhere_else_shows_the_header(read):
    rows = "".join(
        f"{'non-' * (n % 2)}smoker,{'MF'[n % 3 > 0]},{('sick', 'well')[n % 5 > 1]}\n" for n in range(30)
    )
    assert (read("smoker,sex,sick\n" + rows).table.names, len(read(rows))) == (("smoker", "sex", "sick"), 30)
