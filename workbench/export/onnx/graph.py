"""A small builder of ONNX graphs."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from workbench.version import __version__

if TYPE_CHECKING:
    from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto

# onnxruntime lags behind the onnx package's defaults, so these are older ones.
_OPSETS = {"": 17, "ai.onnx.ml": 3}
_IR_VERSION = 8


class Graph:
    """`graph("Add", x, array)` adds a node and gives the name of its result.

    An operand that is a `str` names a value. Anything else becomes a constant: float64 if it holds floats.
    """

    def __init__(self, reserved: Iterable[str]) -> None:
        """No made-up name will be one of `reserved`, which are the names of the inputs."""
        import onnx  # slow, so it waits for the first export

        self._onnx = onnx
        self._names = set(reserved)
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []

    def __call__(self, op: str, *operands: Any, **attributes: Any) -> str:
        inputs = [item if isinstance(item, str) else self.constant(item) for item in operands]
        result = self._free(f"{op}_{len(self._nodes)}")
        self._add(op, inputs, result, **attributes)
        return result

    def cast(self, value: str, dtype: DTypeLike = np.float64) -> str:
        return self("Cast", value, to=self._type(dtype))

    def transpose(self, matrix: str) -> str:
        return self("Transpose", matrix, perm=[1, 0])

    def each(self, rows: str, dtype: DTypeLike, body: Callable[[str], str]) -> str:
        """What `body` makes of each of `rows` in turn, so that memory does not grow with their number."""
        outer, self._nodes, row = self._nodes, [], self._free("row")
        result, helper = body(row), self._onnx.helper
        ends = (
            [helper.make_tensor_value_info(n, self._type(t), None)]
            for n, t in ((row, dtype), (result, float))
        )
        inner, self._nodes = helper.make_graph(self._nodes, "each", *ends), outer
        return self("Scan", rows, body=inner, num_scan_inputs=1)

    def input(self, name: str, dtype: DTypeLike, *shape: int | str) -> str:
        """`shape` is that of one row."""
        self._inputs.append(self._declare(name, dtype, shape))
        return name

    def output(self, name: str, value: str, dtype: DTypeLike, *shape: int) -> str:
        """Gives the output's name, which is `name` unless an input has that."""
        name = self._free(name)
        self._add("Identity", [value], name)
        self._outputs.append(self._declare(name, dtype, shape))
        return name

    def finish(self, metadata: dict[str, str]) -> "ModelProto":
        helper = self._onnx.helper
        domains = sorted({node.domain for node in self._nodes})
        model: ModelProto = helper.make_model(
            helper.make_graph(self._nodes, "ensemble", self._inputs, self._outputs, self._constants),
            opset_imports=[helper.make_opsetid(domain, _OPSETS[domain]) for domain in domains],
            ir_version=_IR_VERSION,
            producer_name="Ensemble Workbench",
            producer_version=__version__,
        )
        helper.set_model_props(model, metadata)
        return model

    def _add(self, op: str, inputs: list[str], result: str, **attributes: Any) -> None:
        # Older runtimes name the nodes that they make after ours, and those clash if ours have no names.
        self._nodes.append(self._onnx.helper.make_node(op, inputs, [result], name=result, **attributes))

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        name = self._free(f"constant_{len(self._constants)}")
        stored = array.astype(object) if array.dtype.kind == "U" else array
        self._constants.append(self._onnx.numpy_helper.from_array(stored, name))
        # Weights stay small in the file, and the runtime widens them once, on loading.
        return self.cast(name) if array.dtype.kind == "f" and array.dtype != np.float64 else name

    def _declare(self, name: str, dtype: DTypeLike, shape: tuple[int | str, ...]) -> "ValueInfoProto":
        return self._onnx.helper.make_tensor_value_info(name, self._type(dtype), ["n", *shape])

    def _type(self, dtype: DTypeLike) -> int:
        return int(self._onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def _free(self, name: str) -> str:
        while name in self._names:
            name += "_"
        self._names.add(name)
        return name
