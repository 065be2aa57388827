"""Bring ClearNLP (spaCy) and UD v1 and v2 dependencies to the one scheme that the rules read.

Its roles are ClearNLP's: prepositions and copulas are heads. Conjuncts form a chain, and each
conjunction depends on the conjunct after it.
"""

from collections.abc import Iterator
from pathlib import Path

from azmat.trees.tree import Dependencies, dependents_of

ASSETS = ("rules",)
RULES = Path(__file__).parent / "rules"
BE = frozenset(["be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m"])
# In UD these depend on a predicate, but belong to its copula's clause.
CLAUSAL = {"nsubj", "csubj", "expl", "aux", "mark", "advcl", "parataxis", "intj", "vocative"}
# In ClearNLP these depend on a copula, but belong to its predicate.
PREDICATE_MODIFIERS = frozenset(["prep", "advmod", "neg", "npadvmod"])
SUBJECTS = frozenset(["nsubj", "csubj", "expl"])


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """A table's cells, with each row's line number."""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if cells := line.partition("#")[0].split():
            yield number, cells


SYNONYMS = {label: row[0] for _, row in read_rows(RULES / "roles.txt") for label in row[1:]}


def to_roles(dependencies: Dependencies, words: list[str]) -> tuple[list[int], list[str]]:
    """Each word's head and role. ``words`` are in lower case."""
    heads, tags = list(dependencies.heads), dependencies.tags
    roles = [SYNONYMS.get(label) or label.partition(":")[0] for label in dependencies.labels]
    roles[heads.index(-1)] = "root"
    if "punct" in roles:
        _free_punctuation(heads, roles)
    if "conj" in roles:
        _chain_conjuncts(heads, roles)
    if dependencies.scheme == "ud":
        _promote_function_words(heads, roles, tags)
    else:
        if "advmod" in roles:
            _reattach_adverbs(heads, roles, words)
        if not BE.isdisjoint(words):
            _gather_predicates(heads, roles, words)
    if "aux" in roles:
        _invert_subjects(heads, roles)
    return heads, roles


def _reattach_adverbs(heads: list[int], roles: list[str], words: list[str]) -> None:
    """Two ClearNLP habits that neither the Penn Treebank nor GCG shares."""
    for word, role in enumerate(roles):
        head = heads[word]
        # "((went back) (to sea))", where ClearNLP hangs "to" from "back".
        if role == "prep" and roles[head] == "advmod" and heads[head] < head < word:
            if words[word] not in ("as", "than", "of"):
                heads[word] = heads[head]
        # "(it rained (so we left))", where ClearNLP makes the first clause the complement.
        elif role == "advmod" and words[word] == "so" and word < head:
            for first in range(word):
                if heads[first] == head and roles[first] == "ccomp":
                    for other in range(word):
                        if heads[other] == head:
                            heads[other] = first
                    heads[first], roles[first] = heads[head], roles[head]
                    heads[head], roles[head], roles[word] = first, "advcl", "mark"
                    break


def _gather_predicates(heads: list[int], roles: list[str], words: list[str]) -> None:
    """A copula takes the whole predicate: "is (not (happy (at home)))", as UD has it."""
    for copula, form in enumerate(words):
        if form not in BE:
            continue
        after = [word for word in range(copula + 1, len(heads)) if heads[word] == copula]
        predicates = [word for word in after if roles[word] in ("attr", "acomp")]
        predicates += [word for word in after if roles[word] == "prep"]
        if not predicates:
            continue
        predicate = predicates[0]
        roles[predicate] = "pred"
        for word in after:
            if word > predicate and roles[word] in ("punct", "conj"):
                break
            if roles[word] in PREDICATE_MODIFIERS:
                heads[word] = predicate


def _invert_subjects(heads: list[int], roles: list[str]) -> None:
    """In a question the subject joins the auxiliary before it: "((did you) go)"."""
    auxiliary: dict[int, int] = {}
    for word, role in enumerate(roles):
        if role == "aux":
            auxiliary.setdefault(heads[word], word)
        elif role in SUBJECTS and word < heads[word] and heads[word] in auxiliary:
            heads[word] = auxiliary[heads[word]]


