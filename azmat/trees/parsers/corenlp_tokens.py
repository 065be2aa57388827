"""A sentence of CoreNLP's JSON, in the tags and labels that UD's English treebanks use."""

from itertools import accumulate

from azmat.trees.own.bracketed import penn_constituents, read_bracketed
from azmat.trees.own.tags import UPOS
from azmat.trees.parsers.corenlp_process import Annotated
from azmat.trees.parsers.parts import Part, Word


def is_parsed(sentence: Annotated) -> bool:
    """Where it fails, or the sentence is too long, CoreNLP gives a flat tree with no ROOT."""
    return sentence.get("parse", "").startswith("(ROOT") and len(
        sentence.get("basicDependencies", ())
    ) == len(sentence["tokens"])


def spellings(sentence: Annotated) -> list[str]:
    """The tokens as the text has them. Of a final "U.S. .", the second is not there, and is ""."""
    texts = [token["originalText"] for token in sentence["tokens"]]
    for at, token in enumerate(sentence["tokens"][:-1]):
        if token["word"] == f"{texts[at]}." and texts[at + 1] == ".":
            texts[at : at + 2] = token["word"], ""
    return texts


def read_part(sentence: Annotated) -> Part:
    texts = spellings(sentence)
    place = list(accumulate(map(bool, texts), initial=0))
    arcs = {arc["dependent"] - 1: arc for arc in sentence["basicDependencies"]}
    words = []
    for at, (text, token) in enumerate(zip(texts, sentence["tokens"], strict=True)):
        if text:
            above, label = arcs[at]["governor"] - 1, arcs[at]["dep"].lower()
            head = place[above] if above >= 0 and texts[above] else -1
            lemma, tag = token["lemma"].replace("\xa0", " ") or text, token["pos"]
            words.append(Word(text, lemma, _universal_tag(lemma, tag, label), tag, head, label))
    [tree] = read_bracketed([sentence["parse"]], "CoreNLP's output")
    spans = {
        (place[start], place[end]): label
        for (start, end), label in penn_constituents(tree).spans.items()
        if place[end] - place[start] > 1
    }
    return Part(_mark_agents(words), spans)


def _universal_tag(lemma: str, tag: str, label: str) -> str:
    if label in ("aux", "aux:pass", "cop") and tag.startswith("VB"):
        return "AUX"
    if tag == "IN" and label == "mark":
        return "SCONJ"
    if tag == "TO" and label == "case":
        return "ADP"
    if tag == "RB" and lemma.lower() == "not":
        return "PART"
    if tag in ("DT", "WDT") and label.startswith(("nsubj", "obj", "obl", "nmod")):
        return "PRON"
    return UPOS.get(tag, "X")


def _mark_agents(words: list[Word]) -> list[Word]:
    """CoreNLP has obl:agent only among its enhanced dependencies."""
    passives = {word.head for word in words if word.label == "aux:pass"}
    after_by = {word.head for word in words if (word.label, word.text.lower()) == ("case", "by")}
    return [
        word._replace(label="obl:agent")
        if word.label == "obl" and at in after_by and word.head in passives
        else word
        for at, word in enumerate(words)
    ]
