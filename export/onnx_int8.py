"""Storing the encoder of an ONNX graph in 8 bits. It still computes in float."""

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

TABLES = ("word_embeddings.weight", "ngram_embeddings.weight")
LARGEST_STEP = 127

# The nodes that stand in for one node and its weight, and the arrays that they read.
Replacement = tuple[list[NodeProto], dict[str, np.ndarray]]


def store_in_bytes(model: ModelProto) -> None:
    """Replace the weights of the encoder's dense layers, and its word tables."""
    graph, nodes, added = model.graph, list[NodeProto](), dict[str, np.ndarray]()
    weights = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    for node in graph.node:
        replacement: Replacement = ([node], {})
        if node.op_type == "MatMul" and "/encoder/" in node.name and node.input[1] in weights:
            replacement = _layer(node, numpy_helper.to_array(weights[node.input[1]]))
        elif node.op_type == "Gather" and node.input[0].endswith(TABLES):
            replacement = _table(node, numpy_helper.to_array(weights[node.input[0]]))
        nodes += replacement[0]
        added |= replacement[1]
    graph.ClearField("node")
    graph.node.extend(nodes)
    for name in weights.keys() - {name for node in nodes for name in node.input}:
        graph.initializer.remove(weights[name])
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in added.items())


def _rounded(name: str, weight: np.ndarray, axis: int) -> dict[str, np.ndarray]:
    """Whole numbers that fit a byte, and the scale of each line of them along `axis`."""
    scales = np.abs(weight).max(axis, keepdims=True).clip(min=1e-12) / LARGEST_STEP
    return {f"{name}.int8": np.rint(weight / scales).astype(np.int8), f"{name}.scales": scales}


def _scaled(steps: str, scales: str, result: str) -> list[NodeProto]:
    return [
        helper.make_node("Cast", [steps], [f"{result}.steps"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{result}.steps", scales], [result]),
    ]


def _layer(node: NodeProto, weight: np.ndarray) -> Replacement:
    """The runtime turns the weight back into floats once, when it opens the graph."""
    (states, name), (product,) = node.input, node.output
    steps, scales = arrays = _rounded(name, weight, axis=0)
    restored = f"{product}.weight"
    return [*_scaled(steps, scales, restored), helper.make_node("MatMul", [states, restored], [product])], arrays


def _table(node: NodeProto, weight: np.ndarray) -> Replacement:
    """Only the rows that are looked up become floats."""
    (name, ids), (rows,) = node.input, node.output
    steps, scales = arrays = _rounded(name, weight, axis=1)
    look_ups = [
        helper.make_node("Gather", [steps, ids], [f"{rows}.int8"]),
        helper.make_node("Gather", [scales, ids], [f"{rows}.scales"]),
    ]
    return [*look_ups, *_scaled(f"{rows}.int8", f"{rows}.scales", rows)], arrays
