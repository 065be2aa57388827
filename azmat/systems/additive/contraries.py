"""Signs, for step 5, of a contrary: negators, opposites, and quantifiers of another strength.

Two contraries undo each other only where they bear on one word: "not happy" is "unhappy", and
"A sells to B" is "B buys from A".
"""

from collections.abc import Iterator

import numpy as np

from azmat.english.opposites import OPPOSITE_WORDS, QUANTIFIERS, has_converse, quantifier_gap
from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import AGENT, NO_ROLE, PATIENT
from azmat.systems.additive.features import Columns
from azmat.systems.additive.moves import Places

_CLOSED = {word: at for at, word in enumerate(sorted(set(QUANTIFIERS).union(*OPPOSITE_WORDS)))}
_CLASH = np.array(
    [[(a, b) in OPPOSITE_WORDS or quantifier_gap(a, b) > 0 for b in _CLOSED] for a in _CLOSED]
)
# A word whose partner is this similar is not the opposite of some other word.
WELL_MATCHED = 0.8

Word = int | np.ndarray


class Contraries:
    """Each array has one entry per word."""

    def __init__(self, alignment: Alignment, places: Places) -> None:
        self._alignment, self._words, self._places = alignment, alignment.words, places
        size = len(self._words)
        self.cancelled = np.zeros(size, bool)  # opposites and negators that cancel
        self.converses = np.zeros(size, bool)  # converses, and the arguments that they exchange
        # Vectors and encoders put "up" beside "down", and frequency makes light of both.
        self.reversal = np.zeros(size)  # how far a function word meets its opposite, up to 1
        self._opposed, self._remote = np.zeros((2, size), bool)
        self._unanswered = self._unanswered_negators()
        well_matched = alignment.partner_similarity >= WELL_MATCHED
        first, second = alignment.antonyms
        free = (alignment.partner[first] == second) | ~(well_matched[first] | well_matched[second])
        for a, b in zip(first[free].tolist(), second[free].tolist(), strict=True):
            if not self._cancel(a, b):
                is_direct = self._in_one_place(a, b) and places.slot[a] == places.slot[b]
                marks = self._opposed if is_direct else self._remote
                marks[a] = marks[b] = True
        for a, b in self._function_words():
            self._reverse(a, b)

    def columns(self) -> Columns:
        """For the conflict model."""
        words, segments, shared = self._words, self._words.segments, self._places.shared
        negates, is_sure = np.zeros((2, len(words)), bool)
        negators, denied = list(self._unanswered.values()), list(self._unanswered)
        negates[negators], is_sure[negators] = ~self.cancelled[negators], shared[denied]
        # Two negators are taken to answer each other, unless each denies what the other asserts.
        both_sure = is_sure & segments.other(segments.largest(negates & is_sure))
        negates &= both_sure | ~segments.other(segments.largest(negates))
        opposed, is_noun = self._opposed * ~self.cancelled, words.is_a("NOUN", "PROPN")
        signs = {
            "negation: any": negates,
            "negation: of a shared word": negates & is_sure,
            "opposites: others": opposed * ~is_noun,
            "opposites: nouns": opposed * is_noun,
            "opposites: apart": self._remote * ~self.cancelled,
        }
        size = segments.own(np.log1p(segments.total(shared))) - 2
        is_contrary = sum(signs.values()) > 0
        scales = {"shared": size, "depth": words.of(words.block.depth / 2 - 0.5)}
        return {f"sign.{name}": sign for name, sign in signs.items()} | {
            f"scale.contrary.{name}": scale * is_contrary for name, scale in scales.items()
        }

    def _unanswered_negators(self) -> dict[int, int]:
        """Each denied word whose counterpart is not denied, and its negator."""
        words, partner = self._words, self._alignment.partner
        denied: dict[int, int] = {}
        negators = np.flatnonzero(words.of(words.block.denies >= 0))
        scopes = words.pointers(words.block.denies)[negators]
        negations = dict(zip(negators.tolist(), scopes.tolist(), strict=True))
        for negator, word in negations.items():
            word = negations.get(word, word)
            if word in denied:  # She did not fail to come.
                self.cancelled[[negator, denied.pop(word)]] = True
            else:
                denied[word] = negator
        answered = {word for word in denied if partner[word] in denied}
        return {word: negator for word, negator in denied.items() if word not in answered}

    def _function_words(self) -> Iterator[tuple[int, int]]:
        """Particles, prepositions and quantifiers that stand in each other's place."""
        words, block = self._words, self._words.block
        closed = words.of(
            np.array([_CLOSED.get(word.form, -1) for word in block.types])[block.type]
        )
        partner = self._alignment.partner
        members = (closed >= 0) & ((partner < 0) | ~words.same(partner))
        first, second = words.segments.word_pairs(members, across=True)
        found = _CLASH[closed[first], closed[second]] & self._in_one_place(first, second)
        return zip(first[found].tolist(), second[found].tolist(), strict=True)

    def _reverse(self, a: int, b: int) -> None:
        lexeme, head = self._words.lexeme, self._words.head
        forms = lexeme(a).form, lexeme(b).form
        if forms not in OPPOSITE_WORDS:
            self.reversal[[a, b]] = self.reversal[[a, b]].clip(quantifier_gap(*forms))
        elif not self._cancel(a, b):
            # A particle reverses its verb with it: to log out is not to log in.
            verbs = [head[w] for w in (a, b) if lexeme(head[w]).particle == lexeme(w).form]
            # Two prepositions often head unlike phrases, and then are no opposites.
            is_preposition = self._words.upos(a) == "ADP" and not verbs
            self.reversal[verbs], self.reversal[[a, b]] = 0.3, 0.6 if is_preposition else 0.8
            self._opposed[[a, b]] |= self._in_one_frame(a, b)

    def _in_one_place(self, a: Word, b: Word) -> np.ndarray:
        partner, head = self._alignment.partner, self._words.head
        return (partner[a] == b) | (partner[head[a]] == head[b])

    def _in_one_frame(self, a: int, b: int) -> bool:
        """Whether the words above and below two function words are the same."""
        words, partner, linked = self._words, self._alignment.partner, self._alignment.linked
        head = words.head
        below = [
            child for word in (a, b) for child in words.sentence_of(word) if head[child] == word
        ]
        return bool(partner[head[a]] == head[b] and linked[[head[a], *below]].all())

    def _cancel(self, a: int, b: int) -> bool:
        """Note whether two opposites are cancelled, by a negator or by an exchange of arguments."""
        negators = [negator for negator in map(self._negator_of, (a, b)) if negator is not None]
        if len(negators) == 1 and negators[0] not in (a, b):
            self.cancelled[[a, b, *negators]] = True
        elif self._in_one_place(a, b) and (exchanged := self._exchanged_arguments(a, b)):
            self.converses[[a, b, *exchanged]] = self.cancelled[[a, b]] = True
        return bool(self.cancelled[a])

    def _negator_of(self, word: int) -> int | None:
        """In "not a good idea" and "did not play well", what is denied is the modifier."""
        words, head = self._words, self._words.head[word]
        is_denied = words.upos(word) in ("ADJ", "ADV") and words.role[head] not in (AGENT, PATIENT)
        return self._unanswered.get(word, self._unanswered.get(head) if is_denied else None)

    def _exchanged_arguments(self, a: int, b: int) -> list[int]:
        """If two words are converses, the agent of each and its place beside the other."""
        words, alignment = self._words, self._alignment
        tags = (words.parse_of(word).tags[words.position[word]] for word in (a, b))
        if not all(map(has_converse, (words.lexeme(word).lemma for word in (a, b)), tags)):
            return []
        found = []
        for word in (a, b):
            verb = word
            while words.upos(verb) not in ("VERB", "AUX") and words.head[verb] != verb:
                verb = words.head[verb]
            for agent in words.sentence_of(word):
                other = alignment.partner[agent]
                is_agent = words.governor[agent] == verb and words.role[agent] == AGENT
                has_other_role = words.role[other] not in (AGENT, NO_ROLE)
                if is_agent and alignment.linked[agent] and has_other_role:
                    found += [agent, other]
        return found
