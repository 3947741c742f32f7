"""Copies of unsaved work, which outlive a crash.

Each window keeps one copy and holds a lock on it. The system frees a lock when its process dies, so a copy
whose lock can be taken has been abandoned, and that of another open window never looks so.
"""

import os
import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from platformdirs import user_state_path

from workbench.errors import FileError, explain
from workbench.progress import Progress, silent
from workbench.project.project import Project
from workbench.storage import container
from workbench.storage.project_file import project_content, project_from


def _folder() -> Path:
    return user_state_path("ensemble-workbench") / "recovery"


class Recovery:
    def __init__(self, path: Path | None = None) -> None:
        """Nothing is written before the first `keep`."""
        self.path = path or _folder() / f"{secrets.token_hex(8)}{container.PROJECT.suffix}"
        self._lock: Any = None

    @classmethod
    def abandoned(cls) -> Self | None:
        """Take over the newest copy that no open window owns."""
        copies = []
        for path in _folder().glob(f"*{container.PROJECT.suffix}"):
            with suppress(OSError):  # its window may have just removed it
                copies.append((path.stat().st_mtime, path))
        for _, path in sorted(copies, reverse=True):
            recovery = cls(path)
            with suppress(OSError):
                recovery._claim()
                if path.exists():
                    return recovery
                recovery.discard()
        return None

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime)

    def keep(self, project: Project) -> None:
        try:
            self._claim()
        except OSError as error:
            raise FileError(f"No recovery copy can be kept. {explain(error)}") from error
        source = {"path": project.path and str(project.path), "stamps": dict(project.stamps)}
        container.write(self.path, container.PROJECT, project_content(project) | source)

    def restore(self, progress: Progress = silent) -> Project:
        """The work, as unsaved changes to the file that it came from. The copy stays until `discard`."""

        def build(content: dict[str, Any]) -> Project:
            project = project_from(content, content["path"] and Path(content["path"]), progress)
            # Without a stamp, nothing shows that the file has not been saved since.
            unknown = {os.path.realpath(project.path): ""} if project.path else {}
            project.stamps = unknown | content.get("stamps", {})
            return project

        project = container.read(self.path, container.PROJECT, build)
        project.modified = True
        return project

    def discard(self) -> None:
        """For when the work is saved, or given up. `keep` may be called again later."""
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
            self.release()
            self.path.with_suffix(".lock").unlink()

    def release(self) -> None:
        """Leave the copy to be offered again."""
        if self._lock is not None:
            self._lock.release()
            self._lock = None

    def _claim(self) -> None:
        """Raises TimeoutError, an OSError, if another window has the lock."""
        from filelock import FileLock  # it imports asyncio, which would slow the launch

        if self._lock is None:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            lock = FileLock(self.path.with_suffix(".lock"), timeout=0, thread_local=False)
            lock.acquire()
            self._lock = lock
