"""The basis images that training would find, and pictures put together from them."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.model.steps import Step, apply_steps
from workbench.pictures.features.description import SMALL_SIDE, fit_parts
from workbench.pictures.image_set import ImageSet
from workbench.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Basis:
    images: ImageSet
    shrinking: tuple[Step, ...]
    unmixing: Array  # [pixels, basis images]
    mixing: Array  # [basis images, pixels]
    moments: int
    trained_on: int

    @property
    def parts(self) -> Array:
        """[basis images, side, side]."""
        return self.mixing.reshape(-1, SMALL_SIDE, SMALL_SIDE)

    def reconstruct(self, row: int) -> tuple[Array, Array]:
        """That picture as the factorisation sees it, and as its coefficients give it back."""
        seen = apply_steps(self.shrinking, self.images.matrix(self.images.shape, [row]))
        rebuilt = seen @ self.unmixing @ self.mixing
        return seen.reshape(SMALL_SIDE, SMALL_SIDE), rebuilt.reshape(SMALL_SIDE, SMALL_SIDE)


def find_basis(images: ImageSet, rows: Array, seed: int, progress: Progress = silent) -> Basis:
    """From the training `rows`."""
    samples = images.samples(images.schema(rows), rows)
    rng = np.random.default_rng(seed)
    greying, (shrinking, parts) = fit_parts(samples, images.features, rng, progress)
    unmixing, moments = np.asarray(parts.args["unmixing"]), np.shape(parts.args["real"])[1]
    return Basis(
        images, (*greying, shrinking), unmixing, np.linalg.pinv(unmixing, rtol=1e-6), moments, len(rows)
    )
