"""What the window does, as functions: read data, train a run, repeat a stored one, and save its model."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from workbench.atomic import PathLike
from workbench.data.opening import Request, open_data
from workbench.errors import DataError, Option, SettingError, worded
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.methods.registry import find_method
from workbench.model.multi_target import AnyModel
from workbench.model.schema import Kind, Label
from workbench.params import Value
from workbench.pictures.image_set import ImageSet
from workbench.project.control import Control
from workbench.project.deciding import ask
from workbench.project.more import longer
from workbench.project.multi_target import AnyRun, StopAfter, again, planned, train_all
from workbench.project.project import obstacle, unnamed_method
from workbench.saving import write_model
from workbench.source import Source
from workbench.storage.repeat import stored_run
from workbench.tables.reading.options import ReadOptions
from workbench.tables.roles import Role


def _keyword(option: Option) -> str:
    name = "roles" if option.name in ("input", "ignore") else option.name
    return f"{name}={'...' if option.value == '' else repr(option.value)}"


@contextmanager
def _naming_keywords() -> Iterator[None]:
    """An error names its options as the keywords of `read`."""
    try:
        yield
    except DataError as error:
        error.args = (worded(str(error), _keyword),)
        raise


@_naming_keywords()
def read(
    *paths: PathLike,
    target: str | int | Iterable[str | int] = "",
    hard: str | int = "",
    group: str | int = "",
    time: str | int = "",
    roles: Mapping[str, Role] | None = None,
    kinds: Mapping[str, Kind] | None = None,
    test: PathLike | None = None,
    hard_file: PathLike | None = None,
    level_files: Sequence[PathLike] = (),
    noise: str | float = "",
    **options: Value,
) -> Source:
    """Table files, stacked, or an example. Columns go by name or by number from 1; the rest is guessed.

    `target` may list several columns. `group` and `time` also take "none".
    `hard` may go on with labels by rising fidelity, as in "source=mesh,rig,field". The last is the hard one.
    `noise` is a column, or one standard deviation for all hard samples.
    `options` say how to read: sheet, encoding, separator, decimal, header, skip, missing and so on.
    """
    targets = target if isinstance(target, Iterable) and not isinstance(target, str) else [target]
    request = Request(
        tuple(map(str, paths)),
        ReadOptions().changed(options),
        target=[str(each) for each in targets if each != ""],
        hard=str(hard),
        noise=str(noise),
        group=str(group),
        time=str(time),
        roles={str(column): role for column, role in (roles or {}).items()},
        kinds={str(column): kind for column, kind in (kinds or {}).items()},
        test=str(test) if test else None,
        hard_file=str(hard_file) if hard_file else None,
        level_files=[str(level_files)]
        if isinstance(level_files, str | os.PathLike)
        else [*map(str, level_files)],
    )
    return open_data(request)


def read_pictures(
    folder: PathLike,
    *,
    grouping: str = "",
    first: int | None = None,
    test: PathLike | None = None,
    pictures_of: str = "",
    preset: str = "default",
    **features: Value,
) -> ImageSet:
    """A folder of pictures. `preset` and `features` say how they are described.

    `test` is a folder of pictures to hold out. `pictures_of` is "people" or "classes", in place of the guess.
    """
    if first is not None and test:
        raise SettingError("first and test each say which pictures to hold out. Give one of them.")
    images = read(folder, test=test)
    if not isinstance(images, ImageSet):
        raise DataError(f"{folder} is a table, not a folder of pictures.")
    images = images.regrouped(grouping) if grouping else images
    images = images if first is None else images.with_first(first)
    return images.with_subject(pictures_of).with_features(images.features.preset(preset).changed(features))


@_naming_keywords()
def train(
    data: Source,
    method: str = "",
    *,
    preset: str = "default",
    settings: Mapping[str, Value] | None = None,
    seed: int = 0,
    stop_after: StopAfter = 0,
    threshold: Mapping[Label, float] | None = None,
    miss_cost: Mapping[Label, float] | None = None,
    **split: Value,
) -> AnyRun:
    """Hold rows out, train, score and refit. `split` takes `holdout`, a share, `split_seed` and `refit`.

    Of two classes, `threshold={"yes": 0.2}` gives "yes" from that probability up. `miss_cost={"yes": 10}`
    chooses the threshold on out-of-fold predictions, where missing a "yes" costs 10 false alarms.
    """
    chosen = find_method(method) if method else unnamed_method(data, preset, settings or {})
    if reason := obstacle(chosen, data):
        raise DataError(reason)
    recipe = Recipe(chosen, chosen.settings.preset(preset).changed(settings or {}), seed)
    run = planned(data, recipe, Holdout().changed(split), stop=stop_after)
    if not all(isinstance(given, Mapping | None) for given in (threshold, miss_cost)):
        raise SettingError("threshold and miss_cost name the class to look for, as in {'yes': 0.2}.")
    ask(run.parts, (threshold or {}).items(), (miss_cost or {}).items())
    return _trained(run)


def repeat(project: PathLike, number: int) -> AnyRun:
    """Train run `number` of a project file again, from the data, settings and seed stored with it."""
    return _trained(again(stored_run(project, number), number))


def train_more(
    run: AnyRun | PathLike, number: int | None = None, *, generations: int | None = None
) -> AnyRun:
    """A new run that goes on from `run`, or from run `number` of a project file, on the same split.

    Without `generations`, the number to add, it goes as far as Train more does in the window.
    """
    if isinstance(run, AnyRun) and number is None:
        return _trained(longer(run, run.number + 1, generations))
    if isinstance(run, AnyRun) or number is None:
        raise SettingError("Give a run, or a project and its run's number; then generations=N, if you like.")
    return _trained(longer(stored_run(run, number), number, generations))


def save(model: AnyModel, path: PathLike) -> None:
    """The ending chooses the format: .ewm or none for a model file, or .xlsx, .py, .c or .onnx."""
    if note := write_model(model, path):
        warnings.warn(note, stacklevel=2)


def _trained(run: AnyRun) -> AnyRun:
    train_all(run, Control())
    return run
