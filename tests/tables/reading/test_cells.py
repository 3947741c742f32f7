"""What cells mean: numbers, missing values and labels."""

import io

import pytest
import xlsxwriter

from workbench.cli.main import run_command
from workbench.data.opening import Request, open_data
from workbench.errors import DataError, Option
from workbench.storage.repeat import arguments_for
from workbench.tables.reading.options import ReadOptions


def table(cells):
    """The cells as the middle column of three."""
    return "x;v;k\n" + "".join(f"{row + 2};{cell};{'ab'[row % 2]}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "2", "-0,25"], [1.5, 2, -0.25]),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1,234.5", "2,000", "7"], [1234.5, 2000, 7]),
        (["1\xa0234,5", "2 000", "7"], [1234.5, 2000, 7]),
        (["$1.50", "$1,200.00", "($3)"], [1.5, 1200, -3]),
        (["5%", "7.5%", "10 %"], [0.05, 0.075, 0.1]),
        (["5 kg", "7.5 kg", "10 kg"], [5, 7.5, 10]),
        (["−1.5", "2.5-", "１２"], [-1.5, -2.5, 12]),
        (["1E5", "1D-3", ".5"], [1e5, 1e-3, 0.5]),
        ([" $-   ", "$(1,637.50)", "$ 89.10", "-$2"], [0, -1637.5, 89.1, -2]),
        (["- €", "(1.637,50) €", "89,10 €"], [0, -1637.5, 89.1]),
        (["USD 1.50", "USD 1,200.00", "3"], [1.5, 1200, 3]),
        (["(5%)", "7.3%", "0"], [-0.05, 0.073, 0]),
        (["<0.5", "4.25", "2.5", "< 0.1", "1", ">100"], [0.25, 4.25, 2.5, 0.05, 1, 100]),
        (["<0,5 mg", "<0,5 mg", "≤1 mg", "4,25 mg", "2,5 mg", "7 mg"], [0.25, 0.25, 0.5, 4.25, 2.5, 7]),
    ],
)
@pytest.mark.parametrize("source", ["file", "clipboard", "workbook"])
def test_numbers_as_people_write_them(read, values, cells, numbers, source):
    text, out = table(cells), io.BytesIO()
    if source == "workbook":
        with xlsxwriter.Workbook(out) as book:
            sheet = book.add_worksheet()
            for line, row in enumerate(text.splitlines()):
                sheet.write_row(line, 0, row.split(";"))
    pasted = Request(pasted=text.replace(";", "\t"))
    data = open_data(pasted) if source == "clipboard" else read(out.getvalue() or text)
    assert values(data)["v"] == numbers


def test_detection_limits_are_noted(read):
    assert "'<0.5' as 0.25 (2×)" in read(table(["<0.5", "1.5", "2", "<0.5", "3"])).table.notes[0]


@pytest.mark.parametrize(
    "labels", [("<=50K", ">50K"), ("<18", "18-65", ">65"), ("1", "2", "3", ">3"), ("<5", ">5")]
)
def test_bands_are_no_detection_limits(read, values, labels):
    assert values(read(table(labels * 3)))["v"] == list(labels * 3)


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
def test_single_quotes_are_quotes(read, values, separator):
    rows = [["'x'", "'k'"], ["'1'", "'a, b'"], ["2", "'it''s'"], ["3", "'O'Neil'"]]
    assert values(read("\n".join(map(separator.join, rows)))) == {
        "x": [1, 2, 3],
        "k": ["a, b", "it's", "O'Neil"],
    }


def test_commas_that_pad_a_line_are_no_cells(read, values):
    assert values(read("a;y,,\n0,5;1,5\n2;2,5,\n3;4,,\n")) == {"a": [0.5, 2, 3], "y": [1.5, 2.5, 4]}


def test_a_terminals_colour_codes_are_named_by_their_line(read):
    with pytest.raises(DataError, match="Line 3 holds a terminal's control codes"):
        read(table(["a", "\x1b[32mb\x1b[0m"]))


def test_a_comma_that_could_be_either_mark_is_asked_about(read, values):
    text = table(["1,234", "2,500"])
    with pytest.raises(DataError, match=r"'1,234' could mark decimals or thousands.*Choose the decimal mark"):
        read(text)
    assert values(read(text, decimal="comma"))["v"] == [1.234, 2.5]
    assert values(read(text, decimal="point"))["v"] == [1234, 2500]


@pytest.mark.parametrize(
    "mark",
    [
        "?",
        "NA",
        "n/a",
        "NaN",
        "null",
        "None",
        "-",
        ".",
        "#DIV/0!",
        "inf",
        "1e999",
        "-1.#IND",
        "1.#INF00",
        "-nan(ind)",
    ],
)
def test_a_missing_value_among_numbers_is_noted(read, values, mark):
    data = read(table(["1.5", mark, "3"]))
    assert values(data)["v"] == [1.5, None, 3]
    assert "is read as missing in v" in data.table.notes[0]


