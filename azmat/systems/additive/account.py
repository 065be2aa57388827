"""What the additive model found in each pair, word by word.

    coverage = Σ weight · match · standing / Σ weight,   over a text's words

A sentence's standing is that of its worst word: 0 for one in conflict, and the odds
match / (1 − match) for an unmatched one in whose place the other text has something else.
With another verb it is another statement, so a verb's odds count for at most one half.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from azmat.english.normalisation import source_spans
from azmat.english.wordnet import WordNet
from azmat.systems.account import CONFLICTS, MATCHED, Account, Comparison
from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import AGENT, MODIFIER, PATIENT, ReadPair
from azmat.systems.additive.conflict_model import SIGN, SignTable
from azmat.systems.additive.extractor import Extractor
from azmat.systems.additive.features import Columns
from azmat.systems.additive.formula import Formula
from azmat.systems.additive.segments import both
from azmat.systems.additive.word_model import WordTable
from azmat.text import TextPair

# Less similar partners are only what is left over from aligning one to one.
WEAKEST_LINK = 0.25
# Signs of a move are noisy. They are named only if they take this share of the score.
LEAST_MOVE = 0.1
_STOPS = frozenset(".!?;")
_NOUNS = ("NOUN", "PROPN", "NUM", "SYM", "X")


class Verdicts:
    """For a batch of pairs. Each array has one entry per word."""

    def __init__(self, formula: Formula, extractor: Extractor, alignment: Alignment) -> None:
        self.features = features = extractor.features(alignment)
        self.formula, self.contributions = formula, formula.contributions(features)
        match, self.weight = formula.words.judge(WordTable(features))
        self.alignment, self.words, sizes = alignment, alignment.words, {}
        if formula.conflicts:
            by_kind = formula.conflicts.by_word(table := SignTable(features)).items()
            sizes = {kind: np.bincount(table.words, size, len(match)) for kind, size in by_kind}
        else:  # The first release's features tell of a conflict, but not of its words.
            features = Extractor.features(extractor, alignment)
        self.columns, self.is_excused = features.words, features.words["scale.contrary.excused"] > 0
        is_linked = alignment.partner_similarity >= WEAKEST_LINK
        self.partner = np.where(is_linked, alignment.partner, -1)
        self.match = self._match(match.astype(float))
        self.counterpart = self._counterparts(extractor.lexicon.wordnet)
        self.conflicts = self._conflicts()
        self.similarities = alignment.similarities.clip(0, 1)  # one per cell
        self.covered = self._coverage(self._compare_slots())
        self.shares = self._shares(sizes)

    def _has_sign(self, *names: str) -> np.ndarray:
        prefixes = tuple(SIGN + name for name in names)
        signs = [column for name, column in self.columns.items() if name.startswith(prefixes)]
        return np.any(signs, axis=0) & ~self.is_excused

    def _match(self, judged: np.ndarray) -> np.ndarray:
        """The word model's, except where there is no doubt, since it always hedges."""
        words, partner = self.words, self.partner
        is_copy = (partner >= 0) & words.same(partner)
        is_equated = self.alignment.nearest == words.indices
        is_equated |= self.is_excused & words.is_a("ADP")  # sold to, bought from
        # Vectors put "bulb B" beside "bulb C".
        is_letter = words.of(np.array([len(form) == 1 for form in words.block.forms]))
        is_letter &= words.is_a(*_NOUNS)
        is_other = self._has_sign("opposites") | is_letter | ((partner >= 0) & is_letter[partner])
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
                senses = [wordnet.entry(words.lexeme(at).lemma, "v").senses for at in (verb, other)]
                if self.match[verb] < MATCHED or senses[0] & senses[1]:
                    counterpart[verb] = other
        return counterpart

    def _conflicts(self) -> np.ndarray:
        words, partner, has_sign = self.words, self.partner, self._has_sign
        conflicts, has_partner = np.full(len(words), "", object), partner >= 0

        def name(kind: str, found: np.ndarray) -> None:
            conflicts[found] = conflicts[partner[found & has_partner]] = kind

        is_number = (words.trait("number") > 0) & self.alignment.differs
        name("numbers", is_number & has_partner & is_number[partner])
        name("question", has_sign("question"))
        # WordNet also opposes man to woman, whom people call similar.
        is_apart = has_sign("opposites: apart") & ~words.is_a(*_NOUNS)
        is_apart &= has_partner & is_apart[partner]
        name("opposites", has_sign("opposites: others", "opposites: indirect") | is_apart)

        cost = sum(self.contributions.get(name, 0) for name in CONFLICTS["role"])
        left = self.formula.top - self.formula.bottom + sum(self.contributions.values())
        is_charged = np.abs(cost) > LEAST_MOVE * np.abs(left - cost)
        moved = has_sign(*CONFLICTS["role"]) & ~has_sign("word order: verb")
        moved &= words.segments.own(is_charged.repeat(2))
        # In "dogs chase cats" against "cats chase dogs", the others move around "chase".
        is_pivot = (np.roll(partner, 1) == partner + 1) & (np.roll(partner, -1) == partner - 1)
        side = words.segments.of_word
        name("role", moved & ~(is_pivot & (np.roll(side, 1) == np.roll(side, -1))))

        # A denial of something that the other sentence does not speak of is no conflict.
        negators = np.flatnonzero(has_sign("negation"))
        denied = words.pointers(words.block.denies)[negators]
        there = self.counterpart[denied]
        is_asserted = (there >= 0) & (self.counterpart[there] == denied)
        is_asserted &= self.match[there] >= MATCHED
        # It is shown where the negator stands, if the other sentence has that place.
        heads = words.head[negators]
        places = np.where((self.match[heads] == 1) & has_partner[heads], heads, denied)
        named = np.array([negators, places, self.counterpart[places]])
        conflicts[named[:, is_asserted]] = "negation"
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
        is_replaced = words.is_a("VERB") & (counterpart >= 0)
        is_replaced &= (is_new | words.is_a("AUX"))[counterpart]
        is_replaced[i[strays | (~is_pronoun[i] & is_new[j])]] = True
        return is_replaced & (match < MATCHED)

    def _coverage(self, is_replaced: np.ndarray) -> np.ndarray:
        """One value for each sentence."""
        odds = self.match / (1 - self.match).clip(MATCHED)
        odds = np.where(self.words.is_a("VERB"), odds.clip(max=MATCHED), odds)
        standing = np.select([self.conflicts != "", is_replaced], [0, odds], 1)
        words, block = self.words, self.words.block
        stops = [token in _STOPS for reading in block.readings for token in reading.sentence.words]
        begins = np.diff(words.of(np.cumsum(stops)[block.token]), prepend=-1) != 0
        begins[words.segments.bounds[:-1]] = True
        worst = np.minimum.reduceat(standing, np.flatnonzero(begins))[begins.cumsum() - 1]
        is_found = (self.match >= MATCHED) | (self.partner >= 0)
        return words.segments.mean(self.match * is_found * worst, self.weight)

    def _shares(self, sizes: Columns) -> np.ndarray:
        """A row per contribution. A conflict's goes to its words, any other to unmatched ones."""
        segments, rows = self.words.segments, []

        def shared(blame: np.ndarray, otherwise: np.ndarray | int = 0) -> np.ndarray:
            total = segments.own(both(segments.total(blame)).repeat(2))
            return np.where(total > 0, blame / total.clip(1e-12), otherwise)

        kinds = {name: kind for kind, names in CONFLICTS.items() for name in names}
        unmatched = shared(self.weight * (1 - self.match), shared(self.conflicts != ""))
        for name, points in self.contributions.items():
            share = shared(sizes[name] * (self.match < 1)) if name in sizes else unmatched
            share = shared(self.conflicts == kinds[name], share) if name in kinds else share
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
        for number, sides in enumerate(words.segments.pairs()):
            texts, (a, b) = next(pairs)
            step = 1 if words.readings[2 * number] is a else -1  # alphabetical
            (first, second), size = sides[::step], len(a.tokens)
            token[first], token[second] = words.position[first], size + words.position[second]
            word = np.full(size + len(b.tokens), -1)
            word[token[first]], word[token[second]] = words.indices[first], words.indices[second]
            similarity = np.zeros((size, len(b.tokens)), np.float32)
            cells = words.cells.at(words.indices[first, None], words.indices[second])
            similarity[token[first, None], token[second] - size] = self.similarities[cells]
            parses = [(side.sentence.text, side.sentence.words) for side in (a, b)]
            spans = source_spans(texts[0], *parses[0]) + source_spans(texts[1], *parses[1])
            covered = self.covered[2 * number : 2 * number + 2][::step].tolist()
            yield Account(
                texts=texts,
                intercept=formula.top,
                bounds=formula.bounds,
                contributions=dict(zip(self.contributions, rows[number], strict=True)),
                spans=np.array(spans),
                weight=weight[word],
                match=match[word],
                partner=token[partner[word]],
                conflicts=conflicts[word],
                similarity=similarity,
                covered=(covered[0], covered[1]),
                shares=dict(zip(self.contributions, shares[:, word], strict=True)),
                sentences=(a.sentence, b.sentence),
                compare=partial(compare, a, b),
            )
