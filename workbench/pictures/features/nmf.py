"""Non-negative matrix factorisation with a Fisher term."""

import numpy as np

from workbench.arrays import Array
from workbench.progress import Progress, silent

_ROUNDS = 200


def discriminant_basis(
    pictures: Array, y: Array, size: int, fisher: float, rng: np.random.Generator, progress: Progress = silent
) -> Array:
    """Non-negative basis images [size, pixels] of unit length, for non-negative `pictures` [n, pixels].

    The updates lower |pictures − H·basis|² + γ·(H's scatter within people) − δ·(that between them).
    """
    pictures = pictures.astype(np.float32)
    _, y, counts = np.unique(y, return_inverse=True, return_counts=True)
    averaging = ((y == np.arange(len(counts))[:, None]) / counts[:, None]).astype(np.float32)
    within, between = fisher, 0.1 * fisher / (1 + fisher)  # from δ = 1 on, the cost would have no minimum
    # The updates only multiply, so a start that is not nearly flat would stay speckled.
    basis = rng.uniform(0.9, 1, (size, pictures.shape[1])).astype(np.float32)
    h = rng.uniform(0.1, 1, (len(pictures), size)).astype(np.float32)
    for _ in range(_ROUNDS):
        progress()
        basis *= h.T @ pictures / (h.T @ h @ basis + 1e-9)
        basis += 1e-9  # a zero could never grow again, and numbers just above it are slow
        lengths = np.linalg.norm(basis, axis=1)
        basis /= lengths[:, None]
        h *= lengths
        pull = pictures @ basis.T + (within + between) * (averaging @ h)[y]
        h *= pull / (h @ (basis @ basis.T) + within * h + between * h.mean(axis=0) + 1e-9)
        h += 1e-9
    return basis
