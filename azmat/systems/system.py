"""What a system declares, what an opened model offers, and the one way in which it is fitted."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress
from pathlib import Path
from threading import get_ident
from typing import Any, Generic, TypeVar

import numpy as np

from azmat.english.frequency import is_punctuation
from azmat.files import identify
from azmat.lazy import pd
from azmat.systems.account import Account
from azmat.systems.model_file import ModelFile
from azmat.text import TextPair, chunked
from azmat.trees.sentence import Parse, ParsedPair, Sentence
from azmat.version import __version__

Prepared = TypeVar("Prepared")
Opened = TypeVar("Opened")
Pairs = Sequence[tuple[Prepared, Prepared]]
MOST_WORDS_NOTED, LONGEST_WORD_NOTED = 8, 30


@dataclass(frozen=True)
class Resources:
    folders: Mapping[str, Path]  # by role
    parse: Parse  # for a system that has the role "parser"
    threads: int = 1
    # Whether the user has given a text's dependencies. A respelled text would not get them.
    is_corrected: Callable[[str], bool] = lambda _: False
    # By role: in the pipeline, what answers for a model from its stored results.
    stand_ins: Mapping[str, Any] = field(default_factory=dict)

    def open(self, role: str, kind: Callable[[Path, int], Opened]) -> Opened:
        if role in self.stand_ins:
            return self.stand_ins[role]
        folder = self.folders[role]
        return _opened(kind, folder, self.threads, (identify(folder), get_ident()))


@lru_cache(maxsize=2)  # an encoder and an entailment model, which a grid search opens at every fit
def _opened(kind: Callable[[Path, int], Any], folder: Path, threads: int, _key: object) -> Any:
    """The key is the content and the thread, since an encoder remembers sentences unlocked."""
    return kind(folder, threads)


class Scorer(ABC, Generic[Prepared]):
    """An opened model: one step for each sentence, and one for a batch of pairs.

    A prepared sentence may be pickled, and scored by the same model in another process.
    """

    symmetric = False  # whether (a, b) always scores as (b, a) does
    takes_blocks = False  # whether thousands of pairs at once still need little memory
    # A faster scorer of the same prepared sentences, whose scores are near these.
    quick: "Scorer[Prepared] | None" = None

    @abstractmethod
    def prepare(self, texts: Sequence[str]) -> Sequence[Prepared]: ...

    @abstractmethod
    def scores(self, pairs: Pairs[Prepared]) -> np.ndarray: ...

    def raw_scores(self, pairs: Pairs[Prepared]) -> np.ndarray:
        """Before they are clipped to the scale."""
        return self.scores(pairs)

    def notes(self, a: Prepared, b: Prepared) -> list[str]:
        """Why this pair's score may deserve less trust."""
        return []


class Explainer(Scorer[Prepared]):
    """A scorer whose raw score is its intercept plus named contributions."""

    intercept: float
    bounds: tuple[float, float] | None  # the range to which raw scores are clipped, if they are

    @abstractmethod
    def contributions(self, pairs: Pairs[Prepared]) -> "pd.DataFrame":
        """One row per pair, one named column per part."""

    def accounts(self, texts: Sequence[TextPair], pairs: Pairs[Prepared]) -> list[Account]:
        """One for each prepared pair. Its offsets are into ``texts``, as the user gave them."""
        rows = self.contributions(pairs).astype(float).rename(columns=str).to_dict("records")
        both = zip(texts, rows, strict=True)
        return [Account.of_words(pair, self.intercept, self.bounds, row) for pair, row in both]

    def raw_scores(self, pairs: Pairs[Prepared]) -> np.ndarray:
        return self.contributions(pairs).to_numpy(dtype=float).sum(axis=1) + self.intercept

    def scores(self, pairs: Pairs[Prepared]) -> np.ndarray:
        raw = self.raw_scores(pairs)
        return raw if self.bounds is None else raw.clip(*self.bounds)


