"""Arrow only speeds reading up: whatever a block holds, the result is that of reading it row by row."""

import random

import pytest

from workbench.errors import DataError
from workbench.tables.reading import delimited
from workbench.tables.reading.options import PassingOptions, ReadOptions
from workbench.tables.reading.reader import Pasted, read_table

ODD_CELLS = [
    *("", " ", "?", "NA", "nan", "NaN", "-nan", "inf", "-Infinity", "1e999", "-999", "-999.0", "null", "-"),
    *(" 7", "7 ", "+7", "007", "1e3", ".5", "5.", "1_0", "0x1F", "12345678901234567891", "1,5", "1.5"),
    *("5%", "5 kg", "<0.5", "word", "red ", "RED", "\u00a07", "７", "#3", '"7"', '""', ' "7"', '"7" '),
    *('5"', '"a""b"', '"a"b', '"two\nlines"', '"two\n\nlines"', '"open'),
]
ODD_LINES = ["", " ", "# note", "  # note", "-----", "+---+", "Second batch", "{names}", " {names}"]
ODD_LINES += [
    "{empty}",
    "Batch{empty}",
    "{empty}Batch",
    "{row}{mark}1",
    "1{mark}2",
    " # a{empty}",
    "{turned}",
]


def messy_text(rng, odd_cell, odd_line):
    mark = rng.choice(",;\t|")
    decimal = "." if mark == "," else rng.choice(".,")
    names = ["mass", "length", "colour", "count"][: rng.choice([2, 4, 4])]
    rows = [
        [*(f"{rng.gauss(50, 20):.3f}".replace(".", decimal) for _ in "ab"), rng.choice(["red", "blue"]), "3"]
        for _ in range(1500)
    ]
    rows = [row[: len(names)] for row in rows]
    rows[5][1] = rng.choice(["?", "NA", "-999", rows[5][1]])
    if odd_cell is not None:
        rows[rng.randrange(600, 900)][rng.choice([0, 1, 1, -2])] = odd_cell
    lines = [mark.join(row) for row in (names, *rows)]
    if odd_line is not None:
        parts = {"names": lines[0], "turned": mark.join(names[::-1]), "row": lines[1], "mark": mark}
        lines.insert(rng.randrange(600, 900), odd_line.format(empty=mark * (len(names) - 1), **parts))
    return "\n".join(lines) + "\n"


def outcome(text, options):
    try:
        table = read_table(Pasted(text), options)
    except DataError as error:
        return str(error)
    typed = [None if column.typed is None else column.typed.tolist() for column in table.columns]
    return table.notes, [(c.name, c.unit, c.markers, c.texts()) for c in table.columns], typed


@pytest.mark.parametrize("odd", [(cell, None) for cell in ODD_CELLS] + [(None, line) for line in ODD_LINES])
def test_both_splitters_give_the_same_table_notes_and_errors(monkeypatch, odd):
    rng = random.Random(repr(odd))
    text = messy_text(rng, *odd)
    options = rng.choice([ReadOptions, PassingOptions])(missing=rng.choice(["", "-999"]))
    monkeypatch.setattr(delimited, "_EDGE", 4_000)
    quick = outcome(text, options)
    monkeypatch.setattr(delimited, "_add_quickly", lambda *_: False)
    assert quick == outcome(text, options)


def test_arrow_does_take_the_plain_blocks(monkeypatch):
    taken, add = [], delimited._add_quickly
    monkeypatch.setattr(delimited, "_EDGE", 4_000)
    monkeypatch.setattr(delimited, "_add_quickly", lambda *given: taken.append(add(*given)) or taken[-1])
    assert len(read_table(Pasted(messy_text(random.Random(0), None, None)))) == 1500
    assert taken
    assert all(taken)
