"""Hold each export that `check_onnx.py` wrote to a folder against its model's answers.

It needs only NumPy and onnxruntime, so that it runs beside any release of those.
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime


def compare(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    with np.load(path.with_suffix(".npz")) as stored:
        feed = {item.name: stored[f"input {item.name}"] for item in session.get_inputs()}
        names = [key.removeprefix("output ") for key in stored if key.startswith("output ")]
        for name, given in zip(names, session.run(names, feed), strict=True):
            expected = stored[f"output {name}"]
            np.testing.assert_equal(given.shape, expected.shape, err_msg=name)
            if expected.dtype.kind == "f":
                np.testing.assert_allclose(given, expected, 1e-9, stored["tolerance"], equal_nan=False)
            else:
                np.testing.assert_equal(given.tolist(), expected.tolist(), err_msg=name)


def main(folder):
    paths, failures = sorted(Path(folder).glob("*.onnx")), 0
    for path in paths:
        try:
            compare(path)
        except Exception as error:  # onnxruntime's errors have no base class of their own
            failures += 1
            print(f"FAILED: {path.stem}: {error}")
    print(f"onnxruntime {onnxruntime.__version__}: {len(paths) - failures} of {len(paths)} exports agree")
    return 1 if failures or not paths else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
