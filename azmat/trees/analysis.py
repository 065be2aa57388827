"""A sentence as the rules see it: a projective tree of roles, with a profile of each word."""

from dataclasses import dataclass
from functools import lru_cache

from azmat.trees.dependencies import Dependencies, dependents_of, top_down
from azmat.trees.labels import to_roles
from azmat.trees.rulebook import GCG_RULES, LISTED_WORDS, Profile, Rule, profile

WH_TAGS = frozenset(["WDT", "WP", "WP$", "WRB"])
# A phrase counts as a wh-phrase when a dependent in one of these roles is one.
PIED_PIPING = frozenset(["det", "poss", "advmod", "amod", "pobj", "prep"])
PAIRED = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class Analysis:
    """Every list has one entry per word."""

    dependencies: Dependencies
    heads: list[int]
    roles: list[str]
    profiles: list[Profile]
    # Dependents on each side, nearest first.
    left: list[list[int]]
    right: list[list[int]]
    # The words, every dependent before its head.
    order: list[int]
    # The GCG rule by which each word joins its head.
    rules: list[Rule]


@lru_cache(maxsize=1)  # A sentence's trees are usually built one after the other.
def analyse(dependencies: Dependencies) -> Analysis:
    words = [word.lower().replace("’", "'") for word in dependencies.words]
    heads, roles = to_roles(dependencies, words)
    left, right, order = _make_projective(heads, roles, words)
    profiles = _profiles(dependencies.tags, words, roles, left, right, order)
    rules = GCG_RULES.for_words(heads, profiles)
    return Analysis(dependencies, heads, roles, profiles, left, right, order, rules)


def _make_projective(
    heads: list[int], roles: list[str], words: list[str]
) -> tuple[list[list[int]], list[list[int]], list[int]]:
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
        for word in left[head]:
            heads[word] = head
        for word in right[head]:
            heads[word] = head
    return left, right, marks + order


def _profiles(
    tags: tuple[str, ...],
    words: list[str],
    roles: list[str],
    left: list[list[int]],
    right: list[list[int]],
    order: list[int],
) -> list[Profile]:
    found: dict[int, Profile] = {}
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
