"""What a sentence denies, whether by "not", by "no" or by a verb such as "fail to"."""

from azmat.english.clauses import GRAMMAR
from azmat.english.forms import NEGATORS
from azmat.trees.dependencies import Dependencies

_WORDS = GRAMMAR["negation"]
_IMPLICATIVE = {*_WORDS["mere_negators"], *_WORDS["implicatives"]}
_ANY = {*NEGATORS, *_WORDS["negators"], *_IMPLICATIVE, *_WORDS["denials"]}


def negations(parse: Dependencies) -> dict[int, int]:
    """Each negator, and the word that it denies: as a rule, the verb of its clause."""
    found: dict[int, int] = {}
    for word, lemma in enumerate(map(str.lower, parse.lemmas)):
        if lemma not in _ANY:
            continue
        if lemma in _IMPLICATIVE:
            denied = _dependent(parse, word, ("xcomp",))
        elif lemma in _WORDS["denials"]:
            denied = _clause_after(parse, word)
        elif lemma == "without" and parse.heads[word] in found.values():
            denied = parse.heads[word]  # In "cannot grow without light", the two cancel.
        else:
            denied = _scope(parse, word) if _denies(parse, word) else None
        if denied is not None and parse.lemmas[denied] in _WORDS["transparent"] + _WORDS["denials"]:
            denied = _clause_after(parse, denied) or denied
        if denied is not None:
            found[word] = denied
    return found


def _denies(parse: Dependencies, word: int) -> bool:
    if word + 1 == len(parse.words):
        return parse.upos[word] != "INTJ"
    following = parse.words[word + 1].lower()
    is_numbering = parse.words[word].lower() == "no" and following.lstrip(".")[:1].isdigit()
    return not (parse.upos[word] == "INTJ" or following in _WORDS["idioms"] or is_numbering)


def _clause_after(parse: Dependencies, word: int) -> int | None:
    above, later = (word, parse.heads[word]), range(word + 1, len(parse.words))
    clauses = (at for at in later if parse.labels[at] in ("ccomp", "acl"))
    # A short clause is often parsed as a noun phrase.
    has_that = len(later) > 1 and parse.words[word + 1] == "that"
    fallback = _top_after(parse, word + 1) if has_that else None
    return next((at for at in clauses if parse.heads[at] in above), fallback)


def _top_after(parse: Dependencies, word: int) -> int:
    """The head of the phrase that follows a word."""
    top = word + 1
    while parse.heads[top] > word:
        top = parse.heads[top]
    return top


def _scope(parse: Dependencies, word: int) -> int:
    if parse.lemmas[word].lower() == "without":
        governed = _dependent(parse, word, ("pobj", "pcomp"))
        return max(parse.heads[word], 0) if governed is None else governed
    follows_break = word > 0 and parse.words[word - 1] in (",", "but", "and")
    if follows_break and parse.lemmas[word] == "not" and word + 1 < len(parse.words):
        return _top_after(parse, word)  # sugar, but not salt
    while parse.heads[word] >= 0 and parse.upos[word] not in ("VERB", "AUX"):
        if parse.labels[word] in ("pobj", "obl", "nmod"):  # a man with no hat
            return word
        word = parse.heads[word]
    # "Is not happy" denies "happy", and "there is no man playing" denies "playing".
    if parse.lemmas[word] == "be":
        for labels in (("acomp", "attr"), ("acl",)):
            below = _dependent(parse, word, labels)
            word = word if below is None else below
        if parse.lemmas[word] == "be" and (place := _dependent(parse, word, ("prep",))):
            return _dependent(parse, place, ("pobj",)) or word  # is not in a closed path
    return word


def _dependent(parse: Dependencies, word: int, labels: tuple[str, ...]) -> int | None:
    below = (at for at, head in enumerate(parse.heads) if head == word)
    return next((at for at in below if parse.labels[at] in labels), None)
