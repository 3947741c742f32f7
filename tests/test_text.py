import numpy as np
import pytest

from workbench.text import as_typed, rounded


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (2 / 3, "0.667"),
        (2403.7, "2,404"),
        (999.96, "1,000"),
        (-0.0, "0"),
        (1.2e-9, "1.2×10⁻⁹"),
        (np.nan, "–"),
    ],
)
def test_numbers_are_rounded_for_people(value, text):
    assert rounded(value) == text


def test_a_rounded_number_is_within_half_a_unit_of_its_last_digit():
    rng = np.random.default_rng(0)
    for value in rng.choice([-1, 1], 500) * 10 ** rng.uniform(-5, 11, 500):
        assert float(rounded(value).replace(",", "")) == pytest.approx(value, rel=5e-3)


def test_a_typed_number_stays_whole():
    assert [as_typed(x) for x in (2 / 3, 0.1 + 0.2, 1234.56789, 4294967295.0)] == [
        "0.6667",
        "0.3",
        "1234.56789",
        "4294967295",
    ]
