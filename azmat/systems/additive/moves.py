"""Signs, for step 5, that a word which both sentences have plays another part in each.

Parses of natural text are noisy, so a changed label alone says little. Each sign takes two words:
one has the slot, the neighbours or the word class that the other had.
"""

import numpy as np

from azmat.systems.additive.alignment import Alignment
from azmat.systems.additive.block import AGENT, MODIFIER, PATIENT, Words
from azmat.systems.additive.features import Columns
from azmat.systems.additive.segments import both, swapped

NOUN, VERB = 1, 2
_CLASSES = {NOUN: ("NOUN", "PROPN", "PRON"), VERB: ("VERB",), 3: ("NUM",), 4: ("ADJ", "ADV")}
# Partners this similar, or any two verbs, count as one governor.
SAME_GOVERNOR = 0.3


class Places:
    """Each word's place in its sentence, in numbers that mean the same in the other sentence.

    A word with no partner is its own. Two partners go by the number of the earlier.
    """

    def __init__(self, alignment: Alignment) -> None:
        self.words = words = alignment.words
        block, indices = words.block, words.indices
        self.partner = partner = np.where(alignment.partner < 0, indices, alignment.partner)
        classes = np.select([block.is_a(*tags) for tags in _CLASSES.values()], list(_CLASSES))
        self.word_class = word_class = words.of(classes.astype(np.int8))
        self.shared = alignment.linked & (word_class > 0) & (word_class[partner] > 0)
        self.role, self.is_argument = words.role, words.role > MODIFIER

        earlier = np.minimum(indices, partner)
        both_verbs = (word_class == VERB) & (word_class[partner] == VERB)
        corresponds = (alignment.partner_similarity >= SAME_GOVERNOR) | both_verbs
        as_governor = np.where(corresponds, earlier, indices)
        # The roots of a pair share a governor that is no word.
        above_roots = len(words) + (words.segments.of_word >> 1)
        self.is_root = words.governor == indices
        self.governor = np.where(self.is_root, above_roots, as_governor[words.governor])
        self.slot = self.governor * (block.role.max() + 1) + self.role
        self.moved = self.slot != self.slot[partner]

        self.token = words.lemma[np.where(alignment.linked, earlier, indices)]
        self.left, self.right = _neighbours(words, self.token)
        passive = words.of(block.passive[block.nearest_above(classes == VERB)])
        self.voice_changed = passive != passive[partner]

    def has_rival(self, mask: np.ndarray) -> np.ndarray:
        """The masked words whose slot a masked word of the other sentence fills."""
        words, found = np.flatnonzero(mask), np.zeros(len(mask), bool)
        slot, side = self.slot[words], self.words.segments.of_word[words] & 1
        is_filled = np.zeros((2, slot.max(initial=0) + 1), bool)
        is_filled[side, slot] = True
        found[words] = is_filled[1 - side, slot]
        return found


def move_columns(alignment: Alignment, places: Places, converses: np.ndarray) -> Columns:
    """``converses`` marks words such as "buy" and "sell" and their arguments, which may move."""
    words, partner = alignment.words, places.partner
    segments, members = words.segments, places.shared & ~converses
    pairs = _WordPairs(places, members)
    signs = pairs.role_signs() | pairs.class_signs() | pairs.order_signs()
    others = alignment.linked & ~converses & ~signs["role swap: trades"]
    shifts = signs["role swap: shifts"] = others & members & _shifts(alignment, places)
    is_core = (places.role == AGENT) | (places.role == PATIENT)
    signs["role swap: shifts sides"] = shifts & is_core & is_core[partner] & words.same(partner)
    signs["role swap: reverses"] = others & _reverses(alignment, places)
    is_agent = places.role == AGENT
    has_new_agent = both(segments.largest(members & is_agent & ~is_agent[partner]))
    repeated, person = words.of(words.block.repeated), words.trait("person")
    scales = {
        "shared": segments.own(np.log1p(segments.total(members))) - 2,
        "same_lemma": words.same(partner) - 1.0,
        "name": words.is_a("PROPN"),
        "repeated": repeated | repeated[partner],
        "governor_stays": ~places.moved[words.governor],
        "same_neighbour": places.left == places.left[partner],
        "person": person.clip(-0.3, 0.6),
        "unlike": pairs.gaps(person).clip(max=1),
        "is_agent": is_agent | is_agent[partner],
        "new_agent": segments.own(has_new_agent.repeat(2)),
    }
    has_sign = np.any(list(signs.values()), axis=0)
    return {f"sign.{name}": sign for name, sign in signs.items()} | {
        f"scale.move.{name}": scale * has_sign for name, scale in scales.items()
    }


