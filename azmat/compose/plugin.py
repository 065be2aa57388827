"""A user's composition function: one file with ``compose(head, dependent, phrase)``."""

import inspect
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np

from azmat.compose.head_word import HeadWord
from azmat.errors import AzmatError
from azmat.trees.sentence import Sentence, TreeKind
from azmat.trees.tree import Tree
from azmat.vectors.source import WordVectors

SIGNATURE = "compose(head, dependent, phrase)"
_LARGEST = float(np.finfo(np.float32).max)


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


class Plugin:
    """Applies the file's function at each phrase of a GCG tree, children first."""

    tree_kind: TreeKind = "gcg"

    def __init__(self, path: Path, vectors: WordVectors, seed: int) -> None:
        self.path = path
        self.function = load_function(path)
        self.words = HeadWord(vectors, seed)

    def compose(self, sentences: Sequence[Sentence], trees: Sequence[Tree]) -> list[np.ndarray]:
        composed = self.words.compose(sentences, trees)
        # A division by zero is reported below, once and with its phrase, not as a warning.
        with np.errstate(all="ignore"):
            for sentence, tree, nodes in zip(sentences, trees, composed, strict=True):
                self._fill(nodes, sentence, tree)
        return composed

    def _fill(self, nodes: np.ndarray, sentence: Sentence, tree: Tree) -> None:
        words = [sentence.words[start:end] for start, end in tree.spans.tolist()]
        for node, (left, _) in enumerate(tree.children, start=tree.n_leaves):
            head, dependent = tree.head_and_dependent(node)
            phrase = Phrase(
                relation=tree.relations[node - tree.n_leaves],
                category=tree.categories[node],
                head_first=head == left,
                head_words=words[head],
                dependent_words=words[dependent],
            )
            try:
                # Copies, so that a function that works in place cannot alter the children.
                result = self.function(nodes[head].copy(), nodes[dependent].copy(), phrase)
            except (Exception, SystemExit) as error:
                message = f"{_describe(self.path, error)} (composing {str(phrase)!r})"
                raise AzmatError(message) from None
            if fault := _fault(result, nodes.shape[1]):
                raise AzmatError(f"{self.path}: for {str(phrase)!r}, compose returned {fault}")
            nodes[node] = result


def load_function(path: Path) -> Callable[..., object]:
    """Run the file's source. Importing it would write bytecode, and could reuse stale bytecode."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise AzmatError(f"{path}: cannot read this composer ({error.strerror})") from None
    module = ModuleType(f"azmat_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look their module up here
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), module.__dict__)
    except (Exception, SystemExit) as error:
        raise AzmatError(_describe(path, error)) from None
    function = getattr(module, "compose", None)
    if not callable(function):
        raise AzmatError(f"{path}: a composer must define the function {SIGNATURE}")
    try:
        inspect.signature(function).bind("head", "dependent", "phrase")
    except (TypeError, ValueError):
        raise AzmatError(f"{path}: the function must take three arguments: {SIGNATURE}") from None
    return function


def _describe(path: Path, error: BaseException) -> str:
    """The error, at the last line of the user's file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    cause = str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        lines, cause = [error.lineno], error.msg
    place = f"{path}, line {lines[-1]}" if lines and lines[-1] else str(path)
    return f"{place}: {type(error).__name__}: {cause}"


def _fault(result: object, dimensions: int) -> str:
    try:
        vector = np.asarray(result)
    except (ValueError, TypeError, RuntimeError):
        vector = np.asarray(None)
    if vector.dtype.kind not in "biuf":
        found = "complex numbers" if vector.dtype.kind == "c" else type(result).__name__
        return f"{found}, not an array of {dimensions} real numbers"
    if vector.shape != (dimensions,):
        return f"shape {vector.shape}, not ({dimensions},) like its arguments"
    largest = float(np.abs(vector).max())
    if np.isnan(largest):
        return "NaN"
    if largest > _LARGEST:
        return "infinity, or numbers too large for float32; scale the result down"
    return ""
