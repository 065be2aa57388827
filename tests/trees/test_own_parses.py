"""Reading CoNLL-U, Penn and ModelBlocks files, and matching them to sentences."""

import pytest

from azmat.errors import AzmatError
from azmat.trees.own_parses import OwnParses, read_own_parses
from azmat.trees.treebanks import to_brackets
from tests.trees.helpers import assert_well_formed, conllu, shape

DOGS = conllu("Dogs/NNS/2/nsubj bark/VBP/0/root ././2/punct")
PENN = """( (S (NP-SBJ-1 (NNP Ann))
     (VP (VBD tried)
         (S (NP-SBJ (-NONE- *-1))
            (VP (TO to) (VP (VB paint) (NP=2 (DT the) (JJ old) (NN shed))))))
     (. .)) )
"""
GCG = """!ARTICLE
(S-lS (S (N-lA-n0001 (N-b{N-aD} The) (N-aD-lA (N-aD owl))) (V-aN (V-aN-b{A-aN} is) \
(A-aN-lA (A-aN-lC wise) (A-aN-pPc-c{A-aN} (X-cX-dX and) (A-aN-lC old))))) (.-lM (. .)))
"""


def own(tmp_path, *contents):
    paths = [tmp_path / f"parses{number}.txt" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return OwnParses(paths)


def table(*rows):
    return "".join("\t".join(row.split()) + "\n" for row in rows)


def test_multiword_tokens_empty_nodes_and_missing_penn_tags(tmp_path, parser):
    content = table(
        "1 We we PRON _ _ 4 nsubj _ _",
        "2-3 won't _ _ _ _ _ _ _ _",
        "2 will will AUX _ VerbForm=Fin 4 aux _ _",
        "3 not not PART _ _ 4 advmod _ _",
        "4 go go VERB _ VerbForm=Inf 0 root _ _",
        "4.1 went _ _ _ _ _ _ 4:conj _",
    )
    (parsed,) = own(tmp_path, content).parse(parser, ["We won’t go"])
    assert parsed.source == "conllu"
    assert parsed.dependencies.tags == ("PRP", "VBP", "RB", "VB")
    assert shape(parsed) == "(We (will (not go)))"


def test_several_roots_become_one_tree(tmp_path):
    (parse,) = own(tmp_path, conllu("Stop/VB/0/root !/./1/punct Go/VB/0/root")).parses
    assert parse.content.heads == (-1, 0, 0)
    assert parse.content.labels[2] == "parataxis"


def test_a_penn_tree_replaces_only_the_phrase_tree(tmp_path, parser):
    (parsed,) = own(tmp_path, PENN).parse(parser, ["Ann tried to paint the old shed."])
    assert parsed.source == "penn"
    assert to_brackets(parsed, "phrase") == (
        "(S (S (NNP Ann) (VP (VBD tried) (S (TO to) (VP (VB paint) "
        "(NP (DT the) (NP (JJ old) (NN shed))))))) (. .))"
    )
    assert parsed.gcg == next(parser.parse([parsed.text])).gcg


def test_a_modelblocks_tree_keeps_its_categories_and_heads(tmp_path, parser):
    (parsed,) = own(tmp_path, GCG).parse(parser, ["The owl is wise and old."])
    assert parsed.source == "gcg"
    assert to_brackets(parsed, "gcg") == (
        "(S (S (N-lA (N-b{N-aD} The) (N-aD-lA owl)) (V-aN (V-aN-b{A-aN} is) "
        "(A-aN-lA (A-aN-lC wise) (A-aN-c{A-aN} (X-cX-dX and) (A-aN-lC old))))) (.-lM .))"
    )
    assert parsed.words[parsed.gcg.formal_heads[-1]] == "is"
    assert parsed.words[parsed.gcg.content_heads[-1]] == "wise"


def test_escapes_and_tokenisation_do_not_hinder_a_match(tmp_path, parser):
    tree = "(NP (`` ``) (NN half\\/full) ('' '') (-LRB- -LRB-) (NN caf\xe9) (-RRB- -RRB-) (: --))"
    text = "“half/full” (cafe\u0301)—"
    (parsed,) = own(tmp_path, tree).parse(parser, [text])
    assert (parsed.source, parsed.text) == ("penn", text)
    assert parsed.words == ('"', "half/full", '"', "(", "caf\xe9", ")", "--")


def test_two_kinds_with_different_tokens_are_combined(tmp_path, parser):
    words = conllu(
        "well/RB/3/advmod -/HYPH/3/punct fed/VBN/4/amod pet/NN/5/compound cats/NNS/0/root"
    )
    tree = "(NP (NML (JJ well-fed) (NN pet)) (NNS cats))"
    (parsed,) = own(tmp_path, words, tree).parse(parser, ["well-fed pet cats"])
    assert parsed.source == "conllu+penn"
    assert shape(parsed, "phrase") == "(((well (- fed)) pet) cats)"


def test_order_and_counts(tmp_path, parser):
    corrected = conllu("Dogs/NNS/2/compound bark/NN/0/root ././2/punct")
    parses = own(tmp_path, DOGS + corrected, PENN, GCG)
    texts = ["It rains.", "The owl is wise and old.", "Dogs bark.", "It snows."]
    parsed = list(parses.parse(parser, texts))
    assert [(s.text, s.source) for s in parsed] == list(
        zip(texts, ["parser", "gcg", "conllu", "parser"], strict=True)
    )
    assert parsed[2].dependencies.labels[0] == "compound"
    assert parses.summary(texts) == (
        f"own parses: 2 used, 1 matched no sentence (the first at {tmp_path}/parses1.txt, line 1)"
        ", 1 gave way to a later parse of the same sentence"
    )


@pytest.mark.parametrize("content", [DOGS, PENN, GCG])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, content, encoding):
    saved = ("\n" + content.rstrip()).replace("\n", "\r\n").encode(encoding)
    clean, other = own(tmp_path, content, saved).parses
    assert (other.kind, other.content) == (clean.kind, clean.content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DOGS + conllu("a/DT/2/det b/NN/3/dep c/NN/2/dep"), "line [67]: the heads form a cycle"),
        (conllu("a/DT/1/det"), "line 1: the heads form a cycle"),
        (conllu("a/DT/2/det b/NN/7/root"), "line 2: the head of 'b' is '7'"),
        (conllu("a/DT/_/det"), "line 1: the head of 'a' is '_'"),
        (DOGS.rstrip() + "\n" + DOGS, "line 4: expected word 4, found 1"),
        (DOGS + "1\tcut\tshort\n", "line 5: .* 10 columns .* has 3"),
        ("Just a sentence.\n", "line 1: .* 10 columns"),
        ("(S (NN a))\n(S (NP (NN b)\n(S (NN c))\n", r"line 2: .* lacks 2 '\)'"),
        ("(S (NN a))\n(S (NN b)))\n", r"line 2: '\)' stands outside"),
        ("(S (NN a (NN b)))\n", r"line 1: a '\)' is missing"),
        ("(S\n(NN a b))\n", "line 2: the word 'b' has no bracket"),
        ("(S (NN a) (SYM ()))\n", "line 1: .* -LRB-"),
        ("\n# nothing\n", "holds no CoNLL-U sentence"),
    ],
)
def test_errors_name_the_file_and_line(tmp_path, content, message):
    with pytest.raises(AzmatError, match=f"parses0.txt.*{message}"):
        own(tmp_path, content)


