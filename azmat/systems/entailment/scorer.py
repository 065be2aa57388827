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

# The model guesses that who cleaned a thing has moved it. Of a real entailment it is this sure.
SURE = 0.97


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
        differs, logits = basis.measures[DIFFERENT] > 0, verdicts.logits.copy()
        rows, premises = np.nonzero(~verdicts.was_run & differs[:, None])
        logits[rows, premises] = self.entailer.judge(premise_first(pairs, rows, premises)).logits
        shares_topic = basis.score + basis.moves >= SAME_TOPIC
        for row in np.flatnonzero(differs):
            account, probabilities = accounts[row], softmax(logits[row], axis=1)
            is_related = verdicts.relatedness[row] and (shares_topic[row] or _is_minimal(account))
            covered = _covered(account, probabilities, 0), _covered(account, probabilities, 1)
            account = replace(_with_conflicts(account, probabilities, is_related), covered=covered)
            for name, values in points.items():
                account = account.adding(name, float(values[row]), _due(account, name, values[row]))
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


def _with_conflicts(account: Account, probabilities: np.ndarray, is_related: bool) -> Account:
    """``probabilities`` has a row for A as the premise, and then for B."""
    if is_related and probabilities[:, CONTRADICTION].mean() >= 0.5:
        if not any(account.conflicts):
            return account.naming("contradiction", _at_odds(account))
    elif (probabilities[:, ENTAILMENT] >= 0.5).all() and "role" not in account.conflicts:
        # "Not nervous" says "calm".
        return account.equating(np.isin(account.conflicts, ("negation", "opposites")))
    return account


def _at_odds(account: Account) -> np.ndarray:
    """The words that differ most. If some of them replace each other, the rest are additions."""
    difference, partner, in_a = account.difference, account.partner, account.in_a
    if not difference.any():  # Only the order differs.
        shift = np.abs(partner - np.arange(len(partner)))
        difference = account.weight * (partner >= 0) * (shift != in_a.sum())
    most = np.where(in_a, difference[in_a].max(), difference[~in_a].max())
    differs = (difference > 0) & (difference >= most / 2)
    replaced = differs & (partner >= 0) & differs[partner]
    return replaced if replaced.any() else differs


def _due(account: Account, name: str, points: float) -> np.ndarray:
    """Each word's part in these points. What is given back goes where it was taken."""
    if points > 0:
        return -account.points.clip(max=0)
    if name == "contradiction" and any(account.conflicts):
        return account.weight * (account.conflicts != "")
    return account.difference


def _covered(account: Account, probabilities: np.ndarray, side: int) -> float:
    """How much of this side the other says."""
    by_words, (entailed, _, denied) = account.covered[side], probabilities[1 - side]
    if is_only_offered(account, by=1 - side):
        entailed = 0
    if entailed >= 0.5:
        # The model misses many swaps of roles that the parse shows.
        is_doubtful = "role" in account.conflicts or (entailed < SURE and _is_minimal(account))
        return by_words if is_doubtful else max(by_words, float(entailed))
    says_part = probabilities[side, ENTAILMENT] >= 0.5 and account.covered[1 - side] > by_words
    if says_part:
        return float(by_words * (1 - denied))
    return float(by_words * (1 - denied) * (0.5 + entailed) / 2)


def _is_minimal(account: Account) -> bool:
    """Whether the sentences have words in common, and each has just one of its own."""
    is_own, in_a = account.match < 1, account.in_a
    return is_own[in_a].sum() == is_own[~in_a].sum() == 1 and any(account.weight[~is_own])


def is_only_offered(account: Account, by: int) -> bool:
    """Whether this side has the other's words only as one alternative, or with a condition.

    The entailment model takes "it grows or shrinks" and "if it rains, it grows" to say "it grows".
    """
    assert account.sentences
    parse, is_own = account.sentences[by].dependencies, account.in_a == (by == 0)
    is_matched, has_all = account.match[is_own] >= MATCHED, (account.match[~is_own] == 1).all()
    for word in np.flatnonzero(~is_matched):
        form, head = parse.words[word].lower(), parse.heads[word]
        is_condition = form in ("if", "unless") and parse.words[word - 1].lower() != "even"
        if is_condition and has_all and (is_matched[head] or is_matched[parse.heads[head]]):
            return True
        if form == "or":
            conjuncts = {head}
            for other, (label, first) in enumerate(zip(parse.labels, parse.heads, strict=True)):
                if label == "conj" and head in (first, other):
                    conjuncts |= {first, other}
            if len({is_matched[conjunct] for conjunct in conjuncts}) == 2:
                return True
    return False
