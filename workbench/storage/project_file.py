"""The project file (.ewp): data, settings, runs with their curves and models, and comparisons."""

import os
from pathlib import Path
from typing import Any, TypeVar, get_args

import numpy as np

from workbench.atomic import PathLike
from workbench.errors import FileError, SettingError
from workbench.evaluation.assessment import Assessment
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.decisions import Decision, Sweep
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout, Split
from workbench.methods.plug_ins import StoredSettings, stand_in
from workbench.methods.registry import BASELINES, METHODS, method_for
from workbench.params import Settings
from workbench.progress import Progress, silent
from workbench.project.deciding import NOT_KEPT
from workbench.project.multi_target import AnyRun, assembled
from workbench.project.project import Project
from workbench.project.run import Run, Status
from workbench.source import Source
from workbench.storage import container
from workbench.storage.model_file import model_content, model_from, whole_content, whole_from
from workbench.storage.sources import source_content, sources_from

S = TypeVar("S", bound=Settings)


class ChangedElsewhere(FileError):
    """Saving would erase what another window or program has saved."""


def save_project(project: Project, path: PathLike) -> None:
    """A run in progress is saved as if it had been stopped now. Of `project`, only the stamps change."""
    real = os.path.realpath(path)

    def check_unchanged() -> None:
        seen = project.stamps.get(real)
        if seen is not None and Path(real).exists() and container.stamp_of(real) != seen:
            raise ChangedElsewhere(
                f"{Path(path).name} has been changed by another window or program, "
                "and saving over it would erase that work."
            )

    check_unchanged()  # once now, so that a large project is not written in vain
    project.stamps[real] = container.write(path, container.PROJECT, project_content(project), check_unchanged)


def load_project(path: PathLike, progress: Progress = silent) -> Project:
    where = Path(path).absolute()
    stamp = container.stamp_of(path)  # before reading: a save in between must not count as seen
    project = container.read(path, container.PROJECT, lambda content: project_from(content, where, progress))
    project.stamps[os.path.realpath(path)] = stamp
    return project


def project_content(project: Project) -> dict[str, Any]:
    """Each version of the data is stored once, and so is a table that several versions share."""
    runs, current, selected = list(project.runs), project.data, project.selected_whole
    sources = [data for data in dict.fromkeys([current, *(run.data for run in runs)]) if data is not None]
    tables: list[Any] = []
    return {
        "sources": [source_content(data, tables) for data in sources],
        "tables": tables,
        "data": None if current is None else sources.index(current),
        "recipe": _recipe_content(project.recipe),
        "holdout": _settings_content(project.holdout),
        "runs": [_whole_content(run) | {"data": sources.index(run.data)} for run in runs],
        "selected": runs.index(selected) if selected in runs else None,
        "shown": project.shown * (selected is not None),
        "comparisons": [comparison.as_json() for comparison in list(project.comparisons)],
        "opened_model": project.opened_model and whole_content(project.opened_model),
    }


def project_from(content: dict[str, Any], path: Path | None, progress: Progress) -> Project:
    sources = sources_from(content, path, progress)
    try:
        runs = [_whole_from(item, sources[item["data"]], progress) for item in content["runs"]]
        selected = content["selected"]
        return Project(
            data=None if content["data"] is None else sources[content["data"]],
            recipe=_recipe_from(content["recipe"]),
            holdout=_settings_from(Holdout, content["holdout"]),
            runs=runs,
            selected=None if selected is None else runs[selected].parts[content.get("shown", 0)],
            comparisons=list(map(Comparison.from_json, content["comparisons"])),
            opened_model=None if content["opened_model"] is None else whole_from(content["opened_model"]),
            path=path,
        )
    except SettingError as error:
        raise FileError(f"It is damaged or from a newer release. {error}") from error


def _whole_content(run: AnyRun) -> dict[str, Any]:
    parts = list(map(_run_content, run.parts))
    return {"parts": parts} if len(parts) > 1 else parts[0]


def _whole_from(content: dict[str, Any], data: Source, progress: Progress) -> AnyRun:
    parts = zip(content.get("parts", [content]), data.parts, strict=True)
    return assembled(data, [_run_from(item, part, progress) for item, part in parts])


