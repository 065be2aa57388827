"""One sentence's tree and node vectors, for trying out composers in a notebook."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from azmat.compose.composer import Composer
from azmat.compose.encoder import EncoderComposer
from azmat.compose.head_word import HeadWord
from azmat.compose.plugin import Plugin, PluginFile
from azmat.compose.role_binding import RoleBinding
from azmat.compose.weighted_sum import WeightedSum
from azmat.errors import AzmatError
from azmat.model import Model, load
from azmat.runtime.engine import parser_in
from azmat.runtime.locate import PathLike, choose_resources
from azmat.settings import default_params
from azmat.systems.composer import open_plugin
from azmat.text import normalise, sentence_problem
from azmat.trees.sentence import Sentence
from azmat.trees.treebanks import to_brackets
from azmat.vectors.encoder import Encoder
from azmat.vectors.store import open_store
from azmat.views.explanation import single_tree

_UNTRAINED: dict = {"G": HeadWord, "weighted-sum": WeightedSum, "role-binding": RoleBinding}
Choice = PathLike | Model | Callable[..., object]


def parse(text: str, *, parser: PathLike | None = None) -> "Parsed":
    """Parse one sentence. The first use downloads the parser, unless you name your own."""
    if not isinstance(text, str):
        raise AzmatError(f"parse takes one sentence as text, not {type(text).__name__}")
    if problem := sentence_problem(text := normalise(text)):
        raise AzmatError(problem)
    [sentence] = parser_in(choose_resources(["parser"], {"parser": parser}))([text])
    return Parsed(sentence)


@dataclass(frozen=True, repr=False)
class Parsed:
    """What :func:`azmat.parse` returns. It prints as brackets, and a notebook draws its tree."""

    _sentence: Sentence

    @property
    def words(self) -> tuple[str, ...]:
        return self._sentence.words

    def __repr__(self) -> str:
        return to_brackets(self._sentence, "gcg")

    def _repr_svg_(self) -> str:
        return str(single_tree(self.words, self._sentence.gcg))

    def nodes(self, composer: Choice = "G", *, vectors: PathLike | None = None) -> pd.DataFrame:
        """A vector per node, words first and the root last, by start, end, category and text.

        ``composer`` is a function, the path of a plug-in, a built-in composer's name, or the
        model of a trained one. ``vectors`` names your own word vectors.
        """
        chosen = _composer(composer, vectors)
        tree = self._sentence.tree(chosen.tree_kind)
        [nodes] = chosen.compose([self._sentence], [tree])
        spans = zip(tree.spans.tolist(), tree.categories, strict=True)
        labels = [(a, b, category, " ".join(self.words[a:b])) for (a, b), category in spans]
        index = pd.MultiIndex.from_tuples(labels, names=["start", "end", "category", "text"])
        return pd.DataFrame(np.asarray(nodes), index)


def _composer(choice: Choice, vectors: PathLike | None) -> Composer:
    if isinstance(choice, Model):
        if not hasattr(choice._scorer, "fits"):
            raise AzmatError(f"the model {choice.name} was not made from a plug-in composer")
        return choice._scorer.fits[0]["phrases"]
    if not (callable(choice) or isinstance(choice, str | Path)):
        raise AzmatError(f"a composer is a function, a path, a name or a model, not {choice!r}")
    if choice in ("U", "A"):  # as the workspace trained them
        return load("SUGA", vectors=vectors)._scorer.composers[choice]  # type: ignore[attr-defined]
    if choice == "encoder":
        return EncoderComposer(Encoder(choose_resources(["encoder"], {})["encoder"], 1))
    if isinstance(choice, str) and choice not in _UNTRAINED and not choice.endswith(".py"):
        return _composer(load(choice, vectors=vectors), None)

    store = open_store(choose_resources(["vectors"], {"vectors": vectors})["vectors"])
    seed = default_params()["seed"]
    if callable(choice):
        return Plugin(choice, store, seed)
    if choice in _UNTRAINED:
        return _UNTRAINED[str(choice)](store, seed)
    plugin = open_plugin(PluginFile(Path(choice).expanduser()), store, seed)
    if plugin.learns:
        cause = f"{choice}: this composer learns from ratings. Run the pipeline, and then pass"
        raise AzmatError(f"{cause} its model: azmat.load(NAME, composer={str(choice)!r})")
    return plugin
