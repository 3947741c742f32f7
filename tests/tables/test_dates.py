import numpy as np
import pytest

from workbench.data.opening import Request, open_data
from workbench.errors import options_of
from workbench.tables.browsing import sorted_rows
from workbench.tables.dates import spell_date
from workbench.tables.reading.options import ReadOptions


def opened(cells, name="when", **options):
    rows = [f"{cell};{row % 3}.5;{row * row}.25" for row, cell in enumerate(cells)]
    text = "\n".join([f"{name};x;y", *rows])
    return open_data(Request(pasted=text, options=ReadOptions(**options), target="y", roles={name: "input"}))


def spelled(data):
    form = data.schema(np.arange(len(data))).inputs[0].form
    return [spell_date(days, form) for days in data.values(0)]


@pytest.mark.parametrize(
    ("cell", "meaning"),
    [
        *(
            (cell, "2024-01-31")
            for cell in [
                "2024-01-31",
                "2024/1/31",
                "31.01.2024",
                "1/31/2024",
                "31/01/24",
                "31-Jan-24",
                "31JAN2024",
                "January 31st, 2024",
                "Wed, 31 Jan 2024",
                "2024年1月31日",
                "20240131",
                "45322",
                "1706659200",
                "2024-Jan-31",
            ]
        ),
        *(
            (cell, "2024-04-01")
            for cell in ["2024-04", "202404", "Apr 2024", "Apr-24", "04/2024", "2024-Q2", "2024-W14"]
        ),
        ("2024-01-31T18:30:00+02:00", "2024-01-31 18:30"),
        ("1/31/2024 6:30 PM", "2024-01-31 18:30"),
        ("31/01/2024 18.30.05", "2024-01-31 18:30:05"),
        ("31/01/55", "1955-01-31"),
        ("Wed Jan 31 18:30:00 2024", "2024-01-31 18:30"),
        ("30/01/2024 24:00", "2024-01-31"),
        ("18:30", "18:30"),
        ("18.00.00", "18:00"),
        ("12:05 am", "00:05"),
    ],
)
def test_the_usual_spellings_are_dates(cell, meaning):
    data = opened([cell, cell, "", cell, "NA"], "date")
    assert data.kinds[0] == "date"
    assert spelled(data) == [meaning, meaning, "", meaning, ""]


@pytest.mark.parametrize(
    "cells",
    ["1.2.3 1.2.4 2.0.1", "45322 45323 45329", "may june may", "1000-1 1007-2 1014-3", "31:10 45:02 28:59"],
)
def test_other_cells_are_no_dates(cells):
    assert opened(cells.split()).kinds[0] != "date"


def test_one_cell_shows_the_order_of_all():
    assert spelled(opened(["01/02/2024", "13/02/2024"])) == ["2024-02-01", "2024-02-13"]
    assert spelled(opened(["01/02/2024", "02/13/2024"])) == ["2024-01-02", "2024-02-13"]


def test_rows_are_sorted_by_date_and_not_by_text():
    assert sorted_rows(opened(["01/02/2024", "13/01/2024"]), np.arange(2), 0, False).tolist() == [1, 0]


def test_an_order_that_does_not_show_is_asked_about():
    cells = ["01/01/2024", "01/02/2024", "01/03/2024"]
    question = opened(cells).obstacle
    assert "'01/02/2024' could be 1 February 2024 or 2 January 2024" in question
    assert options_of(question) == (("date_order", "dmy"), ("date_order", "mdy"))
    assert spelled(opened(cells, date_order="mdy"))[2] == "2024-01-03"
    assert not opened(["01/01/2023", "01/01/2024"]).obstacle


def test_a_short_year_that_may_stand_first_is_asked_about():
    cells = [f"24/01/{day}" for day in range(10, 30)]
    assert ("date_order", "ymd") in options_of(opened(cells).obstacle)
    assert spelled(opened(cells, date_order="ymd"))[0] == "2024-01-10"
    assert not opened([f"{day}/01/24" for day in range(10, 30)]).obstacle


def test_a_cell_that_is_no_date_is_named():
    cells = [f"2024-02-{day}" for day in range(10, 31)]
    assert "row 21: '2024-02-30' is not a date" in opened(cells).obstacle
