import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
pytest_plugins = [
    f"tests.fixtures.{name}"
    for name in ("exploring", "models", "plug_ins", "predicting", "problems", "reading")
]


@pytest.fixture(autouse=True, scope="session")
def quick_method():
    """Tests that need only some model get `gasen` for a table, in a fifth of the time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("workbench.project.project.PRESELECTED", "gasen")
        yield


@pytest.fixture
def real_preselection(monkeypatch):
    from workbench.methods.registry import PRESELECTED

    monkeypatch.setattr("workbench.project.project.PRESELECTED", PRESELECTED)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Caches, recent files and recovery copies go to a scratch folder, never to the user's own."""
    home = tmp_path_factory.mktemp("home")
    for name in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
    return home