def _free_punctuation(heads: list[int], roles: list[str]) -> None:
    """Punctuation governs nothing, so that it can be attached by position alone."""
    for word, head in enumerate(heads):
        while head >= 0 and roles[head] == "punct":
            head = heads[word] = heads[head]


def _chain_conjuncts(heads: list[int], roles: list[str]) -> None:
    last: dict[int, int] = {}
    conjunctions: dict[int, list[int]] = {}
    for word, role in enumerate(roles):
        head = heads[word]
        if role == "cc" and 0 <= head < word:
            conjunctions.setdefault(head, []).append(word)
        elif role == "conj" and 0 <= head < word:
            heads[word] = last.get(head, head)
            last[head] = word
            for conjunction in conjunctions.pop(head, ()):
                heads[conjunction] = word
    # A conjunction whose conjunct the parser put elsewhere joins the phrase that follows it.
    for word in sorted(word for rest in conjunctions.values() for word in rest):
        top = word + 1
        if top < len(heads) and roles[top] != "punct":
            while heads[top] > word:
                top = heads[top]
            if not _dominates(heads, word, top):
                heads[word] = top


def _dominates(heads: list[int], word: int, other: int) -> bool:
    while other >= 0 and other != word:
        other = heads[other]
    return other == word


def _promote_function_words(heads: list[int], roles: list[str], tags: tuple) -> None:
    """Put UD's copulas above their predicates, and its prepositions above their objects."""
    for word, head in enumerate(heads):
        # Each word of "instead of" or "so that" takes what follows it.
        if roles[word] == "fixed" and roles[head] in ("case", "mark") and word < heads[head]:
            heads[word], roles[word] = heads[head], roles[head]
    below = dependents_of(heads)
    has = [{roles[dependent] for dependent in dependents} for dependents in below]

    def promote(function: int, content: int, role: str, moved: set[int]) -> None:
        """Whatever lies beyond the function word, or beyond a moved word, moves too."""
        heads[function], roles[function] = heads[content], roles[content]
        heads[content], roles[content] = function, role
        moved = {*moved, function}
        left = max((word for word in moved if word < content), default=-1)
        right = min((word for word in moved if word > content), default=len(heads))
        for word, head in enumerate(heads):
            if head == content and not left < word < right:
                heads[word] = function

    def is_clause(word: int) -> bool:
        return tags[word].startswith(("VB", "MD")) or bool(has[word] & {"cop", "nsubj"})

    for word, tag in enumerate(tags):
        if tag == "TO" and roles[word] == "mark":
            roles[word] = "aux"
    for word, tag in enumerate(tags):
        if not has[word] & {"cop", "case", "mark"}:
            continue
        own = [dependent for dependent, head in enumerate(heads) if head == word]
        top = word
        copulas = [dependent for dependent in own if roles[dependent] == "cop"]
        if copulas:
            top = copulas[-1]
            clausal = CLAUSAL | {"obl"} if tag.startswith("NN") else CLAUSAL
            moved = {w for w in own if roles[w] in clausal or (roles[w] == "conj" and is_clause(w))}
            promote(top, word, "pred", moved)
        for dependent in own:
            head = heads[dependent]
            if head not in (word, top) or dependent > head:
                continue
            if roles[dependent] == "case" and tags[dependent] != "POS":
                kind = "pobj"
            elif roles[dependent] == "mark" and tags[head] == "VBG" and not has[word] & SUBJECTS:
                kind = "pcomp"
            else:
                continue
            conjuncts = (other for other in own if heads[other] == head and roles[other] == "conj")
            promote(dependent, head, kind, {w for w in conjuncts if has[w] & {"case", "mark"}})
            if roles[dependent] in ("nmod", "obl", "advcl", "acl"):
                roles[dependent] = "prep"
    for word, role in enumerate(roles):
        if role == "obl" or (role == "nmod" and heads[word] < word):
            roles[word] = "npadvmod"
        elif role == "xcomp" and not tags[word].startswith("VB"):
            roles[word] = "oprd"
