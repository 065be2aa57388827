"""A sentence encoder, run through ONNX Runtime: a vector for each sentence and each word in it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from azmat.errors import AzmatError
from azmat.files import read_json
from azmat.text import Recent
from azmat.vectors.graph import named_input_layer, open_session, quantise, read_model, run_by_length
from azmat.vectors.pieces import Pieces, locate
from azmat.vectors.recipe import POOLINGS, RECIPE

# Longer texts are encoded in windows of this many tokens, so that nothing is cut off.
WINDOW = 256
CACHE_TOKENS = 50_000
_INPUTS = "input_ids", "attention_mask", "token_type_ids"


@dataclass(frozen=True)
class Encoded:
    text: str
    # One row per token, special tokens included: the last layer's states, then the input layer's.
    states: np.ndarray
    embeddings: np.ndarray
    offsets: np.ndarray  # each token's first character and the one after its last
    sentence_vector: np.ndarray  # pooled as the encoder's makers do, at unit length

    def pooling(self, words: Sequence[str]) -> np.ndarray:
        """The matrix that takes, for each word, the mean of the tokens that overlap it."""
        start, end = locate(words, self.text).T
        overlaps = (self.offsets[:, 0] < end[:, None]) & (self.offsets[:, 1] > start[:, None])
        pooling = overlaps.astype(np.float32)
        return pooling / pooling.sum(axis=1, keepdims=True).clip(1)


class Encoder:
    """Opens a folder with model.onnx and tokenizer.json. Remembers its most recent sentences."""

    def __init__(self, folder: Path, threads: int = 1) -> None:
        recipe = read_json(folder / RECIPE) if (folder / RECIPE).is_file() else {}
        self._pool = POOLINGS[recipe["pooling"]] if "pooling" in recipe else None
        try:
            self._pieces = Pieces(folder / "tokenizer.json")
            model = read_model(folder / "model.onnx")
            if input_layer := recipe.get("input_layer", named_input_layer(model.graph)):
                model.graph.output.add().name = input_layer
            if recipe.get("bits") == 8:
                quantise(model)
            self._session = open_session(model, folder, threads)
        except Exception as error:  # None of these libraries has a narrower common class.
            wanted = "an encoder with model.onnx and tokenizer.json"
            raise AzmatError(f"{folder}: not {wanted} ({error})") from None
        self._inputs = [given.name for given in self._session.get_inputs()]
        outputs = self._session.get_outputs()
        per_token = [output.name for output in outputs if len(output.shape) == 3]
        if not per_token or set(self._inputs) - set(_INPUTS):
            raise AzmatError(f"{folder / 'model.onnx'}: does not map token ids to token vectors")
        self._outputs = [per_token[0], input_layer or per_token[0]]
        warn = partial(logging.getLogger(__name__).warning, "warning: the encoder in %s %s", folder)
        if not input_layer:
            warn("shows no input layer of its own width; its last layer stands in for it")
        if left_out := ", ".join(recipe.get("left_out", ())):
            warn(f"gives other sentence vectors than its makers'; left out: {left_out}")
        self._recent = Recent(CACHE_TOKENS, lambda encoded: len(encoded.states))

    def sentence_vectors(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([encoded.sentence_vector for encoded in self.encode(texts)])

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        return self._recent.recall(texts, self._run)

    def _run(self, texts: list[str]) -> list[Encoded]:
        windows = [self._windows(text) for text in texts]
        states = iter(run_by_length(self._states, [ids for parts in windows for ids, _ in parts]))
        encoded = []
        for text, parts in zip(texts, windows, strict=True):
            lasts, firsts = zip(*islice(states, len(parts)), strict=True)
            last, first = np.concatenate(lasts), np.concatenate(firsts)
            rows = np.array(list(map(self._pool, lasts)), np.float32) if self._pool else last
            mean = rows.mean(axis=0)
            sentence = mean / max(float(np.linalg.norm(mean)), 1e-12)
            offsets = np.array([span for _, spans in parts for span in spans])
            encoded.append(Encoded(text, last, first, offsets, sentence))
        return encoded

    def _windows(self, text: str) -> list[tuple[list[int], list[tuple[int, int]]]]:
        """Ids and spans, each window with its own special tokens, which span nothing."""
        ids, spans = self._pieces.split(text)
        before, after = self._pieces.before, self._pieces.after
        size = WINDOW - len(before) - len(after)
        starts = range(0, max(len(ids), 1), size)
        parts = ((ids[at : at + size], spans[at : at + size]) for at in starts)
        opening, closing = [(0, 0)] * len(before), [(0, 0)] * len(after)
        return [(before + ids + after, opening + spans + closing) for ids, spans in parts]

    def _states(self, ids: np.ndarray) -> list[np.ndarray]:
        known = dict(zip(_INPUTS, (ids, np.ones_like(ids), np.zeros_like(ids)), strict=True))
        layers = self._session.run(self._outputs, {name: known[name] for name in self._inputs})
        return [np.asarray(layer, np.float32) for layer in layers]
