"""A BERT, RoBERTa or DeBERTa-v3 classifier as an ONNX graph, written from its checkpoint.

It takes a batch of one length, so it needs no mask. DeBERTa's projections of relative positions
(He et al. 2021) are worked out here, once, and the last layer is run for the first token alone.
"""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper
from safetensors import safe_open

from azmat.vectors.graph import RUNTIME, Writer

ARCHITECTURES = {"bert": "bert", "roberta": "roberta", "deberta-v2": "deberta"}
# The most tokens in one pass.
WINDOW = 512
# The options that the graph takes for granted: `transformers`' default, then what is allowed.
_BERT = {"position_embedding_type": ("absolute", ["absolute"]), "is_decoder": (False, [False])}
_DEBERTA = {
    "relative_attention": (False, [True]),
    "share_att_key": (False, [True]),
    "position_biased_input": (True, [False]),
    "norm_rel_ebd": ("none", ["layer_norm"]),
    "pos_att_type": (None, [["p2c", "c2p"], ["c2p", "p2c"], "p2c|c2p", "c2p|p2c"]),
    "max_relative_positions": (-1, [-1]),
    "conv_kernel_size": (0, [0]),
    "type_vocab_size": (0, [0]),
    "pooler_hidden_act": ("gelu", ["gelu"]),
}


