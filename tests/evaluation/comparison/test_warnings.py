"""Whatever is saved of a run or a comparison carries the data's warnings."""

import json

import pytest

from workbench.cli.main import run_command
from workbench.data.opening import Request, open_data
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.running import Workers, carry_out, plan
from workbench.export.report_page import report_html
from workbench.export.report_parts import comparison_sections

WARNING = "alone gives the answer away"


@pytest.fixture
def leaky(tmp_path):
    path = tmp_path / "leaky.csv"
    path.write_text("a,copy,y\n" + "\n".join(f"{i % 7},{2 * i}.5,{i}.25" for i in range(40)))
    return str(path)


def test_the_commands_tables_and_json(leaky, tmp_path, capsys):
    tables = [tmp_path / f"results{suffix}" for suffix in (".csv", ".md", ".tex")]
    compare = ["compare", leaky, "--methods", "majority", "--folds", "2", "--jobs", "1"]
    train = ["train", leaky, "--stop-after", "1", "--out", str(tmp_path / "m.ewm")]
    for command in ([*compare, *(f"--table={path}" for path in tables)], train):
        assert run_command([*command, "--json"]) == 0
        assert WARNING in json.loads(capsys.readouterr().out)["warnings"][0]
    assert all(WARNING in path.read_text("utf-8") for path in tables)


def test_the_report_of_a_comparison_that_was_saved_without_its_data(leaky):
    sources = {"leaky": open_data(Request([leaky]))}
    comparison = plan(sources, [Contender.parse("majority")], Design(folds=2))
    carry_out(comparison, sources, Workers(jobs=1))
    saved = Comparison.from_json(json.loads(json.dumps(comparison.as_json())))
    assert WARNING in report_html("", comparison_sections(saved, []))
