"""An entailment model: whether a premise entails a hypothesis, leaves it open or contradicts it."""

import json
from collections.abc import Sequence
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from azmat.errors import AzmatError
from azmat.vectors.classifier import Classifier
from azmat.vectors.graph import open_session, quantise, run_by_length
from azmat.vectors.pieces import Pieces

LABELS = "entailment", "neutral", "contradiction"
ENTAILMENT, NEUTRAL, CONTRADICTION = range(3)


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
        """For each premise and hypothesis. A pair's verdict does not depend on the others.

        A pair too long for one pass is read in parts. Each part of the hypothesis is judged by
        the part of the premise that entails it most, and the least entailed gives the verdict.
        """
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
