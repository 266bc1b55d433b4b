"""Joining a rough graph to an exact one, which scores again the comments whose two best labels are close."""

from collections.abc import Sequence

from onnx import NodeProto, helper, parser

# In logits: the runner-up has at least 0.82 of the winner's probability. Rounding seldom moves a gap further.
CLOSE_CALL = 0.2
INPUTS = ("input_ids", "attention_mask")
JOINT = """
joint () => (logits) {{
    zero = Constant <value_int = 0> ()
    one = Constant <value_int = 1> ()
    two = Constant <value_ints = [2]> ()
    margin = Constant <value_float = {margin}> ()
    fused = Gather <axis = 1> (rough_logits, zero)
    best_two, best_labels = TopK (fused, two)
    winner = Gather <axis = 1> (best_two, zero)
    runner_up = Gather <axis = 1> (best_two, one)
    gap = Sub (winner, runner_up)
    is_close = Less (gap, margin)
    positions = NonZero (is_close)
    rows = Transpose (positions)
    count = Size (rows)
    any_close = Greater (count, zero)
    logits = If (any_close) <
        then_branch = rescore () => (float[?, ?, ?] corrected) {{
            exact_input_ids = GatherND (input_ids, rows)
            exact_attention_mask = GatherND (attention_mask, rows)
            corrected = ScatterND (rough_logits, rows, exact_logits)
        }},
        else_branch = keep () => (float[?, ?, ?] kept) {{ kept = Identity (rough_logits) }}
    >
}}
"""


def with_second_look(rough: Sequence[NodeProto], exact: Sequence[NodeProto]) -> list[NodeProto]:
    """The nodes of one graph, given those of two that each map INPUTS to `logits`."""
    joint = parser.parse_graph(JOINT.format(margin=CLOSE_CALL)).node
    rescore = helper.get_node_attr_value(joint[-1], "then_branch").node
    correction = rescore.pop()
    rescore.extend([*_renamed(exact, "exact_", INPUTS), correction])
    return [*_renamed(rough, "rough_", ()), *joint]


def _renamed(nodes: Sequence[NodeProto], prefix: str, inputs: Sequence[str]) -> list[NodeProto]:
    """Copies whose own values, and `inputs`, have a prefix. Weights keep their names, and so are shared."""
    own = {*inputs, *(name for node in nodes for name in node.output if name)}
    copies = [NodeProto.FromString(node.SerializeToString()) for node in nodes]
    for names in (names for node in copies for names in (node.input, node.output)):
        names[:] = [prefix + name if name in own else name for name in names]
    return copies
