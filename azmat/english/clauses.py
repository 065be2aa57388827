"""The slot that each word fills, the same however a clause is worded, and what the clause denies.

A slot is a role under a governor, read from spaCy's labels or UD's. A passive has its active's.
Conjuncts share one, as do the two sides of a symmetric predicate, so exchanging them moves nothing.
"""

from dataclasses import replace
from typing import NamedTuple

from azmat.english.tokens import NEGATORS
from azmat.files import package_data
from azmat.trees.tree import Dependencies, dependents_of, top_down

ASSETS = ("grammar.toml",)
_TOPICS = package_data(__file__, ASSETS[0])
GRAMMAR = {topic: {k: words.split() for k, words in _TOPICS[topic].items()} for topic in _TOPICS}
Below = list[list[int]]  # each word's dependents
AGENT, PATIENT, RECIPIENT, OWNER, MODIFIER = "agent", "patient", "to", "of", "modifier"
_ROLES = {
    **dict.fromkeys(("nsubj", "csubj", "obl:agent", "nmod:agent"), AGENT),
    **dict.fromkeys(("dobj", "obj", "nsubjpass", "nsubj:pass"), PATIENT),
    **dict.fromkeys(("dative", "iobj"), RECIPIENT),
    **dict.fromkeys(("poss", "nmod:poss"), OWNER),
}
# A verb with such a dependent is passive.
PASSIVE_MARKS = frozenset(("auxpass", "agent", "aux:pass", "obl:agent"))
_MODIFIERS = frozenset(("amod", "compound", "nummod", "nmod", "advmod", "flat", "quantmod"))
_PREDICATIVE = frozenset(("attr", "acomp", "oprd"))
# A verb with such a label heads a clause of its own. A complement belongs to the one above it.
CLAUSE_LABELS = frozenset(("conj", "advcl", "relcl", "acl:relcl", "parataxis", "dep"))
_OBJECTS = frozenset(("dobj", "obj", "oprd"))
_RELATIVE = frozenset(("acl", "relcl", "acl:relcl"))
_RELATIVE_PRONOUNS = frozenset(("WDT", "WP"))

_WORDS = GRAMMAR["negation"]
_IMPLICATIVE = {*_WORDS["mere_negators"], *_WORDS["implicatives"]}
_ANY = {*NEGATORS, *_WORDS["negators"], *_IMPLICATIVE, *_WORDS["denials"]}


class Slots(NamedTuple):
    """One entry per word of the parse."""

    roles: list[str]  # AGENT, PATIENT, a preposition, MODIFIER, or "" for none of these
    governors: list[int]  # -1 for none
    peers: list[int]  # one word that stands for all those with which this one may trade places


def roles(parse: Dependencies) -> tuple[list[str], list[int]]:
    """Each word's role ("" if none; a preposition names its own) and its governing word."""
    # Prepositions are skipped: in "sat on the mat", "sat" governs "mat".
    heads, labels = parse.heads, parse.labels
    found, governors = [_ROLES.get(label, "") for label in labels], list(heads)
    for word, label in enumerate(labels):
        head = heads[word]
        if head < 0:
            continue
        if label == "pobj":
            noun, governors[word] = word, heads[head]
            preposition = parse.words[head].lower()
        elif label == "case" and labels[head] in ("obl", "nmod"):
            noun, preposition = head, parse.words[word].lower()
        else:
            continue
        found[noun], verb = preposition, governors[noun]
        # Headlines drop the auxiliary, and parsers then miss the passive: "Firm bought by rival".
        if preposition == "by" and verb >= 0 and parse.tags[verb] in ("VBN", "VBD"):
            dependents = [other for other, its_head in enumerate(heads) if its_head == verb]
            if not any(labels[other] in ("dobj", "obj") for other in dependents):
                found[noun] = AGENT
                for other in dependents:
                    if labels[other] == "nsubj":
                        found[other] = PATIENT
    return found, governors


def slots(parse: Dependencies) -> Slots:
    parse = _with_whole_lists(parse)
    found = Slots(*roles(parse), list(range(len(parse.words))))
    dependents = dependents_of(parse.heads)
    for word in top_down(dependents)[1:]:
        _place(parse, dependents, found, word)
    for word, role in enumerate(found.roles):
        governor = found.governors[word]
        if role and role != MODIFIER and _is_symmetric(parse, dependents, role, governor):
            _join_counterpart(parse, dependents, found, word)
    return found


def _with_whole_lists(parse: Dependencies) -> Dependencies:
    """Parsers often take "B and C" in "A, B and C" for an apposition, or a second object."""
    heads, labels = list(parse.heads), list(parse.labels)
    for word in sorted({heads[at] for at, label in enumerate(labels) if label == "conj"}):
        head, between = heads[word], range(heads[word] + 1, word)
        firsts = [at for at in between if labels[at] == "dobj" and heads[at] in (head, heads[head])]
        if labels[word] == "dobj" and firsts:
            firsts += [at for at in between if labels[at] == "pobj" and heads[heads[at]] == head]
        first = max(firsts, default=head if labels[word] == "appos" else word)
        if labels[word] in ("appos", "dobj") and "," in parse.words[first:word]:
            heads[word], labels[word] = first, "conj"
    return replace(parse, heads=tuple(heads), labels=tuple(labels))


