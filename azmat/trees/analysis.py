"""The rule tables in ``rules/``, and a sentence as they see it: a projective tree of roles."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from azmat.errors import AzmatError
from azmat.trees.labels import RULES, read_rows, to_roles
from azmat.trees.tree import Dependencies, dependents_of, top_down

CACHE_SIZE = 1 << 15
WH_TAGS = frozenset(["WDT", "WP", "WP$", "WRB"])
# A phrase counts as a wh-phrase when a dependent in one of these roles is one.
PIED_PIPING = frozenset(["det", "poss", "advmod", "amod", "pobj", "prep"])
PAIRED = {"(": ")", "[": "]", "{": "}"}
CLASSES = {row[0]: frozenset(row[1:]) for _, row in read_rows(RULES / "classes.txt")}
LISTED_WORDS = {one[1:] for members in CLASSES.values() for one in members if one[0] == "="}
# The primitive that a clause takes from its first verb.
FORMS = {"TO": "I", "VB": "B", "VBG": "G", "VBN": "A"}


@dataclass(frozen=True, eq=False)
class Profile:
    """All that a rule may ask about a word. Equal profiles are shared, so lookups are quick."""

    role: str
    traits: frozenset[str]
    # The primitive of the word alone, and the category of its whole phrase.
    form: str
    category: str


@lru_cache(maxsize=CACHE_SIZE)
def profile(
    role: str, tag: str, word: str, first_verb: str, has: tuple[str, ...], wh: bool
) -> Profile:
    traits = {f"is:{role}", *(f"has:{dependent}" for dependent in has)}
    facts = {tag, f"={word}", f"first:{first_verb}", *traits}
    traits |= {name for name, members in CLASSES.items() if members & facts}
    if wh:
        traits.add("wh")
    if role == "punct":
        form = category = tag if "punctuation" in traits else ","
    elif "verb" in traits:
        form = FORMS.get(tag, "V")
        category = FORMS.get(first_verb, "V") + ("" if "clause" in traits else "-aN")
    elif "noun" in traits:
        form = category = "N"
    else:
        form, category = "A", "A" if "clause" in traits else "A-aN"
    return _shared(role, frozenset(traits & _ASKED), form, category)


_shared = lru_cache(maxsize=CACHE_SIZE)(Profile)
# The traits that some rule tests; the tables at the end of this file fill it.
_ASKED: set[str] = set()


class Condition:
    """``*``, or alternatives joined by ``|``, each traits joined by ``+`` and negated by ``!``."""

    def __init__(self, text: str) -> None:
        self.alternatives = []
        for alternative in text.split("|"):
            terms = set(alternative.split("+")) - {"*"}
            banned = {term[1:] for term in terms if term.startswith("!")}
            needed = {term for term in terms if not term.startswith("!")}
            for trait in needed | banned:
                if trait not in (*CLASSES, "wh") and not trait.startswith(("is:", "has:")):
                    raise ValueError(f"{trait!r} is not a class in classes.txt")
            _ASKED.update(needed, banned)
            self.alternatives.append((needed, banned))

    def holds(self, traits: frozenset[str]) -> bool:
        return any(needed <= traits and not banned & traits for needed, banned in self.alternatives)


@dataclass(frozen=True, eq=False)
class Rule:
    roles: frozenset[str]
    side: str
    head: Condition
    dependent: Condition
    rank: int
    result: tuple[str, ...]  # the table's remaining columns


class Rulebook:
    """A table whose columns are role, side, head, dependent, rank, and then its results."""

    def __init__(self, path: Path, results: int) -> None:
        self.path = path
        self.rules = []
        for number, cells in read_rows(path):
            try:
                if len(cells) != 5 + results or cells[1] not in ("left", "right", "*"):
                    raise ValueError(f"needs {5 + results} columns, the second left, right or *")
                roles, side, head, dependent, rank, *result = cells
                conditions = Condition(head), Condition(dependent)
                names = frozenset(roles.split("|"))
                self.rules.append(Rule(names, side, *conditions, int(rank), tuple(result)))
            except ValueError as error:
                raise AzmatError(f"{path}, line {number}: {error}") from None
        self.find = lru_cache(maxsize=CACHE_SIZE)(self._search)

    def for_words(self, heads: list[int], profiles: list[Profile]) -> list[Rule]:
        """The rule by which each word joins its head. The root counts as its own head."""
        find, arcs = self.find, enumerate(heads)
        return [find(profiles[h if h >= 0 else word], profiles[word], word < h) for word, h in arcs]

    def _search(self, head: Profile, dependent: Profile, on_left: bool) -> Rule:
        roles, sides = {dependent.role, "*"}, ("left" if on_left else "right", "*")
        for rule in (rule for rule in self.rules if rule.roles & roles and rule.side in sides):
            if rule.head.holds(head.traits) and rule.dependent.holds(dependent.traits):
                return rule
        raise AzmatError(f"{self.path}: no rule fits a {dependent.role}; end with one for *")


GCG_RULES = Rulebook(RULES / "gcg.txt", results=3)
PHRASE_RULES = Rulebook(RULES / "phrase.txt", results=1)


class Analysis(NamedTuple):
    """Every list has one entry per word."""

    dependencies: Dependencies
    heads: list[int]
    roles: list[str]
    profiles: list[Profile]
    left: list[list[int]]  # the dependents on that side, nearest first
    right: list[list[int]]
    order: list[int]  # the words, every dependent before its head
    rules: list[Rule]  # the GCG rule by which each word joins its head


@lru_cache(maxsize=1)  # A sentence's trees are usually built one after the other.
def analyse(dependencies: Dependencies) -> Analysis:
    words = [word.lower().replace("’", "'") for word in dependencies.words]
    heads, roles = to_roles(dependencies, words)
    left, right, order = _make_projective(heads, roles, words)
    profiles = _profiles(dependencies.tags, words, roles, (left, right), order)
    rules = GCG_RULES.for_words(heads, profiles)
    return Analysis(dependencies, heads, roles, profiles, left, right, order, rules)


def _make_projective(heads: list[int], roles: list[str], words: list[str]) -> tuple[list, ...]:
    """Grow each word's span over its adjacent dependents, and pass the others up to its head.

    Parsers disagree on punctuation, so it joins whichever head first spans both its neighbours.
    ``heads`` is updated in place.
    """
    n = len(heads)
    below = dependents_of(heads)
    marks = [word for word in range(n) if roles[word] == "punct"]
    order = [word for word in reversed(top_down(below)) if roles[word] != "punct"]
    free = [role == "punct" for role in roles]
    left: list[list[int]] = [[] for _ in heads]
    right: list[list[int]] = [[] for _ in heads]
    first, last = list(range(n)), list(range(n))
    for head in order:
        start = end = head
        if below[head]:
            own = sorted(word for word in below[head] if not free[word])
            for word in (word for word in own if word > head):
                if not all(free[end + 1 : first[word]]):
                    below[heads[head]].append(word)
                    continue
                # The comma in "A, and B" goes with the conjunction.
                if roles[word] == "conj":
                    left[word] += range(first[word] - 1, end, -1)
                else:
                    right[head] += range(end + 1, first[word])
                right[head].append(word)
                end = last[word]
            for word in (word for word in reversed(own) if word < head):
                if not all(free[last[word] + 1 : start]):
                    below[heads[head]].append(word)
                    continue
                left[head] += range(start - 1, last[word], -1)
                left[head].append(word)
                start = first[word]
        # Brackets around a whole phrase belong to it.
        while start > 0 and end + 1 < n and PAIRED.get(words[start - 1]) == words[end + 1]:
            if not (free[start - 1] and free[end + 1]):
                break
            start, end = start - 1, end + 1
            left[head].append(start)
            right[head].append(end)
        first[head], last[head] = start, end
    root = order[-1]
    left[root] += range(first[root] - 1, -1, -1)
    right[root] += range(last[root] + 1, n)
    for head in order:
        for word in left[head] + right[head]:
            heads[word] = head
    return left, right, marks + order


def _profiles(
    tags: tuple[str, ...], words: list[str], roles: list[str], sides: tuple, order: list[int]
) -> list[Profile]:
    (left, right), found = sides, dict[int, Profile]()
    wh = [tag in WH_TAGS for tag in tags]
    any_wh = True in wh
    for head in order:
        tag, word = tags[head], words[head]
        has: tuple[str, ...] = ()
        first_verb = tag
        if left[head] or right[head]:
            own = left[head] + right[head]
            has = tuple([roles[dependent] for dependent in own])
            if "aux" in has:
                first_verb = tags[min(d for d in own if roles[d] == "aux")]
            if any_wh:
                if any(wh[dependent] for dependent in left[head]) and tag.startswith("V"):
                    has += ("wh",)
                elif not tag.startswith("V"):
                    wh[head] |= any(wh[d] and roles[d] in PIED_PIPING for d in own)
        listed = word if word in LISTED_WORDS else ""
        found[head] = profile(roles[head], tag, listed, first_verb, has, wh[head])
    return [found[word] for word in range(len(tags))]
