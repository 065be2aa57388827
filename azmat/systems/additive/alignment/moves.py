"""Signs that a word which both sentences have plays another part in each.

Parses of natural text are noisy, so a changed label alone says little. Each sign takes two words:
one has the slot, the neighbours or the word class that the other had.
"""

import numpy as np

from azmat.systems.additive.alignment.aligner import Alignment
from azmat.systems.additive.alignment.places import NOUN, VERB, Places
from azmat.systems.additive.alignment.stock import AGENT, MODIFIER
from azmat.systems.additive.features import Columns
from azmat.systems.additive.sides import both


def move_columns(alignment: Alignment, places: Places, excused: np.ndarray) -> Columns:
    """For the conflict model. ``excused`` words, the arguments of converses, show no sign."""
    words, partner, moved = alignment.words, places.partner, places.moved
    sides, members = words.sides, places.shared & ~excused
    couples = _Couples(places, members)
    signs = couples.role_signs() | couples.class_signs() | couples.order_signs()
    is_agent = places.role == AGENT
    new_agent = sides.total(members & (is_agent != is_agent[partner]) & is_agent) > 0
    repeated, person = words.of(words.stock.repeated), words.of(words.stock.along["person"])
    scales = {
        "shared": np.log1p(sides.total(members))[sides.of_word] - 2,
        "same_lemma": words.same(partner) - 1.0,
        "name": words.is_a("PROPN"),
        "repeated": repeated | repeated[partner],
        "governor_stays": ~moved[words.governor],
        "same_neighbour": places.left == places.left[partner],
        "person": person.clip(-0.3, 0.6),
        "unlike": couples.gaps(person).clip(max=1),
        "is_agent": is_agent | is_agent[partner],
        "new_agent": new_agent[sides.of_word] | new_agent[sides.of_word ^ 1],
    }
    has_sign = np.any(list(signs.values()), axis=0)
    return {f"sign.{name}": it for name, it in signs.items()} | {
        f"scale.move.{name}": it * has_sign for name, it in scales.items()
    }


