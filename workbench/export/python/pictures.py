"""What the Python export of a picture model has beside its arithmetic: reading, resizing and a script."""

import inspect
import re

from workbench.model import resizing
from workbench.pictures import bit_depth, reading

USAGE = """\
`pixels` is a picture of any size or a list of them: an array [h, w] or [h, w, 3] of values from 0 to 255,
or, if Pillow is installed, a file's path. Run as a script, this prints CSV for the files that it is given."""
PEOPLE_USAGE = """
predict always names the likeliest person, even for a stranger, and the scores only rank the known people.
identify(pixels) also gives the similarity that decides, and whether it reaches THRESHOLD."""

_READER = '''\
DataError = ValueError


def _raw(pixels):
    return picture_rows(pixels, PICTURE, _read)


def _read(path):
    try:
        return read_picture(Path(path))
    except ImportError:
        raise ValueError("Reading a file needs Pillow: pip install pillow. Or give the pixels.") from None


def identify(pixels):
    """By name: each picture's prediction and score; for people, its similarity and whether it matches."""
    found = _outputs(_raw(pixels))
    table = {"prediction": np.array(CLASSES)[found["value"][:, 0].astype(int)]}
    table["score"] = found["probabilities"].max(axis=1)
    if THRESHOLD is not None:
        table.update(similarity=found["similarity"][:, 0], confident=found["confident"][:, 0] > 0)
    return table


def _main(names):
    import csv
    import sys

    if not names or names[0] in ("-h", "--help"):
        sys.exit(f"usage: python {sys.argv[0]} PICTURE_OR_FOLDER...")
    out, failed = csv.writer(sys.stdout, lineterminator="\\n"), False
    out.writerow(["file", "prediction", "score"] + ["match", "similarity"] * (THRESHOLD is not None))
    for name in map(Path, names):
        inside = (path for path in name.rglob("*") if path.is_file() and not path.name.startswith("."))
        for path in sorted(inside) if name.is_dir() else [name]:
            try:
                found = {key: values[0] for key, values in identify(path).items()}
            except ValueError as error:
                print(f"{path}: {error}", file=sys.stderr)
                failed = failed or path == name
                continue
            # An apostrophe keeps a spreadsheet from running a name as a formula.
            row = [re.sub(r"^(?=[=+@\\t\\r]|-\\D)", "'", str(text)) for text in (path, found["prediction"])]
            row.append(f"{found['score']:.6g}")
            if THRESHOLD is not None:
                row.append("confident" if found["confident"] else "no confident match")
                row.append(f"{found['similarity']:.6g}")
            out.writerow(row)
    sys.exit(2 * failed)
'''
SCRIPT = """

if __name__ == "__main__":
    import sys

    _main(sys.argv[1:])
"""


def reader() -> str:
    """The workbench's own modules, so that a file gives the same pixels in both."""
    sources = (inspect.getsource(module) for module in (resizing, bit_depth, reading))
    bare = (re.sub(r'\A""".*?"""\n|^from workbench[^\n]*\n', "", text, flags=re.M | re.S) for text in sources)
    # Older Pythons lack both of these. Annotations are never evaluated.
    return re.sub(r', TypeAlias|action="ignore"', "", "\n".join([_READER, *bare]))
