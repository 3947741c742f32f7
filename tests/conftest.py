import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
pytest_plugins = [
    f"tests.fixtures.{name}" for name in ("models", "plug_ins", "predicting", "problems", "reading")
]


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Caches, recent files and recovery copies go to a scratch folder, never to the user's own."""
    home = tmp_path_factory.mktemp("home")
    for name in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
    return home
