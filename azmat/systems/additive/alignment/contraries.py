"""Words that say the contrary: negators, opposites, and quantifiers of another strength.

Two contraries undo each other only where they bear on one word: "not happy" is "unhappy", and
"A sells to B" is "B buys from A".
"""

from collections.abc import Iterator

import numpy as np

from azmat.english.opposites import OPPOSITE_WORDS, QUANTIFIERS, has_converse, quantifier_gap
from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.places import Places
from azmat.systems.additive.alignment.stock import AGENT, NO_ROLE, PATIENT
from azmat.systems.additive.features import Columns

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
        self.undone = np.zeros(size, bool)  # opposites and negators that cancel
        self.turned = np.zeros(size, bool)  # converses, and the arguments that they exchange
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
        words, sides, shared = self._words, self._words.sides, self._places.shared
        negates, is_sure = np.zeros((2, len(words)), bool)
        negators, denied = list(self._unanswered.values()), list(self._unanswered)
        negates[negators], is_sure[negators] = ~self.undone[negators], shared[denied]
        # Two negators are taken to answer each other, unless each denies what the other asserts.
        negates &= (sides.total(negates) == 0)[sides.of_word ^ 1] | (
            is_sure & (sides.total(negates & is_sure) > 0)[sides.of_word ^ 1]
        )
        opposed, is_noun = self._opposed * ~self.undone, words.is_a("NOUN", "PROPN")
        signs = {
            "negation: any": negates,
            "negation: of a shared word": negates & is_sure,
            "opposites: others": opposed * ~is_noun,
            "opposites: nouns": opposed * is_noun,
            "opposites: apart": self._remote * ~self.undone,
        }
        size = np.log1p(sides.total(shared))[sides.of_word] - 2
        is_contrary = sum(signs.values()) > 0
        scales = {"shared": size, "depth": words.of(words.stock.depth / 2 - 0.5)}
        return {f"sign.{name}": it for name, it in signs.items()} | {
            f"scale.contrary.{name}": it * is_contrary for name, it in scales.items()
        }

    def _unanswered_negators(self) -> dict[int, int]:
        """Each denied word whose counterpart is not denied, and its negator."""
        words, partner = self._words, self._alignment.partner
        denied: dict[int, int] = {}
        negators = np.flatnonzero(words.of(words.stock.denies >= 0))
        scopes = words.linked(words.stock.denies)[negators]
        negations = dict(zip(negators.tolist(), scopes.tolist(), strict=True))
        for negator, word in negations.items():
            word = negations.get(word, word)
            if word in denied:  # She did not fail to come.
                self.undone[[negator, denied.pop(word)]] = True
            else:
                denied[word] = negator
        answered = {word for word in denied if partner[word] in denied}
        return {word: negator for word, negator in denied.items() if word not in answered}

    def _function_words(self) -> Iterator[tuple[int, int]]:
        """Particles, prepositions and quantifiers that stand in each other's place."""
        words, stock = self._words, self._words.stock
        closed = words.of(np.array([_CLOSED.get(it.form, -1) for it in stock.types])[stock.type])
        partner = self._alignment.partner
        members = (closed >= 0) & ((partner < 0) | ~words.same(partner))
        first, second = words.sides.couples(members, across=True)
        found = _CLASH[closed[first], closed[second]] & self._in_one_place(first, second)
        return zip(first[found].tolist(), second[found].tolist(), strict=True)

    def _reverse(self, a: int, b: int) -> None:
        lexeme, head = self._words.lexeme, self._words.head
        forms = lexeme(a).form, lexeme(b).form
        if forms not in OPPOSITE_WORDS:
            self.reversal[[a, b]] = self.reversal[[a, b]].clip(quantifier_gap(*forms))
        elif not self._cancel(a, b):
            # A particle reverses its verb with it: to log out is not to log in.
            verbs = [head[it] for it in (a, b) if lexeme(head[it]).particle == lexeme(it).form]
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
        head, (start, _, end) = words.head, words.sides.bounds[words.sides.of_word[a] :][:3]
        below = start + np.flatnonzero((head[start:end] == a) | (head[start:end] == b))
        return bool(partner[head[a]] == head[b] and linked[[head[a], *below]].all())

    def _cancel(self, a: int, b: int) -> bool:
        """Note whether two opposites are undone, by a negator or by an exchange of arguments."""
        negators = [it for word in (a, b) if (it := self._negator_of(word)) is not None]
        if len(negators) == 1 and negators[0] not in (a, b):
            self.undone[[a, b, *negators]] = True
        elif self._in_one_place(a, b) and (exchanged := self._exchanged_arguments(a, b)):
            self.turned[[a, b, *exchanged]] = self.undone[[a, b]] = True
        return bool(self.undone[a])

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
            side = words.sides.of_word[word]
            for agent in range(*words.sides.bounds[side : side + 2]):
                other = alignment.partner[agent]
                is_agent = words.governor[agent] == verb and words.role[agent] == AGENT
                if (
                    is_agent
                    and alignment.linked[agent]
                    and words.role[other] not in (AGENT, NO_ROLE)
                ):
                    found += [agent, other]
        return found
