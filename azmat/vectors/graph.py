"""ONNX graphs: reading and writing one, putting its matrices in eight bits, and running it."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Otherwise it starts an uploader and stores a device id. It is imported nowhere else.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

# More tokens at once would not fit in a core's cache.
BATCH_TOKENS = 512
_NORMALISES = {"LayerNormalization", "EmbedLayerNormalization"}
_BEGINS_ATTENTION = {"MatMul", "MatMulInteger", "Gemm", "Einsum", "Attention"}
# The operators that ONNX Runtime adds to the standard's.
RUNTIME = "com.microsoft"


def read_model(path: Path) -> onnx.ModelProto:
    return onnx.load(path, load_external_data=False)


def weight_files(graph: onnx.GraphProto) -> set[str]:
    """The files beside the model that hold its weights, such as model.onnx.data."""
    tensors = [*graph.initializer, *(field.t for node in graph.node for field in node.attribute)]
    entries = (entry for tensor in tensors for entry in tensor.external_data)
    return {entry.value for entry in entries if entry.key == "location"}


def named_input_layer(graph: onnx.GraphProto) -> str | None:
    """In an export that names its tensors after the modules of BERT's family."""
    names = [name for node in graph.node for name in node.output if "embeddings/LayerNorm" in name]
    return names[-1] if names else None


def traced_input_layer(graph: onnx.GraphProto) -> str | None:
    """Whatever the names: the first normalisation of what the token ids look up."""
    from_ids = {"input_ids"}
    for node in graph.node:  # ONNX keeps them in topological order.
        if node.op_type == "Shape" or from_ids.isdisjoint(node.input):
            continue
        if node.op_type in _NORMALISES:
            return node.output[0]
        if node.op_type in _BEGINS_ATTENTION:
            break
        from_ids.update(filter(None, node.output))
    return None


class Writer:
    """Appends an operator to a graph, and names its output. An array becomes a constant."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph

    def __call__(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        names, constants = list(inputs), self.graph.initializer
        for at in (at for at, given in enumerate(inputs) if not isinstance(given, str)):
            names[at] = f"azmat/constant{len(constants)}"
            constants.append(numpy_helper.from_array(np.asarray(inputs[at]), names[at]))
        output = output or f"azmat/{operator}{len(self.graph.node)}"
        self.graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output


def quantise(model: onnx.ModelProto) -> None:
    """Multiply token states by weight matrices in 8-bit integers."""
    # Each token and each column has a scale of its own. ONNX Runtime's quantiser has one for the
    # whole batch, which would make a text's states depend on the texts beside it.
    graph, write = model.graph, Writer(model.graph)
    matrices = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    nodes, step, zero = list(graph.node), np.float32(1 / 127), np.uint8(128)
    del graph.node[:]
    rounded: dict[str, tuple[str, str]] = {}
    for node in nodes:
        if node.op_type != "MatMul" or node.input[1] not in matrices:
            graph.node.append(node)
            continue
        states, matrix = node.input
        if states not in rounded:
            largest = write("Max", write("GlobalMaxPool", write("Abs", states)), np.float32(1e-6))
            scaled = write("Mul", states, write("Reciprocal", largest))
            rounded[states] = write("QuantizeLinear", scaled, step, zero), largest
        integers, largest = rounded[states]
        weights = numpy_helper.to_array(matrices[matrix])
        # With larger weights, x86 without VNNI would let the sum of two products saturate.
        scales = np.abs(weights).max(axis=0).clip(1e-12) / 64
        operands = integers, np.rint(weights / scales).astype(np.int8), step, scales, zero
        product = write("MatMulIntegerToFloat", *operands, domain=RUNTIME)
        write("Mul", product, largest, output=node.output[0])
    used = {name for node in graph.node for name in node.input}
    for name in matrices.keys() - used:
        graph.initializer.remove(matrices[name])
    if RUNTIME not in (opset.domain for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid(RUNTIME, 1))


def open_session(model: onnx.ModelProto, folder: Path, threads: int) -> Any:
    """``folder`` holds any weights that are kept beside the graph."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Idle threads would otherwise spin while the features are computed.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    weights_key = "session.model_external_initializers_file_folder_path"
    options.add_session_config_entry(weights_key, str(folder))
    onnxruntime.disable_telemetry_events()  # Windows does not read the variable.
    # On a CPU, the fused operator takes three times as long as its parts.
    unfused = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"], disabled_optimizers=unfused
    )


def run_by_length(
    run: Callable[[np.ndarray], Sequence[np.ndarray]], sequences: Sequence[Sequence[int]]
) -> list[tuple[np.ndarray, ...]]:
    """Each sequence's outputs. A batch holds one length, so no time goes on padding."""
    by_length = defaultdict(list)
    for position, sequence in enumerate(sequences):
        by_length[len(sequence)].append(position)
    outputs: dict[int, tuple[np.ndarray, ...]] = {}
    for length, members in by_length.items():
        size = max(1, BATCH_TOKENS // length)
        for start in range(0, len(members), size):
            batch = members[start : start + size]
            ids = np.array([sequences[position] for position in batch], np.int64)
            outputs.update(zip(batch, zip(*run(ids), strict=True), strict=True))
    return [outputs[position] for position in range(len(sequences))]
