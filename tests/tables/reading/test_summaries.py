"""Rows that sum up others are skipped; rows that are only named so stay."""

import numpy as np
import pytest

X = np.random.default_rng(0).uniform(1, 90, (12, 2)).round(2)


def lines(label, rows):
    return "".join(f"{label},{a:.2f},{b:.2f}\n" for a, b in np.atleast_2d(rows))


def group(name, rows):
    return lines(name, rows) + lines(f"Total {name}", rows.sum(0))


ALL = lines("a", X)
NESTED = group("Rent", X[:3]) + group("IT", X[3:7]) + lines("North total", X[:7].sum(0))


@pytest.mark.parametrize(
    "text",
    [
        NESTED + group("Tax", X[7:8]) + group("Travel", X[8:]) + lines("Total costs", X.sum(0)),
        "".join(lines("a", part) + lines("Subtotal", part.sum(0)) for part in (X[:5], X[5:])),
        "".join(
            lines(f"{k} Total", part.sum(0)) + lines(k, part) for k, part in (("a", X[:5]), ("b", X[5:]))
        ),
        ALL + lines("Min", X.min(0)) + lines("Mean", X.mean(0)) + lines("SD", X.std(0, ddof=1)),
        lines("Total", X.sum(0)) + ALL,
        lines("a", X[:5]) + lines("Subtotal", X.sum(0)) + lines("a", X[5:]),
    ],
)
def test_summaries_are_skipped_and_listed(read, values, text):
    data = read("item,p,q\n" + text)
    assert values(data)["p"] == X[:, 0].tolist()
    assert "sum up other rows" in " ".join(data.table.notes)
    assert len(read("item,p,q\n" + text, rules="0.1")) > len(X)


def test_a_name_alone_makes_no_summary(read):
    firms = lines("Shell", X[:5]) + lines("Total Energies", X[5]) + lines("BP", X[6:])
    assert len(read("firm,p,q\n" + firms + lines("Total oil", X.sum(0)))) == len(X)
    assert len(read("name,p,q\n" + ALL + lines("Max", X.max(0)))) == len(X) + 1


def test_a_summary_that_is_chosen_as_the_last_row_stays(read):
    assert len(read("item,p,q\n" + group("a", X), rows="2-14")) == len(X) + 1
