"""Codes are not sentences, a guess is said, and public data sets are read as they ship."""

import json

import pytest

from azmat.cli.main import main
from azmat.errors import AzmatError
from azmat.tables.columns import Columns
from azmat.tables.lists import read_list
from azmat.tables.reader import number_column, open_pairs, read_rated
from tests.tables.tables import read_rows, save, triples

ANSWERS = ["Plants make sugar.", "They use the light.", "Roots take in water.", "I do not know."]
PAIRS = [("A boy runs.", "A child is running.", 1), ("It rains, a lot.", "Dogs bark.", 0)]


def guess(path, need_gold=True, **options):
    with open_pairs(path, Columns(**options), need_gold) as source:
        return source.layout.guess.removeprefix(f"{path}: ")


@pytest.mark.parametrize(
    ("header", "ids"),
    [
        ("student,answer", "s01,s02,s03,s04"),
        ("student,answer", "ann,bob,cy,di"),
        ("pupil,what they wrote", "s01,s02,s03,absent"),
        ("writer,answer", "Ann Lee,Bob Ray,Cy Young,Di Ross"),
        ("writer,answer", "Student 1,Student 2,Student 3,Student 4"),
        ("sender,message", "a@x.org,b@x.org,c@x.org,d@x.org"),
        ("sent at,message", ",".join(f"2024-01-0{n} 10:30:00" for n in range(1, 5))),
        ("essay_id,essay", "abc,def,ghi,jkl"),
        ("mood,text", "good,bad,good,bad"),
        ("candidate,reference", "c1,c2,c3,c4"),
        ("", "s01,s02,s03,s04"),
        ("", "Ann,Bob,Cy,Di"),
    ],
)
def test_ids_are_not_scored_against_answers(tmp_path, header, ids):
    rows = [f"{id},{answer}" for id, answer in zip(ids.split(","), ANSWERS, strict=True)]
    with pytest.raises(AzmatError, match=r"has one column of sentences, .*--reference"):
        read_rows(save(tmp_path, "\n".join([header, *rows])))


def test_the_error_names_the_column_and_flags_overrule_it(tmp_path):
    path = save(tmp_path, "student,answer\ns01,Plants make sugar.\n")
    with pytest.raises(AzmatError, match="one column of sentences, 'answer'"):
        read_rows(path)
    assert triples(path, first="student", second="answer") == [("s01", ANSWERS[0], None)]
    assert guess(path, False, first="student", second="answer") == ""


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("sentence1,sentence2,gold\nA b c.,D e f.,1", ""),
        ("old,new,gold\nA b c.,D e f.,1", "the sentences in columns 'old' and 'new'"),
        ("name,old,new,gold\nAnn Lee,A b c.,D e f.,1", "the sentences in columns 'old' and 'new'"),
        ("source,target,x,y,gold\nn1,n2,A b c.,D e f.,1", "the sentences in columns 'x' and 'y'"),
        (
            "p1,A b c.,D e f.,1",
            "the sentences in columns 2 and 3, and the ratings in column 4, with no header",
        ),
    ],
)
def test_a_guess_is_said(tmp_path, capsys, text, said):
    rated = read_rated(path := save(tmp_path, text))
    assert rated[["a", "b", "gold"]].to_numpy().tolist() == [["A b c.", "D e f.", 1]]
    assert capsys.readouterr().err == (said and f"azmat: {path}: reading {said}\n")


def test_a_lists_guess_is_said_too(tmp_path, capsys):
    path = save(tmp_path, "who,said\nAnn Lee,It rains.\nBob Ray,It pours.\n")
    assert read_list(path) == ["It rains.", "It pours."]
    assert "the sentences in column 'said'" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["student\ns01\ns02\n", "student,mark\nann,3\nbob,4\n"])
def test_a_table_of_ids_is_no_list(tmp_path, text):
    with pytest.raises(AzmatError, match="cannot tell which column"):
        read_list(save(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "cat\tdog\nParis\tRome",
        "cat\ta small pet\ndog\ta pet that barks",
        "a,b\n3pm,15:00",
        "Yes\tI do.",
    ],
)
def test_words_are_still_scored(tmp_path, text):
    assert triples(save(tmp_path, text))[0][0] in ("cat", "3pm", "Yes")


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("title,description", "Head Chef,Bus Driver,Art Teacher", "Cook,Coach Driver,Art Tutor"),
        ("item,match", "red car,big house,hot tea", "red van,large home,warm drink"),
        ("", "Head Chef,Bus Driver,Art Teacher", "senior cook,coach driver,art tutor"),
        ("expected,actual", "Paris,Paris,Paris", "in Paris,maybe Rome,the capital"),
        ("ours,theirs", "Pixel 6,Windows 10,Boeing 747", "Pixel 7,Ubuntu 22,Airbus 380"),
        ("source,target", "Pixel 6,Windows 10,Boeing 747", "a phone,a system,a large plane"),
    ],
)
def test_titles_and_phrases_are_still_scored(tmp_path, header, first, second):
    pairs = [(a, b, 1) for a, b in zip(first.split(","), second.split(","), strict=True)]
    rows = [header and f"{header},score", *(f"{a},{b},1" for a, b, _ in pairs)]
    assert triples(save(tmp_path, "\n".join(rows))) == pairs


