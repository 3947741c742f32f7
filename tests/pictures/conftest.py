from dataclasses import replace

import pytest
from PIL import Image

from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.methods.gasen import METHOD
from workbench.pictures.folder import synthetic_ears
from workbench.pictures.settings import PictureSettings
from workbench.project.control import Control
from workbench.project.run import Run, train


@pytest.fixture(scope="session")
def ears():
    return synthetic_ears()


@pytest.fixture(scope="session")
def few(ears):
    """Six people, with few copies, to be quick."""
    return replace(ears, pictures=ears.pictures[:36], features=PictureSettings(copies=4))


@pytest.fixture(scope="session")
def run(few):
    run = Run(few, Recipe(METHOD, METHOD.settings()), Holdout(refit=False))
    train(run, Control())
    return run


@pytest.fixture
def save(tmp_path, ears):
    """Write pixels, or the first ear, under a name in the test's folder."""

    def write(name, pixels=None, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(ears.pictures[0].pixels if pixels is None else pixels).save(path, **options)
        return path

    return write
