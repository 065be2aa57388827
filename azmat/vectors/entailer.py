"""An entailment model: whether a premise entails a hypothesis, leaves it open or contradicts it.

A BERT, RoBERTa or DeBERTa-v3 checkpoint is written as an ONNX graph. That takes a batch of one
length, so it needs no mask. DeBERTa's projections of relative positions (He et al. 2021) are worked
out once, and the last layer is run for the first token alone.
"""

import json
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper
from safetensors import safe_open
from scipy.special import softmax

from azmat.errors import AzmatError
from azmat.files import package_data
from azmat.vectors.graph import RUNTIME, Writer, open_session, quantise, run_by_length
from azmat.vectors.pieces import Pieces

ASSETS = ("architectures.toml",)
ARCHITECTURES = package_data(__file__, ASSETS[0])
# The most tokens in one pass.
WINDOW = 512

LABELS = "entailment", "neutral", "contradiction"
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)


class Classifier:
    """Opens a folder with config.json and model.safetensors, as `transformers` saves them."""

    def __init__(self, folder: Path) -> None:
        self.config = config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] not in ARCHITECTURES or config["hidden_act"] != "gelu":
            raise ValueError("it is not a BERT, RoBERTa or DeBERTa-v3 with GELU")
        known = ARCHITECTURES[config["model_type"]]
        self._family, self._head = known["prefix"], known["head"]
        self._is_relative = self._family == "deberta"
        for option, (default, allowed) in known["options"].items():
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
        pooler, activation, output = self._head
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
        modules = (f"{block}.{part}{suffix}" for part in ("query", "key", "value"))
        query, key, value = map(self._weights, modules)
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


class Verdicts(NamedTuple):
    logits: np.ndarray  # pairs by LABELS
    states: np.ndarray  # pairs by the model's width: the first token's, in the last layer
    means: np.ndarray  # the same shape: the mean of all tokens' states in the layer before


class Entailer:
    """Opens a folder with config.json, model.safetensors and tokenizer.json."""

    def __init__(self, folder: Path, threads: int = 1, bits: int = 8) -> None:
        try:
            self._classifier = Classifier(folder)
            self._order = _label_order(self._classifier.config["id2label"])
            self._pieces = Pieces(folder / "tokenizer.json")
            model = self._classifier.model()
            if bits == 8:
                quantise(model)
            self._session = open_session(model, folder, threads)
        except Exception as error:  # None of these libraries has a narrower common class.
            raise AzmatError(f"{folder}: cannot be run as an entailment model ({error})") from None
        self.width = self._classifier.width
        is_roberta = self._classifier.config["model_type"] == "roberta"
        self._between = self._pieces.after * (2 if is_roberta else 1)
        self._room = self._classifier.window - len(self._framed([], []))

    def judge(self, pairs: Sequence[tuple[str, str]]) -> Verdicts:
        """For each premise and hypothesis. A pair's verdict does not depend on the others."""
        # A pair too long for one pass is read in parts. Each part of the hypothesis is judged by
        # the part of the premise that entails it most, and the least entailed gives the verdict.
        ids = {text: self._pieces.ids(text) for text in {text for pair in pairs for text in pair}}
        parts = [self._parts(ids[premise], ids[hypothesis]) for premise, hypothesis in pairs]
        passes = [self._framed(*pair) for sides in parts for pair in product(*sides)]
        outputs = iter(run_by_length(self._run, passes))
        widths = len(LABELS), self.width, self.width
        verdicts = Verdicts(*(np.empty((len(pairs), n), np.float32) for n in widths))
        for row, (premises, hypotheses) in enumerate(parts):
            found = list(islice(outputs, len(premises) * len(hypotheses)))
            chosen = _deciding(np.array([logits for logits, *_ in found]), len(hypotheses))
            for column, values in zip(verdicts, found[chosen], strict=True):
                column[row] = values
        return verdicts

    def _run(self, ids: np.ndarray) -> tuple[np.ndarray, ...]:
        inputs = self._classifier.inputs(ids, separator=self._pieces.after[-1])
        logits, first, states = self._session.run(None, inputs)
        return logits[:, self._order], first, states.mean(axis=1)

    def _framed(self, premise: list[int], hypothesis: list[int]) -> list[int]:
        return self._pieces.before + premise + self._between + hypothesis + self._pieces.after

    def _parts(self, premise: list[int], hypothesis: list[int]) -> tuple[list[list[int]], ...]:
        if len(premise) + len(hypothesis) <= self._room:
            return [premise], [hypothesis]
        # The premise's parts overlap by a part of the hypothesis, so its source is whole in one.
        size = min(max(len(hypothesis), 1), self._room // 4)
        span = self._room - size
        return _windows(premise, span, span - size), _windows(hypothesis, size, size)


def _windows(ids: list[int], size: int, step: int) -> list[list[int]]:
    last = max(len(ids) - size, 0)
    return [ids[start : start + size] for start in (*range(0, last, step), last)]


def _deciding(logits: np.ndarray, hypotheses: int) -> int:
    entailed = softmax(logits, axis=1)[:, ENTAILMENT].reshape(-1, hypotheses)
    weakest = entailed.max(axis=0).argmin()
    return int(entailed[:, weakest].argmax() * hypotheses + weakest)


def _label_order(labels: dict[str, str]) -> list[int]:
    outputs = {label.lower(): int(output) for output, label in labels.items()}
    if set(outputs) != set(LABELS):
        raise ValueError(f"its labels are {json.dumps(list(outputs))}, not {', '.join(LABELS)}")
    return [outputs[label] for label in LABELS]
