"""Lists of sentences, several raters' columns, and yes/no labels."""

import gzip
import math

import pytest
from openpyxl import Workbook

from azmat.errors import AzmatError
from azmat.tables.columns import Columns
from azmat.tables.lists import open_list, read_list
from azmat.tables.reader import open_pairs, read_rated

TEXTS = ["Well, it rains.", "A dog runs"]


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Well, it rains.\n\nA dog runs\n"),
        ("a.csv", "Well, it rains.\nA dog runs\n"),
        ("a.csv", 'Answer\n"Well, it rains."\nA dog runs\n'),
        ("a.csv", "utterance\nWell, it rains.\nA dog runs\n"),
        ("a.csv", 'student,answer\ns01,"Well, it rains."\ns02,A dog runs\n'),
        ("a.txt", 'student,answer\ns01,"Well, it rains."\ns02,A dog runs\n'),
        ("a.csv", "Class 4\n\nquestion;answer\nWhy so?;Well, it rains.\nWhat now?;A dog runs\n"),
        ("a.csv", 'who,what they said,mark\nAnn,"Well, it rains.",3\nBob,A dog runs,1\n'),
        ("a.txt", "1\tWell, it rains.\n2\tA dog runs\n"),
        ("a.jsonl", '{"id": 1, "text": "Well, it rains."}\n{"id": 2, "text": "A dog runs"}\n'),
        ("a.json", '["Well, it rains.", "A dog runs"]'),
        ("a.json", '[\n "Well, it rains.",\n "A dog runs"\n]\n'),
        ("a.jsonl", '"Well, it rains."\n"A dog runs"\n'),
        ("a.jsonl", '["p1", "Well, it rains."]\n["p2", "A dog runs"]\n'),
    ],
)
def test_a_list_in_any_layout(tmp_path, name, text):
    assert read_list(write(tmp_path, name, text)) == TEXTS


SAID = '1,"Well, it rains."\n2,A dog runs\n'
LINES = '"Well, it rains."\nA dog runs\n'
TIMED = '3/1/2024 9:05:01,a@x.org,"Well, it rains."\n3/1/2024 9:07:44,b@x.org,A dog runs\n'
QUALTRICS = [
    "StartDate,Status,Progress,Finished,ResponseId,UserLanguage,Q1\n",
    "Start Date,Response Type,Progress,Finished,Response ID,User Language,What did you see?\n",
    ",".join(f'"{{""ImportId"":""{name}""}}"' for name in "abcdefg") + "\n",
    '2024-03-01 09:05:01,IP Address,100,True,R_1a,EN,"Well, it rains."\n',
    "2024-03-01 09:07:44,IP Address,100,True,R_2b,EN,A dog runs\n",
]
ABOVE_THE_TEXTS = {
    "qualtrics": "".join(QUALTRICS),
    "qualtrics without ids": "".join(QUALTRICS[:2] + QUALTRICS[3:]),
    "qualtrics, cut down": 'Q1\nWhat did you see?\n"{""ImportId"":""QID1_TEXT""}"\n' + LINES,
    "qualtrics, legacy": "V1,Q1\nResponseID,What did you see?\n" + SAID,
    "surveymonkey": "Respondent ID,What did you see?\n,Open-Ended Response\n" + SAID,
    "google forms": "Timestamp,Email Address,What does the heart do?\n" + TIMED,
    "a request": "Timestamp,Username,Describe the picture.\n" + TIMED,
    "a form in german": "Zeitstempel,Adresse,What does the heart do?\n" + TIMED,
    "names": 'Name,What did you see?\nAnn,"Well, it rains."\nBob,A dog runs\n',
    "names and a request": 'Student,Say what you saw.\nAnn,"Well, it rains."\nBob,A dog runs\n',
    "dates in words": "Timestamp,What did you see?\n"
    + SAID.replace("1,", "1 Mar 2024,").replace("2,", "2 Mar 2024,"),
    "title, then item": "Study 2\nItem\n" + LINES,
    "details": "Author:,J. Smith\nDate:,2024-03-01\n\nItem,Sentence\n" + SAID,
    "details, other names": "Author:,J. Smith\nDate:,2024-03-01\nItem,Wording\n" + SAID,
    "details, no colons": "Author,J. Smith\nDate,2024-03-01\n,\nItem,Wording\n" + SAID,
    "details, one column": "Author:,J. Smith\n\nWording\n" + LINES,
    "title": "Stimuli for study 2\nSentence\n" + LINES,
    "title with a stop": "These were shown first.\nSentence\n" + LINES,
    "title of one word": "Stimuli\nSentence\n" + LINES,
    "title, other names": "Stimuli,\nItem,Wording\n" + SAID,
}


