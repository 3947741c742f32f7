"""From a picture of any depth to 8 bits."""

import re
import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.arrays import Array

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

# Cameras put 8, 10, 12 or 14 bits in 16-bit files, and do not say so. White is therefore read off the
# brightest sample, along a curve without steps, so that like pictures come out alike.
_PEAKS = (256, 1024, 1536, 4096, 16384, 24576, 65536)
_WHITES = (256, 1024, 4096, 4096, 16384, 65536, 65536)
_FLOAT_PEAKS, _FLOAT_WHITES = (1, 64, 96), (1, 64, 256)  # floats mostly run from 0 to 1
_BITS_PER_SAMPLE = 258  # a TIFF tag
_DEEP_COLOUR = re.compile(r"(RGB[AX]?;16)([BLN])")


def eight_bit(samples: Array, white: float = 0) -> Array:
    """`white` is the end of the samples' range, where that is known."""
    values = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0).clip(0)
    peak = float(values.max())
    if samples.dtype.kind == "f" and peak < _FLOAT_PEAKS[-1]:
        values *= 255 / np.interp(peak, _FLOAT_PEAKS, _FLOAT_WHITES)
        return np.asarray(values.round().astype(np.uint8))
    # A dark picture that was widened from 8 bits gives itself away by its coarse levels.
    widened = (256 * step for step in (257, 256, 16) if peak < 256 * step and not (values % step).any())
    white = white or next(widened, max(peak + 1, np.interp(peak + 1, _PEAKS, _WHITES)))
    return np.asarray((values / np.float32(white / 256)).clip(0, 255).astype(np.uint8))


def stated_white(image: "ImageFile") -> int:
    """Of a grey picture that is not yet loaded; 0 unless its file states a depth under 16 bits."""
    if image.format == "PPM" and image.tile[0].codec_name != "raw":
        return 2**16  # Pillow widens it
    return 2**12 if getattr(image, "tag_v2", {}).get(_BITS_PER_SAMPLE) == (12,) else 0


def has_deep_colour(image: "ImageFile") -> bool:
    return image.mode in ("RGB", "RGBA") and any(map(_is_deep, image.tile))


def select_byte(image: "ImageFile", high: bool) -> None:
    """Make a 16-bit colour picture, not yet loaded, load one byte of each sample.

    Pillow keeps only the high one. Told that the byte order is the opposite, it keeps the low one.
    """
    tiles = []
    for tile in image.tile:
        if tile.codec_name == "ppm":
            tile = tile._replace(codec_name="raw", args="RGB;16B")
        mode, *rest = _arguments(tile)
        if not high and (parts := _DEEP_COLOUR.fullmatch(mode)):
            order = sys.byteorder[0].upper() if parts[2] == "N" else parts[2]
            mode = parts[1] + ("L" if order == "B" else "B")
        tiles.append(tile._replace(args=(mode, *rest) if rest else mode))
    image.tile = tiles


def _arguments(tile: Any) -> tuple[Any, ...]:
    return tile.args if isinstance(tile.args, tuple) else (tile.args,)


def _is_deep(tile: Any) -> bool:
    if tile.codec_name == "ppm":
        return bool(_arguments(tile)[-1] == 65535)
    return bool(_DEEP_COLOUR.fullmatch(str(_arguments(tile)[0])))
