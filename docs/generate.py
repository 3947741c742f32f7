"""Write the reference pages that come from the code: python docs/generate.py"""

import argparse
from pathlib import Path

from workbench.cli.main import COMMANDS, build_parser
from workbench.methods.registry import BASELINES, METHODS
from workbench.pictures.settings import PictureSettings

DOCS = Path(__file__).parent
MARK = "<!-- The rest of this page is written by docs/generate.py. -->\n"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def settings_table(settings):
    def shown(value):
        return str(value).lower() if isinstance(value, bool) else str(value)

    rows = [
        (f"`{name}`", spec.label, shown(spec.default), shown(spec.paper), spec.allowed, spec.help)
        for name, spec in settings.params().items()
    ]
    return table(("name", "in the window", "default", "paper", "allowed", "meaning"), rows)


def settings_page():
    methods = (METHODS | BASELINES).values()
    parts = {f"`{method.key}`: {method.name}": method.settings for method in methods}
    parts["Picture features"] = PictureSettings
    return "".join(f"\n## {title}\n\n{settings_table(settings)}" for title, settings in parts.items())


def options(parser):
    """Each argument as it is typed, with its help."""
    found = {}
    for action in parser._actions:
        if not isinstance(action, argparse._HelpAction):
            value = action.metavar or "|".join(map(str, action.choices or ())) or action.dest.upper()
            words = [*action.option_strings[-1:], *[value] * (action.nargs != 0)]
            found[f"`{' '.join(words)}`"] = (action.help or "") % vars(action)
    return found


def commands_page():
    parsers = build_parser(list(COMMANDS))._subparsers._group_actions[0].choices
    shared = options(parsers["inspect"])
    shared = {name: text for name, text in shared.items() if name.startswith("`--") and name != "`--json`"}
    page = ""
    for name, parser in parsers.items():
        found = options(parser)
        takes_data = shared.items() <= found.items()
        own = [item for item in found.items() if not (takes_data and item[0] in shared)]
        more = " It also takes the [data options](#data-options)." * takes_data
        page += f"\n## `{name}`\n\n{parser.description}{more}\n\n{table(('argument', 'meaning'), own)}"
    return f"{page}\n## Data options\n\n{table(('option', 'meaning'), shared.items())}"


def pages():
    for name, body in (("settings.md", settings_page()), ("command-line.md", commands_page())):
        head = (DOCS / name).read_text("utf-8").partition(MARK)[0]
        yield DOCS / name, head + MARK + body


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