class _Couples:
    """Every two shared words i and k of one sentence, both ways round, and their partners."""

    def __init__(self, places: Places, members: np.ndarray) -> None:
        self._places, words, partner = places, places.words, places.partner
        i, k = words.sides.couples(members)
        distinct = places.token[i] != places.token[k]
        self.i, self.k = i, k = i[distinct], k[distinct]
        self.new_i, self.new_k = new_i, new_k = partner[i], partner[k]
        # Peers, such as conjuncts, may change places freely.
        peer = words.linked(words.stock.peer)
        self.free = (peer[i] == peer[k]) | (peer[new_i] == peer[new_k])
        self.both_moved = places.moved[i] & places.moved[k] & ~self.free
        kind = places.word_class
        self.alike = (kind[i] == kind[k]) | (kind[new_i] == kind[new_k])
        # A passive reverses its agent and the rest, so there it is the kept order that tells.
        reordered, revoiced = (i < k) != (new_i < new_k), places.revoiced[i] & places.revoiced[k]
        has_agent = (places.role[i] == AGENT) | (places.role[k] == AGENT)
        self.crossed, self.confirmed = reordered & ~revoiced, reordered != (revoiced & has_agent)

    def role_signs(self) -> Columns:
        places, i, k = self._places, self.i, self.k
        slot, role, partner = places.slot, places.role, places.partner
        rivals = self.both_moved & (slot[i] != slot[k])
        loses, takes = (
            rivals & (slot[self.new_k] == slot[i]),
            rivals & (slot[self.new_i] == slot[k]),
        )
        trades = self._any(loses) & self._any(takes)
        ousts = self._any((loses | takes) & self.confirmed)
        modifies = (role == MODIFIER) & (role[partner] == MODIFIER)
        recast = places.is_argument & places.is_argument[partner] & (role != role[partner])
        passes = self._any(self.confirmed & self.alike & self.both_moved)
        return {
            "role swap: trades": trades & ~modifies,
            "role swap: ousts": ousts & ~modifies,
            "role swap: recast": recast & (places.governor == places.governor[partner]) & passes,
            "role swap: predicates": trades
            & ~modifies
            & (role == role[partner])
            & (places.word_class[places.words.governor] == VERB),
            "modifier swap: trades": trades & modifies,
            "modifier swap: ousts": ousts & modifies,
        }

    def gaps(self, values: np.ndarray) -> np.ndarray:
        """How far each word lies from those with which it exchanges a slot."""
        slot, found = self._places.slot, np.zeros(len(values))
        exchange = (slot[self.new_k] == slot[self.i]) | (slot[self.new_i] == slot[self.k])
        i, k = self.i[exchange & self.both_moved], self.k[exchange & self.both_moved]
        np.maximum.at(found, i, np.abs(values[i] - values[k]))
        return found

    def class_signs(self) -> Columns:
        places, kind = self._places, self._places.word_class
        other, is_root = kind[places.partner], places.is_root
        converted = ((kind == NOUN) & (other == VERB)) | ((kind == VERB) & (other == NOUN))
        both = converted[self.i] & converted[self.k]
        return {
            "word class: trades": self._any(both & (kind[self.i] != kind[self.k])),
            "word class: root": self._any(converted[self.i]) & (is_root != is_root[places.partner]),
        }

    def order_signs(self) -> Columns:
        """These hold where both parses are wrong, as they often are for headlines."""
        places, i, k, crossed = self._places, self.i, self.k, self.crossed
        # A pivot has words that cross it from both sides. A moved phrase leaves none.
        is_pivot = self._any(crossed & (k < i)) & self._any(crossed & (k > i))
        about_pivot = crossed & ~self.free & self._enclose(is_pivot)
        # What is parsed as a list is none if its items cross a word that is no item of it.
        peer = places.words.stock.peer
        is_item = places.words.of(np.bincount(peer)[peer] > 1)
        no_list = self._enclose(is_pivot & ~is_item) & self._enclose(places.words.is_a("CCONJ"))
        suspect = crossed & (no_list | (~self.free & (places.moved[i] | places.moved[k])))
        left, right = (suspect & self._neighbours(it) for it in (places.left, places.right))
        is_name, stays = places.words.is_a("PROPN"), places.is_argument & ~places.moved
        names = is_name[i] & is_name[k]
        is_verb = (places.word_class == VERB) & ~places.revoiced
        signs = {
            "word order: trades": self._any(left.all(0) | right.all(0)),
            "word order: ousts": self._any((left & right).any(0)),
            "word order: names": self._any(about_pivot & names & ~(stays[i] & stays[k])),
            "word order: verb": is_pivot & is_verb & self._any(crossed & places.moved[k]),
        }
        heaped = self._any(crossed & ~self.free) & _in_heap(places)
        return {name: it | heaped for name, it in signs.items()}

    def _neighbours(self, beside: np.ndarray) -> np.ndarray:
        """Two rows: whether k gets the neighbour that i had, and whether i gets that of k."""
        i, k, new_i, new_k = self.i, self.k, self.new_i, self.new_k
        changed = (beside[i] != beside[new_i]) & (beside[k] != beside[new_k])
        return changed & [beside[i] == beside[new_k], beside[k] == beside[new_i]]

    def _enclose(self, words: np.ndarray) -> np.ndarray:
        """The couples that have one of these words between them."""
        before = np.append(0, words.cumsum())
        return before[np.maximum(self.i, self.k)] > before[np.minimum(self.i, self.k) + 1]

    def _any(self, couples: np.ndarray) -> np.ndarray:
        """The words i that are in any of these couples."""
        found = np.zeros(len(self._places.words), bool)
        found[self.i[couples]] = True
        return found


def _in_heap(places: Places) -> np.ndarray:
    """The words of the pairs in which one side is only a list of the other's content words."""
    sides = places.words.sides
    is_list = (sides.total(~places.shared) == 0) & (sides.lengths > 2)
    has_articles = sides.total(places.words.is_a("DET")) > 0
    return np.repeat(both(is_list & has_articles.reshape(-1, 2)[:, ::-1].ravel()), 2)[sides.of_word]
