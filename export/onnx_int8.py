"""Putting the encoder of an ONNX graph in 8 bits. The branches are small, and stay in float."""

from collections.abc import Callable

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from ecmag.export.onnx_close_calls import with_second_look

# A few of XLM-R's dimensions dwarf the rest, so one scale for a whole tensor rounds the others away. A scale for each
# block of a token's vector keeps them, and keeps a comment's score from depending on its batch.
BLOCK_SIZE = 32
INT8_ARITHMETIC = 4
TABLES = ("word_embeddings.weight", "ngram_embeddings.weight")

# The nodes that stand in for one node and its weight, and the arrays that they read.
Replacement = tuple[list[NodeProto], dict[str, np.ndarray]]
Rule = Callable[[NodeProto, np.ndarray], Replacement]


def quantise(model: ModelProto, *, is_transformer: bool) -> None:
    """Replace the encoder's dense layers and its word tables."""
    graph, added = model.graph, {}
    weights = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}

    def rewritten(layer: Rule, table: Rule) -> list[NodeProto]:
        nodes = []
        for node in graph.node:
            replacement: Replacement = ([node], {})
            if node.op_type == "MatMul" and "/encoder/" in node.name and node.input[1] in weights:
                replacement = layer(node, numpy_helper.to_array(weights[node.input[1]]))
            elif node.op_type == "Gather" and node.input[0].endswith(TABLES):
                replacement = table(node, numpy_helper.to_array(weights[node.input[0]]))
            nodes += replacement[0]
            added.update(replacement[1])
        return nodes

    if is_transformer:
        # Through a dozen layers, rounding changes a few labels in a hundred, nearly all of them close calls.
        nodes = with_second_look(rewritten(_int8_layer, _half_table), rewritten(_half_layer, _half_table))
    else:
        nodes = rewritten(_int8_layer, _int8_table)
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


def _int8_layer(node: NodeProto, weight: np.ndarray) -> Replacement:
    (states, name), (inputs, outputs) = node.input, weight.shape
    steps, scales = _round(np.pad(weight.T, ((0, 0), (0, -inputs % BLOCK_SIZE))).reshape(outputs, -1, BLOCK_SIZE))
    # The operator reads unsigned bytes, with zero at 128.
    arrays = {f"{name}.int8": steps.view(np.uint8) ^ 128, f"{name}.scales": scales[..., 0]}
    settings = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK_SIZE, "accuracy_level": INT8_ARITHMETIC}
    product = helper.make_node("MatMulNBits", [states, *arrays], node.output, domain="com.microsoft")
    product.attribute.extend(helper.make_attribute(setting, value) for setting, value in settings.items())
    return [product], arrays


def _half_layer(node: NodeProto, weight: np.ndarray) -> Replacement:
    (states, name), (product,) = node.input, node.output
    nodes = [
        helper.make_node("Cast", [f"{name}.half"], [f"{product}.weight"], to=TensorProto.FLOAT),
        helper.make_node("MatMul", [states, f"{product}.weight"], [product]),
    ]
    return nodes, {f"{name}.half": weight.astype(np.float16)}


def _int8_table(node: NodeProto, weight: np.ndarray) -> Replacement:
    (name, ids), (rows,) = node.input, node.output
    nodes = [
        *_look_up(f"{name}.int8", ids, f"{rows}.steps"),
        *_look_up(f"{name}.scales", ids, f"{rows}.scales"),
        helper.make_node("Mul", [f"{rows}.steps", f"{rows}.scales"], [rows]),
    ]
    return nodes, dict(zip([f"{name}.int8", f"{name}.scales"], _round(weight), strict=True))


def _half_table(node: NodeProto, weight: np.ndarray) -> Replacement:
    (name, ids), (rows,) = node.input, node.output
    return _look_up(f"{name}.half", ids, rows), {f"{name}.half": weight.astype(np.float16)}


def _look_up(table: str, ids: str, rows: str) -> list[NodeProto]:
    return [
        helper.make_node("Gather", [table, ids], [f"{rows}.stored"]),
        helper.make_node("Cast", [f"{rows}.stored"], [rows], to=TensorProto.FLOAT),
    ]
