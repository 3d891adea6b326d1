"""Writes an LSTM predictor as an ONNX graph, which takes raw values and encodes them itself."""

from pathlib import Path
from typing import Any

import numpy as np

from ...runtimes.arrays import Arrays
from ...runtimes.extras import require_extra
from ...runtimes.prediction import Predictor
from ...runtimes.prediction.features import EVENT_NUMBERS
from ...runtimes.writing import write_json
from ..blocks.predictor import require_lstm

_OPSET, _IR_VERSION = 17, 8
# ONNX orders the gates input, output, forget, cell. PyTorch has input, forget, cell, output.
_GATES = [0, 3, 1, 2]


def write_onnx(result: Predictor, name: str, folder: Path) -> None:
    require_lstm(result.model.settings.options)
    require_extra("onnx", "neural", "`onnx` as a target")
    arrays, vocabulary = result.model.parts["lstm"], result.model.settings.vocabulary
    categories = zip(vocabulary.categories, arrays["sizes"], strict=True)
    description = {
        "activities": vocabulary.activities,
        "numbers": [*EVENT_NUMBERS, *(each.name for each in vocabulary.numbers)],
        "categories": [{"name": each.name, "values": each.values[:size]} for each, size in categories],
    }
    write_json(folder / "inputs.json", description)
    (folder / "model.onnx").write_bytes(_model(arrays, name).SerializeToString())


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, output: str | None = None, **attributes: Any) -> str:
        """Adds a node and gives its output's name. An input is such a name, or a constant."""
        from onnx import helper, numpy_helper

        names: list[str] = []
        for each in inputs:
            if not isinstance(each, str):
                self.constants.append(numpy_helper.from_array(np.asarray(each), f"c{len(self.constants)}"))
            names.append(each if isinstance(each, str) else self.constants[-1].name)
        output = output or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output


def _model(arrays: Arrays, name: str) -> Any:
    from onnx import TensorProto, helper

    graph = _Graph()
    # ONNX's LSTM takes the events first, and then the cases.
    shared = _layer(graph, arrays, "shared", graph("Transpose", _encoded(graph, arrays), perm=[1, 0, 2]))
    graph("Softmax", _head(graph, arrays, "next", _layer(graph, arrays, "activity", shared)), output="next")
    wait = graph("Relu", _head(graph, arrays, "wait", _layer(graph, arrays, "time", shared)))
    graph("Mul", graph("Squeeze", wait, [2]), arrays["time_unit"], output="days_until_next")

    def tensor(name: str, kind: int, *columns: int) -> Any:
        return helper.make_tensor_value_info(name, kind, ["cases", "events", *columns])

    inputs = [
        tensor("activities", TensorProto.INT64),
        tensor("numbers", TensorProto.FLOAT, len(arrays["medians"])),
    ]
    if len(arrays["sizes"]):
        inputs.append(tensor("categories", TensorProto.INT64, len(arrays["sizes"])))
    outputs = [
        tensor("next", TensorProto.FLOAT, len(arrays["next.bias"])),
        tensor("days_until_next", TensorProto.FLOAT),
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, name, inputs, outputs, graph.constants),
        producer_name="caseloom",
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )


def _encoded(graph: _Graph, arrays: Arrays) -> str:
    """As `event_inputs` does it."""
    from onnx import TensorProto

    def flags(truths: str) -> str:
        return graph("Cast", truths, to=TensorProto.FLOAT)

    parts = [
        flags(graph("Equal", graph("Unsqueeze", "activities", [2]), np.arange(len(arrays["next.bias"]) - 1)))
    ]
    missing = graph("IsNaN", "numbers")
    if len(arrays["sources"]):
        values = graph(
            "Gather", graph("Where", missing, arrays["medians"], "numbers"), arrays["sources"], axis=2
        )
        ramps = graph("Div", graph("Sub", values, arrays["lows"]), arrays["widths"])
        parts.append(graph("Clip", ramps, np.float32(0), np.float32(1)))
    if len(arrays["gappy"]):
        parts.append(graph("Gather", flags(missing), arrays["gappy"], axis=2))
    if len(sizes := arrays["sizes"]):
        codes = graph("Gather", "categories", np.repeat(np.arange(len(sizes)), sizes), axis=2)
        parts.append(flags(graph("Equal", codes, np.concatenate([np.arange(int(size)) for size in sizes]))))
    return graph("Concat", *parts, axis=2)


def _layer(graph: _Graph, arrays: Arrays, name: str, inputs: str) -> str:
    def reordered(kind: str) -> np.ndarray:
        gates = np.split(arrays[f"{name}.{kind}_l0"], len(_GATES))
        return np.concatenate([gates[number] for number in _GATES])[None]

    weights = (
        reordered("weight_ih"),
        reordered("weight_hh"),
        np.hstack([reordered("bias_ih"), reordered("bias_hh")]),
    )
    return graph("Squeeze", graph("LSTM", inputs, *weights, hidden_size=weights[1].shape[2]), [1])


def _head(graph: _Graph, arrays: Arrays, name: str, inputs: str) -> str:
    product = graph("MatMul", graph("Transpose", inputs, perm=[1, 0, 2]), arrays[f"{name}.weight"].T)
    return graph("Add", product, arrays[f"{name}.bias"])
