"""Signs, for step 5, of a contrary: negators, opposites, and quantifiers of another strength.

Two contraries undo each other only where they bear on one word: "not happy" is "unhappy", and
"A sells to B" is "B buys from A".
"""

from collections.abc import Iterator

import numpy as np

from azmat.english.clauses import GRAMMAR
from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import AGENT, NO_ROLE, PATIENT
from azmat.systems.additive.features import Columns
from azmat.systems.additive.moves import Places
from azmat.systems.additive.segments import pair_min, swapped

_OPPOSITES = {frozenset(pair.split("/")) for pair in GRAMMAR["opposites"]["pairs"]}
# Each quantifier's scale, of things, times or necessity, and its place there from the top.
_QUANTIFIERS = {
    word: (scale, place)
    for scale, places in GRAMMAR["quantifiers"].items()
    for place, words in enumerate(places)
    for word in words.split("/")
}


def quantifier_gap(a: str, b: str) -> float:
    """How far apart two quantifiers are on one scale, from 0 to 1; 0 for any other words."""
    (scale, place), (other_scale, other_place) = (_QUANTIFIERS.get(w, ("", 0)) for w in (a, b))
    return min(abs(place - other_place) / 2, 1) if scale == other_scale else 0


_CLOSED = {word: at for at, word in enumerate(sorted(set(_QUANTIFIERS).union(*_OPPOSITES)))}
_CLASH = np.array(
    [[{a, b} in _OPPOSITES or quantifier_gap(a, b) for b in _CLOSED] for a in _CLOSED], bool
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
        self.excused = np.zeros(size, bool)  # words that have a sign, yet contradict nothing
        self._opposed, self._remote, self._indirect = np.zeros((3, size), bool)
        self._unanswered = self._unanswered_negators()
        well_matched = alignment.partner_similarity >= WELL_MATCHED
        first, second = alignment.antonyms
        free = (alignment.partner[first] == second) | ~(well_matched[first] | well_matched[second])
        for a, b in zip(first[free].tolist(), second[free].tolist(), strict=True):
            if not self._cancel(a, b):
                is_direct = self._in_one_place(a, b) and places.slot[a] == places.slot[b]
                marks = self._opposed if is_direct else self._remote
                marks[a] = marks[b] = True
        for a, b in zip(*(ends.tolist() for ends in alignment.indirect_antonyms), strict=True):
            if alignment.partner[a] == b and places.slot[a] == places.slot[b]:
                negators = self._negators_of(a, b)
                self._indirect[[a, b]], self.excused[negators] = len(negators) != 1, True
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
        unanswered = negates & (both_sure | ~segments.other(segments.largest(negates)))
        # A negator in a clause that the other sentence lacks neither denies it nor answers it.
        is_aside = negates & self._asides() & ~is_sure
        seems_answered = ~unanswered & ~segments.other(segments.largest(negates & ~is_aside))
        opposed, is_noun = self._opposed * ~self.cancelled, words.is_a("NOUN", "PROPN")
        signs = {
            "negation: any": unanswered,
            "negation: of a shared word": unanswered & is_sure,
            "negation: beside an aside": negates & is_sure & seems_answered,
            "opposites: others": opposed * ~is_noun,
            "opposites: nouns": opposed * is_noun,
            "opposites: indirect": self._indirect,
            "opposites: apart": self._remote * ~self.cancelled,
        }
        size = segments.own(np.log1p(segments.total(shared))) - 2
        is_contrary = sum(signs.values()) > 0
        scales = {"shared": size, "depth": words.of(words.block.depth / 2 - 0.5)}
        # Two negators that come before the same word answer each other, however they are parsed.
        is_negator, partner = words.of(words.block.denies >= 0), self._places.partner
        following, linked = np.roll(words.lemma, -1), self._alignment.linked
        is_repeated = linked & is_negator[partner] & (following == following[partner])
        scales["excused"] = self.excused | is_aside | (negates & is_repeated & ~both_sure)
        return {f"sign.{name}": sign for name, sign in signs.items()} | {
            f"scale.contrary.{name}": scale * is_contrary for name, scale in scales.items()
        }

    def questions(self) -> np.ndarray:
        """The predicates of a statement and of a question that asks whether it holds."""
        # "Do you sleep well?" is how a questionnaire says "I sleep well", so pronouns must agree.
        words, segments, places = self._words, self._words.segments, self._places
        mood = np.array([reading.mood for reading in words.block.readings])[words.order]
        is_matched = np.where(words.is_a("PRON"), ~self._alignment.differs, self._alignment.linked)
        is_asked = segments.own(mood > 0) & (places.word_class > 0)
        asks_no_more = pair_min(~segments.largest(is_asked & ~is_matched))
        is_questioned = asks_no_more & (mood[::2] * mood[1::2] < 0)
        return places.is_root & segments.own(is_questioned.repeat(2))

    def _asides(self) -> np.ndarray:
        """In the sentence that has more clauses, the words outside the one that is best matched."""
        words, segments = self._words, self._words.segments
        clause, similarity = words.pointers(words.block.clause), self._alignment.partner_similarity
        matched = np.bincount(clause, words.information * similarity**2, len(words))
        is_best = matched[clause] == segments.own(segments.largest(matched))
        counts = segments.total(clause == words.indices)
        return ~is_best & segments.own(counts > swapped(counts))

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
        words = self._words
        closed = np.array([_CLOSED.get(word.form, -1) for word in words.block.types])[words.type]
        partner = self._alignment.partner
        members = (closed >= 0) & ((partner < 0) | ~words.same(partner))
        first, second = words.segments.word_pairs(members, across=True)
        found = _CLASH[closed[first], closed[second]] & self._in_one_place(first, second)
        return zip(first[found].tolist(), second[found].tolist(), strict=True)

    def _reverse(self, a: int, b: int) -> None:
        lexeme, head = self._words.lexeme, self._words.head
        forms = lexeme(a).form, lexeme(b).form
        if set(forms) not in _OPPOSITES:
            self.reversal[[a, b]] = self.reversal[[a, b]].clip(quantifier_gap(*forms))
        elif not self._cancel(a, b):
            # A particle reverses its verb with it: to log out is not to log in.
            verbs = [head[w] for w in (a, b) if lexeme(head[w]).particle == lexeme(w).form]
            # Two prepositions often head unlike phrases, and then are no opposites.
            is_preposition = self._words.upos(a) == "ADP" and not verbs
            self.reversal[verbs], self.reversal[[a, b]] = 0.3, 0.6 if is_preposition else 0.8
            self._opposed[[a, b]] |= self._in_one_frame(a, b)
            self.excused[[a, b]] = self.converses[head[[a, b]]].all()  # sold to, bought from

    def _in_one_place(self, a: Word, b: Word) -> np.ndarray:
        partner, head = self._alignment.partner, self._words.head
        return (partner[a] == b) | (partner[head[a]] == head[b])

    def _in_one_frame(self, a: int, b: int) -> bool:
        """Whether the words above and below two function words are the same."""
        words, partner, linked = self._words, self._alignment.partner, self._alignment.linked
        head = words.head
        below = np.flatnonzero((head == a) | (head == b))
        return bool(partner[head[a]] == head[b] and linked[[head[a], *below]].all())

    def _cancel(self, a: int, b: int) -> bool:
        """Note whether two opposites are cancelled, by a negator or by an exchange of arguments."""
        negators = self._negators_of(a, b)
        if len(negators) == 1 and negators[0] not in (a, b):
            self.cancelled[[a, b, *negators]] = True
        elif self._in_one_place(a, b) and (exchanged := self._exchanged_arguments(a, b)):
            self.converses[[a, b, *exchanged]] = self.cancelled[[a, b]] = True
        return bool(self.cancelled[a])

    def _negators_of(self, *opposites: int) -> list[int]:
        """In "not a good idea" and "did not play well", what is denied is the modifier."""
        words, negators = self._words, []
        for word in opposites:
            head = words.head[word]
            is_argument = words.role[head] in (AGENT, PATIENT)
            modifies = words.upos(word) in ("ADJ", "ADV") and not is_argument
            denied = head if modifies and word not in self._unanswered else word
            if denied in self._unanswered:
                negators.append(self._unanswered[denied])
        return negators

    def _exchanged_arguments(self, a: int, b: int) -> list[int]:
        """If two words are converses, the agent of each and its place beside the other."""
        words, alignment = self._words, self._alignment
        found, converses = [], GRAMMAR["opposites"]["converses"]
        for word in (a, b):
            is_comparative = words.parse_of(word).tags[words.position[word]] in ("JJR", "RBR")
            if not (is_comparative or words.lexeme(word).lemma in converses):
                return []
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
