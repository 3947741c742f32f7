"""Where the bundled files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel has these folders inside the package; a checkout has them beside the package.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
MANUAL = RESOURCES.parent / "docs"