def test_a_tree_deeper_than_the_stack(tmp_path, parser):
    parses = own(tmp_path, "(S (NN go) " * 1200 + "(NN on)" + ")" * 1200)
    (parsed,) = parses.parse(parser, ["go " * 1200 + "on"])
    assert parsed.phrase.depths[-1] == 1200


def test_all_three_natural_stories_files_match_their_text(shared, parser):
    folder = shared / "corpora" / "naturalstories"
    parses = OwnParses(folder / name for name in ("ud.conllu", "penn.trees", "gcg.trees"))
    texts = (folder / "tokens.txt").read_text().splitlines()
    gold = read_own_parses(folder / "gcg.trees")
    for parsed, tree in zip(parses.parse(parser, texts), gold, strict=True):
        assert parsed.source == "conllu+gcg+penn"
        assert set(tree.content.spans) <= set(map(tuple, parsed.gcg.spans.tolist()))
        assert_well_formed(parsed.gcg, len(parsed.words))
        assert_well_formed(parsed.phrase, len(parsed.words))


@pytest.mark.parametrize("with_conllu", [False, True])
def test_corenlps_no_break_spaces_and_added_full_stop(tmp_path, parser, with_conllu):
    tree = (
        "(ROOT (S (NP\xa0(PRP I)) (VP (VBD spent) (NP (CD 3\xa01/2) (NNS years))"
        " (PP (IN in) (NP (DT the) (NNP U.S.)))) (.\xa0.)))"
    )
    words = conllu(
        "I/PRP/2/nsubj spent/VBD/0/root N/CD/4/nummod years/NNS/2/obj in/IN/7/case the/DT/7/det "
        "U.S./NNP/2/obl"
    ).replace("\tN\t", "\t3 1/2\t")
    parses = own(tmp_path, tree, *[words] * with_conllu)
    (parsed,) = parses.parse(parser, ["I spent 3 1/2 years in the U.S."])
    assert parsed.source == ("conllu+penn" if with_conllu else "penn")
    assert shape(parsed, "phrase") == (
        "(I ((spent (3 1/2 years)) (in (the U.S.))))"
        if with_conllu
        else "((I ((spent ((3 1/2) years)) (in (the U.S.)))) .)"
    )
