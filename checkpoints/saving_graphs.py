"""Making the graphs that graphs.py finds."""

import io
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import onnx
import torch
from onnx import ModelProto, TensorProto, ValueInfoProto
from torch import Tensor, nn

from ecmag.checkpoint_format import WORD_START
from ecmag.checkpoints.files import GRAPH_FILES, read_settings
from ecmag.checkpoints.graph_edits import (
    drop_unused,
    loop_over_first_input,
    omit_zero_states,
    read_sizes_directly,
    select_without_indices,
    share_constants,
)
from ecmag.checkpoints.graphs import TABLES, WEIGHT_PREFIX, GraphFiles, graph_files
from ecmag.checkpoints.loading import load_model
from ecmag.checkpoints.stages import CommentStage, WordStage
from ecmag.checkpoints.tracing import PaddedBags, WindowProduct, logit_names, replace_layers, trace
from ecmag.tables import atomic_output


def save_graphs(checkpoint: str | PathLike[str]) -> None:
    """Put in an n-gram checkpoint the graphs that run it without PyTorch. Any other checkpoint is left as it is."""
    if read_settings(checkpoint).get("encoder_type") == "ngram":
        files = trace_graphs(checkpoint, Path(checkpoint))
        for unused in set(Path(checkpoint).glob(GRAPH_FILES)) - set(files):
            unused.unlink()


def trace_graphs(checkpoint: str | PathLike[str], place: Path) -> GraphFiles:
    """Write the graphs for an n-gram checkpoint's architecture to the folder `place`."""
    model, files = load_model(checkpoint), graph_files(checkpoint, place)
    model.config.logit_offsets, model.config.temperature = None, 1.0  # they change with the weights
    replace_layers(model, nn.EmbeddingBag, PaddedBags)
    replace_layers(model, nn.Conv1d, WindowProduct)
    letter = model.config.first_letter_id
    words = {"characters": torch.tensor([WORD_START, letter, letter, letter] * 3)}
    vectors, keys = WordStage(model)(**words)
    comments = {"rows": torch.arange(10).view(2, 5) % len(keys), "vectors": vectors, "keys": keys}
    graphs = (
        _graph(WordStage(model), words, ["vectors", "keys"]),
        _graph(CommentStage(model), comments, logit_names(model)),
    )
    place.mkdir(parents=True, exist_ok=True)
    for path, graph in zip(files, graphs, strict=True):
        with atomic_output(path) as draft:
            draft.write_bytes(graph.SerializeToString())
    return files


def _graph(stage: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]) -> ModelProto:
    """The tables are inputs, which are not copied. The other weights are blanks, which the runtime fills in."""
    file = io.BytesIO()
    # Otherwise the exporter would fold weights into each other, and merge those that happen to be equal.
    trace(
        stage, inputs, outputs, file, export_params=False, keep_initializers_as_inputs=True, do_constant_folding=False
    )
    model = onnx.load_from_string(file.getvalue())
    graph = model.graph
    used = {name for node in graph.node for name in node.input}
    for weight in [value for value in graph.input if value.name.startswith(WEIGHT_PREFIX)]:
        is_table = weight.name.startswith(WEIGHT_PREFIX + TABLES)
        if not is_table and isinstance(stage, CommentStage):
            graph.initializer.append(_blank(weight))
        if not is_table or weight.name not in used:
            graph.input.remove(weight)
    share_constants(graph)
    select_without_indices(graph)
    read_sizes_directly(graph)
    omit_zero_states(graph)
    drop_unused(graph)
    loop_over_first_input(graph)
    return model


def _blank(weight: ValueInfoProto) -> TensorProto:
    shape = [axis.dim_value for axis in weight.type.tensor_type.shape.dim]
    blank = TensorProto(name=weight.name, dims=shape, data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL)
    blank.external_data.add(key="location", value="blank")
    return blank
