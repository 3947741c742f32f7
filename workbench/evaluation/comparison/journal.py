"""Finished folds on disk, so that an interrupted comparison resumes. It holds scores, and no rows."""

import hashlib
import importlib.metadata
import json
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.record import Outcome
from workbench.evaluation.splits import usable_rows
from workbench.progress import Progress
from workbench.source import Source

_KEPT_SECONDS = 30 * 24 * 3600
_BLOCK_NUMBERS = 5_000_000
_LAYERS = ("engine", "evaluation", "methods", "model", "pictures", "tables")


def code_stamp() -> str:
    """Changes with anything installed that could change a result."""
    if getattr(sys, "frozen", False):  # a bundle has no sources, and is replaced as a whole
        return _file_stamp(Path(sys.executable))
    digest, package = hashlib.sha256(), Path(__file__).parents[2]
    for layer in _LAYERS:
        for path in sorted((package / layer).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text("utf-8").encode())
    for library in ("numpy", "scipy", "scikit-learn"):
        digest.update(importlib.metadata.version(library).encode())
    return digest.hexdigest()


def data_stamp(data: Source, progress: Progress) -> str:
    """Changes with anything in the data that a fold can see."""
    rows = usable_rows(data)
    schema, digest = data.schema(rows), hashlib.sha256()
    for part in (data.outcomes, data.hard, data.levels, data.test, *data.relations.of(rows)):
        digest.update(b"none" if part is None else part.tobytes())
    digest.update(b"" if data.noise is None else data.noise.tobytes())
    size = 1 + _BLOCK_NUMBERS // schema.width
    for start in range(0, len(rows), size):
        progress()
        samples = data.samples(schema, rows[start : start + size])
        digest.update(np.ascontiguousarray(samples.x).data)
    features = data.features.values()
    weights = Path(str(features.get("pretrained", ""))).expanduser() / "model.safetensors"
    digest.update(repr((schema, features, weights.is_file() and _file_stamp(weights))).encode())
    return digest.hexdigest()


def _file_stamp(path: Path) -> str:
    return f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}"


def _folder() -> Path:
    return user_cache_path("ensemble-workbench") / "folds"


class Journal:
    """One contender's folds on one data set. The file's name is a hash of all that they depend on."""

    def __init__(self, stamps: str, contender: Contender, design: Design, curves: bool) -> None:
        # A repeat does not depend on how many follow it, so a longer comparison can take up a shorter one.
        splits = design.values() | {"repeats": 0}
        facts = stamps, contender.key, contender.settings, contender.features, splits, curves
        self._path = _folder() / f"{hashlib.sha256(repr(facts).encode()).hexdigest()}.jsonl"

    def read(self) -> dict[int, Outcome]:
        outcomes = {}
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a line that a crash cut short
                    slot, values = json.loads(line)
                    outcomes[slot] = Outcome(**values)
        return outcomes

    def add(self, slot: int, outcome: Outcome) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a") as file:
            file.write(f"\n{json.dumps([slot, asdict(outcome)])}")

    def discard(self, slots: int) -> None:
        """Remove the file, unless it has folds beyond the first `slots`, from a longer comparison."""
        if max(self.read(), default=0) < slots:
            with suppress(OSError):
                self._path.unlink()


def discard_abandoned() -> None:
    with suppress(OSError):
        for path in _folder().glob("*.jsonl"):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()
