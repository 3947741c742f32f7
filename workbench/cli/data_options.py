"""The options that say what data to open, and how."""

import argparse
from collections.abc import Sequence
from itertools import combinations

from workbench.cli.output import note, with_flags
from workbench.data.opening import Request, open_data
from workbench.errors import DataError, SettingError
from workbench.methods.registry import data_warnings
from workbench.pictures.grouping import GROUPINGS
from workbench.pictures.image_set import ImageSet
from workbench.pictures.subject import SUBJECTS
from workbench.progress import Progress
from workbench.source import Source
from workbench.tables.column_kinds import COLUMN_KINDS
from workbench.tables.reading.options import SEPARATOR_NAMES, ReadOptions
from workbench.tables.roles import Role

_DATA = "a table, an image folder, an example's name, or uci:NAME for a set of the UCI repository"


def add_data_options(parser: argparse.ArgumentParser, many: bool = False) -> None:
    """With `many`, each DATA is a set of its own, for `open_each`. Otherwise several are stacked."""
    parser.add_argument(
        "data", nargs="+", metavar="DATA", help=_DATA + "; several files are stacked" * (not many)
    )
    columns = parser.add_argument_group("columns", "COLUMN is a name, or a number from 1.")
    columns.add_argument(
        "--target", action="append", default=[], metavar="COLUMN", help="a column to predict; may be repeated"
    )
    columns.add_argument(
        "--hard",
        default="",
        metavar="COLUMN[=LABELS]",
        help="the column that marks hard samples or levels of fidelity; if need be with the hard label, "
        "or with all labels by rising fidelity: source=mesh,rig,field",
    )
    columns.add_argument(
        "--noise",
        default="",
        metavar="COLUMN|NUMBER",
        help="the standard deviation of each hard sample, or of them all; 0 is exact (default: inferred)",
    )
    for flag, text in (
        ("--group", "rows with the same value here, such as a patient's, are held out together"),
        ("--time", "the rows that are latest by this column are held out"),
    ):
        columns.add_argument(flag, default="", metavar="COLUMN|none", help=f"{text} (default: guessed)")
    for flag, text in (
        ("--ignore", "leave this column out"),
        ("--input", "use this column, though it looks like an ID or free text"),
        *((f"--{name}", f"take this column as {kind.meaning}") for name, kind in COLUMN_KINDS.items()),
    ):
        columns.add_argument(
            flag, action="append", default=[], metavar="COLUMN", help=f"{text}; may be repeated"
        )
    files = parser.add_argument_group("more files")
    files.add_argument(
        "--stack", action="append", default=[], metavar="FILE", help="more rows; may be repeated"
    )
    files.add_argument("--test", metavar="FILE", help="the rows to hold out; for pictures, a folder")
    files.add_argument("--hard-file", metavar="FILE", help="hard samples, where DATA has the soft ones")
    files.add_argument(
        "--level-file",
        action="append",
        default=[],
        metavar="FILE",
        help="soft samples of a higher fidelity than DATA's; may be repeated, by rising fidelity",
    )
    add_read_options(parser)
    pictures = parser.add_argument_group("image folders")
    pictures.add_argument(
        "--grouping", choices=GROUPINGS, metavar="RULE", help=f"what names the person: {', '.join(GROUPINGS)}"
    )
    pictures.add_argument(
        "--pictures-of",
        choices=SUBJECTS,
        help="people are compared in grey and told from strangers; classes keep colour (default: guessed)",
    )
    pictures.add_argument(
        "--first", type=int, metavar="N", help="train on each person's first N; 0 splits at random"
    )
    pictures.add_argument(
        "--features",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a setting of the picture features, or the word paper for that preset; may be repeated",
    )


def add_read_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading a table", "Each is guessed from the content unless it is given."
    )
    for name, spec in ReadOptions.params().items():
        flag, text = name.replace("_", "-"), spec.help.replace("%", "%%")
        if spec.default is False:
            group.add_argument(f"--{flag}", action="store_true", help=text)
        elif spec.default is True:
            group.add_argument(
                f"--no-{flag}", dest=name, action="store_false", help=f"Do not {text[0].lower()}{text[1:]}"
            )
        elif name == "missing":
            group.add_argument("--missing", action="append", default=[], metavar="MARKERS", help=text)
        else:
            metavar = "|".join(spec.choices[1:]) if 0 < len(spec.choices) < 5 else name.upper()
            group.add_argument(f"--{flag}", default=str(spec.default), metavar=metavar, help=text)


def read_options(args: argparse.Namespace) -> ReadOptions:
    texts = {name: str(getattr(args, name)) for name in ReadOptions.params()}
    texts["missing"] = ",".join(args.missing)
    texts["separator"] = SEPARATOR_NAMES.get(texts["separator"], texts["separator"])
    texts["decimal"] = {".": "point", ",": "comma"}.get(texts["decimal"], texts["decimal"])
    return ReadOptions().parsed(texts)


def open_from(args: argparse.Namespace, progress: Progress, quiet: bool = False) -> Source:
    """Unless `quiet`, the reading's notes and the warnings go to standard error."""
    data = _open(args, args.data, progress)
    if not quiet:
        _tell(data, "", progress)
    return data


def open_each(args: argparse.Namespace, progress: Progress) -> list[Source]:
    sources = [_open(args, [name], progress) for name in args.data]
    for data in sources:
        _tell(data, f"{data.name}: " * (len(sources) > 1), progress)
    return sources


def _tell(data: Source, prefix: str, progress: Progress) -> None:
    for text in data.notes:
        note(f"note: {prefix}{with_flags(text)}")
    for text in data_warnings(data, progress):
        note(f"warning: {prefix}{with_flags(text)}")


def _open(args: argparse.Namespace, paths: Sequence[str], progress: Progress) -> Source:
    for one, other in (("input", "ignore"), *combinations(COLUMN_KINDS, 2)):
        if both := set(getattr(args, one)) & set(getattr(args, other)):
            raise SettingError(f"{min(both)!r} is given to both --{one} and --{other}.")
    roles: dict[str, Role] = dict.fromkeys(args.input, "input")
    roles |= dict.fromkeys(args.ignore, "ignored")
    request = Request(
        paths=(*paths, *args.stack),
        options=read_options(args),
        target=args.target,
        hard=args.hard,
        noise=args.noise,
        group=args.group,
        time=args.time,
        test=args.test,
        roles=roles,
        kinds={name: kind for kind in COLUMN_KINDS for name in getattr(args, kind)},
        hard_file=args.hard_file,
        level_files=args.level_file,
    )
    data = open_data(request, progress)
    if isinstance(data, ImageSet):
        return _with_picture_options(data, args)
    if (args.grouping or args.pictures_of or args.first is not None or args.features) and len(paths) == len(
        args.data
    ):
        raise DataError(
            f"{data.name} is a table, and --grouping, --pictures-of, --first and --features "
            "are for image folders."
        )
    return data


def _with_picture_options(images: ImageSet, args: argparse.Namespace) -> ImageSet:
    if args.first is not None and args.first < 0:
        raise SettingError(f"--first must be 0 or more, not {args.first}.")
    if args.first is not None and args.test:
        raise SettingError("--first and --test each say which pictures to hold out. Give one of them.")
    features = images.features
    for text in args.features:
        name, equals, value = text.partition("=")
        features = features.parsed({name.strip(): value}) if equals else features.preset(text)
    images = images.regrouped(args.grouping) if args.grouping else images
    images = images if args.first is None else images.with_first(args.first)
    return images.with_subject(args.pictures_of or "").with_features(features)