@pytest.mark.parametrize("form", ABOVE_THE_TEXTS)
def test_no_heading_is_an_item(tmp_path, capsys, form):
    assert read_list(write(tmp_path, "a.csv", ABOVE_THE_TEXTS[form]), Columns()) == TEXTS
    assert "reading the sentences in column '" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("i went home\nthen i slept\nanswer\nwe ate it\nit was good\n", 5),
        ("Yes\nIt rains.\nA dog runs.\n", 3),
        ("cat\nidea\ntext\ndog\n", 4),
        (
            "Student,I do not know.\nTeacher,Try it again.\nStudent,It is four.\nTutor,It is so.\n",
            4,
        ),
        ("participant,response\nstudent,It is hot.\np1,It rains.\np2,A dog runs.\n", 3),
    ],
)
def test_no_item_is_taken_for_a_heading(tmp_path, text, count):
    assert len(read_list(write(tmp_path, "a.csv", text))) == count


def test_a_surveys_pairs_start_below_its_headings(tmp_path):
    path = write(tmp_path, "a.csv", "".join(QUALTRICS))
    with open_pairs(path, Columns(first="Status", second="Q1")) as source:
        assert [row.b for row in source] == TEXTS
        assert source.layout.guess.endswith("from line 4")


def test_a_question_above_one_column_may_be_its_name_or_an_item(tmp_path):
    path = write(tmp_path, "a.csv", "What did you see?\n" + LINES)
    with pytest.raises(AzmatError, match=r"line 1: is this a header.*--no-header"):
        read_list(path)
    assert read_list(path, Columns(header=True)) == TEXTS
    assert read_list(path, Columns(header=False)) == ["What did you see?", *TEXTS]


@pytest.mark.parametrize(
    ("header", "others", "as_items", "as_responses"),
    [
        ("sentence,answer", "yes,no", 0, 0),
        ("question,answer", "True,False", 0, 1),
        ("sentence,response", "left,right", 0, 1),
        ("question,answer", "Paris,Rome", None, 1),
        ("question,answer", "It is wet.,It is fast.", None, 1),
        ("item,answer", "It is wet.,It is fast.", None, 1),
        ("question,answer", "42,7", 0, None),
        ("wording,text", "fable,report", None, None),
        ("sentence,gloss", "It is wet.,It is fast.", 0, 0),
        ("wording,condition", "high cloze,low cloze", 0, 0),
        ("stimulus,text", "It is wet.,It is fast.", None, None),
        ("definition,word", "rain,dog", None, None),
    ],
)
def test_a_name_never_beats_the_sentences(tmp_path, header, others, as_items, as_responses):
    columns = TEXTS, others.split(",")
    rows = "".join(f'"{a}",{b}\n' for a, b in zip(*columns, strict=True))
    path = write(tmp_path, "a.csv", f"{header}\n{rows}")
    for responses, column in ((False, as_items), (True, as_responses)):
        if column is None:
            with pytest.raises(AzmatError, match="--column"):
                read_list(path, Columns(responses=responses))
        else:
            assert read_list(path, Columns(responses=responses)) == columns[column]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_column_that_a_spreadsheet_saved_as_text(tmp_path, encoding):
    text = 'Sentence\r\n"It rained.\nWe left."\r\n"Well, ""no"""\r\n"Oh, yes"\r\nHe ran.\r\n'
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_list(path) == ["It rained.\nWe left.", 'Well, "no"', "Oh, yes", "He ran."]
    path.write_bytes(("He ran.\r\n" * 199 + '"It rained.\nWe left."\r\n').encode(encoding))
    assert read_list(path)[199:] == ["It rained.\nWe left."]
    lines = ['"It rained.', 'We left."', '"Go."']
    assert read_list(write(tmp_path, "b.txt", "\n".join(lines))) == lines


def test_long_texts_are_whole_rows(tmp_path):
    recall = "It rained and we left, at last.\n" * 4_000 + "word " * 20_000
    path = write(tmp_path, "a.csv", f'id,recall\n1,"{recall}"\n2,Nothing much.\n')
    assert read_list(path, Columns(long_texts=True)) == [recall, "Nothing much."]


