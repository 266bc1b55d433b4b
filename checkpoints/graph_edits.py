"""Changes to a traced graph that make it quicker to call, and leave what it computes."""

from onnx import GraphProto, TensorProto, helper, numpy_helper, parser

# How `mask.nonzero()[:, 0]` is traced, last step first.
INDICES_OF_A_MASK = ["Gather", "Transpose", "NonZero"]


def share_constants(graph: GraphProto) -> None:
    """Give equal constants one name, so that the runtime sees which steps repeat each other, and does them once."""
    first_names, renamed = dict[bytes, str](), dict[str, str]()
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
        if node.op_type == "Constant":
            renamed[node.output[0]] = first_names.setdefault(node.attribute[0].SerializeToString(), node.output[0])


def select_without_indices(graph: GraphProto) -> None:
    """Make each `values[mask.nonzero()[:, 0]]` one step, which is several times as fast. The masks must be flat."""
    makers = {name: node for node in graph.node for name in node.output}
    for node in graph.node:
        name, steps = node.input[1] if node.op_type == "Gather" else "", list[str]()
        while name in makers and makers[name].input and len(steps) < len(INDICES_OF_A_MASK):
            steps.append(makers[name].op_type)
            name = makers[name].input[0]
        if steps == INDICES_OF_A_MASK:
            node.op_type, node.input[1] = "Compress", name


def read_sizes_directly(graph: GraphProto) -> None:
    """Make each `[tensor.shape[axis]]`, of which new shapes are put together, one step instead of three."""
    makers = {name: node for node in graph.node for name in node.output}
    for node in graph.node:
        size = makers.get(node.input[0]) if node.op_type == "Unsqueeze" else None
        if size and [makers[name].op_type for name in size.input if name in makers] == ["Shape", "Constant"]:
            shape, axis = (makers[name] for name in size.input)
            start = numpy_helper.to_array(axis.attribute[0].t).item()
            if size.op_type == "Gather" and start >= 0 and not shape.attribute:
                node.CopyFrom(helper.make_node("Shape", shape.input, node.output, start=start, end=start + 1))


def omit_zero_states(graph: GraphProto) -> None:
    """Leave out each GRU's first state where it is traced as zeros, which are the default."""
    blanks = {node.output[0] for node in graph.node if node.op_type == "ConstantOfShape"}
    for node in graph.node:
        if node.op_type == "GRU" and node.input[-1] in blanks:
            node.input[-1] = ""


def drop_unused(graph: GraphProto) -> None:
    """Remove the steps that no output rests on."""
    needed = {value.name for value in graph.output}
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            needed.update(filter(None, graph.node[index].input))


def loop_over_first_input(graph: GraphProto) -> None:
    """Take a list of batches, and join their outputs. A thread then waits for Python's lock once, not once a batch."""
    batch, outputs = graph.input[0].name, {value.name: value.type.tensor_type.elem_type for value in graph.output}

    def each(template: str, separator: str = ", ") -> str:
        types = {name: TensorProto.DataType.Name(kind).lower() for name, kind in outputs.items()}
        return separator.join(template.format(name=name, kind=kind, type=types[name]) for name, kind in outputs.items())

    loop = parser.parse_graph(f"""
        loop (seq(int64[]) batches) => ({each("{type}[] all_{name}")}) {{
            count = SequenceLength (batches)
            {each("no_{name} = SequenceEmpty <dtype = {kind}> ()", " ")}
            {each("each_{name}")} = Loop (count, "", {each("no_{name}")}) <
                body = step (int64 turn, bool go, {each("seq({type}[]) earlier_{name}")})
                    => (bool go_on, {each("seq({type}[]) later_{name}")}) {{
                    go_on = Identity (go)
                    {batch} = SequenceAt (batches, turn)
                    {each("later_{name} = SequenceInsert (earlier_{name}, {name})", " ")}
                }}
            >
            {each("all_{name} = ConcatFromSequence <axis = 0> (each_{name})", " ")}
        }}""")
    [body] = (helper.get_node_attr_value(node, "body") for node in loop.node if node.op_type == "Loop")
    inserts = [body.node.pop() for _ in outputs]
    body.node.extend([*graph.node, *inserts])
    body.value_info.append(graph.input[0])
    loop.input.extend(graph.input[1:])
    loop.initializer.extend(graph.initializer)
    graph.CopyFrom(loop)
