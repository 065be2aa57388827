"""How two different words are related, by WordNet and by spelling."""

from azmat.features.alignment.lexicon import Lexeme

# For each relation, how much of the gap between the words' cosine and 1 it closes.
RELATIONS = {
    "synonym": 0.3,
    "derivation": 0.3,
    "hypernym": 0.15,
    "similar": 0.15,
    "sister": 0.0,
    "antonym": 0.0,
    "spelling": 0.5,
    "affix": 0.0,
}
_LEAST_SPELLING = 0.3


def relate(a: Lexeme, b: Lexeme) -> tuple[float, ...]:
    """The strength of each of RELATIONS, from 0 to 1, for two described words."""
    x, y = a.entry, b.entry
    assert x is not None and y is not None
    dice = 2 * len(a.trigrams & b.trigrams) / (len(a.trigrams) + len(b.trigrams) or 1)
    short, long = (a.form, b.form) if len(a.form) < len(b.form) else (b.form, a.form)
    antonym = bool(x.senses & y.opposite or y.senses & x.opposite)
    return (
        bool(x.senses & y.senses),
        bool(x.senses & y.derived or y.senses & x.derived),
        bool(x.senses & y.broader or y.senses & x.broader),
        bool(x.senses & y.similar or y.senses & x.similar),
        bool(x.broader & y.broader),
        antonym,
        dice if dice > _LEAST_SPELLING and not antonym else 0,
        dice > 0 and len(short) > 2 and (long.startswith(short) or long.endswith(short)),
    )


def written_as_one(phrase: list[Lexeme], other: list[Lexeme]) -> list[tuple[int, int]]:
    """Links (i, j) where words of ``phrase`` make up ``other[j]``: left wing, United Nations."""
    whole = {word.form: j for j, word in enumerate(other) if not word.is_number}
    forms = [word.form for word in phrase]
    for form in forms:
        whole.pop(form, None)
    links = []
    for i in range(len(forms) - 1):
        if (j := whole.get(forms[i] + forms[i + 1])) is not None:
            links += [(i, j), (i + 1, j)]
    content = [i for i, word in enumerate(phrase) if word.is_content]
    initials = "".join(forms[i][0] for i in content)
    for form, j in whole.items():
        if 1 < len(form) < 6 and other[j].part == "n" and (at := initials.find(form)) >= 0:
            links += [(i, j) for i in content[at : at + len(form)]]
    return links
