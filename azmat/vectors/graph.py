"""What an encoder's ONNX graph says of itself, read without its external weights."""

from pathlib import Path

import onnx

_NORMALISES = {"LayerNormalization", "EmbedLayerNormalization"}
_BEGINS_ATTENTION = {"MatMul", "MatMulInteger", "Gemm", "Einsum", "Attention"}


def read_model(path: Path) -> onnx.ModelProto:
    return onnx.load(path, load_external_data=False)


def weight_files(graph: onnx.GraphProto) -> set[str]:
    """The files beside the model that hold its weights, such as model.onnx.data."""
    tensors = [*graph.initializer, *(it.t for node in graph.node for it in node.attribute)]
    return {it.value for tensor in tensors for it in tensor.external_data if it.key == "location"}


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