class Classifier:
    """Opens a folder with config.json and model.safetensors, as `transformers` saves them."""

    def __init__(self, folder: Path) -> None:
        self.config = config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] not in ARCHITECTURES or config["hidden_act"] != "gelu":
            raise ValueError("it is not a BERT, RoBERTa or DeBERTa-v3 with GELU")
        self._family = ARCHITECTURES[config["model_type"]]
        self._is_relative = self._family == "deberta"
        options: dict[str, Any] = _DEBERTA if self._is_relative else _BERT
        for option, (default, allowed) in options.items():
            if (value := config.get(option, default)) not in allowed:
                raise ValueError(f"its {option} is {value!r}, and only {allowed[0]!r} can be run")
        self._file = safe_open(folder / "model.safetensors", "numpy")
        self._words = self._file.get_slice(f"{self._family}.embeddings.word_embeddings.weight")
        self._heads, self.width = config["num_attention_heads"], config["hidden_size"]
        # RoBERTa's positions start after its padding token's.
        self._first_position = config["pad_token_id"] + 1 if self._family == "roberta" else 0
        self.window = min(WINDOW, config["max_position_embeddings"] - self._first_position)

    def inputs(self, ids: np.ndarray, separator: int) -> dict[str, np.ndarray]:
        """The graph's. Embeddings are read from the file, which has too many to load."""
        distinct, rows = np.unique(ids, return_inverse=True)
        words = np.array([self._words[word] for word in distinct.tolist()], np.float32)
        inputs = {"words": words[rows.reshape(ids.shape)]}
        batch, length = ids.shape
        if not self._is_relative:
            is_second = np.cumsum(ids == separator, axis=1) > (ids == separator)
            segments = is_second & (self.config["type_vocab_size"] > 1)
            return inputs | {"positions": np.arange(length), "segments": segments.astype(np.int64)}
        # Where, in a table of tokens by distances, each query and key find their term.
        query, key = np.indices((length, length)).reshape(2, -1)
        distance, shape = query - key + length - 1, (self._heads, batch, length * length)
        for name, token in (("by_query", query), ("by_key", key)):
            inputs[name] = np.broadcast_to(token * (2 * length - 1) + distance, shape).copy()
        return inputs | {"distances": self._buckets(np.arange(1 - length, length))}

    def model(self) -> onnx.ModelProto:
        """From ``inputs`` to the logits, the first token's state and the last layer's input."""
        opsets = helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)
        model = helper.make_model(onnx.GraphProto(name="classifier"), opset_imports=opsets)
        model.ir_version, write = 8, Writer(model.graph)
        for name, given in self.inputs(np.zeros((1, 1), np.int64), separator=1).items():
            kind = helper.np_dtype_to_tensor_dtype(given.dtype)
            model.graph.input.append(helper.make_tensor_value_info(name, kind, [None] * given.ndim))
        states, layers = self._embeddings(write), self.config["num_hidden_layers"]
        for layer in range(layers - 1):
            states = self._layer(write, f"encoder.layer.{layer}", states)
        last = self._layer(write, f"encoder.layer.{layers - 1}", states, is_last=True)
        first = write("Gather", last, 0, axis=1)
        pooler, activation, output = {
            "bert": ("bert.pooler.dense", "Tanh", "classifier"),
            "roberta": ("classifier.dense", "Tanh", "classifier.out_proj"),
            "deberta": ("pooler.dense", "Gelu", "classifier"),
        }[self._family]
        pooled = write("Gemm", first, *self._weights(pooler), transB=1)
        pooled = write(activation, pooled, domain=RUNTIME if activation == "Gelu" else "")
        for name in (write("Gemm", pooled, *self._weights(output), transB=1), first, states):
            model.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return model

    def _embeddings(self, write: Writer) -> str:
        states = "words"
        if not self._is_relative:
            positions = self._tensor("embeddings.position_embeddings.weight")
            segments = self._tensor("embeddings.token_type_embeddings.weight")
            placed = write("Gather", positions[self._first_position :], "positions")
            states = write("Sum", states, placed, write("Gather", segments, "segments"))
        return self._normalise(write, "embeddings", states)

    def _normalise(self, write: Writer, block: str, states: str) -> str:
        weights, epsilon = self._weights(f"{block}.LayerNorm"), self.config["layer_norm_eps"]
        return write("LayerNormalization", states, *weights, epsilon=epsilon)

    def _layer(self, write: Writer, layer: str, states: str, is_last: bool = False) -> str:
        def add_and_norm(block: str, inner: str, skipped: str) -> str:
            matrix, bias = self._weights(f"{layer}.{block}.dense")
            projected = write("Add", write("MatMul", inner, matrix.T), bias)
            return self._normalise(write, f"{layer}.{block}", write("Add", projected, skipped))

        attended = self._attention(write, f"{layer}.attention.self", states)
        if is_last:
            attended, states = (write("Gather", each, [0], axis=1) for each in (attended, states))
        states = add_and_norm("attention.output", attended, states)
        matrix, bias = self._weights(f"{layer}.intermediate.dense")
        inner = write("BiasGelu", write("MatMul", states, matrix.T), bias, domain=RUNTIME)
        return add_and_norm("output", inner, states)

    def _attention(self, write: Writer, block: str, states: str) -> str:
        heads, size = self._heads, self.width // self._heads
        suffix, terms = ("_proj", 3) if self._is_relative else ("", 1)
        query, key, value = (
            self._weights(f"{block}.{part}{suffix}") for part in ("query", "key", "value")
        )
        query = [weights * np.float32(terms * size) ** -0.5 for weights in query]

        def by_head(matrix: np.ndarray, bias: np.ndarray) -> str:
            projected = write("Add", write("MatMul", states, matrix.T), bias)
            split = write("Reshape", projected, [0, 0, heads, size])
            return write("Transpose", split, perm=[2, 0, 1, 3])

        def relative(content: str, projection: Any, index: str) -> str:
            table = self._relative_embeddings @ projection[0].T + projection[1]
            table = write("Gather", table.reshape(-1, heads, size), "distances")
            table = write("Transpose", table, perm=[1, 2, 0])
            by_distance = write("MatMul", write("Reshape", content, [heads, -1, size]), table)
            flat = write("Concat", write("Shape", content, end=2), [-1], axis=0)
            return write("GatherElements", write("Reshape", by_distance, flat), index, axis=2)

        queries, keys, values = by_head(*query), by_head(*key), by_head(*value)
        scores = write("FusedMatMul", queries, keys, transB=1, domain=RUNTIME)
        if self._is_relative:
            both = write("Add", relative(queries, key, "by_query"), relative(keys, query, "by_key"))
            scores = write("Add", scores, write("Reshape", both, write("Shape", scores)))
        mixed = write("MatMul", write("Softmax", scores), values)
        return write("Reshape", write("Transpose", mixed, perm=[1, 2, 0, 3]), [0, 0, self.width])

    @cached_property
    def _relative_embeddings(self) -> np.ndarray:
        table = self._tensor("encoder.rel_embeddings.weight")
        gain, bias = self._weights("encoder.LayerNorm")
        spread = np.sqrt(table.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        return (table - table.mean(axis=1, keepdims=True)) / spread * gain + bias

    def _buckets(self, distances: np.ndarray) -> np.ndarray:
        """Rows of the relative embeddings: one for each near distance, logarithmic for far ones."""
        near = self.config["position_buckets"] // 2
        farthest = self.config["max_position_embeddings"]
        size = np.abs(distances)
        steps = np.log(size.clip(near) / near) / np.log((farthest - 1) / near) * (near - 1)
        buckets = np.sign(distances) * (size.clip(max=near) + np.ceil(steps).astype(np.int64))
        return (buckets + 2 * near).clip(0, 4 * near - 1)

    def _weights(self, module: str) -> list[np.ndarray]:
        return [self._tensor(f"{module}.{part}") for part in ("weight", "bias")]

    def _tensor(self, name: str) -> np.ndarray:
        inner = name.startswith(("embeddings.", "encoder."))
        tensor = self._file.get_tensor(f"{self._family}.{name}" if inner else name)
        return tensor.astype(np.float32, copy=False)
