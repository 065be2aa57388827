"""What a sentence denies, whether by "not", by "no" or by a verb such as "fail to"."""

from azmat.english.forms import NEGATORS
from azmat.trees.dependencies import Dependencies

# Before an infinitive, these say no more than "not" does.
MERE_NEGATORS = frozenset(("fail", "neglect", "omit", "unable"))
# These deny the verb that follows them, and say why.
_IMPLICATIVE = MERE_NEGATORS | {"refuse", "decline", "forget", "deny", "avoid", "cease"}
_NEGATORS = NEGATORS | {"n't", "n’t", "nt", "cannot", "scarcely", "barely", "rarely", "seldom"}
_ANY = _NEGATORS | _IMPLICATIVE
# "Not only", "no doubt" and the like deny nothing.
_IDIOMS = frozenset(("only", "just", "doubt", "matter", "less", "more", "fewer"))
_CLAUSES = ("VERB", "AUX")


def negations(parse: Dependencies) -> dict[int, int]:
    """Each negator, and the word that it denies: as a rule, the verb of its clause."""
    found = {}
    for word, lemma in enumerate(map(str.lower, parse.lemmas)):
        if lemma not in _ANY:
            continue
        if lemma in _IMPLICATIVE:
            denied = _complement(parse, word)
        else:
            denied = _scope(parse, word) if _denies(parse, word) else None
        if denied is not None:
            found[word] = denied
    return found


def _denies(parse: Dependencies, word: int) -> bool:
    if word + 1 == len(parse.words):
        return parse.upos[word] != "INTJ"
    following = parse.words[word + 1].lower()
    is_numbering = parse.words[word].lower() == "no" and following.lstrip(".")[:1].isdigit()
    return not (parse.upos[word] == "INTJ" or following in _IDIOMS or is_numbering)


def _complement(parse: Dependencies, word: int) -> int | None:
    return _dependent(parse, word, ("xcomp",))


def _scope(parse: Dependencies, word: int) -> int:
    if parse.lemmas[word].lower() == "without":
        governed = _dependent(parse, word, ("pobj", "pcomp"))
        return max(parse.heads[word], 0) if governed is None else governed
    while parse.heads[word] >= 0 and parse.upos[word] not in _CLAUSES:
        if parse.labels[word] in ("pobj", "obl", "nmod"):  # a man with no hat
            return word
        word = parse.heads[word]
    # "Is not happy" denies "happy", and "there is no man playing" denies "playing".
    if parse.lemmas[word] == "be":
        for labels in (("acomp", "attr"), ("acl",)):
            below = _dependent(parse, word, labels)
            word = word if below is None else below
    return word


def _dependent(parse: Dependencies, word: int, labels: tuple[str, ...]) -> int | None:
    below = (at for at, head in enumerate(parse.heads) if head == word)
    return next((at for at in below if parse.labels[at] in labels), None)