class _WordPairs:
    """Every two shared words i and k of a sentence, in both orders. new_i is the partner of i."""

    def __init__(self, places: Places, members: np.ndarray) -> None:
        self._places, words, slot = places, places.words, places.slot
        i, k = words.segments.word_pairs(members)
        distinct = places.token[i] != places.token[k]
        self.i, self.k = i, k = i[distinct], k[distinct]
        self.new_i, self.new_k = new_i, new_k = places.partner[i], places.partner[k]
        # Peers, such as conjuncts, may change places freely.
        peer = words.pointers(words.block.peer)
        self.are_peers = (peer[i] == peer[k]) | (peer[new_i] == peer[new_k])
        self.both_moved = places.moved[i] & places.moved[k] & ~self.are_peers
        self.loses_slot = self.both_moved & (slot[new_k] == slot[i])  # i, to k
        self.takes_slot = self.both_moved & (slot[new_i] == slot[k])  # i, from k
        reordered = (i < k) != (new_i < new_k)
        voice_changed = places.voice_changed[i] & places.voice_changed[k]
        self.crossed = reordered & ~voice_changed
        # A passive reverses its agent and the rest, so there it is the kept order that tells.
        has_agent = (places.role[i] == AGENT) | (places.role[k] == AGENT)
        self.order_confirms = reordered != (voice_changed & has_agent)

    def role_signs(self) -> Columns:
        """Against "A sent B to C", with the order of the words confirming the last two:

        trades: a word gives up its slot and takes another's, as each does in "B sent A to C";
        displaces: it does at least one of these, as A and B do in "B sent D to A";
        recast: it has a new role under its verb, and passes a word of its class that moved too.
        """
        places, i, k = self._places, self.i, self.k
        role, partner, word_class = places.role, places.partner, places.word_class
        apart = places.slot[i] != places.slot[k]
        loses, takes = apart & self.loses_slot, apart & self.takes_slot
        trades = self._any(loses) & self._any(takes)
        displaces = self._any((loses | takes) & self.order_confirms)
        same_role = role == role[partner]
        modifies = same_role & (role == MODIFIER)
        recast = places.is_argument & places.is_argument[partner] & ~same_role
        recast &= places.governor == places.governor[partner]
        alike = word_class[i] == word_class[k]
        alike |= word_class[self.new_i] == word_class[self.new_k]
        passes_another = self._any(self.order_confirms & alike & self.both_moved)
        under_verb = word_class[places.words.governor] == VERB
        return {
            "role swap: trades": trades & ~modifies,
            "role swap: displaces": displaces & ~modifies,
            "role swap: recast": recast & passes_another,
            "role swap: predicates": trades & ~modifies & same_role & under_verb,
            "modifier swap: trades": trades & modifies,
            "modifier swap: displaces": displaces & modifies,
        }

    def gaps(self, values: np.ndarray) -> np.ndarray:
        """How far each word's value lies from those of the words with which it exchanges a slot."""
        exchanges, found = self.loses_slot | self.takes_slot, np.zeros(len(values))
        i, k = self.i[exchanges], self.k[exchanges]
        np.maximum.at(found, i, np.abs(values[i] - values[k]))
        return found

    def class_signs(self) -> Columns:
        places, i, k = self._places, self.i, self.k
        old, new = places.word_class, places.word_class[places.partner]
        converted = ((old == NOUN) & (new == VERB)) | ((old == VERB) & (new == NOUN))
        root_changed = places.is_root != places.is_root[places.partner]
        return {
            "word class: trades": self._any(converted[i] & converted[k] & (old[i] != old[k])),
            "word class: root": self._any(converted[i]) & root_changed,
        }

    def order_signs(self) -> Columns:
        """These hold where both parses are wrong, as they often are for headlines."""
        places, words, i, k = self._places, self._places.words, self.i, self.k
        crossed, non_peers = self.crossed, self.crossed & ~self.are_peers
        # A pivot has words that cross it from both sides. A moved phrase leaves none.
        is_pivot = self._any(crossed & (k < i)) & self._any(crossed & (k > i))
        # What is parsed as a list is none if its items cross a word that is no item of it.
        is_item = words.of(np.bincount(words.block.peer)[words.block.peer] > 1)
        is_item |= is_item[words.governor] & ~places.moved  # An item brings its own modifiers.
        no_list = self._enclose(is_pivot & ~is_item) & self._enclose(words.is_a("CCONJ"))
        # Two words that changed order tell of a conflict only in a false list, or if a slot moved.
        suspect = (crossed & no_list) | (non_peers & (places.moved[i] | places.moved[k]))
        # Each gets the other's neighbour on one side (trades), or one gets both (displaces).
        left = suspect & self._gets_neighbour(places.left)
        right = suspect & self._gets_neighbour(places.right)
        # Names are often misparsed, so for them it is enough to cross a pivot.
        is_name, stays = words.is_a("PROPN"), places.is_argument & ~places.moved
        moved_names = non_peers & is_name[i] & is_name[k] & ~(stays[i] & stays[k])
        is_verb = (places.word_class == VERB) & ~places.voice_changed
        signs = {
            "word order: trades": self._any(left.all(0) | right.all(0)),
            "word order: displaces": self._any((left & right).any(0)),
            "word order: names": self._any(moved_names & self._enclose(is_pivot & ~is_item)),
            "word order: verb": is_pivot & is_verb & self._any(crossed & places.moved[k]),
        }
        scrambled = self._any(non_peers) & _is_bag_of_words(places)
        return {name: sign | scrambled for name, sign in signs.items()}

    def _gets_neighbour(self, beside: np.ndarray) -> np.ndarray:
        """Two rows: whether k gets the neighbour that i had, and whether i gets that of k."""
        i, k, new_i, new_k = (beside[word] for word in (self.i, self.k, self.new_i, self.new_k))
        return (i != new_i) & (k != new_k) & [i == new_k, k == new_i]

    def _enclose(self, mask: np.ndarray) -> np.ndarray:
        """Whether i and k have a masked word between them."""
        before = np.append(0, mask.cumsum())
        return before[np.maximum(self.i, self.k)] > before[np.minimum(self.i, self.k) + 1]

    def _any(self, holds: np.ndarray) -> np.ndarray:
        """For each word i, whether this holds with any k."""
        found = np.zeros(len(self._places.words), bool)
        found[self.i[holds]] = True
        return found


