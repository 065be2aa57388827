"""Where two aligned sentences disagree: negation, opposites, numbers, and who does what."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np

from azmat.english.clauses import AGENT, MODIFIER, PATIENT
from azmat.english.opposites import OPPOSITE_WORDS, has_converse, quantifier_gap
from azmat.tasks.explain.chunks.exchanges import exchanged
from azmat.tasks.explain.chunks.lexicon import RELATIONS
from azmat.tasks.explain.chunks.measures import Cells
from azmat.tasks.explain.chunks.tokens import among, roots

NEGATION, OPPOSITES, NUMBERS, ROLE = "negation", "opposites", "numbers", "role"
# To deny one of these is to deny the clause after it: "it is not true that ...".
_PASS_ON_DENIAL = ("true", "case", "think", "believe", "mean")
# These deny it themselves: "it is false that ...".
_DENY_A_CLAUSE = ("false", "untrue", "myth")
_PRONOUNS = ("he", "she", "it", "they", "this", "that", "which", "who")
_ANYONE = ("man", "woman", "person", "people", "guy", "lady", "someone", "somebody", "thing")
# Below this similarity, two chunks are different things rather than one that has moved.
_SAME_THING = 0.6
_NOUNS = ("NOUN", "PROPN", "PRON")


class Conflicts:
    """``kinds`` has an entry per chunk: one of the four kinds above, or ""."""

    def __init__(self, cells: Cells, partner: np.ndarray) -> None:
        self._cells, self._tokens, self._partner = cells, cells.tokens, partner.tolist()
        tokens = cells.tokens
        self.kinds = [""] * len(partner)
        self.role_changed = np.zeros(len(partner), bool)
        self.differ = np.zeros(len(partner), bool)  # chunks that cannot be called the same
        self.undone = np.zeros(len(partner), bool)  # as in "not happy" and "unhappy"
        is_predicate = among(tokens.upos, ("VERB", "AUX"))
        is_predicate &= ~among(tokens.labels, ("xcomp", "aux", "auxpass", "aux:pass", "amod"))
        self._clause = roots(np.where(is_predicate, tokens.all, tokens.head))
        self.strayed = np.zeros(len(partner), bool)  # Its partner belongs to another statement.
        self.implied = np.zeros(len(partner), bool)  # A pronoun has its place in the other.
        self.replaced = np.zeros(len(partner), bool)  # an agent whose place another thing has
        self.answered: list[int] = []  # negators that the other sentence has in some form
        self._turned: set[int] = set()  # converses whose arguments have traded places
        self._spoiled: list[int] = []  # a token of each clause that says something else

        x = np.flatnonzero(partner >= 0)
        self._linked, self._cell = x, cells.grid.at(x, partner[x])
        self._compare_words()
        self._compare_negators()
        self._compare_roles()
        for moved in cells.chunk[list(chain(*exchanged(tokens, cells.pairs)))].tolist():
            if partner[moved] >= 0:
                self._move(moved)
        for chunk in x.tolist():
            head = cells.head[chunk]
            # "Is above the table" is a predicate too.
            is_stated = tokens.upos[head] not in _NOUNS or (
                cells.roles[chunk] != AGENT and not tokens.is_content[tokens.governor[head]]
            )
            if self.kinds[chunk] == OPPOSITES and is_stated:
                self._spoiled.append(head)

    @property
    def contradicted(self) -> np.ndarray:
        """For each token, whether the other sentence denies, reverses or recasts its clause."""
        return np.isin(self._clause, self._clause[self._spoiled])

    @property
    def reassigned(self) -> np.ndarray:
        """For each token, whether the other sentence says its clause of something else."""
        return np.isin(self._clause, self._clause[self._cells.head[self.replaced]])

    def _mark(self, chunk: int, kind: str) -> None:
        for it in (chunk, self._partner[chunk]):
            if it >= 0:
                self.kinds[it], self.differ[it] = kind, bool(kind)

    def _compare_words(self) -> None:
        cells, tokens, cell = self._cells, self._tokens, self._cell
        mirror = cells.grid.mirror[cell]

        def both_lack(wanted: np.ndarray) -> list[int]:
            counts = cells.lacking(wanted)
            return self._linked[(counts[cell] > 0) & (counts[mirror] > 0)].tolist()

        self.differ[both_lack(tokens.is_letter)] = True
        for chunk in both_lack(tokens.is_quantity):
            self._mark(chunk, NUMBERS)
        unshared = cells.lacking(tokens.is_content)
        # One chunk has all the other's words, and one that the other sentence has nowhere.
        novel = cells.total(tokens.is_content & ~cells.pairs.grid.row_maxima(cells.pairs.same)) > 0
        adds = self._linked[novel[self._linked] & (unshared[mirror] == 0)]
        sizes = cells.total(tokens.is_content)
        for chunk in adds.tolist():
            # A lone word may be a synonym, or what a pronoun means, but "is" is not "is damaged".
            other = self._partner[chunk]
            if sizes[chunk] > 1 or tokens.lexemes[cells.head[other]].lemma == "be":
                self.differ[[chunk, other]] = True
        antonyms = cells.relations[cell, RELATIONS.index("antonym")] > 0
        only_difference = unshared[cell] + unshared[mirror] <= 3
        for chunk in self._linked[antonyms & only_difference].tolist():
            if self._has_opposed_predicate(chunk):
                self._mark(chunk, OPPOSITES)
        for chunk in both_lack(tokens.is_word):
            ours, theirs = (self._forms(it) for it in (chunk, self._partner[chunk]))
            ours, theirs = ours - theirs, theirs - ours
            words = [(a, b) for a in ours for b in theirs]
            gap = max((quantifier_gap(*it) for it in words), default=0)
            self.differ[chunk] |= gap > 0
            if gap == 1:
                self._mark(chunk, NUMBERS)
            if len(ours | theirs) <= 3 and not OPPOSITE_WORDS.isdisjoint(words):
                self._mark(chunk, OPPOSITES)

    def _forms(self, chunk: int) -> set[str]:
        tokens = self._tokens
        return {
            tokens.lexemes[at].lemma if tokens.is_content[at] else tokens.forms[at]
            for at in self._cells.members(chunk)
            if tokens.weight[at] > 0.1
        }

    def _has_opposed_predicate(self, chunk: int) -> bool:
        """WordNet also opposes man to woman, which people call similar."""
        tokens, pairs = self._tokens, self._cells.pairs
        return any(
            pairs.antonyms[pairs.grid.at(a, b)]
            for a in self._cells.members(chunk)
            for b in self._cells.members(self._partner[chunk])
            if tokens.upos[a] not in _NOUNS or tokens.upos[b] not in _NOUNS
        )

    def _compare_negators(self) -> None:
        """A negator is in conflict unless the other sentence denies or reverses the same thing."""
        chunk, partner = self._cells.chunk, self._partner
        negators: dict[int, int] = {}  # by the token that is denied
        for negator, denied in self._denials():
            if negators.pop(denied, None) is None:  # Two cancel: "did not fail to come".
                negators[denied] = negator
        # The chunks that hold a negator, or lie in a clause that one denies.
        in_denied = np.isin(
            self._clause, self._clause[[it for it in negators if self._is_said(it)]]
        )
        negative = {chunk[it] for pair in negators.items() for it in pair}
        negative |= set(chunk[in_denied].tolist())
        for denied, negator in negators.items():
            places = chunk[denied], chunk[negator]
            if self._tokens.twin[negator] >= 0 or any(partner[it] in negative for it in places):
                self.answered.append(negator)
            elif opposed := [it for it in self._scope(*places) if self.kinds[it] == OPPOSITES]:
                for it in (*opposed, chunk[negator]):
                    self._mark(it, "")
                    self.undone[[it, partner[it]] if partner[it] >= 0 else it] = True
            elif theirs := [partner[it] for it in places if partner[it] >= 0]:
                self._mark(chunk[negator], NEGATION)
                self._spoiled += [denied, self._cells.head[theirs[0]]]

    def _scope(self, denied: int, negator: int) -> list[int]:
        """The chunks that a negator bears on. In "is not in a closed path", "is" says nothing."""
        cells, after = self._cells, denied + 1
        is_light = not self._tokens.is_content[cells.head[denied]]
        has_complement = after < len(cells.side) and cells.governor[after] == denied
        return [denied, negator, *[after] * int(is_light and has_complement)]

    def _is_said(self, token: int) -> bool:
        """Whether a token is what its clause says, unlike "hat" in "a man with no hat"."""
        return self._tokens.labels[token] not in ("pobj", "obl", "nmod", "pcomp")

    def _denials(self) -> Iterator[tuple[int, int]]:
        tokens = self._tokens
        all_denied = set(tokens.negations.values())
        of_clauses = np.flatnonzero(among(tokens.forms, _DENY_A_CLAUSE)).tolist()
        for negator, denied in [*tokens.negations.items(), *((it, it) for it in of_clauses)]:
            denied = tokens.negations.get(denied, denied)
            if tokens.forms[negator] == "without" and tokens.head[negator] in all_denied:
                denied = tokens.head[negator]  # "Cannot grow without light" denies nothing.
            if tokens.lexemes[denied].lemma in (*_PASS_ON_DENIAL, *_DENY_A_CLAUSE):
                above = denied, tokens.head[denied]
                later = range(denied + 1, tokens.bounds[tokens.side[denied] + 1])
                clauses = (it for it in later if tokens.labels[it] in ("ccomp", "acl"))
                # A short clause is often parsed as a noun phrase.
                first = later[1] if later[1:] and tokens.forms[later[0]] == "that" else None
                if stated := next((it for it in clauses if tokens.head[it] in above), first):
                    yield negator, stated
                    continue
            if negator not in tokens.negations:
                continue
            # "Plants make sugar, but not salt" does not deny that plants make sugar.
            is_outside = tokens.twin[denied] >= 0 and tokens.twin[negator] < 0
            after = negator + 1
            leads = after < tokens.bounds[tokens.side[negator] + 1] and tokens.twin[after] >= 0
            if leads and tokens.twin[negator] < 0 and tokens.twin[denied] < 0:
                yield negator, after  # "Carbon dioxide, not oxygen"
            elif not is_outside or (negator < denied and leads):
                yield negator, denied

    def _compare_roles(self) -> None:
        """Labels are noisy, so a chunk has moved only if others hold the places that it left."""
        cells, tokens, partner = self._cells, self._tokens, self._partner
        roles, governor = cells.roles, cells.governor.tolist()
        peers = tokens.peer[cells.head].tolist()
        holders: dict[tuple[int, str], set[int]] = defaultdict(set)
        for chunk, role in enumerate(roles):
            if role and role != MODIFIER:
                holders[governor[chunk], role].add(peers[chunk])

        def is_taken(chunk: int) -> bool:
            """Whether another chunk has, in the other sentence, the place that this one has."""
            there = holders.get((partner[governor[chunk]], roles[chunk]), ())
            return bool(there) and peers[partner[chunk]] not in there

        sentence = tokens.sentence[cells.head].tolist()
        for x in self._linked.tolist():
            y, above = partner[x], partner[governor[x]]
            if above >= 0 and above != governor[y] and sentence[x] == sentence[governor[x]]:
                self.strayed[x] = sentence[y] != sentence[above] or is_taken(x)
            if above >= 0 and roles[x] == AGENT != roles[y] and is_taken(x):
                # In "B is lighter than A", the converse lies below the verb.
                is_near = above in (governor[y], governor[governor[y]])
                has_opposite = any((governor[x], it) in holders for it in _converses(roles[y]))
                if is_near and (has_opposite or self._undo_converse(governor[y])):
                    self._turned |= {governor[x], above, governor[y], partner[governor[y]]}
        self.strayed &= ~np.isin(governor, list(self._turned))
        self._compare_agents(holders)

        alike = (cells.matched[self._cell] + cells.matched[cells.grid.mirror[self._cell]]) / 2
        chosen = (alike >= _SAME_THING) & (tokens.twin[cells.head[self._linked]] < 0)
        recast: dict[tuple[int, bool], int] = {}
        for x in self._linked[chosen].tolist():
            y = partner[x]
            if x > y:
                continue
            classes = [tokens.upos[cells.head[it]] for it in (x, y)]
            if sorted(classes) == ["NOUN", "VERB"]:
                recast[cells.side[x], classes[0] == "NOUN"] = x
            elif {roles[x], roles[y]} == {AGENT, PATIENT} and partner[governor[x]] == governor[y]:
                # "The door opened" has no patient, and is "he opened the door".
                if (governor[x if roles[x] == AGENT else y], PATIENT) in holders:
                    self._move(x)
            elif is_taken(x) and is_taken(y):
                self._move(x)
        for (side, was_noun), x in recast.items():
            if (side, not was_noun) in recast:  # "The coach books", "the book coaches"
                self._move(x)

    def _compare_agents(self, holders: Mapping[tuple[int, str], set[int]]) -> None:
        """Note each agent whose verb the other sentence has with a pronoun, or another thing."""
        cells, tokens, partner = self._cells, self._tokens, self._partner
        is_unlike = cells.unnamed(np.array(partner)) | self.strayed
        is_agent = among(cells.roles, (AGENT,))
        settled = self._turned | set(cells.governor[is_agent & ~is_unlike].tolist())
        for x in np.flatnonzero(is_agent & is_unlike).tolist():
            verb, head = cells.governor[x], cells.head[x]
            there = {tokens.forms[it] for it in holders.get((partner[verb], AGENT), ())}
            if not there or verb in settled or tokens.upos[head] == "PRON":
                continue
            if not there.isdisjoint(_PRONOUNS):
                self.implied[x] = True
            elif there.isdisjoint(_ANYONE) == (tokens.forms[head] not in _ANYONE):
                self.replaced[x] = tokens.twin[head] < 0

    def _undo_converse(self, chunk: int) -> bool:
        """Opposites may agree: "A sold it to B" is "B bought it from A"."""
        tokens, head = self._tokens, self._cells.head[chunk]
        is_converse = has_converse(tokens.lexemes[head].lemma, tokens.tags[head])
        if is_converse and self.kinds[chunk] == OPPOSITES:
            self._mark(chunk, "")
            self.undone[[chunk, self._partner[chunk]]] = True
        return bool(is_converse and self.undone[chunk])

    def _move(self, chunk: int) -> None:
        both = [chunk, self._partner[chunk]]
        if self._cells.governor[chunk] not in self._turned:
            self.role_changed[both] = True
            self._spoiled += self._cells.head[both].tolist()
            for it in both:
                if self.kinds[it] in ("", OPPOSITES):  # "to Rome" and "from Rome"
                    self.kinds[it], self.differ[it] = ROLE, False


def _converses(preposition: str) -> list[str]:
    """Such as "above" for "below"."""
    opposites = (b for a, b in OPPOSITE_WORDS if a == preposition)
    return list(opposites) if has_converse(preposition, "") else []
