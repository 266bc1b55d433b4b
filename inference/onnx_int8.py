"""Storing the encoder of an ONNX graph in 8 bits. The branches are small, and stay in float."""

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

# A few of XLM-R's dimensions dwarf the rest, so one scale for a whole tensor rounds the others away. A scale for each
# block of a token's vector keeps them, and keeps a comment's score from depending on its batch.
BLOCK_SIZE = 32
INT8_ARITHMETIC = 4
Replacement = tuple[list[NodeProto], dict[str, np.ndarray]]


def quantise(model: ModelProto) -> None:
    """Replace the encoder's dense layers and its word tables."""
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    nodes, added = [], {}
    for node in graph.node:
        replacement: Replacement = ([node], {})
        if node.op_type == "MatMul" and "/encoder/" in node.name and node.input[1] in weights:
            replacement = _dense_layer(node, numpy_helper.to_array(weights[node.input[1]]))
        elif node.op_type == "Gather" and node.input[0].endswith(("word_embeddings.weight", "ngram_embeddings.weight")):
            replacement = _table(node, numpy_helper.to_array(weights[node.input[0]]))
        nodes += replacement[0]
        added |= replacement[1]

    graph.ClearField("node")
    graph.node.extend(nodes)
    for name in weights.keys() - {name for node in nodes for name in node.input}:
        graph.initializer.remove(weights[name])
    graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in added.items())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _round(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers from -127 to 127, and the scale of each run of them along the last axis."""
    scales = np.abs(values).max(-1, keepdims=True).clip(min=1e-12) / 127
    return np.rint(values / scales).astype(np.int8), scales


def _dense_layer(node: NodeProto, weight: np.ndarray) -> Replacement:
    inputs, outputs = weight.shape
    steps, scales = _round(np.pad(weight.T, ((0, 0), (0, -inputs % BLOCK_SIZE))).reshape(outputs, -1, BLOCK_SIZE))
    # The operator reads unsigned bytes, with zero at 128.
    arrays = {f"{node.input[1]}.int8": steps.view(np.uint8) ^ 128, f"{node.input[1]}.scales": scales[..., 0]}
    settings = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK_SIZE, "accuracy_level": INT8_ARITHMETIC}
    product = helper.make_node("MatMulNBits", [node.input[0], *arrays], node.output, domain="com.microsoft")
    product.attribute.extend(helper.make_attribute(name, value) for name, value in settings.items())
    return [product], arrays


def _table(node: NodeProto, weight: np.ndarray) -> Replacement:
    (table, ids), (rows,) = node.input, node.output
    nodes = [
        helper.make_node("Gather", [f"{table}.int8", ids], [f"{rows}.int8"]),
        helper.make_node("Gather", [f"{table}.scales", ids], [f"{rows}.scales"]),
        helper.make_node("Cast", [f"{rows}.int8"], [f"{rows}.float"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{rows}.float", f"{rows}.scales"], [rows]),
    ]
    return nodes, dict(zip([f"{table}.int8", f"{table}.scales"], _round(weight), strict=True))
