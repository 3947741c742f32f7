"""One picture, from its file to the pixels that a model reads."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.model.resizing import MIN_SIDE, REDUCING_GAP, WORKING_SIDE
from workbench.pictures.bit_depth import eight_bit, has_deep_colour, select_byte, stated_white

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

Box: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom, as shares of the picture

WHOLE: Box = (0.0, 0.0, 1.0, 1.0)
SUFFIXES = (".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
MAX_PIXELS = 64_000_000
FORMAT_NAMES = "PGM, BMP, PNG, JPEG, TIFF, GIF or WebP"
_FORMATS = ("BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP")
_PHOTOMETRIC, _WHITE_IS_ZERO = 262, 0  # of TIFF


def is_picture(path: Path) -> bool:
    """By its content; or by its name, so that a damaged picture is reported as one."""
    from PIL import Image

    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        if not path.is_file():  # reading from a pipe would take bytes away from its real reader
            return False
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS):
            return True
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False


def read_picture(path: Path, crop: Box = WHOLE, side: int = WORKING_SIDE) -> Array:
    """Upright 8-bit pixels, [h, w] or [h, w, 3], at most `side` long. A `DataError` gives the bare reason."""
    from PIL import Image

    image = _decode(path)
    if crop != WHOLE:
        left, top, right, bottom = (round(edge) for edge in np.multiply(crop, image.size * 2))
        image = image.crop((left, top, right, bottom))
    if min(image.size) < MIN_SIDE:
        raise DataError(f"{image.width} × {image.height} pixels is under {MIN_SIDE} a side")
    if (scale := side / max(image.size)) < 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image = image.resize(size, Image.Resampling.BILINEAR, reducing_gap=REDUCING_GAP)
    return np.asarray(image)


def resized(pixels: Array, shape: tuple[int, ...]) -> Array:
    """Stretched to grey [h, w] or colour [h, w, 3]."""
    from PIL import Image

    image = Image.fromarray(pixels).convert("RGB" if len(shape) == 3 else "L")
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR))


def _decode(path: Path) -> "Image":
    from PIL import Image, TiffImagePlugin, UnidentifiedImageError

    # Pillow knows 16-bit WhiteIsZero in only one byte order, and ImageJ writes the other.
    TiffImagePlugin.OPEN_INFO.setdefault((b"MM", _WHITE_IS_ZERO, (1,), 1, (16,), ()), ("I;16B", "I;16B"))
    too_large = f"past the limit of {MAX_PIXELS // 10**6} million pixels"
    try:
        # Pillow warns of odd metadata, and of sizes that are refused below anyway.
        # It is given a stream: given a name, it maps the file, which garbles a TIFF that is to be turned.
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,
            Image.open(file, formats=_FORMATS) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise DataError(f"{image.width:,} × {image.height:,} is {too_large}")
            return _opaque(_deep_colour(file) if has_deep_colour(image) else _upright(image))
    except DataError:
        raise
    except Image.DecompressionBombError:
        raise DataError(too_large) from None
    except UnidentifiedImageError:
        raise DataError(f"not a {FORMAT_NAMES} picture") from None
    except (OSError, EOFError, SyntaxError, ValueError) as error:
        raise DataError(getattr(error, "strerror", None) or f"damaged or cut off ({error})") from error


def _upright(image: "ImageFile") -> "Image":
    """Also with 8 bits to a grey sample."""
    from PIL import Image, ImageOps

    if image.mode[0] not in "IF":
        return ImageOps.exif_transpose(image)
    # Pillow's own conversion would clip these at 255, and it inverts only 8 bits or fewer.
    white, inverted = stated_white(image), getattr(image, "tag_v2", {}).get(_PHOTOMETRIC) == _WHITE_IS_ZERO
    grey = eight_bit(np.asarray(ImageOps.exif_transpose(image)), white)
    return Image.fromarray(255 - grey if inverted else grey)


def _deep_colour(file: BinaryIO) -> "Image":
    from PIL import Image

    def load(high: bool) -> Array:
        with Image.open(file, formats=_FORMATS) as image:
            select_byte(image, high)
            return np.array(_upright(image))

    pixels = load(high=True)
    pixels[..., :3] = eight_bit(pixels[..., :3].astype(np.uint16) << 8 | load(high=False)[..., :3])
    return Image.fromarray(pixels)


def _opaque(image: "Image") -> "Image":
    from PIL import Image

    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
