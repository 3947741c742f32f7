"""`inspect DATA`: what was read, and how."""

import argparse
from typing import Any

from workbench.cli.data_options import add_data_options, open_from
from workbench.cli.output import ConsoleProgress, note, print_json, with_flags
from workbench.methods.registry import data_warnings
from workbench.source import Source, class_sizes
from workbench.tables.dataset import Dataset
from workbench.tables.levels import soft_sizes
from workbench.text import listed


def configure(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    progress = ConsoleProgress()
    data = open_from(args, progress, quiet=True)
    told = {"notes": data.notes, "concerns": data_warnings(data, progress)}
    report = _describe(data) | {key: list(map(with_flags, texts)) for key, texts in told.items()}
    if args.json:
        print_json(report)
    else:
        _print_text(report)
    if report["problem"]:
        note(f"warning: It cannot be trained on as it stands. {report['problem']}")


def _describe(data: Source) -> dict[str, Any]:
    report: dict[str, Any] = {"name": data.name, "rows": len(data), "task": None, "target": None}
    report |= {"classes": {}, "columns": [], "reading": {}}
    report["problem"] = with_flags(data.obstacle) or None
    targets = [each for part in data.parts if (each := _describe_target(part))]
    report |= next(iter(targets), {}) | {"targets": targets}
    if isinstance(data, Dataset):
        names = data.table.names
        report["columns"] = [
            {"name": column.name, "role": role, "kind": kind, "missing": column.missing}
            for column, role, kind in zip(data.table.columns, data.roles, data.kinds, strict=True)
        ]
        report["reading"] = data.origin.found.used if data.origin else {}
        report["candidates"] = [names[index] for index in data.candidates]
    for key, mask in (("test_rows", data.test), ("hard_rows", data.hard)):
        report[key] = 0 if mask is None else int(mask.sum())
    report["soft_levels"] = [] if data.levels is None else soft_sizes(data.levels)
    return report


def _describe_target(data: Source) -> dict[str, Any]:
    """A table's is worth showing even where it cannot be trained on."""
    if isinstance(data, Dataset) and "target" in data.roles:
        column = data.table.columns[index := data.roles.index("target")]
        name, classified = column.name, data.kinds[index] == "categorical"
        labels = column.categories[0] if classified else ()
    elif data.obstacle:
        return {}
    else:
        name, classified, labels = data.target.name, bool(data.target.classes), data.target.labels
    task = "classification" if classified else "regression"
    return {"target": name, "task": task, "classes": class_sizes(data, labels) if labels else {}}


def _print_text(report: dict[str, Any]) -> None:
    marked = [f", {report[f'{key}_rows']:,} {key}" for key in ("test", "hard") if report[f"{key}_rows"]]
    print(f"{report['name']}: {report['rows']:,} rows{''.join(marked)}")
    if sizes := report["soft_levels"]:
        print("Soft rows, by rising fidelity:", listed([f"{size:,}" for size in sizes], 8))
    if report["reading"]:
        print("Read with:", ", ".join(f"{name} {value}" for name, value in report["reading"].items()))
    for target in report["targets"]:
        print(f"Target: {target['target']} ({target['task']})")
        if sizes := target["classes"]:
            print("Classes:", listed([f"{label} ({count:,})" for label, count in sizes.items()], 30))
    if report["columns"]:
        width = min(40, max(6, *(len(column["name"]) for column in report["columns"])))
        print(f"\n{'':>4}  {'column':{width}}  {'role':7}  {'kind':11}  missing")
        for number, column in enumerate(report["columns"], 1):
            name, role, kind, missing = column.values()
            print(f"{number:4}  {name:{width}}  {role:7}  {kind:11}  {missing:7,}")
    lines = [f"note: {text}" for text in report["notes"]]
    lines += [f"warning: {text}" for text in report["concerns"]]
    if lines:
        print("", *lines, sep="\n")