@pytest.mark.parametrize(
    "text",
    [
        "student,answer\nann,sugar\nbob,light",
        "student,answer,score\nann,sugar,1\nbob,light,0\ncy,water,1",
        "writer,answer,score\nAnn,the sun,1\nBob,green leaves,0\nCy,some water,1",
        "pupil,wrote,score\nann,the sun,1\nbob,green leaves,0\ncy,some water,1",
    ],
)
def test_names_are_not_scored_against_short_answers(tmp_path, text):
    with pytest.raises(AzmatError, match="has one column of sentences"):
        read_rows(save(tmp_path, text))


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\n\n", "\t", "\\n", " ||| "])
def test_semrel(tmp_path, joint):
    rows = "".join(f'ENG-train-000{g},"{a}{joint}{b}",{g}.0\n' for a, b, g in PAIRS * 2)
    path = save(tmp_path, f'PairID,Text,Score\n{rows}x-1,"One\ntwo\nthree",0.5\n')
    *good, bad = read_rows(path, need_gold=True)
    assert [(row.a, row.b, row.gold, row.problem) for row in good] == [(*p, "") for p in PAIRS * 2]
    assert "does not split into two" in bad.problem
    assert guess(path) == "reading both sentences from each cell of column 'Text'"
    assert guess(path, first="Text", second="Text") == ""
    with open_pairs(path) as source:
        assert [it.strip() for it in source.given(next(iter(source)))] == list(PAIRS[0][:2])


@pytest.mark.parametrize("title", ["", "Details,Values\n"])
def test_semrel_without_ratings(tmp_path, title):
    path = save(tmp_path, title + 'PairID,Text\np-1,"A boy runs.\nA child is running."\n')
    assert triples(path) == [(*PAIRS[0][:2], None)]


MRPC = [
    ('"It is over, he said.', 'He said it was "over."', 1),
    ("Shares fell 2 percent.", '"We will win," she said.', 0),
    ('"Nobody was hurt."', 'It ended there."', 1),
    ('The 5" disk failed.', '"One more day', 0),
]


def mrpc(folder):
    rows = [f"{g}\t70{n}\t80{n}\t{a}\t{b}" for n, (a, b, g) in enumerate(MRPC)]
    text = "\r\n".join(["Quality\t#1 ID\t#2 ID\t#1 String\t#2 String", *rows, ""])
    return save(folder, text.encode("utf-8-sig"), "msr_paraphrase_train.txt")


def test_mrpc(tmp_path, capsys):
    assert triples(mrpc(tmp_path), need_gold=True) == MRPC
    assert main(["evaluate", str(mrpc(tmp_path)), "--predictions", "#1 ID", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["pairs"] == 4


def test_quora_with_its_rare_empty_question(tmp_path, capsys):
    header = "id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n"
    odd = '0\t1\t2\t"What is ""it""?"\t"Why\nnot?"\t1\n1\t3\t4\tHow so?\t\t0\n'
    rated = read_rated(save(tmp_path, header + odd + "2\t5\t6\tWho is?\tn/a\t0\n" * 10_000))
    assert rated[["a", "b", "gold"]][:2].to_numpy().tolist() == [
        ['What is "it"?', "Why not?", 1],
        ["Who is?", "n/a", 0],
    ]
    assert (len(rated), rated.attrs["skipped"]) == (10_001, 1)
    assert "line 4: the second sentence is empty" in capsys.readouterr().err
    with pytest.raises(AzmatError, match="--skip-bad-rows"):
        read_rated(save(tmp_path, header + odd))


def test_a_label_yields_to_a_rating_and_ids_are_not_suggested(tmp_path):
    assert triples(save(tmp_path, "a,b,quality,score\nx,y,1,4")) == [("x", "y", 4)]
    with pytest.raises(AzmatError, match=r"choose it with --rating 6\.$"):
        read_rated(save(tmp_path, "qid1,#2 ID,pairId,a,b,verdict\n1,2,3,x,y,1"))


def test_bad_rows_are_skipped_and_counted(tmp_path, capsys):
    text = "a,b,gold,p\nx,y,1,1\n#NAME?,y,2,2\nx,z,#DIV/0!,3\nu,v,4,oops\nw,v,5,5\nt,v,0,1\n"
    command = ["evaluate", str(path := save(tmp_path, text)), "--predictions", "p"]
    assert main(command) == 1
    assert "use --skip-bad-rows" in capsys.readouterr().err
    assert main([*command, "--skip-bad-rows", "--json"]) == 0
    out, err = capsys.readouterr()
    assert [json.loads(out)[key] for key in ("pairs", "skipped", "unscored")] == [3, 2, 1]
    assert all(f"{path}, line {line}: " in err for line in (3, 4, 5))
    with pytest.raises(AzmatError, match=r"(?s)'oops'.*--skip-bad-rows"):
        number_column(read_rated(save(tmp_path, "a,b,gold,p\nx,y,1,oops")), "p")


def test_one_domain_however_it_is_spelled(tmp_path, capsys):
    names = ["News", "news", "news ", "tweet-news", "Tweet_News", "C", "C++"]
    rated = read_rated(save(tmp_path, "a,b,gold,domain" + "".join(f"\nx,y,1,{n}" for n in names)))
    assert list(rated["domain"]) == [*["news"] * 3, *["tweet-news"] * 2, "C", "C++"]
    assert "'News' as 'news'" in capsys.readouterr().err
