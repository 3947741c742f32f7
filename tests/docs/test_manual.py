"""The manual's commands and programs run, its links lead somewhere, and its references are current."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from workbench.cli.main import run_command

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PROGRAM = ["ensemble-workbench"]


def run_line(line):
    """Our own commands run in this process, which saves importing everything again for each."""
    words = shlex.split(line, comments=True)
    if words[:1] != PROGRAM or {"|", "&&", "<"} & set(words):
        return subprocess.run(line, shell=True).returncode
    words, target = (words[:-2], words[-1]) if words[-2] == ">" else (words, ".output")
    with Path(target).open("w", encoding="utf-8") as output, redirect_stdout(output):
        return run_command(words[1:])


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.stem
)
def test_commands_and_programs_run(page, tmp_path, monkeypatch, request):
    if page.stem in ("first-model", "scores"):
        request.getfixturevalue("real_preselection")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    names = {"__name__": "__main__"}
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(compile(text, str(page), "exec"), names)
            continue
        for line in re.findall(r"^\$ (.*)", text.replace("\\\n", " "), re.MULTILINE):
            assert run_line(line) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_references_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]():
        assert path.read_text("utf-8") == text, "Run python docs/generate.py"
