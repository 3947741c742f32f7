"""Tables of results as CSV, Markdown, LaTeX or aligned text. In each, a user's text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from workbench.atomic import check_writable, write_text
from workbench.errors import FileError
from workbench.evaluation.comparison.sheets import Cell, Sheet
from workbench.export.columns import inert

KINDS = {".csv": "CSV table", ".md": "Markdown table", ".tex": "LaTeX table"}
_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {char: f"{{{char}}}" for char in "[]*"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "²": r"\textsuperscript{2}"}
_LATEX |= {"–": "--", "λ": r"$\lambda$", "×": r"$\times$"}


def as_csv(sheets: Sequence[Sheet]) -> str:
    """One rectangle for all the sheets, with numbers in full and the sheet's title in the first column."""
    header = dict.fromkeys(["table", *(name for sheet in sheets for name in sheet.header)])
    header |= dict.fromkeys("warnings" for sheet in sheets if sheet.warnings)
    text = io.StringIO()
    writer = csv.DictWriter(text, header)
    writer.writeheader()
    for sheet in sheets:
        for record in sheet.records():
            cells = {"table": sheet.title} | record
            if sheet.warnings:
                cells["warnings"] = " ".join(sheet.warnings)
            writer.writerow({name: inert(v) if isinstance(v, str) else v for name, v in cells.items()})
    return text.getvalue()


def as_markdown(sheets: Sequence[Sheet]) -> str:
    def plain(cell: Cell) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", _one_line(cell))

    blocks = []
    for sheet in sheets:
        rule = ["---:" if sheet.is_numeric(at) else "---" for at in range(len(sheet.header))]
        lines = [map(plain, sheet.header), rule, *(map(plain, row) for row in sheet.rows)]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        blocks += [f"### {plain(sheet.title)}", table, plain(sheet.caption)]
        blocks += [plain(f"Warning: {text}") for text in sheet.warnings]
    return _paragraphs(blocks)


def as_latex(sheets: Sequence[Sheet]) -> str:
    """It needs no package."""

    def plain(cell: Cell) -> str:
        return _one_line(cell).translate(str.maketrans(_LATEX))

    blocks = []
    for sheet in sheets:
        columns = "".join("r" if sheet.is_numeric(at) else "l" for at in range(len(sheet.header)))
        header, *rows = (" & ".join(map(plain, row)) + r" \\" for row in (sheet.header, *sheet.rows))
        caption = plain(f"{sheet.title}. {sheet.caption}")
        lines = [r"\begin{table}", r"\centering\footnotesize", rf"\caption{{{caption}}}"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
        blocks.append("\n".join([*lines, r"\end{tabular}", r"\end{table}"]))
        blocks += [plain(f"Warning: {text}") for text in sheet.warnings]
    return _paragraphs(blocks)


def as_text(sheets: Sequence[Sheet]) -> str:
    blocks = []
    for sheet in sheets:
        lines = [[_one_line(cell) for cell in row] for row in (sheet.header, *sheet.rows)]
        styles = [
            f"{'>' if sheet.is_numeric(at) else '<'}{max(map(len, column))}"
            for at, column in enumerate(zip(*lines, strict=True))
        ]
        table = ("  ".join(map(format, line, styles)).rstrip() for line in lines)
        blocks += ["\n".join([sheet.title, *table]), sheet.caption]
    return _paragraphs(blocks)


def check_destination(path: Path) -> None:
    """Fail before long work, not after it."""
    _writer(path)
    check_writable(path)


def save_sheets(sheets: Sequence[Sheet], path: Path) -> None:
    mark = "\ufeff" * (path.suffix.lower() == ".csv")  # without it, Excel does not read UTF-8
    write_text(path, mark + _writer(path)(sheets))


def _writer(path: Path) -> Callable[[Sequence[Sheet]], str]:
    writers = {".csv": as_csv, ".md": as_markdown, ".tex": as_latex}
    if path.suffix.lower() not in writers:
        raise FileError(f"A table is saved as {', '.join(KINDS)}, and {path.name} is none of those.")
    return writers[path.suffix.lower()]


def _one_line(cell: Cell) -> str:
    return " ".join(str(cell).split())


def _paragraphs(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