def _run_content(run: Run) -> dict[str, Any]:
    # Training may go on meanwhile: read in this order, the records include the model's generation.
    status, model, detail, kept = run.status, run.scored_model, run.detail, run.kept
    own, sweep = run.own_score, run.out_of_fold
    if status == "running":
        status = "finished" if run.refit_began else "stopped"
    return {
        "number": run.number,
        "name": run.name,
        "recipe": _recipe_content(run.recipe),
        "holdout": _settings_content(run.holdout),
        "stop_after": run.stop_after,
        "status": status,
        "message": run.message,
        "left_out": run.left_out,
        "train": run.split.train,
        "test": run.split.test,
        "records": [dict(record) for record in list(run.records)],
        "early_records": list(run.early_records),
        "total": run.total,
        "kept": kept,
        "model": model and model_content(model),
        "refitted_model": run.refitted_model and model_content(run.refitted_model),
        "detail": detail.pack() if detail is not None and run.recipe.method.saved_detail else None,
        "checkpoints": [
            {"fingerprint": key, "detail": None if each is detail else each.pack()}
            for key, each in run.checkpoints.items()
            if run.recipe.method.saved_detail
        ],
        "scores": run.scores,
        "assessment": run.assessment and run.assessment.as_json(),
        # The score's words are for wherever its method is not installed.
        "own_score": own
        and {"error": own.error, "brief": own.brief, "sentence": own.sentence} | own.as_json(),
        "decision": run.decision and dict(vars(run.decision)),
        "out_of_fold": sweep
        and {"probabilities": sweep.probabilities, "y": sweep.y, "positive": sweep.positive},
        "seconds": run.seconds,
    }


def _run_from(content: dict[str, Any], data: Source, progress: Progress) -> Run:
    progress()
    recipe = _recipe_from(content["recipe"])
    method = recipe.method if data.obstacle else recipe.method.on(data.target.task)  # pictures may have gone
    # Version 1 has other names for these two.
    detail, own = content.get("detail", content.get("prior")), content.get("own_score", content.get("honest"))
    sweep = content.get("out_of_fold")
    run = Run(
        data,
        recipe,
        _settings_from(Holdout, content["holdout"]),
        number=int(content["number"]),
        name=str(content.get("name", "")),
        stop_after=int(content["stop_after"]),
        status=content["status"],
        message=str(content["message"]),
        left_out=str(content.get("left_out", "")),
        split=Split(content["train"], content["test"]),
        records=list(map(_record_from, content["records"])),
        early_records=list(map(_figures_from, content.get("early_records", ()))),
        total=int(content["total"]),
        kept=int(content["kept"]),
        scored_model=None if content["model"] is None else model_from(content["model"]),
        refitted_model=model_from(content["refitted_model"]) if content.get("refitted_model") else None,
        assessment=Assessment.from_json(content["assessment"]) if content.get("assessment") else None,
        detail=method.saved_detail.unpack(detail) if method.saved_detail and detail is not None else None,
        scores={name: float(value) for name, value in content["scores"].items()},
        own_score=method.score.from_json(own) if method.score and own is not None else None,
        decision=Decision(**content["decision"]) if content.get("decision") else None,
        out_of_fold=(sweep and Sweep(**sweep)) if "out_of_fold" in content else NOT_KEPT,
        seconds=float(content["seconds"]),
        trained=True,
    )
    if kind := method.saved_detail:
        run.checkpoints = {
            str(each["fingerprint"]): run.detail if each["detail"] is None else kind.unpack(each["detail"])
            for each in content.get("checkpoints", ())
        }
    rows = np.concatenate([run.split.train, run.split.test])
    if rows.dtype.kind != "i" or rows.ndim != 1 or not np.all((rows >= 0) & (rows < len(data))):
        raise ValueError(f"the rows of run {run.number} are not in its data")
    if run.status not in set(get_args(Status)) - {"running"} or not 0 <= run.kept <= len(run.records):
        raise ValueError(f"run {run.number} is inconsistent")
    _ = run.summary  # fails on scores that cannot be shown
    return run


def _figures_from(content: dict[str, Any]) -> dict[str, Any]:
    return {name: float(value) for name, value in content.items() if name != "phase"}


def _record_from(content: dict[str, Any]) -> dict[str, Any]:
    return _figures_from(content) | {"generation": int(content["generation"]), "phase": str(content["phase"])}


def _recipe_content(recipe: Recipe) -> dict[str, Any]:
    return {"method": recipe.method.key, "settings": _settings_content(recipe.settings), "seed": recipe.seed}


def _recipe_from(content: dict[str, Any]) -> Recipe:
    key, stored, seed = content["method"], content["settings"], int(content["seed"])
    method = method_for(key)
    try:
        if not method.unavailable:
            return Recipe(method, _settings_from(method.settings, stored), seed)
    except SettingError as error:
        if key in METHODS | BASELINES:
            raise
        method = stand_in(key, f"These settings are from another release of the plug-in {key!r}. {error}")
    Settings.preset(stored["preset"])  # refuses a name that is no preset's
    return Recipe(method, StoredSettings(content=stored), seed)


def _settings_content(settings: Settings) -> dict[str, Any]:
    preset, changes = settings.departures()
    return {"preset": preset, "values": settings.values(), "changes": changes}


def _settings_from(kind: type[S], content: dict[str, Any]) -> S:
    """A setting that was added after the file was written takes its value in the file's preset."""
    return kind.preset(content["preset"]).changed(content["values"])