@dataclass(frozen=True)
class Training:
    """What ``extract`` and ``fit`` are given, by the pipeline and by ``azmat train`` alike."""

    name: str
    pairs: "pd.DataFrame"  # a, b, gold, domain, and dataset: pairs that had the same raters
    params: Mapping[str, Any]
    resources: Resources
    features: Path  # the folder that ``extract`` fills and ``fit`` reads
    needs: Path | None = None  # in the pipeline, the artifact that its declaration names
    # For ``fit`` alone.
    folds: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    bounds: tuple[float, float] = (0.0, 5.0)
    start: ModelFile | None = None  # a model to adapt

    @property
    def texts(self) -> list[TextPair]:
        return list(zip(self.pairs["a"], self.pairs["b"], strict=True))


@dataclass(frozen=True)
class Fitted:
    models: list[ModelFile]
    held_out: np.ndarray | None = None  # each pair's score from a fit without its fold
    tables: dict[str, "pd.DataFrame"] = field(default_factory=dict)  # for data/results/SYSTEM/


# From a batch of pairs to each model's scores, by its name.
Predictor = Callable[[Sequence[TextPair]], dict[str, np.ndarray]]


@dataclass(frozen=True)
class System:
    """A system that learns nothing has only ``open``."""

    open: Callable[[ModelFile, Resources], Scorer]
    extract: Callable[[Training], None] = lambda _: None
    fit: Callable[[Training], Fitted] | None = None
    # For a system whose several models share their features.
    open_all: Callable[[Sequence[ModelFile], Resources], Predictor] | None = None
    check_size: Callable[[int], None] = lambda _: None  # refuses too many training pairs
    # Scores from the features that `extract` wrote.
    predict: Callable[[ModelFile, Training], np.ndarray] | None = None


def prepare_pairs(
    prepare: Callable[[Sequence[str]], Sequence[Prepared]], pairs: Sequence[TextPair]
) -> list[tuple[Prepared, Prepared]]:
    """Each distinct sentence is prepared once."""
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    prepared = dict(zip(texts, prepare(texts), strict=True))
    return [(prepared[a], prepared[b]) for a, b in pairs]


def score_texts(scorer: Scorer, pairs: Sequence[TextPair]) -> np.ndarray:
    """For any number of normalised pairs."""
    scores = (scorer.scores(prepare_pairs(scorer.prepare, chunk)) for chunk in chunked(pairs))
    return np.concatenate([[], *scores])


def word_notes(pair: ParsedPair, unknown_words: Callable[[Sentence], list[str]]) -> list[str]:
    is_wordless = (all(map(is_punctuation, sentence.words)) for sentence in pair)
    notes = [f"the {at} sentence has no words" for at in compress(("first", "second"), is_wordless)]
    if unknown := list(dict.fromkeys(word for side in pair for word in unknown_words(side))):
        short = (w[:LONGEST_WORD_NOTED] + "..." * (len(w) > LONGEST_WORD_NOTED) for w in unknown)
        shown = ", ".join(list(short)[:MOST_WORDS_NOTED])
        more = len(unknown) - MOST_WORDS_NOTED
        notes.append(f"unknown words: {shown}" + (f" and {more} more" if more > 0 else ""))
    return notes


def fit_system(system: System, training: Training) -> Fitted:
    """From features that ``system.extract`` has written."""
    texts = training.texts
    if system.fit is None:
        file = untrained(training.name, training.resources.folders)
        return Fitted([file], predict(system, file, training))
    fitted, made = system.fit(training), {"azmat": __version__, "pairs": len(texts)}
    if start := training.start:
        made["adapted_from"] = {"name": start.name, **start.provenance}
    models = (replace(file, provenance=made | file.provenance) for file in fitted.models)
    return replace(fitted, models=[file.having_seen(texts, start) for file in models])


def predict(system: System, file: ModelFile, given: Training) -> np.ndarray:
    """From the features that ``system.extract`` has written, if the system can use them."""
    if system.predict:
        return system.predict(file, given)
    return score_texts(system.open(file, given.resources), given.texts)


def untrained(name: str, folders: Mapping[str, Path]) -> ModelFile:
    resources = {role: identify(folder) for role, folder in folders.items()}
    return ModelFile(name, name, {}, {}, resources, {"azmat": __version__})
