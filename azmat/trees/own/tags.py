"""Fill in whichever of a word's two part-of-speech tags a treebank leaves out."""

_PENN_BY_UPOS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "TO POS",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ", . : `` '' -LRB- -RRB- HYPH NFP",
    "SYM": "SYM $ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "XX FW LS ADD GW",
}
UPOS = {tag: upos for upos, tags in _PENN_BY_UPOS.items() for tag in tags.split()}
PENN = {upos: tags.split()[0] for upos, tags in _PENN_BY_UPOS.items()}
PENN |= {"SCONJ": "IN", "CONJ": "CC"}

_WORDS = {
    **dict.fromkeys(["who", "whom", "what"], "WP"),
    **dict.fromkeys(["when", "where", "why", "how"], "WRB"),
    **dict.fromkeys(["not", "n't", "n’t"], "RB"),
    "which": "WDT",
    "whose": "WP$",
}


def both_tags(word: str, upos: str, xpos: str, features: str, label: str) -> tuple[str, str]:
    """The universal tag and the Penn tag."""
    if xpos not in UPOS:
        # Some treebanks put Penn tags in the UPOS column.
        known = upos in UPOS and upos not in PENN
        xpos = upos if known else _penn_tag(word.lower(), upos, features, label)
    return upos if upos in PENN else UPOS[xpos], xpos


def _penn_tag(word: str, upos: str, features: str, label: str) -> str:
    if upos in ("VERB", "AUX"):
        if "VerbForm=Inf" in features or "Mood=Imp" in features:
            return "VB"
        if "VerbForm=Fin" in features:
            return "VBD" if "Tense=Past" in features else "VBP"
        if word.endswith("ing"):
            return "VBG"
        return "VBN" if "VerbForm=Part" in features else "VBP"
    if word in _WORDS:
        return _WORDS[word]
    if upos == "PRON" and "PronType=Rel" in features:
        return "WDT"
    if upos == "PART":
        return "POS" if label == "case" else "TO"
    return PENN.get(upos, "XX")
