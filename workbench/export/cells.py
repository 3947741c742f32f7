"""Users' text in files that spreadsheets open."""

import math

from workbench.tables.column import plain_number


def inert(text: str) -> str:
    """`text` as a CSV cell that a spreadsheet will not run as a formula. A number such as -1 is kept."""
    risky = (
        len(text) > 1 and text.lstrip().startswith(("=", "+", "-", "@")) and math.isnan(plain_number(text))
    )
    return f"'{text}" if risky else text
