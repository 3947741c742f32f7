"""Seeded random tables, written in many dialects, read back the same."""

import csv
import io
import random

import pytest
import xlsxwriter

from workbench.tables.reading import delimited

LABELS = [
    ["red", "green", "blue"],
    ["New York", "São Paulo", "Zürich"],
    ["yes, sure", "no; never", 'said "so"'],
    ["NA", "EU", "AS"],
    ["合格", "不合格"],
]


def random_table(rng, rows, encoding="utf-8"):
    """Columns by name, with None for a missing value. The last holds classes."""
    usable = [
        labels for labels in LABELS if all(x.encode(encoding, "replace").count(b"?") == 0 for x in labels)
    ]
    columns = {}
    for index in range(rng.randint(2, 6)):
        scale, digits, labels = 10 ** rng.randint(0, 3), rng.choice([0, 1, 2, 4]), rng.choice(usable)
        if index and rng.random() < 0.3:
            cells = rng.choices(labels, k=rows)
        else:
            cells = [round(rng.gauss(0, 3) * scale, digits) + 0.0 for _ in range(rows)]
        share = rng.choice([0, 0, 0.1])
        columns[f"value {index}"] = [None if rng.random() < share else cell for cell in cells]
    return columns | {"kind": rng.choices(rng.choice(usable), k=rows)}


def as_text(rng, columns, header):
    separator = rng.choice([",", ";", "\t", "|", " "])
    mark, marker = rng.choice(".,"), rng.choice(["?", "N/A"] + [""] * (separator != " "))

    def spelt(cell):
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", mark)
        return marker if cell is None else cell

    rows = [list(columns)] * header + [list(map(spelt, row)) for row in zip(*columns.values(), strict=True)]
    out, end = io.StringIO(), rng.choice(["\n", "\r\n", "\r"])
    out.write(rng.choice(["", "", f"Results of the spring trial{end}{end}"]))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(out, delimiter=separator, lineterminator=end, quoting=quoting)
    trailing = [""] * (separator != " " and rng.random() < 0.2)
    for row in rows:
        writer.writerow(row + trailing)
        out.write(end * (rng.random() < 0.02))
    return out.getvalue().removesuffix(rng.choice(["", end]))


@pytest.mark.parametrize("seed", range(150))
def test_text_in_any_dialect(read, values, seed):
    rng = random.Random(seed)
    encoding, header = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252", "gbk"]), rng.random() < 0.7
    columns = random_table(rng, rng.randint(8, 50), "ascii" if encoding == "gbk" else encoding)
    data = read(as_text(rng, columns, header).encode(encoding))
    assert list(values(data).values()) == list(columns.values())
    assert data.table.named == header
    assert not header or data.table.names == tuple(columns)


@pytest.mark.parametrize("seed", range(25))
def test_a_long_file_is_read_the_same_in_fast_blocks(read, values, monkeypatch, seed):
    monkeypatch.setattr(delimited, "_EDGE", 9_000)
    rng = random.Random(seed)
    columns = random_table(rng, 2500)
    assert values(read(as_text(rng, columns, header=True))) == columns


@pytest.mark.parametrize("seed", range(20))
def test_aligned_columns(read, values, seed):
    rng = random.Random(seed)
    columns = random_table(rng, 20, "cp1252")
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    pad = rng.choice([str.ljust, str.rjust])
    text = "".join("".join(pad("?" if x is None else str(x), 14) for x in row) + "\n" for row in rows)
    assert values(read(text)) == columns


@pytest.mark.parametrize("seed", range(20))
def test_workbooks(read, values, seed):
    rng = random.Random(seed)
    columns, out, top, left = random_table(rng, 20), io.BytesIO(), rng.choice([0, 3]), rng.choice([0, 2])
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        if top:
            sheet.write(0, 0, "Results of the spring trial")
        for index, (name, cells) in enumerate(columns.items()):
            sheet.write_column(top, left + index, [name, *cells])
    assert values(read(out.getvalue())) == columns
