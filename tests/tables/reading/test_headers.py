"""Headers of several rows, sections and notes; and the lines that a user names."""

import csv
import io
import re

import pytest
import xlsxwriter

from workbench.errors import DataError, SettingError
from workbench.tables.reading import delimited

ROWS = "".join(f"{n}.5,{n * n % 7},{'ab'[n % 2]}\n" for n in range(8))
WIDE = "".join(f"{n}.5,{n % 3},{n}.25,{n % 4},{n * 3}\n" for n in range(8))


def as_workbook(text, merged=()):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for cells in merged:
            sheet.merge_range(cells, "")
        for line, cells in enumerate(csv.reader(text.splitlines())):
            sheet.write_row(line, 0, cells)
    return out.getvalue()


@pytest.fixture(params=["text", "workbook"])
def either(request, read):
    return lambda text, **options: read(text if request.param == "text" else as_workbook(text), **options)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Inlet,,Outlet,,\nT,p,T,p,gain", "Inlet T,Inlet p,Outlet T,Outlet p,gain"),
        ("Inlet,,Outlet,,gain\nT,p,T,p,", "Inlet T,Inlet p,Outlet T,Outlet p,gain"),
        ("Inlet,Inlet,Outlet,Outlet,gain\nT,p,T,p,", "Inlet T,Inlet p,Outlet T,Outlet p,gain"),
        ("Rig 4\n\nInlet,,Outlet,,\nT,p,T,p,gain\nK,Pa,K,Pa,%", "Inlet T,Inlet p,Outlet T,Outlet p,gain"),
        (",2019,,2020,\nsite,low,high,low,high", "site,2019 low,2019 high,2020 low,2020 high"),
        ("Air,,Water,,\nwind,rain,depth,flow,yield", "wind,rain,depth,flow,yield"),
        ("A,,B,,\nin,out,in,out,\nT,T,T,T,gain", "A in T,A out T,B in T,B out T,gain"),
        ("Spring trial,,,,\nT,p,U,q,gain", "T,p,U,q,gain"),
        ("Operator:,Kim,,,\nT,p,T,q,gain", "T,p,T (2),q,gain"),
    ],
)
def test_a_row_of_groups_is_joined_to_names_that_repeat(either, header, names):
    data = either(f"{header}\n{WIDE}")
    assert (",".join(data.table.names), len(data)) == (names, 8)


def test_merged_cells_show_how_far_a_group_reaches(read):
    content = as_workbook(f"In,,Out,,\nT,p,T,p,flow\n{WIDE}", ["A1:B1", "C1:E1"])
    assert read(content).table.names == ("In T", "In p", "Out T", "Out p", "Out flow")


@pytest.mark.parametrize(
    "header",
    [
        "age,sleep,shift\nYour age in years,Hours slept last night,Which shift do you work?",
        "# log\nage,sleep,shift\n10d,8s,27s",
        "age,sleep,shift\nAlter,Schlaf,Schicht\nyears,hours,",
        "TOA5,Station,1234\nage,sleep,shift\nyears,h,\nAvg,Avg,Smp",
        "Spring trial,north field,by Kim\nage,sleep,shift",
        "Operator,Kim,\nSite,North,\nage,sleep,shift",
        "Project,Alpha,Spring\nage,sleep,shift",
    ],
)
def test_the_first_row_of_a_header_gives_the_names(either, header):
    data = either(f"{header}\n{ROWS}")
    assert (data.table.names, len(data)) == (("age", "sleep", "shift"), 8)


def test_a_surveys_questions_are_no_answers(either):
    answers = "".join(f"{('agree', 'disagree')[n % 2]},{('often', 'never')[n % 3 > 0]}\n" for n in range(20))
    data = either(f"Q1,Q2\nDo you like it?,How often do you use it?\n{answers}")
    assert (data.table.names, len(data)) == (("Q1", "Q2"), 20)


@pytest.mark.parametrize("names", [("# parts", "parts", "k"), ("# parts", "mass", "k"), ("#", "mass", "k")])
def test_a_name_keeps_its_sign(either, names):
    assert either(f"{','.join(names)}\n{ROWS}").table.names == names


def test_a_commented_header_loses_its_sign(read):
    assert read(f"# by a script\n# x,z,k\n{ROWS}").table.names == ("x", "z", "k")
    assert read(f"# x,z,k\n{ROWS}").table.find("x") == 0


@pytest.mark.parametrize(
    "between", [",,\nLower plot,,\nx,z,k\n", "Lower,,\n", "\nLower plot\n", "B\nx,z,k\n"]
)
def test_a_sections_title_is_no_row(either, between):
    data = either(f"Upper plot,,\nx,z,k\n{ROWS}{between}{ROWS}")
    assert (len(data), data.obstacle) == (16, "")
    assert data.table.notes[0].count("line") >= 2


