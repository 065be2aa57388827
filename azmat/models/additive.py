"""The static and contextual systems, opened from a model file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from azmat.errors import AzmatError
from azmat.features.alignment.phrases import membership
from azmat.features.alignment.space import Space
from azmat.features.extractor import Extractor
from azmat.features.frequency import is_punctuation
from azmat.features.sides import unit
from azmat.features.static import FEATURE_VERSION, align
from azmat.models.additive_formula import Formula
from azmat.models.model_file import ModelFile
from azmat.models.system import Comparison, ParsedPair
from azmat.trees.sentence import Sentence

# Weaker links are only what is left over from aligning one to one, and are not shown.
WEAKEST_WORD_LINK = 0.25
WEAKEST_PHRASE_LINK = 0.5


def open_system(file: ModelFile, folders: Mapping[str, Path]) -> "AdditiveSystem":
    if file.settings["features"] != FEATURE_VERSION:
        raise AzmatError(
            f"the model {file.name} was trained on another release's features. Train it again."
        )
    own = {role: folders[role] for role in file.resources}
    extractor = Extractor(own, Space(file.arrays["mean"], file.arrays["axes"]))
    return AdditiveSystem(Formula.from_settings(file.settings), extractor)


class AdditiveSystem:
    """The intercept is the score of identical sentences, and differences take away from it."""

    def __init__(self, formula: Formula, extractor: Extractor) -> None:
        self.formula, self.extractor = formula, extractor
        self.intercept, self.bounds = formula.top, formula.bounds

    def contributions(self, pairs: Sequence[ParsedPair]) -> pd.DataFrame:
        batches = [self.formula.contributions(it) for it in self.extractor.batches(pairs)]
        names = batches[0] if batches else ()
        return pd.DataFrame({name: np.concatenate([it[name] for it in batches]) for name in names})

    def compare(self, a: Sentence, b: Sentence) -> Comparison:
        if a.text > b.text:  # The order in which the pair is scored.
            mirror = self.compare(b, a)
            links = sorted((i, j, similarity) for j, i, similarity in mirror.alignment)
            return Comparison(mirror.tree_kind, mirror.similarities.T, links)
        alignment = align([(a, b)], self.extractor.lexicon)
        words = alignment.words
        [(first, second)] = words.sides.pairs()
        vectors, position = self.extractor.word_vectors(words), words.position.tolist()
        nodes_a, nodes_b = (unit(membership(words, s) @ vectors[s]) for s in (first, second))
        cosines = (nodes_a @ nodes_b.T).clip(-1, 1)
        links = [
            (position[i], position[alignment.partner[i]], min(float(similarity), 1))
            for i, similarity in enumerate(alignment.partner_similarity[first])
            if similarity >= WEAKEST_WORD_LINK
        ]
        m, n = len(a.words), len(b.words)
        links += [
            (int(m + i), int(n + j), float(cosines[m + i, n + j]))
            for i, j in zip(*linear_sum_assignment(cosines[m:, n:], maximize=True), strict=True)
            if cosines[m + i, n + j] >= WEAKEST_PHRASE_LINK
        ]
        return Comparison("gcg", cosines, links)

    def unknown_words(self, sentence: Sentence) -> list[str]:
        parse, lexeme = sentence.dependencies, self.extractor.lexicon.lexeme
        return [
            word
            for word, lemma, upos in zip(parse.words, parse.lemmas, parse.upos, strict=True)
            if not is_punctuation(word) and not lexeme(word, lemma, upos).is_known
        ]
