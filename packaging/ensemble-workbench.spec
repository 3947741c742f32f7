# PyInstaller's recipe for Linux, Windows and macOS. build.py runs it where the workbench is installed.
import re
import runpy
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from workbench.bundled import MANUAL, RESOURCES
from workbench.version import __version__

NAME = "ensemble-workbench"
ICON = None if sys.platform == "linux" else str(RESOURCES / "icon.png")  # Linux takes the desktop entry's
# PyInstaller's hooks take whole packages. These parts are large, and nothing here loads them:
UNUSED = re.compile(
    r"arrow_(python_)?(flight|azure|gcs|s3)|^pyarrow/(include|src|tests)/"  # Arrow's network storage and headers
    r"|libarrow_python\w*\.so(\.\d+\.0\.0)?$"  # two further copies of what is loaded by its major version
    r"|Qt/translations/|(?i:eglfs)"  # the window is in English, and on a desktop
    r"|^qtawesome/fonts/(?!phosphor)"  # the other icon sets
    r"|libqgtk3|^lib(gtk|gdk|cairo|pango|atk|atspi|epoxy|pixman)"  # Qt's GTK theme, and all of GTK
)

analysis = Analysis(
    [str(Path(SPECPATH) / "launch.py")],
    # Subcommands and tabs are imported by name, and chardet's compiled parts hide their imports.
    hiddenimports=collect_submodules("workbench") + collect_submodules("chardet"),
    datas=[
        *((str(folder), f"workbench/{folder.name}") for folder in (RESOURCES, MANUAL)),
        *((str(MANUAL.parent / name), "workbench") for name in ("README.md", "CHANGELOG.md", "LICENSE")),
        *collect_data_files("chardet"),
        *collect_data_files("qtawesome"),
    ],
    # Of these unused modules, readline would also bring in the GPL.
    excludes=["readline", "tkinter", *(f"pyarrow._{part}" for part in ("flight", "azurefs", "gcsfs", "s3fs"))],
    # The Python export copies these modules' source.
    module_collection_mode={"workbench.model": "pyz+py", "workbench.pictures": "pyz+py"},
)
for entries in (analysis.binaries, analysis.datas):
    entries[:] = [entry for entry in entries if not UNUSED.search(Path(entry[0]).as_posix())]

notices = Path(workpath) / "THIRD-PARTY.txt"
gather = runpy.run_path(str(Path(SPECPATH) / "licences.py"))["gather"]
notices.write_text(gather([source for _, source, _ in analysis.binaries]), "utf-8")
analysis.datas.append((notices.name, str(notices), "DATA"))

archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON)


programs = [program(NAME, console=True)]
if sys.platform != "linux":  # there, a program that can print opens a terminal when it is double-clicked
    programs.append(program("Ensemble Workbench", console=False))
folder = COLLECT(*reversed(programs), analysis.binaries, analysis.datas, name=NAME)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Ensemble Workbench.app",
        icon=ICON,
        version=__version__,
        info_plist={"CFBundleExecutable": "Ensemble Workbench", "LSBackgroundOnly": False},
    )
