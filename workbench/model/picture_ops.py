"""Fitted steps on pictures. A row starts with a picture's pixels, and features are appended after them.

`PIXEL_OPS` come first in a model. The Python export copies their source, so each may use only `np`, its own
arguments and `matching_ops.CALLED`, and ONNX has an emitter for each. The others are traced, as on tables.
"""

import numpy as np

from workbench.arrays import Array


def compress_light(x: Array, pixels: int, colours: int) -> Array:
    """Replace the picture by the square root of its grey, so that an edge counts in shade as in light."""
    grey = sum(x[:, colour : pixels * colours : colours] / (255 * colours) for colour in range(colours))
    return np.hstack([np.sqrt(grey), x[:, pixels * colours :]])


def append_summary(
    x: Array,
    kernel: Array,
    first: Array,
    places: Array,
    heads: int,
    attend: Array,
    merge: Array,
    widen: Array,
    narrow: Array,
    final: Array,
) -> Array:
    """Add a vision transformer's summary of a colour picture.

    `kernel` is [side, side, 3, width] and `places` [rows, columns, width]. The four stacks of layers have
    each bias as their last row. The summary is the first token and the mean of the others.
    """

    def norm(z: Array) -> Array:
        z = z - z.mean(axis=2, keepdims=True)
        return np.asarray(z / np.sqrt(np.square(z).mean(axis=2, keepdims=True) + 1e-6))

    def linear(z: Array, matrix: Array) -> Array:
        return np.asarray(z @ matrix[:-1] + matrix[-1])

    side, (rows, columns, width) = len(kernel), places.shape
    n, count = len(x), rows * columns
    patches = x.astype(np.float32).reshape(n, rows, side, columns, side * 3).swapaxes(2, 3)
    z = patches.reshape(n, count, side * side * 3) @ kernel.reshape(-1, width) + places.reshape(-1, width)
    z = np.concatenate([np.broadcast_to(first, (n, 1, width)), z], axis=1)
    for layer in range(len(attend)):
        parts = linear(norm(z), attend[layer]).reshape(n, count + 1, 3, heads, width // heads)
        query, key, value = parts.transpose(2, 0, 3, 1, 4)
        shares = query * (width // heads) ** -0.5 @ key.swapaxes(2, 3)
        shares = np.exp(np.maximum(shares - shares.max(axis=3, keepdims=True), -60))  # no slow underflow
        mixed = shares @ value / shares.sum(axis=3, keepdims=True)
        z += linear(mixed.swapaxes(1, 2).reshape(z.shape), merge[layer])
        wide = linear(norm(z), widen[layer])
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.79788456 + 0.03567741 * wide * wide))  # GELU
        z += linear(wide, narrow[layer])
    z = norm(z) * final[0] + final[1]
    return np.hstack([x, z[:, 0], z[:, 1:].mean(axis=1)], dtype=np.float64)


