import gzip
import os
import subprocess
import sys

import pytest

from azmat.errors import AzmatError
from azmat.tables.decoding import read_lines
from azmat.text import MAX_WORDS, normalise, pair_problem, sentence_problem
from tests.tables.tables import save

LINES = ["The café’s “open” – now", "", "naïve"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(tmp_path, encoding, end):
    assert list(read_lines(save(tmp_path, end.join(LINES).encode(encoding)))) == LINES


def test_only_newlines_end_a_line(tmp_path):
    text = "a\u2028b\x85c\x0cd\x1ce"
    assert list(read_lines(save(tmp_path, text + "\n"))) == [text]


def test_a_windows_byte_far_down_the_file(tmp_path):
    assert list(read_lines(save(tmp_path, b"plain\n" * 50_000 + b"caf\xe9\n")))[-1] == "café"


def test_text_that_is_not_unicode_is_windows_text_unless_named(tmp_path, capsys):
    assert list(read_lines(save(tmp_path, "a café".encode("cp1252")))) == ["a café"]
    assert "read as Windows-1252; see --encoding" in capsys.readouterr().err
    assert list(read_lines(save(tmp_path, "a café".encode("mac-roman")), "mac-roman")) == ["a café"]
    assert list(read_lines(save(tmp_path, "plain \x1b text"))) == ["plain \x1b text"]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "encoding", "cause"),
    [
        ("some text".encode("utf-16")[:-1] + b"\xd8", "utf-16", "cut short"),
        ("some text".encode("utf-16")[:-1] + b"\xd8", None, "cut short.*--encoding"),
        (gzip.compress(b"text\n" * 100, mtime=0)[:-12], None, "damaged gzip"),
        (b"some long enough text\0\n", None, "zero byte"),
        (b"fine\ncaf\xe9\n", "utf-8", "line 2: is not text as utf-8"),
        (b"\x81\x8d\x8f", None, "line 1: is not text.*--encoding"),
        (b"text", "klingon", "unknown encoding"),
    ],
)
def test_damage_is_named(tmp_path, content, encoding, cause):
    with pytest.raises(AzmatError, match=cause):
        list(read_lines(save(tmp_path, content), encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["", "ab", "é", "?,!", "Zürich", "20°C", "“no”", "½ © ™ …", "\x1b[2J"]
)
def test_tiny_and_odd_files(tmp_path, text, encoding):
    assert "".join(read_lines(save(tmp_path, text.encode(encoding)))) == text


def test_a_sentence_that_names_an_encoding_is_only_text(tmp_path):
    text = "Set charset=windows-1252 and the page shows a plain £ sign to every reader."
    assert list(read_lines(save(tmp_path, text))) == [text]


def test_gzip(tmp_path):
    assert list(read_lines(save(tmp_path, gzip.compress("\n".join(LINES).encode())))) == LINES


def test_standard_input_in_an_ascii_locale():
    code = "from azmat.tables.decoding import read_lines; print(ascii(list(read_lines('-'))))"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input="\n".join(LINES).encode(), env=os.environ | locale
    )
    assert printed.decode().strip() == ascii(LINES)


def test_normalise():
    assert normalise("\ufeff A\u00a0cafe\u0301\t\n in  Pa\u00adris ") == "A café in Paris"


def test_limits():
    assert sentence_problem(" ".join(["word,"] * MAX_WORDS)) == ""
    assert "501 words" in sentence_problem(" ".join(["a"] * (MAX_WORDS + 1)))
    assert "2000 words and punctuation" in sentence_problem("a," * 1000)
    assert "100000 characters" in sentence_problem("a" * 100_000)
    assert sentence_problem(normalise("dog , " * 300)) == ""
    assert "14001 words and punctuation" in sentence_problem("_" * 14_000 + "a")
    assert "14000 characters without a space" in sentence_problem("(" * 1_000 + "a" * 13_000)
    assert sentence_problem("See https://example.org/" + "a" * 2_000) == ""
    assert "characters" in sentence_problem(normalise("a" + "\u0301\u0323" * 500_000))
    assert pair_problem("A dog.", "") == "the second sentence is empty"
