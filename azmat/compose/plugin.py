"""A user's composer: a function ``compose``, perhaps with ``fit``, or a PyTorch class."""

import copy
import hashlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from azmat.compose.composer import Composer
from azmat.compose.head_word import HeadWord
from azmat.errors import AzmatError, tell
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.store import WordVectors

SIGNATURE = "compose(head, dependent, phrase)"
Weights = Mapping[str, np.ndarray]
_LARGEST = float(np.finfo(np.float32).max)


class PluginFile:
    """Runs the source. Importing it would write bytecode, and could reuse stale bytecode."""

    def __init__(self, path: Path, checksum: str | None = None) -> None:
        self.path = path
        try:
            source = path.read_bytes()
        except OSError as error:
            raise AzmatError(f"{path}: cannot read this composer ({error.strerror})") from None
        self.sha256 = hashlib.sha256(source).hexdigest()
        if checksum not in (None, self.sha256):
            wanted = f"the composer that the model was trained with, whose SHA-256 is {checksum}"
            raise AzmatError(f"{path}: not {wanted}. It was not run.")
        module = ModuleType(f"azmat_plugin_{path.stem}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module  # dataclasses look their module up here
        with blamed(path):
            exec(compile(source, str(path), "exec", dont_inherit=True), module.__dict__)
        self.names = vars(module)


@dataclass(frozen=True)
class Phrase:
    """What a composition function may know about the phrase that it builds."""

    relation: str  # the dependency label, such as "amod"
    category: str  # the GCG category, such as "V-aN"
    head_first: bool
    head_words: tuple[str, ...]
    dependent_words: tuple[str, ...]

    def __str__(self) -> str:
        parts = self.head_words, self.dependent_words
        words = parts[0] + parts[1] if self.head_first else parts[1] + parts[0]
        return " ".join(words if len(words) <= 12 else (*words[:12], "..."))


@dataclass(frozen=True)
class Example:
    """A training sentence, as ``fit`` is given it."""

    words: tuple[str, ...]
    tree: Tree
    _plugin: "Plugin"

    @property
    def vectors(self) -> np.ndarray:
        return self._plugin.words.leaves(self.words)

    def links(self) -> list[tuple[np.ndarray, np.ndarray, Phrase]]:
        """Each phrase, after the word vectors of its two children's content heads."""
        heads = self.vectors[list(self.tree.content_heads)]
        return [(heads[h], heads[d], phrase) for h, d, phrase in _phrases(self.words, self.tree)]

    def nodes(self, weights: Weights) -> np.ndarray:
        """What the file's ``compose`` would make of it with these weights. The root is last."""
        return self._plugin.nodes(self.words, self.tree, weights)


# Sentences, their trees, two rows of positions among them that make pairs, and the pairs' ratings.
Lesson = tuple[Sequence[Sentence], Sequence[Tree], np.ndarray, np.ndarray]


class Plugin:
    """Applies the file's function at each phrase of a GCG tree, children first."""

    tree_kind: TreeKind = "gcg"
    reads_labels = True

    def __init__(
        self, path: Path | PluginFile | Callable[..., object], vectors: WordVectors, seed: int
    ) -> None:
        if callable(path):
            code = getattr(path, "__code__", None)
            self.path, names = Path(code.co_filename if code else repr(path)), {"compose": path}
        else:
            file = path if isinstance(path, PluginFile) else PluginFile(Path(path))
            self.path, names = file.path, file.names
        self.words, self.weights = HeadWord(vectors, seed), dict[str, np.ndarray]()
        self.function: Any = names.get("compose")
        self._leaf: Any = names.get("leaf_vector")
        self._fit: Any = names.get("fit")
        if not callable(self.function):
            wanted = f"the function {SIGNATURE}, or a PyTorch class named Composer"
            raise AzmatError(f"{self.path}: a composer must define {wanted}")
        self.learns = callable(self._fit) and takes(self.function, "h", "d", "p", weights="w")
        if not self.learns and not takes(self.function, "h", "d", "p"):
            rule = f"the function must take three arguments: {SIGNATURE}. If the file defines fit,"
            raise AzmatError(f"{self.path}: {rule} it takes a fourth, named weights.")
        if callable(self._fit) and not self.learns:
            note = "fit is not called, since compose has no argument named weights"
            tell(f"note: {self.path}: {note}")
        self._leaf_learns = self.learns and takes(self._leaf, "vector", weights="w")

    def fit(self, lesson: Lesson, composes: bool, seed: int) -> Weights:
        sentences, trees, pairs, ratings = lesson
        if not composes and not self._leaf_learns:
            return {}
        given = [Example(one.words, tree, self) for one, tree in zip(sentences, trees, strict=True)]
        rated = [(given[a], given[b], y) for a, b, y in zip(*pairs, ratings.tolist(), strict=True)]
        with blamed(self.path):
            weights = self._fit(rated, seed)
        if not isinstance(weights, Mapping) or not all(isinstance(key, str) for key in weights):
            raise AzmatError(f"{self.path}: fit must return a dict from names to arrays")
        with blamed(self.path):
            arrays = {name: np.asarray(value) for name, value in weights.items()}
        for name, array in arrays.items():
            if name in ("file", "allow_pickle", "azmat_format"):
                raise AzmatError(f"{self.path}: fit's {name!r} needs another name, to be saved")
            if array.dtype.kind not in "biufcU":
                raise AzmatError(f"{self.path}: fit's {name!r} is not an array of numbers or text")
        return arrays

    def fitted(self, weights: Weights, composes: bool = True) -> Composer:
        plugin = copy.copy(self)
        plugin.weights = dict(weights)
        if not composes:
            plugin.function = lambda head, *_, **__: head
        return plugin

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        both = zip(sentences, trees, strict=True)
        return [self.nodes(sentence.words, tree, self.weights) for sentence, tree in both]

    # A division by zero is reported below, once and with its phrase, not as a warning.
    @np.errstate(all="ignore")
    def nodes(self, words: tuple[str, ...], tree: Tree, weights: Weights) -> np.ndarray:
        more = {"weights": weights} if self.learns else {}
        nodes = self._leaves(words, more if self._leaf_learns else {})[list(tree.content_heads)]
        for node, (head, dependent, phrase) in enumerate(_phrases(words, tree), tree.n_leaves):
            try:
                # Copies, so that a function that works in place cannot alter the children.
                result = self.function(nodes[head].copy(), nodes[dependent].copy(), phrase, **more)
            except (Exception, SystemExit) as error:
                message = f"{describe(self.path, error)} (composing {str(phrase)!r})"
                raise AzmatError(message) from None
            if fault := _fault(result, nodes.shape[1], "its arguments"):
                raise AzmatError(f"{self.path}: for {str(phrase)!r}, compose returned {fault}")
            nodes[node] = result
        return nodes

    def _leaves(self, words: tuple[str, ...], more: Mapping[str, Weights]) -> np.ndarray:
        vectors = self.words.leaves(words)
        if self._leaf is None:
            return vectors
        with blamed(self.path):
            size = np.size(self._leaf(self.words.leaves(["the"])[0], **more)) or 1
            leaves = [self._leaf(vector, **more) for vector in vectors]
        for word, leaf in zip(words, leaves, strict=True):
            if fault := _fault(leaf, size, "a plain vector of one size for all words"):
                raise AzmatError(f"{self.path}: for {word!r}, leaf_vector returned {fault}")
        return np.array(leaves, dtype=np.float32)


def _phrases(words: tuple[str, ...], tree: Tree) -> Iterator[tuple[int, int, Phrase]]:
    spans = [words[start:end] for start, end in tree.spans.tolist()]
    for node, (left, _) in enumerate(tree.children, start=tree.n_leaves):
        head, dependent = tree.head_and_dependent(node)
        labels = tree.relations[node - tree.n_leaves], tree.categories[node]
        yield head, dependent, Phrase(*labels, head == left, spans[head], spans[dependent])


def _fault(result: object, dimensions: int, like: str) -> str:
    try:
        vector = np.asarray(result)
    except (ValueError, TypeError, RuntimeError):
        vector = np.asarray(None)
    if vector.dtype.kind not in "biuf":
        found = "complex numbers" if vector.dtype.kind == "c" else type(result).__name__
        return f"{found}, not an array of {dimensions} real numbers"
    if vector.shape != (dimensions,):
        return f"shape {vector.shape}, not ({dimensions},) like {like}"
    largest = float(np.abs(vector).max())
    if np.isnan(largest):
        return "NaN"
    if largest > _LARGEST:
        return "infinity, or numbers too large for float32; scale the result down"
    return ""


def takes(function: Any, *places: str, **keywords: str) -> bool:
    try:
        inspect.signature(function).bind(*places, **keywords)
    except (TypeError, ValueError):
        return False
    return True


@contextmanager
def blamed(path: Path) -> Iterator[None]:
    try:
        yield
    except AzmatError:
        raise
    except (Exception, SystemExit) as error:
        raise AzmatError(describe(path, error)) from None


def describe(path: Path, error: BaseException) -> str:
    """The error, at the last line of the user's file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, cause = [error.lineno], error.msg
    if isinstance(error, ModuleNotFoundError) and error.name == "torch":
        cause += '. It needs the extra `learned`: in the checkout, pip install ".[learned]"'
    place = f"{path}, line {lines[-1]}" if lines and lines[-1] else str(path)
    return f"{place}: {type(error).__name__}: {cause}"
