"""The entailment system, opened from a model file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import softmax

from azmat.systems.account import MATCHED, Account
from azmat.systems.additive.block import Reading, ReadPair
from azmat.systems.additive.features import DIFFERENT, Columns
from azmat.systems.additive.ratings import SCALE
from azmat.systems.additive.scorer import AdditiveScorer
from azmat.systems.entailment.join import SAME_TOPIC, Basis, Join
from azmat.systems.entailment.verdicts import PairVerdicts, judge, premise_first
from azmat.systems.system import Explainer
from azmat.text import TextPair
from azmat.vectors.entailer import CONTRADICTION, ENTAILMENT, Entailer

if TYPE_CHECKING:
    import pandas as pd


class EntailmentScorer(Explainer[Reading]):
    symmetric = takes_blocks = True

    def __init__(self, contextual: AdditiveScorer, entailer: Entailer, join: Join) -> None:
        self.quick = self.contextual = contextual
        self.entailer, self.join = entailer, join
        self.intercept, self.bounds = contextual.intercept, contextual.bounds

    def prepare(self, texts: Sequence[str]) -> list[Reading]:
        return self.contextual.prepare(texts)

    def notes(self, a: Reading, b: Reading) -> list[str]:
        return self.contextual.notes(a, b)

    def contributions(self, pairs: Sequence[ReadPair]) -> "pd.DataFrame":
        import pandas as pd

        if not pairs:
            return pd.DataFrame()
        extractor = self.contextual.extractor
        pairs = extractor.corrected(pairs)
        batches = map(extractor.features, extractor.alignments(pairs))
        basis = Basis.of(self.contextual.formula, batches)
        verdicts = judge(self.entailer, pairs, basis.relatedness > 0)
        return pd.DataFrame(basis.contributions | self._points(basis, verdicts))

    def accounts(self, texts: Sequence[TextPair], pairs: Sequence[ReadPair]) -> list[Account]:
        if not pairs:
            return []
        pairs = self.contextual.extractor.corrected(pairs)
        accounts, batches = self.contextual.accounts_with_features(texts, pairs)
        basis = Basis.of(self.contextual.formula, batches)
        verdicts = judge(self.entailer, pairs, basis.relatedness > 0)
        points = self._points(basis, verdicts)
        # Coverage needs the passes that the score could do without.
        logits, (rows, premises) = verdicts.logits.copy(), np.nonzero(~verdicts.was_run)
        logits[rows, premises] = self.entailer.judge(premise_first(pairs, rows, premises)).logits
        is_related = (verdicts.relatedness > 0) & (basis.score + basis.moves >= SAME_TOPIC)
        for row, probabilities in enumerate(softmax(logits, axis=2)):
            if basis.measures[DIFFERENT][row]:
                account = _following(accounts[row], probabilities, is_related[row])
                for name, values in points.items():
                    account = account.adding(name, float(values[row]), _differences(account))
                accounts[row] = account
        return accounts

    def _points(self, basis: Basis, verdicts: PairVerdicts) -> Columns:
        """A loss is a contradiction's as far as the model finds one."""
        formula, change = self.contextual.formula, self.join.change(basis, verdicts)
        contradicts = softmax(verdicts.logits, axis=2)[..., CONTRADICTION].mean(axis=1)
        contradiction = contradicts * change.clip(max=0)
        step = (formula.top - formula.bottom) / SCALE
        parts = {"contradiction": contradiction, "entailment": change - contradiction}
        return {name: step * values + 0.0 for name, values in parts.items()}  # 0.0 undoes -0.0.


def _following(account: Account, probabilities: np.ndarray, is_related: bool) -> Account:
    """With the conflicts and the coverage that the verdicts imply: A's of B, then B's of A."""
    has_move = (account.conflicts == "role").any()
    entails = probabilities[:, ENTAILMENT] >= 0.5
    if is_related and probabilities[:, CONTRADICTION].mean() >= 0.5:
        if not (account.conflicts != "").any():
            differences = _differences(account)
            in_a = account.in_a
            most = np.where(in_a, differences[in_a].max(), differences[~in_a].max())
            account = account.naming("contradiction", (differences > 0) & (differences >= most / 2))
    elif entails.all() and not has_move:  # "not nervous" says "calm".
        account = account.equating(np.isin(account.conflicts, ("negation", "opposites")))

    def covered(side: int) -> float:
        by_words, (entailed, _, denied) = account.covered[side], probabilities[1 - side]
        if _is_only_offered(account, by=1 - side):
            entailed = 0
        if entailed >= 0.5:  # The model misses many swaps of roles that the parse shows.
            return by_words if has_move else max(by_words, entailed)
        if entails[side] and account.covered[1 - side] > by_words:  # The other says only a part.
            return by_words * (1 - denied)
        return by_words * (1 - denied) * (0.5 + entailed) / 2

    return replace(account, covered=(float(covered(0)), float(covered(1))))


def _is_only_offered(account: Account, by: int) -> bool:
    """Whether this side has a word of the other's only as one of several, joined by "or".

    The entailment model takes "it grows or shrinks" to say that it grows.
    """
    assert account.sentences
    parse = account.sentences[by].dependencies
    is_matched = account.match[account.in_a == (by == 0)] >= MATCHED
    for word, head in enumerate(parse.heads):
        if parse.words[word].lower() == "or" and not is_matched[word]:
            conjuncts = {head}
            for other, (label, first) in enumerate(zip(parse.labels, parse.heads, strict=True)):
                if label == "conj" and head in (first, other):
                    conjuncts |= {first, other}
            if len({is_matched[conjunct] for conjunct in conjuncts}) == 2:
                return True
    return False


def _differences(account: Account) -> np.ndarray:
    """Where the same words differ only in their order, those that left their neighbours."""
    if account.difference.any():
        return account.difference
    shift = (account.partner - np.arange(len(account.partner))) * (account.partner >= 0)
    size = len(account.similarity)
    return account.weight * (account.partner >= 0) * (np.abs(shift) != size)
