"""A report as one HTML file, which loads nothing and runs nothing. All text is escaped here."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import TypeAlias

from workbench.evaluation.comparison.sheets import Sheet
from workbench.version import __version__


@dataclass(frozen=True)
class Drawing:
    title: str
    caption: str
    svg: bytes


Part: TypeAlias = str | Sheet | Drawing  # a text is a paragraph


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1f24; background: #fff; max-width: 64em;
       margin: 2em auto; padding: 0 1em; }
h2 { border-bottom: 1px solid #d0d4d9; margin-top: 1.8em; break-after: avoid; }
table { border-collapse: collapse; margin: 1em 0; }
caption { text-align: left; font-weight: bold; }
th, td { text-align: left; padding: 0.2em 1.2em 0.2em 0; border-bottom: 1px solid #e3e6ea; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
figure { display: inline-block; vertical-align: top; width: 30em; max-width: 100%; margin: 1em 1em 0 0;
         break-inside: avoid; }
img { width: 100%; }
figcaption, footer { color: #626a73; font-size: 0.9em; }
footer { margin-top: 3em; }
"""


def report_html(title: str, sections: Sequence[Section]) -> str:
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{escape(title)}</h1>",
    ]
    for section in sections:
        if parts := list(filter(None, section.parts)):
            lines += [f"<h2>{escape(section.title)}</h2>", *map(_part, parts)]
    return "\n".join(
        [*lines, f"<footer>Made with Ensemble Workbench {__version__}.</footer>\n</body>\n</html>\n"]
    )


def _part(part: Part) -> str:
    if isinstance(part, str):
        return f"<p>{escape(part)}</p>"
    if isinstance(part, Sheet):
        return _table(part)
    source = f"data:image/svg+xml;base64,{base64.b64encode(part.svg).decode()}"
    image = f'<img alt="{escape(part.title)}" src="{source}">'
    return f"<figure>{image}<figcaption>{escape(part.caption)}</figcaption></figure>"


def _table(sheet: Sheet) -> str:
    looks = [' class="number"' * sheet.is_numeric(at) for at in range(len(sheet.header))]

    def line(tag: str, cells: Sequence[object]) -> str:
        shown = (f"<{tag}{look}>{escape(str(cell))}</{tag}>" for look, cell in zip(looks, cells, strict=True))
        return f"<tr>{''.join(shown)}</tr>"

    title = f"<caption>{escape(sheet.title)}</caption>" * bool(sheet.title)
    rows = [line("th", sheet.header), *(line("td", row) for row in sheet.rows)]
    caption = sheet.caption and _part(sheet.caption)
    return "\n".join(filter(None, ["<table>", title, *rows, "</table>", caption]))