def test_a_gzipped_table_is_a_table(tmp_path):
    path = tmp_path / "a.csv.gz"
    path.write_bytes(gzip.compress(b'item,wording\nQ1,"Well, it rains."\nQ2,A dog runs\n'))
    assert read_list(path) == TEXTS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "idea\ncat\n"),
        ("a.csv", "word\nidea\ncat\n"),
        ("a.csv", "id,word\na,idea\nb,cat\n"),
        ("a.csv", "stimulus,condition\nidea,abstract\ncat,concrete\n"),
    ],
)
def test_a_list_of_words(tmp_path, name, text):
    assert read_list(write(tmp_path, name, text)) == ["idea", "cat"]


def test_a_workbook(tmp_path):
    book = Workbook()
    for text in ("Response", *TEXTS):
        book.active.append([text])
    book.create_sheet("empty")
    book.save(tmp_path / "a.xlsx")
    assert read_list(tmp_path / "a.xlsx") == TEXTS


def test_one_column_keeps_its_line_breaks_and_semicolons(tmp_path):
    path = write(tmp_path, "a.csv", 'recall\n"It rained.\nWe left."\nOne; two;\nHe ran,\nYes\n')
    assert read_list(path) == ["It rained.\nWe left.", "One; two;", "He ran,", "Yes"]


def test_a_text_file_keeps_every_line_as_typed(tmp_path):
    lines = ["Yes", '"Go," he said, "now', "Red, green", 'and blue"']
    assert read_list(write(tmp_path, "a.txt", "\n".join(lines))) == lines


def test_a_guess_is_said_and_doubt_is_refused(tmp_path):
    with open_list(write(tmp_path, "a.csv", "who,said\nAnn,It rains.\n")) as source:
        assert source.layout.guess.endswith("the sentences in column 'said'")
    path = write(tmp_path, "a.csv", "before,after\nIt rains.,It pours.\n")
    with pytest.raises(AzmatError, match=r"cannot tell which column.*--column"):
        read_list(path)
    assert (
        read_list(path, Columns(text="after"))
        == read_list(path, Columns(text="2"))
        == ["It pours."]
    )


def test_bad_rows_are_named(tmp_path):
    with pytest.raises(AzmatError, match=r"line 2: the text is empty\n.*line 3: #NAME\? is a"):
        read_list(write(tmp_path, "a.csv", "id,idea\n1,\n2,#NAME?\n3,It rains.\n"))


RATERS = "a,b,Rater 1,Rater 2,x\nIt rains.,It pours.,4,5,0\nIt rains.,A dog runs.,,1,3\n"


def test_raters_are_found_by_name_or_given_and_their_mean_is_the_rating(tmp_path):
    rated = read_rated(path := write(tmp_path, "a.csv", RATERS))
    assert rated["gold"].tolist() == [4.5, 1]
    assert rated.attrs["raters"]["Rater 2"].tolist() == [5, 1]
    assert math.isnan(rated.attrs["raters"]["Rater 1"][1])
    assert read_rated(path, Columns(raters=("x", "4")))["gold"].tolist() == [2.5, 2]
    assert "raters" not in read_rated(path, Columns(rating="x")).attrs
    beside = read_rated(write(tmp_path, "a.csv", RATERS.replace(",x", ",gold")))
    assert beside["gold"].tolist() == [0, 3] and len(beside.attrs["raters"]) == 2


@pytest.mark.parametrize(
    "names",
    [
        "rater1,rating1,rater2,rating2",
        "annotator_A,score_A,annotator_B,score_B",
        "rater_1_id,rater_1_rating,rater_2_id,rater_2_rating",
        "judge1,judge1_label,judge2,judge2_label",
    ],
)
def test_raters_ids_are_not_ratings(tmp_path, names):
    rated = read_rated(write(tmp_path, "a.csv", f"a,b,{names}\nx,y,17,4,23,5\nx,z,23,1,8,2\n"))
    assert rated["gold"].tolist() == [4.5, 1.5]


@pytest.mark.parametrize("ids", [(101, 107, 350), (1, 2, 3), (7, 7, 7)])
def test_raters_ids_beside_one_rating_are_no_ratings(tmp_path, capsys, ids):
    rows = "".join(f"x,y,{ids[n % 3]},{ids[n % 2]},{n % 5}\n" for n in range(30))
    rated = read_rated(write(tmp_path, "a.csv", f"a,b,rater1,rater2,rating\n{rows}"))
    assert rated["gold"].tolist() == [0, 1, 2, 3, 4] * 6 and "raters" not in rated.attrs
    assert "are left out" in capsys.readouterr().err