def append_colours(x: Array, down: Array, across: Array, colours: int, levels: Array, cells: Array) -> Array:
    """Add a histogram of the colours, then each cell's mean colour and mean chromaticity.

    They are of the picture as `down` and `across` shrink it. `levels` are evenly spaced from 0 to 1.
    """
    n, height, width = len(x), down.shape[1], across.shape[1]
    planes = x[:, : height * width * colours].reshape(n, height, width, colours).transpose(0, 3, 1, 2) / 255
    planes = (down @ planes @ across.T).reshape(n, colours, len(down) * len(across)).repeat(3 // colours, 1)
    shares = np.maximum(0, 1 - np.abs(planes[:, :, None] - levels[:, None]) * (len(levels) - 1))
    pairs = (shares[:, 0, :, None] * shares[:, 1, None]).reshape(n, len(levels) ** 2, planes.shape[2])
    histogram = np.sqrt(pairs @ shares[:, 2].swapaxes(1, 2) / planes.shape[2] + 1e-4)
    chromaticity = (planes + 0.03) / (planes.mean(axis=1, keepdims=True) + 0.03)
    parts = histogram, planes @ cells, chromaticity @ cells
    return np.hstack([x, *(part.reshape(n, part.shape[1] * part.shape[2]) for part in parts)])


def append_hog(x: Array, down: Array, across: Array, **hog: Array) -> Array:
    """Add histograms of oriented gradients, of the picture as `down` @ picture @ `across`.T shrinks it."""
    n, height, width = len(x), down.shape[1], across.shape[1]
    picture = down @ x[:, : height * width].reshape(n, height, width) @ across.T
    return np.hstack([x, gradient_histograms(picture, **hog)])


def append_relief(x: Array, down: Array, across: Array, **hog: Array) -> Array:
    """As `append_hog`, of the difference of two smoothings, which keeps ridges and drops the shading."""
    n, height, width = len(x), down.shape[2], across.shape[2]
    both = down @ x[:, : height * width].reshape(n, 1, height, width) @ across.swapaxes(1, 2)
    return np.hstack([x, gradient_histograms(both[:, 0] - both[:, 1], **hog)])


def gradient_histograms(picture: Array, directions: Array, cells_down: Array, cells_across: Array) -> Array:
    """`directions` is [bins, 2]. `cells_down` and `cells_across` pool the gradients in overlapping cells."""
    dx, dy = picture[:, 1:-1, 2:] - picture[:, 1:-1, :-2], picture[:, 2:, 1:-1] - picture[:, :-2, 1:-1]
    # A slope votes for each direction with its length times cos⁸ of the angle between them.
    scale = (dx * dx + dy * dy + 1e-12) ** (-7 / 16)
    dx, dy, histograms = dx * scale, dy * scale, []
    for cos, sin in directions:  # one at a time, so that the votes stay in the processor's cache
        votes = np.maximum(cos * dx + sin * dy, 1e-3)  # smaller ones would underflow, which is slow
        for _ in range(3):
            votes *= votes
        histograms.append(cells_down @ votes @ cells_across.T)
    cells = np.stack(histograms, axis=1)
    energy = cells.sum(axis=1, keepdims=True)
    cells /= energy + energy.mean(axis=(2, 3), keepdims=True) + 1e-9
    cells = np.sqrt(cells / (cells.sum(axis=(1, 2, 3), keepdims=True) + 1e-6))
    return np.asarray(cells.reshape(len(cells), np.prod(cells.shape[1:])))


def shrink(x: Array, down: Array, across: Array) -> Array:
    """Replace the picture by a smaller one of mean brightness 1."""
    n, height, width = len(x), down.shape[1], across.shape[1]
    small = down @ x[:, : height * width].reshape(n, height, width) @ across.T
    small = small.reshape(n, len(down) * len(across))
    return np.hstack([small / (small.mean(axis=1, keepdims=True) + 1e-6), x[:, height * width :]])


def decompose(x: Array, real: Array, imaginary: Array, unmixing: Array) -> Array:
    """Replace the picture by its Zernike magnitudes and its coefficients in the NMF basis."""
    picture, rest = x[:, : len(real)], x[:, len(real) :]
    return np.hstack([np.hypot(picture @ real, picture @ imaginary), picture @ unmixing, rest])


def append_likeness(
    x: Array, centre: Array, whitening: Array, people: Array, reach: float, floor: float
) -> Array:
    """In files of versions 1 and 2, add how far the cosine with each person's mean passes `floor`.

    The floor rises for a picture that lies further than `reach` from the centre: it is of another kind.
    """
    white = (x - centre) @ whitening
    squared = np.square(white).sum(axis=1, keepdims=True) + 1e-12
    return np.hstack([x, white @ people / np.sqrt(squared) - floor * np.maximum(1, squared / reach**2)])


def sharpen(x: Array, people: int, sharpness: float, matchers: int = 1) -> Array:
    """Keep a softmax of the matchers' mean similarities, scaled to a mean square of about 1."""
    similarity = x[:, -people * matchers :].reshape(len(x), matchers, people).sum(axis=1) / matchers
    shares = np.exp(sharpness * (similarity - similarity.max(axis=1, keepdims=True)))
    return shares * people**0.5 / shares.sum(axis=1, keepdims=True)


PIXEL_OPS = (append_summary, append_colours, compress_light, append_hog, append_relief, shrink, decompose)
OPS = (*PIXEL_OPS, append_likeness, sharpen)