def test_a_section_with_its_columns_in_another_order_is_refused(either):
    with pytest.raises(DataError, match="Line 10 starts a table whose columns are in another order"):
        either(f"x,z,k\n{ROWS}z,x,k\n{ROWS}")


def test_a_row_with_only_a_name_is_no_title(either):
    assert len(either("who,x,z\nAnn Lee,1,2\nBo Wu,,\nCy Do,3,4\nDi Fa,5,6\nEd Go,2,2\n")) == 5


def test_sections_are_found_far_down_too(read, monkeypatch):
    monkeypatch.setattr(delimited, "_EDGE", 2_000)
    header = ",In,,Out,\nn,T,p,T,p\n"
    data = read(f"{header}{WIDE * 200}Later,,,,\n{WIDE * 200}{header}{WIDE * 200}")
    assert (len(data), data.obstacle) == (4800, "")


def test_notes_below_are_no_rows_but_a_row_with_only_its_name_is(either):
    text = "who,x,z,k\n" + "".join(f"Item {n},{row}\n" for n, row in enumerate(ROWS.split()))
    data = either(f"{text}Checked twice,,,\n,,see sheet,overleaf\n")
    assert len(data) == 8
    assert "'Checked twice'" in data.table.notes[0]
    assert len(either(f"{text}Item 9,,,\n")) == len(either(f"{text},,,a\n")) == 9


TWO_TABLES = f'Report\nx,z,k\nfirst,second,third\n{ROWS}\nOther table\nu,v\n1,2\n3,5\n6,7\nSigned "K\n'


@pytest.mark.parametrize(
    ("options", "names", "rows"),
    [
        ({"rows": "-11"}, "x,z,k", 8),
        ({"rows": "6-9"}, "x,z,k", 4),
        ({"names": "3", "rows": "-11"}, "first,second,third", 8),
        ({"names": "2-3", "rows": "5-11"}, "x first,z second,k third", 7),
        ({"rows": "15-17"}, "u,v", 3),
        ({"names": "14", "rows": "-17"}, "u,v", 3),
        ({"header": "no", "rows": "4-6"}, "x1,x2,x3", 3),
    ],
)
def test_the_user_names_the_lines(either, options, names, rows):
    data = either(TWO_TABLES, **options)
    assert (",".join(data.table.names), len(data)) == (names, rows)
    assert re.search("(to|line) 18", " ".join(data.table.notes))


def test_chosen_lines_are_rows_whatever_they_look_like(either):
    assert len(either("k,x,z\na,1,2\nb,2,3\nTotal,3,5\n", rows="-4")) == 3
    assert len(either(f"x,z,k\n{ROWS}", rows="1-")) == 9


def test_a_last_line_far_down(read, monkeypatch):
    monkeypatch.setattr(delimited, "_EDGE", 2_000)
    data = read(f"x,z,k\n{ROWS * 300}another,table\n{WIDE * 300}", rows="-2401")
    assert len(data) == 2400
    assert data.origin.found.numbered_lines[-1] == (4802, WIDE.split()[-1])


@pytest.mark.parametrize(
    "options",
    [
        {"names": "0"},
        {"names": "two"},
        {"rows": "9-3"},
        {"rows": "-"},
        {"names": "3", "rows": "2-"},
        {"names": "9" * 30},
    ],
)
def test_impossible_lines_are_refused(read, options):
    with pytest.raises(SettingError, match="line"):
        read(ROWS, **options)


@pytest.mark.parametrize("options", [{"names": "50"}, {"rows": "50-"}, {"names": "5", "rows": "-3"}])
def test_lines_without_a_table_are_refused(either, options):
    with pytest.raises(DataError, match="No rows"):
        either(ROWS, **options)


@pytest.mark.parametrize("names", ["2021,2022,2023", "2019,2021,2022", "1500,1750,2000", "1000,1500,2500"])
def test_years_and_doses_are_names_though_values_are_like_them(read, names):
    rows = "".join(f"{'NSEW'[i % 4]},{1500 + 37 * i},{2400 - 41 * i},{1700 + 43 * i}\n" for i in range(20))
    assert read(f"region,{names}\n{rows}").table.names == ("region", *names.split(","))
    assert len(read(f"region,{names}\n{rows}", rules="0.1")) == 21
    assert len(read(f"N,{names}\n{rows}")) == len(read(f"region,a,b,c\nX,{names}\n{rows}")) == 21
