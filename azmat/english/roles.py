"""Who does what to whom, read from spaCy's labels or UD's, the same for active and passive."""

from collections.abc import Sequence

from azmat.trees.dependencies import Dependencies

AGENT, PATIENT, RECIPIENT, OWNER = "agent", "patient", "to", "of"
_ROLES = {
    **dict.fromkeys(("nsubj", "csubj", "obl:agent", "nmod:agent"), AGENT),
    **dict.fromkeys(("dobj", "obj", "nsubjpass", "nsubj:pass"), PATIENT),
    **dict.fromkeys(("dative", "iobj"), RECIPIENT),
    **dict.fromkeys(("poss", "nmod:poss"), OWNER),
}
_PASSIVE = ("auxpass", "aux:pass", "nsubjpass", "nsubj:pass")


def roles(parse: Dependencies) -> tuple[list[str], list[int]]:
    """Each word's role ("" if none; a preposition names its own) and its governing word.

    Prepositions are skipped: in "sat on the mat", "sat" governs "mat".
    """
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


def may_be_passive(parse: Dependencies) -> bool:
    return any(label in _PASSIVE for label in parse.labels) or "by" in map(str.lower, parse.words)


def exchanged(changes: Sequence[tuple[int, int, int, int]]) -> bool:
    """Whether two words trade roles within one clause.

    Each change is a word's role in the first sentence and in the second, then its two clauses.
    """
    seen = set(changes)
    return any((new, old, here, there) in seen for old, new, here, there in changes)


def clause_of(parse: Dependencies, word: int) -> int:
    """The nearest verb above a word, or else the root. "Wants to leave" is one clause."""
    while parse.heads[word] >= 0:
        word = parse.heads[word]
        if parse.upos[word] in ("VERB", "AUX") and parse.labels[word] != "xcomp":
            break
    return word
