"""A message carries its options as data, and each face names them in its own way."""

import json
import pickle
import re
from pathlib import Path

import pytest

import workbench
from workbench.cli.main import run_command
from workbench.cli.output import with_flags
from workbench.data.opening import Request, open_data
from workbench.errors import DataError, Message, Option, explain
from workbench.gui.widgets import with_labels
from workbench.tables.reading.options import ReadOptions
from workbench.tables.table import Table

ROOT = Path(workbench.__file__).parent
SOURCES = {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in ROOT.rglob("*.py")}
WRITES_COMMANDS = ("cli/", "storage/repeat.py", "export/python/pictures.py")


def test_only_the_command_line_spells_flags():
    spelling = [name for name, text in SOURCES.items() if re.search(r"(?<![\w-])--[a-z{]", text)]
    assert [name for name in spelling if not name.startswith(WRITES_COMMANDS)] == []


def test_every_option_that_is_named_has_a_flag_and_a_control():
    names = {name for text in SOURCES.values() for name in re.findall(r'\bOption\("(\w+)"', text)}
    assert len(names) > 8
    commands = "".join(text for name, text in SOURCES.items() if name.startswith("cli/"))
    for name in names:
        assert name in ReadOptions.params() or f'"--{name.replace("_", "-")}"' in commands
        assert re.fullmatch(r"Choose \(see “[A-Z][a-z ]+”\)\.", with_labels(Message("Choose.", Option(name))))


def test_each_face_words_the_remedy(tmp_path, capsys):
    path = tmp_path / "d.csv"
    path.write_text("a;y\n1,234;1\n2,345;2\n3,456;4\n")
    with pytest.raises(DataError, match=r"d\.csv: .*Choose the decimal mark\.$") as caught:
        open_data(Request([path]))
    error = pickle.loads(pickle.dumps(caught.value))  # as from a worker
    assert with_labels(explain(error)).endswith("mark (see “Decimal mark”).")
    with pytest.raises(DataError, match=r"mark \(decimal='comma', or decimal='point'\)\.$"):
        workbench.read(path)
    assert run_command(["inspect", str(path)]) == 2
    assert capsys.readouterr().err.endswith("mark (--decimal comma, or --decimal point).\n")


def test_a_users_text_that_looks_like_a_flag_stays():
    assert with_labels("Column 'size (--large)' is left out.") == "Column 'size (--large)' is left out."


def test_stored_notes_keep_their_options_and_old_flags_become_options():
    notes = ("Plain (--so).", Message("Add it.", Option("missing", "-9")))
    values, arrays = Table("t", open_data(Request(["iris"])).table.columns, notes=notes).pack()
    values = json.loads(json.dumps(values))
    assert list(map(with_flags, Table.unpack(values, arrays).notes)) == [notes[0], "Add it (--missing=-9)."]
    del values["options"]
    values["notes"] = ["Keep them apart (--no-merge-labels).", "Also filled: 'b' (--sheet).", "Plain."]
    old = Table.unpack(values, arrays).notes
    assert old == ("Keep them apart.", "Also filled: 'b'.", "Plain.")
    assert list(map(with_flags, old)) == values["notes"]
