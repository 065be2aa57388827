"""How two different words are related, by WordNet and by spelling."""

from collections.abc import Iterator, Mapping

from azmat.systems.additive.alignment.lexicon import Description, Lexeme

# For each relation, how much of the gap between the words' cosine and 1 it closes.
RELATIONS = {
    "definition": 0.0,  # One word is used to define the other.
    "synonym": 0.3,
    "derivation": 0.3,
    "hypernym": 0.15,
    "similar": 0.15,
    "sister": 0.0,
    "antonym": 0.0,
    "spelling": 0.5,
    "affix": 0.0,  # Nearly all of one word is inside the other.
}
_UNLINKED = (0,) * (len(RELATIONS) - 1)
_LEAST_SPELLING = 0.3


def related(
    first: Mapping[int, Description], second: Mapping[int, Description]
) -> Iterator[tuple[int, int, tuple[float, ...]]]:
    """Each two words that are related at all, with the strength of each of RELATIONS."""
    for i, a in first.items():
        unlinked, definitions = a.links.isdisjoint, a.entry.definitions
        for j, b in second.items():
            defines = b.mention in definitions or a.mention in b.entry.definitions
            if not unlinked(b.links):
                if any(found := (defines, *_links(a, b))):
                    yield i, j, found
            elif defines:
                yield i, j, (defines, *_UNLINKED)


def _links(a: Description, b: Description) -> tuple[float, ...]:
    x, y = a.entry, b.entry
    not_in_x, not_in_y = x.senses.isdisjoint, y.senses.isdisjoint
    antonym = not (not_in_x(y.opposite) and not_in_y(x.opposite))
    shared, sizes = len(a.trigrams & b.trigrams), (len(a.trigrams), len(b.trigrams))
    dice = 2 * shared / (sum(sizes) or 1)
    return (
        not not_in_x(y.senses),
        not (not_in_x(y.derived) and not_in_y(x.derived)),
        not (not_in_x(y.broader) and not_in_y(x.broader)),
        not (not_in_x(y.similar) and not_in_y(x.similar)),
        not x.broader.isdisjoint(y.broader),
        antonym,
        dice if dice > _LEAST_SPELLING and not antonym else 0,
        shared >= max(min(sizes) - 1, 2) and not antonym,
    )


def written_as_one(
    phrase: list[Lexeme], other: list[Lexeme], candidates: list[int]
) -> Iterator[tuple[int, int]]:
    """Links (i, j) where words of ``phrase`` make up ``other[j]``: left wing, United Nations."""
    forms = [word.form for word in phrase]
    joined = "".join(forms)
    initials = "".join([word.form[0] for word in phrase if word.is_content])
    for j in candidates:
        whole = other[j].form
        if whole in joined:
            for i in range(len(forms) - 1):
                if forms[i] + forms[i + 1] == whole:
                    yield from ((i, j), (i + 1, j))
        if 1 < len(whole) < 6 and other[j].part == "n" and (at := initials.find(whole)) >= 0:
            content = [i for i, word in enumerate(phrase) if word.is_content]
            yield from ((i, j) for i in content[at : at + len(whole)])


def phrasal_synonyms(
    phrase: list[Lexeme], verbs: Mapping[int, Description], others: Mapping[int, Description]
) -> Iterator[tuple[int, int]]:
    """Links (i, j) where a verb of ``phrase`` and its particle mean word j: call off, cancel."""
    for i, verb in verbs.items():
        for j, other in others.items() if verb.phrasal else ():
            if not other.entry.senses.isdisjoint(verb.phrasal):
                after = range(i, len(phrase))
                yield i, j
                yield next((at for at in after if phrase[at].form == phrase[i].particle), i), j