@pytest.mark.parametrize(
    "labels",
    [("-1", "1"), ("won", "lost"), ("NA", "01", "1"), ("NA", "EU", "None"), ("+", "-"), ("=1+1", "<b>")],
)
def test_labels_stay_as_typed(read, values, labels):
    data = read("x,k\n" + "".join(f"{row}.5,{label}\n" for row, label in enumerate(labels * 3)))
    assert values(data)["k"] == list(labels * 3)
    assert set(data.target.classes) == set(labels)


def test_labels_that_differ_in_case_are_merged_listed_and_can_be_kept_apart(read, values):
    text = table(["Yes", "yes ", "no", "Yes", "no."])
    data = read(text)
    assert values(data)["v"] == ["Yes", "Yes", "no", "Yes", "no"]
    assert "'yes' into 'Yes', 'no.' into 'no'" in data.table.notes[0]
    assert values(read(text, merge_labels=False))["v"] == ["Yes", "yes", "no", "Yes", "no."]


def test_the_user_can_name_missing_value_markers(read, values):
    text = table(["1,5", "-200", "-200,0", "lost", "NA"])
    assert values(read(text, missing="-200, lost"))["v"] == [1.5, None, None, None, None]
    assert values(read(table(["?", "a", "b"]), usual_missing=False))["v"] == ["?", "a", "b"]


def test_a_word_among_measurements_is_named_not_retyped(read):
    data = read(table(["1.5", "2.25", "about 3", "4.5", "0.5"]))
    assert data.kinds[1] == "numeric"
    assert "Column 'v', row 3: 'about 3' is not a number" in data.obstacle
    assert not data.with_kinds({"v": "categorical"}).obstacle


def test_a_word_among_a_few_codes_makes_labels_and_says_so(read):
    data = read(table(["1", "2", "3+", "1", "2"]))
    assert data.kinds[1] == "categorical"
    assert "'3+'" in data.reasons[1]


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1252", ("Größe", "süß")),
        ("cp1252", ("café", "l’eau")),
        ("gbk", ("合格", "不合格")),
        ("gbk", ("男", "女")),
        ("utf-16", ("好", "é")),
        ("utf-16-le", ("a", "é")),
        ("utf-8-sig", ("好", "é")),
    ],
)
@pytest.mark.parametrize("rows", [3, 100])
def test_encodings(read, values, encoding, labels, rows):
    assert values(read(table(labels * rows).encode(encoding)))["v"] == list(labels * rows)


def test_a_guessed_code_page_is_noted_and_can_be_changed(read, values):
    content = table(["да", "нет"]).encode("cp1251")
    assert read(content).table.notes[0].options == (Option("encoding"),)
    assert values(read(content, encoding="cp1251"))["v"] == ["да", "нет"]
    for encoding, cause in (("utf-8", "not all utf-8"), ("klingon", "no encoding"), ("zip", "no encoding")):
        with pytest.raises(DataError, match=cause):
            read(content, encoding=encoding)


@pytest.mark.parametrize(
    "cells", [["4,710.00", "-", "12.50"], ["(45)", "–", "12"], ["4.710,00", "-", "2,50"]]
)
def test_a_dash_among_accounts_is_zero(read, values, cells):
    assert values(read(table(cells)))["v"][1] == 0
    for options in ({"rules": "0.1"}, {"missing": cells[1]}):
        assert values(read(table(cells), **options))["v"][1] is None
    assert values(read(table([*cells, "0"])))["v"][1] is None


def test_a_dash_that_may_be_zero_is_pointed_out(read, values):
    data = read(text := table(["4.5", "-", "12.5"]))
    assert values(data)["v"][1] is None
    assert "There is no 0 in v" in data.table.notes[-1]
    assert values(read(text, zero_dash=True))["v"] == [4.5, 0, 12.5]


def test_the_command_line_reads_a_dash_as_zero_only_if_told(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text(table(["4.5", "-", "12.5"]))
    for flags, told in (([], "(--zero-dash)"), (["--zero-dash"], "'-' as 0")):
        run_command(["inspect", str(path), *flags])
        assert told in "".join(capsys.readouterr())
    assert "--zero-dash" in arguments_for(open_data(Request([path], options=ReadOptions(zero_dash=True))))


def test_an_uncertainty_is_taken_off(read, values):
    text = table(["51,3 ± 0,2 mg", "4±1 mg", "7,5 +/- 0,25 mg"])
    assert values(read(text))["v"] == [51.3, 4, 7.5]
    assert read(text, rules="0.1").kinds[1] == "categorical"


@pytest.mark.parametrize("count", [4, 40])
def test_numbers_with_text_are_named_as_that(read, count):
    data = read(table([f"{i}.50 {'CD'[i % 2]}R" for i in range(count)] * 3))
    assert "numbers with text that cannot be read, such as" in data.reasons[1]


@pytest.mark.parametrize(
    ("usual", "odd", "fault"),
    [("", "35%", "has a unit"), ("%", "35", "has no % sign"), (" kg", "3 g", "has a unit")],
)
def test_a_number_in_another_unit_is_refused_as_that(read, usual, odd, fault):
    assert f"{odd!r} {fault}" in read(table([f"{n}{usual}" for n in (15, 25, 45, 55) * 4] + [odd])).obstacle
