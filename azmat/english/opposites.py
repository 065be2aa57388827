"""Opposites among function words, which WordNet leaves out, and opposites that are converses."""

_DIRECTIONS = (
    "up/down in/out into/out on/off onto/off for/against over/under above/below above/under"
    " before/after inside/outside to/from toward/away towards/away front/behind ahead/behind"
    " more/less more/fewer most/least yes/no"
)
OPPOSITE_WORDS = frozenset(
    tuple(pair.split("/")[::step]) for pair in _DIRECTIONS.split() for step in (1, -1)
)
_SCALES = (
    (
        "all every each both everyone everybody everything",
        "most many",
        "some several",
        "few",
        "no none nobody nothing",
    ),
    ("always", "usually often frequently", "sometimes occasionally", "rarely seldom", "never"),
    ("must", "should", "may might"),
)
# Each quantifier's scale, of things, times or necessity, and its place there from the top.
QUANTIFIERS = {
    word: (scale, place)
    for scale, places in enumerate(_SCALES)
    for place, words in enumerate(places)
    for word in words.split()
}
_CONVERSES = (
    "buy sell lend borrow give receive take send teach learn win lose precede follow lead import"
    " export parent child husband wife north south east west left right above below over under"
    " before after front behind ahead more less"
)


def quantifier_gap(a: str, b: str) -> float:
    """How far apart two quantifiers are on one scale, from 0 to 1; 0 for any other words."""
    (scale, place), (other_scale, other_place) = (QUANTIFIERS.get(w, (-1, 0)) for w in (a, b))
    return min(abs(place - other_place) / 2, 1) if scale == other_scale else 0


def has_converse(lemma: str, tag: str) -> bool:
    """Whether the word's opposite says the same of its arguments in reverse: buy, taller, above."""
    return lemma in _CONVERSES.split() or tag in ("JJR", "RBR")