def _place(parse: Dependencies, dependents: Below, found: Slots, word: int) -> None:
    """Settle a word's slot, given those of the words above it."""
    role, governor, peer = found
    label, head = parse.labels[word], parse.heads[word]
    if label == "conj":
        peer[word] = peer[head]
        # Coordinated verbs keep their own objects, and a verb is often tagged as a noun.
        role[word], governor[word] = role[head], governor[head]
    elif label == "pobj":
        above = governor[word]
        if parse.labels[head] == "agent":
            role[word] = AGENT
        elif above >= 0 and parse.upos[above] in ("ADV", "ADP") and parse.heads[above] >= 0:
            role[word], governor[word] = parse.words[above].lower(), governor[above]  # next to
    elif label == "dative" and parse.upos[word] == "ADP":
        role[word] = ""
    elif (label in _MODIFIERS and not role[word]) or (
        label in _PREDICATIVE and parse.upos[word] == "ADJ"
    ):
        role[word] = MODIFIER
    elif label == "attr" and _is_definite(parse, dependents, word):  # Paris is the capital.
        for other in dependents[head]:
            if parse.labels[other] == "nsubj" and _is_definite(parse, dependents, other):
                peer[word] = peer[other]
    elif label == "npadvmod" and parse.upos[word] == "PROPN" and word == head + 1:
        role[word] = PATIENT  # A name after its verb is often taken for a day of the week.
    elif label == "oprd" and parse.upos[word] in ("NOUN", "PROPN", "PRON"):
        # "He called the pilot" is often parsed like "he was called the pilot".
        beside = {parse.labels[other] for other in dependents[head]}
        is_linking = parse.lemmas[head] in GRAMMAR["clauses"]["linking_verbs"]
        if "nsubj" in beside and not is_linking and beside.isdisjoint({"dobj", *PASSIVE_MARKS}):
            role[word] = PATIENT
    elif label in ("nsubjpass", "nsubj:pass"):
        if any(parse.labels[other] in ("dobj", "obj") for other in dependents[head]):
            role[word] = RECIPIENT  # She was sent a letter.
    elif label in _RELATIVE and not role[head] and parse.upos[word] == "VERB":
        # In "a man playing" or "the dog that barked", the noun's only role is in the clause.
        pronouns = [child for child in dependents[word] if parse.tags[child] in _RELATIVE_PRONOUNS]
        has_agent = any(role[child] == AGENT for child in dependents[word])
        has_object = any(parse.labels[child] in _OBJECTS for child in dependents[word])
        unmarked = PATIENT if has_agent or (parse.tags[word] == "VBN" and not has_object) else AGENT
        role[head] = role[pronouns[0]] if pronouns else unmarked
        governor[head], governor[word] = word, governor[head]


def _is_definite(parse: Dependencies, dependents: Below, noun: int) -> bool:
    return parse.upos[noun] in ("PROPN", "NUM") or any(
        parse.lemmas[child] == "the" or parse.labels[child] == "poss" for child in dependents[noun]
    )


def _is_symmetric(parse: Dependencies, dependents: Below, role: str, governor: int) -> bool:
    if governor < 0:
        return False
    # In "the same age as", it is the adjective that holds both ways.
    heads = [governor, *(child for child in dependents[governor] if parse.labels[child] == "amod")]
    beside, predicates = GRAMMAR["clauses"]["symmetric_prepositions"], GRAMMAR["symmetric"]
    is_mutual = any(parse.lemmas[head].lower() in predicates.get(role, ()) for head in heads)
    return (
        role in beside
        or is_mutual
        or (parse.upos[governor] == "ADJ" and parse.lemmas[governor] in beside)
    )


def _join_counterpart(parse: Dependencies, dependents: Below, found: Slots, word: int) -> None:
    """In "A lives next to B", give B the slot of A; in "A put B next to C", give C that of B."""
    role, governor, peer = found
    predicate = governor[word]
    if parse.labels[predicate] in _PREDICATIVE:
        predicate = parse.heads[predicate]
    others = [child for child in dependents[predicate] if peer[child] != peer[word]]
    is_joint = role[word] == "with" and parse.lemmas[predicate] in GRAMMAR["clauses"]["joint_verbs"]
    order = (AGENT,) if is_joint else (PATIENT, AGENT)
    counterparts = [other for wanted in order for other in others if role[other] == wanted]
    if counterparts:
        other = counterparts[0]
        role[word], governor[word], peer[word] = role[other], governor[other], peer[other]


def mood(parse: Dependencies) -> int:
    """1 for a question that yes or no would answer, -1 for a statement, and 0 for the rest."""
    # People leave out question marks, so word order counts too, and a bare phrase is neither.
    marks = [word for word in parse.words if not word.strip(".?!")]
    subject = next((at for at, label in enumerate(parse.labels) if "subj" in label), None)
    opening = parse.tags[: 1 if subject is None else subject + 1]
    if len({"?" in mark for mark in marks}) > 1 or any(tag.startswith("W") for tag in opening):
        return 0
    if marks and "?" in marks[0]:
        return 1
    if parse.upos[0] == "AUX":
        return int(subject is not None)
    return -1 if marks or subject is not None else 0


def particles(parse: Dependencies) -> dict[int, int]:
    """Each phrasal verb, such as "give up", and its particle."""
    # Parsers often take a particle for an adverb, or for a preposition that has no object.
    heads, listed, found = parse.heads, GRAMMAR["clauses"]["particles"], {}
    for word, label in enumerate(parse.labels):
        is_bare = label == "advmod" or (label == "prep" and word not in heads)
        after_verb = is_bare and heads[word] == word - 1 >= 0 and parse.upos[word - 1] == "VERB"
        if label in ("prt", "compound:prt") or (after_verb and parse.words[word].lower() in listed):
            found[heads[word]] = word
    return found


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