def addressees(places: Places) -> np.ndarray:
    """Last nouns that a comma parts from their verb in one sentence only: "Let's eat, Grandma"."""
    words, partner = places.words, places.partner
    ends = np.zeros(len(words), bool)
    ends[words.segments.bounds[1:] - 1] = True
    is_object = (places.role == PATIENT) & np.roll(places.word_class == VERB, 1)
    has_comma = words.of(words.block.follows_comma)
    found = ends & is_object & ~has_comma & (ends & has_comma)[partner] & words.same(partner)
    found &= places.left == places.left[partner]
    return found | found[partner]


def _shifts(alignment: Alignment, places: Places) -> np.ndarray:
    """Arguments that change role under one predicate, though no shared word takes their place."""
    # "He broke the cup" and "the cup broke" agree. So both slots must be filled in both sentences,
    # or a passive must show that the role has changed: "it chased a cat", "it was chased".
    partner, contested = places.partner, places.has_rival(places.is_argument)
    same_predicate = places.governor == places.governor[partner]
    same_predicate &= alignment.linked[places.words.governor]
    was_agent = contested & (places.role == PATIENT) & (places.role[partner] == AGENT)
    in_passive = places.voice_changed & (was_agent | was_agent[partner])
    return places.moved & same_predicate & ((contested & contested[partner]) | in_passive)


def _reverses(alignment: Alignment, places: Places) -> np.ndarray:
    """Two words of which each in turn governs the other by one link: A because B, B because A."""
    words, partner, governor = places.words, places.partner, places.words.governor
    link = np.where(places.is_argument, -places.role, words.of(words.block.connective + 1))
    counterpart = partner[governor]  # It should depend on this word's partner.
    found = (governor[counterpart] == partner) & (link != 0) & (link[counterpart] == link)
    keeps_class = alignment.linked & (places.word_class == places.word_class[partner])
    found &= keeps_class & keeps_class[governor] & ~places.is_root
    return found | found[partner]


def _is_bag_of_words(places: Places) -> np.ndarray:
    """The words of the pairs in which one side is only a list of the other's content words."""
    segments = places.words.segments
    is_list = ~segments.largest(~places.shared) & (segments.lengths > 2)
    has_articles = segments.largest(places.words.is_a("DET"))
    return segments.own(both(is_list & swapped(has_articles)).repeat(2))


def _neighbours(words: Words, token: np.ndarray) -> np.ndarray:
    """The tokens before and after each word, grammatical words aside, or -1."""
    block = words.block
    kept = np.flatnonzero(words.of(~block.is_a("DET", "AUX") & (block.traits["negator"] == 0)))
    adjacent = np.diff(words.segments.of_word[kept]) == 0
    first, second = kept[:-1][adjacent], kept[1:][adjacent]
    left, right = found = np.full((2, len(words)), -1)
    left[second], right[first] = token[first], token[second]
    return found
