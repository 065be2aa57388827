"""What the additive model found in each pair, word by word.

    points(word) = its part of each contribution, by its conflict's size or its unmatched weight
    coverage     = Σ weight · match · standing / Σ weight,   over a sentence's words

A statement's standing is 0 if a word of it is in conflict, and that word's match if the other
sentence has something else in a word's place. Otherwise it is 1.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from azmat.english.normalisation import source_spans
from azmat.english.wordnet import WordNet
from azmat.systems.account import CONFLICTS, MATCHED, WEAKEST_LINK, Account, Comparison
from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import AGENT, MODIFIER, PATIENT, ReadPair, Words
from azmat.systems.additive.conflict_model import SIGN, SignTable
from azmat.systems.additive.contraries import Contraries
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import Columns
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.moves import Places, move_columns
from azmat.systems.additive.segments import both
from azmat.systems.additive.word_model import WordTable
from azmat.text import TextPair

# Signs of a move are noisy. They are named only if they take this share of the score.
LEAST_MOVE = 0.1
_STOPS = frozenset(".!?;")
_NOUNS = ("NOUN", "PROPN", "NUM", "SYM", "X")


class Verdicts:
    """For a batch of pairs. Each array has one entry per word."""

    def __init__(self, formula: Formula, extractor: Extractor, alignment: Alignment) -> None:
        features = extractor.features(alignment)
        self.formula, self.contributions = formula, formula.contributions(features)
        match, self.weight = formula.words.judge(WordTable(features))
        if formula.conflicts:
            table, signs = SignTable(features), features.words
            by_kind = formula.conflicts.by_word(table).items()
            sizes = {kind: np.bincount(table.words, size, len(match)) for kind, size in by_kind}
        else:
            signs, sizes = _signs(alignment), {}
        self.alignment, self.words = alignment, alignment.words
        self.signs = {
            name.removeprefix(SIGN): sign > 0
            for name, sign in signs.items()
            if name.startswith(SIGN)
        }
        is_linked = alignment.partner_similarity >= WEAKEST_LINK
        self.partner = np.where(is_linked, alignment.partner, -1)
        self.match = self._match(match.astype(float))
        self.counterpart = self._counterparts(extractor.lexicon.wordnet)
        self.conflicts = self._conflicts()
        self.similarities = alignment.similarities.clip(0, 1)  # one per cell
        self.covered = self._coverage(self._compare_slots())
        self.shares = self._shares(sizes)

    def _match(self, judged: np.ndarray) -> np.ndarray:
        """The word model's, but it hedges where there is no doubt."""
        words, partner = self.words, self.partner
        is_copy = (partner >= 0) & words.same(partner)
        is_equated = self.alignment.nearest == words.indices
        is_opposed = np.any([self.signs[name] for name in self.signs if "opposites" in name], 0)
        # Vectors put "bulb B" beside "bulb C".
        is_letter = words.of(np.array([len(form) == 1 for form in words.block.forms]))
        is_letter &= words.is_a(*_NOUNS)
        is_other = is_opposed | is_letter | ((partner >= 0) & is_letter[partner])
        return np.select([is_copy | is_equated, is_other], [1.0, 0.0], judged)

    def _counterparts(self, wordnet: WordNet) -> np.ndarray:
        """Each word's partner; a verb's is the verb of its subject, if that may stand for it."""
        words, partner, is_verb = self.words, self.partner, self.words.is_a("VERB", "AUX")
        counterpart = partner.copy()
        for role in (PATIENT, AGENT):
            held = (words.role == role) & (partner >= 0) & (self.match >= MATCHED)
            ours, theirs = words.governor[held], words.governor[partner[held]]
            is_other = is_verb[ours] & is_verb[theirs] & (counterpart[ours] != theirs)
            for verb, other in zip(ours[is_other], theirs[is_other], strict=True):
                own, senses = (
                    wordnet.entry(words.lexeme(v).lemma, "v").senses for v in (verb, other)
                )
                if self.match[verb] < MATCHED or not own.isdisjoint(senses):
                    counterpart[verb] = other
        return counterpart

    def _conflicts(self) -> np.ndarray:
        words, partner, signs = self.words, self.partner, self.signs
        conflicts, has_partner = np.full(len(words), "", object), partner >= 0

        def name(kind: str, found: np.ndarray) -> None:
            conflicts[found] = conflicts[partner[found & has_partner]] = kind

        is_number = (words.trait("number") > 0) & self.alignment.differs
        name("numbers", is_number & has_partner & is_number[partner])
        # WordNet also opposes man to woman, whom people call similar.
        is_apart = signs["opposites: apart"] & ~words.is_a(*_NOUNS)
        name("opposites", signs["opposites: others"] | (is_apart & has_partner & is_apart[partner]))

        moves = [
            sign
            for name, sign in signs.items()
            if name.startswith(CONFLICTS["role"]) and name != "word order: verb"
        ]
        cost = sum(self.contributions.get(name, 0) for name in CONFLICTS["role"])
        left = self.formula.top - self.formula.bottom + sum(self.contributions.values())
        is_charged = np.abs(cost) > LEAST_MOVE * np.abs(left - cost)
        moved = np.any(moves, axis=0) & words.segments.own(is_charged.repeat(2))
        # In "dogs chase cats" against "cats chase dogs", the others move around "chase".
        is_pivot = (np.roll(partner, 1) == partner + 1) & (np.roll(partner, -1) == partner - 1)
        side = words.segments.of_word
        name("role", moved & ~(is_pivot & (np.roll(side, 1) == np.roll(side, -1))))

        # A denial of something that the other sentence does not speak of is no conflict.
        negators = np.flatnonzero(signs["negation: any"])
        denied = words.pointers(words.block.denies)[negators]
        there = self.counterpart[denied]
        is_asserted = (there >= 0) & (self.counterpart[there] == denied)
        is_asserted &= self.match[there] >= MATCHED
        # It is shown where the negator stands, if the other sentence has that place.
        heads = words.head[negators]
        places = np.where((self.match[heads] == 1) & has_partner[heads], heads, denied)
        conflicts[np.array([negators, places, self.counterpart[places]])[:, is_asserted]] = (
            "negation"
        )
        return conflicts

    def _compare_slots(self) -> np.ndarray:
        """Which words have something else in their place. That lowers their match."""
        words, match, partner, counterpart = self.words, self.match, self.partner, self.counterpart
        role, governor, is_pronoun = words.role, words.governor, words.is_a("PRON")

        def share_a_slot(i: np.ndarray, j: np.ndarray) -> np.ndarray:
            return (role[i] == role[j]) & (counterpart[governor[i]] == governor[j])

        is_matched = (match >= MATCHED) & (partner >= 0)
        stays = is_matched & share_a_slot(words.indices, partner)
        i, j = words.segments.word_pairs(~stays & (role >= MODIFIER), across=True)
        i, j = np.append(i, j), np.append(j, i)
        # A noun can take many modifiers, so only one of a kind replaces another: red, blue.
        rivals = share_a_slot(i, j) & ((role[i] > MODIFIER) | (partner[i] == j))
        i, j = i[rivals], j[rivals]
        # A pronoun may stand for anything, or may not.
        implied = i[is_pronoun[j] & (match[j] < 1)]
        match[implied] = match[implied].clip(MATCHED)
        # As "the cook" is, in "the cook came in, and a waiter dropped a plate".
        is_elsewhere = is_matched & np.isin(role[partner], (AGENT, PATIENT)) & (role > MODIFIER)
        strays = is_elsewhere[i] & (match[j] < MATCHED) & ~is_pronoun[j]
        self.similarities[words.cells.at(i[strays], partner[i[strays]])] = 0
        match[i[strays]] = match[j[strays]]
        # A word that says another of this sentence's replaces nothing.
        is_new = match < 1
        is_replaced = words.is_a("VERB") & (counterpart >= 0) & is_new[counterpart]
        is_replaced[i[strays | (~is_pronoun[i] & is_new[j])]] = True
        return is_replaced & (match < MATCHED)

    def _coverage(self, is_replaced: np.ndarray) -> np.ndarray:
        """One value for each sentence."""
        odds = self.match / (1 - self.match).clip(MATCHED)
        standing = np.select([self.conflicts != "", is_replaced], [0, odds], 1)
        statement = _statements(self.words)
        worst = np.minimum.reduceat(standing, np.flatnonzero(np.diff(statement, prepend=-1)))
        is_found = (self.match >= MATCHED) | (self.partner >= 0)
        return self.words.segments.mean(self.match * is_found * worst[statement], self.weight)

    def _shares(self, sizes: Columns) -> np.ndarray:
        """A row per contribution. A conflict's goes to its words, any other to unmatched ones."""
        segments, rows = self.words.segments, []

        def in_pair(values: np.ndarray) -> np.ndarray:
            return segments.own(both(segments.total(values)).repeat(2))

        def first_of(*blames: np.ndarray) -> np.ndarray:
            totals = list(map(in_pair, blames))
            shares = [
                blame / total.clip(1e-12) for blame, total in zip(blames, totals, strict=True)
            ]
            return np.select([total > 0 for total in totals], shares)

        kinds = {name: kind for kind, names in CONFLICTS.items() for name in names}
        unmatched = first_of(self.weight * (1 - self.match), self.conflicts != "")
        for name, points in self.contributions.items():
            share = unmatched
            if name in kinds or name in sizes:
                own = self.conflicts == kinds.get(name)
                share = first_of(own, sizes[name] * (self.match < 1) if name in sizes else share)
            rows.append(share * segments.own(points.repeat(2)))
        return np.array(rows)

    def accounts(
        self, pairs: Iterator[tuple[TextPair, ReadPair]], compare: Callable[..., Comparison]
    ) -> Iterator[Account]:
        """Takes as many of ``pairs`` as the batch has, each as it was given and as it was read."""
        words, formula = self.words, self.formula
        # Punctuation, which the model leaves out, gets the last entry.
        weight, match = np.append(self.weight, 0), np.append(self.match, 1)
        partner, conflicts = np.append(self.partner, -1), np.append(self.conflicts, "")
        shares, token = np.pad(self.shares, ((0, 0), (0, 1))), np.full(len(words) + 1, -1)
        rows = np.column_stack(list(self.contributions.values())).tolist()
        for number, (sides, (texts, (a, b))) in enumerate(
            zip(words.segments.pairs(), pairs, strict=False)
        ):
            step = 1 if words.readings[2 * number] is a else -1  # alphabetical
            (first, second), size = sides[::step], len(a.tokens)
            token[first], token[second] = words.position[first], size + words.position[second]
            word = np.full(size + len(b.tokens), -1)
            word[token[first]], word[token[second]] = words.indices[first], words.indices[second]
            similarity = np.zeros((size, len(b.tokens)), np.float32)
            cells = words.cells.at(words.indices[first, None], words.indices[second])
            similarity[token[first, None], token[second] - size] = self.similarities[cells]
            sentences = a.sentence, b.sentence
            spans = [
                source_spans(text, sentence.text, sentence.words)
                for text, sentence in zip(texts, sentences, strict=True)
            ]
            covered = self.covered[2 * number : 2 * number + 2][::step].tolist()
            yield Account(
                texts=texts,
                intercept=formula.top,
                bounds=formula.bounds,
                contributions=dict(zip(self.contributions, rows[number], strict=True)),
                spans=np.concatenate(spans),
                weight=weight[word],
                match=match[word],
                partner=token[partner[word]],
                conflicts=conflicts[word],
                similarity=similarity,
                covered=(covered[0], covered[1]),
                shares=dict(zip(self.contributions, shares[:, word], strict=True)),
                sentences=sentences,
                compare=partial(compare, a, b),
            )


def _signs(alignment: Alignment) -> Columns:
    """The first release's features tell of a conflict, but not of its words."""
    places = Places(alignment)
    contraries = Contraries(alignment, places)
    alignment.equate(contraries.cancelled)
    return move_columns(alignment, places, contraries.converses) | contraries.columns()


def _statements(words: Words) -> np.ndarray:
    """Each word's sentence, numbered over all the texts, since a text may have several."""
    numbers = [
        np.cumsum([token in _STOPS for token in reading.sentence.words])[words.position[side]]
        for reading, side in zip(words.readings, words.segments.slices(), strict=True)
    ]
    return np.concatenate([np.diff(side, prepend=-1) > 0 for side in numbers]).cumsum() - 1
