"""The licences of what a bundle holds: Python, the installed packages, and the system's libraries."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distributions
from pathlib import Path

_BUILD_TOOLS = {"altgraph", "ensemble-workbench", "pip"}
_LICENCE_NAME = re.compile(r"(^|/)(licen[cs]e|copying|notice)", re.IGNORECASE)
_COMMON = Path("/usr/share/common-licenses")
_GNU = Path(__file__).with_name("gnu")
_PREFACE = """\
Ensemble Workbench is under the MIT licence (LICENSE.txt). This bundle also holds the software below.

Qt and PySide6 are used unchanged under the GNU LGPL, version 3 (https://www.gnu.org/licenses/lgpl-3.0.txt).
They are shared libraries in the folder PySide6, which you may replace by your own build.
Their source is at https://download.qt.io/official_releases/.

The icons are Phosphor's (https://phosphoricons.com), copyright Phosphor Icons, under the MIT licence,
whose terms stand below under QtAwesome.

The example tables keep their creators' terms, which are stated in workbench/resources.
"""


def gather(binaries):
    """`binaries` are the paths from which the bundle's shared libraries were copied."""
    sections = [_python(), *_packages(), *_system_libraries(binaries)]
    # Debian's copyright files only point to the common licences. Qt's wheels carry no text at all,
    # and other systems have no such folder, so the GNU licences are kept beside this file.
    named = set(re.findall(rf"{_COMMON.as_posix()}/([\w.-]*\w)", "".join(text for _, text in sections)))
    common = {name: _COMMON / name for name in named if (_COMMON / name).is_file()}
    common |= {path.stem: path for path in _GNU.glob("*.txt")}
    sections += [(name, _read(path)) for name, path in sorted(common.items())]
    return _PREFACE + "".join(f"\n{'=' * 80}\n{title}\n{'=' * 80}\n{text}\n" for title, text in sections)


def _python():
    paths = (Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    text = next((_read(path) for path in paths if path.is_file()), "https://docs.python.org/3/license.html")
    return f"Python {sys.version.split()[0]}", text


def _packages():
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        if package.name in _BUILD_TOOLS:
            continue
        files = [file for file in package.files if _LICENCE_NAME.search(file.as_posix())]
        texts = [_read(file.locate()) for file in files if file.suffix not in (".py", ".pyc")]
        facts = [
            f"{key}: {value}"
            for key, value in package.metadata.items()
            if key in ("License", "License-Expression", "Author") or value.startswith("License ::")
        ]
        yield f"{package.name} {package.version}", "\n".join(texts or facts)


def _system_libraries(binaries):
    """Only on Debian and its kin, whose packages say where each library came from."""
    patterns = [f"*/{Path(path).name}" for path in binaries if path.startswith(("/lib", "/usr/lib"))]
    if not patterns or not shutil.which("dpkg"):
        return
    owners = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True).stdout
    for name in sorted({line.split(":")[0] for line in owners.splitlines()}):
        if (path := Path("/usr/share/doc", name, "copyright")).is_file():
            yield name, _read(path)


def _read(path):
    return Path(path).read_text("utf-8", errors="replace")