def test_raters_are_kept_beside_their_mean_on_another_scale(tmp_path):
    rows = "".join(f"x,y,{n % 5},{n % 5 + n % 2},{n % 5 / 5}\n" for n in range(30))
    rated = read_rated(write(tmp_path, "a.csv", f"a,b,rater1,rater2,rating\n{rows}"))
    assert list(rated.attrs["raters"]) == ["rater1", "rater2"]


def test_numbers_of_unknown_meaning_beside_each_rater_are_refused(tmp_path):
    with pytest.raises(AzmatError, match="several columns could be the ratings"):
        read_rated(write(tmp_path, "a.csv", "a,b,rater1,x1,rater2,x2\nx,y,17,4,23,5\n"))


def gold_of(folder, cells, **options):
    rows = "".join(f"It rains.,It pours.,{cell}\n" for cell in cells)
    return read_rated(write(folder, "a.csv", f"a,b,label\n{rows}"), Columns(**options))["gold"]


@pytest.mark.parametrize(
    ("usual", "stray"),
    [
        ([1, 2, 3, 4, 5] * 40, [45]),
        ([1, 2, 3, 4, 5] * 40, [-99]),
        ([1, 2, 3, 4, 5] * 40, [9, 9]),
        ([1, 2, 3, 4, 5] * 40, [-1] * 30),
        ([1, 2, 3, 4, 5] * 2, [999, 999, 998]),
        (list(range(101)), [-99]),
        ([1, 2, 3, 4, 5] * 20, [-1, -2]),
        ([0, 1] * 30, [-1]),
        ([0, 0.25, 0.5, 1] * 10, [75]),
    ],
)
def test_a_slip_or_a_code_for_no_rating_is_named(tmp_path, usual, stray):
    cause = rf"lines? {len(usual) + 2}\b.*the rating {stray[0]} is far"
    with pytest.raises(AzmatError, match=cause):
        gold_of(tmp_path, usual + stray)
    assert gold_of(tmp_path, usual + stray, skip_bad_rows=True).tolist() == usual
    assert gold_of(tmp_path, usual + stray, scale=(-99, 999)).tolist() == usual + stray


@pytest.mark.parametrize(
    "ratings",
    [
        [0, 1] * 100 + [5],
        [4, 5] * 100 + [0],
        [*range(70, 101), 0],
        [*range(15), *range(85, 95)],
        [0, 100] * 10,
        [-1, 0, 1, 2, 3] * 5,
        [*range(-50, 51)],
    ],
)
def test_lopsided_ratings_are_no_slips(tmp_path, ratings):
    assert gold_of(tmp_path, ratings).tolist() == ratings


def test_one_raters_slip_and_a_rating_off_the_given_scale(tmp_path):
    path = write(tmp_path, "a.csv", "a,b,rater1,rater2\n" + "x,y,4,5\n" * 30 + "x,y,1,11\n")
    with pytest.raises(AzmatError, match="line 32: the rating 11 is far"):
        read_rated(path)
    with pytest.raises(AzmatError, match="line 3: the rating 6 is off the scale"):
        gold_of(tmp_path, [5, 6], scale=(1, 5))


@pytest.mark.parametrize(
    "words",
    ["correct incorrect", "Right Wrong", "paraphrase non-paraphrase", "duplicate not_duplicate"],
)
def test_labels_in_words(tmp_path, words):
    assert gold_of(tmp_path, words.split()).tolist() == [1, 0]


def test_skipping_is_not_advised_if_no_row_would_be_left(tmp_path):
    with pytest.raises(AzmatError, match="No row can be used") as error:
        gold_of(tmp_path, ["high", "low"])
    assert "--skip" not in str(error.value)


def test_yes_and_no_are_labels_only_in_a_column_of_them(tmp_path):
    def gold(*cells):
        return gold_of(tmp_path, cells).tolist()

    assert gold("Yes", "no", "", "TRUE", "0") == [1, 0, 1, 0]
    with pytest.raises(AzmatError, match="line 4: the rating 'maybe' is neither yes nor no"):
        gold("yes", "no", "maybe")
    with pytest.raises(AzmatError, match="line 4: the rating 'yes' is not a number"):
        gold(3, 4, "yes")
