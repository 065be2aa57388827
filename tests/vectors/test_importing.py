import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st

from azmat.errors import AzmatError
from azmat.files import sha256
from azmat.resources import vector_files
from azmat.resources.vector_files import import_vectors
from azmat.vectors.store import open_store

GLOVE = "the 1 0\ncafé -0.5 2.5e-1\n1990 3 4\n".encode()
EXPECTED = {"the": [1, 0], "café": [-0.5, 0.25], "1990": [3, 4]}


def binary(entries, end=b"\n"):
    rows = (w.encode() + b" " + np.array(v, "<f4").tobytes() + end for w, v in entries.items())
    return b"%d 2\n" % len(entries) + b"".join(rows)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(folder, content):
    (folder / "vectors").write_bytes(content)
    import_vectors(folder / "vectors", folder / "store")
    store = open_store(folder / "store")
    return dict(zip(store.words(), store.matrix.tolist(), strict=True))


FORMS = {
    "header": b"3 2\n" + GLOVE,
    "fasttext": b"3 2\n" + GLOVE.replace(b"\n", b" \n"),
    "binary": binary(EXPECTED),
    "binary without newlines": binary(EXPECTED, b""),
    "gzipped binary": gzip.compress(binary(EXPECTED)),
    **{f"bzip2 -{level}": bz2.compress(GLOVE, level) for level in (1, 5, 9)},
    "xz": lzma.compress(GLOVE),
    "zip": zipped({"README.txt": "Hi", "v/model.txt": GLOVE, "__MACOSX/v/._model.txt": "?"}),
    "gzip in a zip": zipped({"model.vec.gz": gzip.compress(GLOVE)}),
    "BOM and CRLF": b"\xef\xbb\xbf" + (b"3 2\n" + GLOVE).replace(b"\n", b"\r\n"),
    "CR": GLOVE.replace(b"\n", b"\r"),
    "UTF-16": GLOVE.decode().encode("utf-16"),
    "tabs": GLOVE.replace(b" ", b"\t"),
    "aligned": b" " + GLOVE.replace(b" ", b"   "),
    "blank lines": b"\n" + GLOVE.replace(b"\n", b"\n \n"),
    "no last newline": GLOVE.rstrip(),
    "plus signs": GLOVE.replace(b" 3", b" +3."),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_store(tmp_path, form):
    assert read(tmp_path, GLOVE) == EXPECTED
    plain = sha256(tmp_path / "store")
    assert read(tmp_path, FORMS[form]) == EXPECTED
    assert sha256(tmp_path / "store") == plain


@pytest.mark.parametrize(
    "word",
    [
        ". . .",
        ".\xa0.\xa0.",
        "at home",
        "BZh9",
        '"',
        "#",
        "nan",
        "NA",
        "\x85",
        "\u2028",
        "1 a",
        "2\xa01",
    ],
)
def test_odd_words_load_intact_first_or_last(tmp_path, word):
    expected = {"cat": [1, 0], word: [0, 1]}
    assert read(tmp_path, f"cat 1 0\n{word} 0 1\n".encode()) == expected
    assert read(tmp_path, f"{word} 0 1\ncat 1 0\n".encode()) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"the 1 0", {"the": [1, 0]}),
        (b"1 2\nthe 1 0", {"the": [1, 0]}),
        (b"1990 2\nthe 1\n", {"1990": [2], "the": [1]}),
        (b"1 1\nthe 5\n", {"the": [5]}),
        (b"2 2\nthe 1 0\n  0 1\n", {"the": [1, 0], " ": [0, 1]}),
    ],
)
def test_a_header_is_told_from_a_vector(tmp_path, content, expected):
    assert read(tmp_path, content) == expected


@pytest.mark.parametrize("letter", "é語😀")
def test_a_word_that_word2vec_cut_loads_from_text_as_from_binary(tmp_path, letter):
    cut = ("x" + letter * 60).encode()[:98]
    expected = {"the": [1, 0], cut.decode(errors="ignore") + "\ufffd": [0, 1]}
    assert read(tmp_path, b"2 2\nthe 1.000000 0.000000 \n%s 0.000000 1.000000 \n" % cut) == expected
    assert read(tmp_path, binary({"the": [1, 0], "CUT": [0, 1]}).replace(b"CUT", cut)) == expected


def test_a_repeated_word_keeps_its_first_vector(tmp_path, capsys):
    assert read(tmp_path, b"3 2\na 1 0\na 2 0\nb 3 0\n") == {"a": [1, 0], "b": [3, 0]}
    assert "1 repeated word" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GLOVE + b"dog 1", "line 4: 'dog' has 1 number, .* truncated"),
        (GLOVE + b"do", "line 4: 'do' has 0 numbers"),
        (GLOVE + b"\ndog 1 0 5\n", "line 5: 'dog' has 3 numbers, .* ragged"),
        (GLOVE + b"dog 1 0cat 0 1\n", "line 4: 'dog' has 3 numbers"),
        (GLOVE + b"dog  1\n", "line 4: has 1 number"),
        (b"dog 1\n" + GLOVE, "line 1: 'dog' has 1 number"),
        (b"dog 1 0 5\n" + GLOVE, "line 1: 'dog' has 3 numbers"),
        (GLOVE + b"dog 1 0,5\n", "line 4: '0,5' is not a number"),
        (b"the 0,5 1\ncat 2,5 0\n", "line 1: '0,5' is not a number"),
        ("the −1 1\n".encode(), "line 1: '−1' is not a number"),
        (GLOVE + b"dog nan 0\n", "line 4: .*NaN"),
        (GLOVE + b"dog 1e60 0\n", "line 4: .*too large"),
        (GLOVE.decode().encode("cp1252"), "line 2: .*not UTF-8"),
        (b"3 2\n" + GLOVE.decode().encode("cp1252"), "line 3: .*not UTF-8"),
        (b"3 2\nthe 1\n" + GLOVE[8:], "line 2: 'the' has 1 number"),
        (b"4 2\n" + GLOVE, "line 4: .*after 3 words.*promises 4; it is truncated"),
        (b"2 2\n" + GLOVE, "after 3 words.*promises 2"),
        (b"3 300\n" + GLOVE, "line 2: 'the' has 2 numbers.* 300"),
        (b"3 2\n", "line 1: .*truncated"),
        (b"0 300\n", "line 1: .*no vectors"),
        (binary(EXPECTED)[:-3], "word 3 .*truncated"),
        (b"2" + binary(EXPECTED)[1:], "word 3 .*does not fit the header"),
        (binary({"a": [1, 0], "b": [np.inf, 0]}), "word 2 .*infinite"),
        (gzip.compress(GLOVE)[:-6], "line 4: the archive is truncated"),
        (zipped({"a.txt": GLOVE})[:-30], "truncated or damaged"),
        (zipped({"50d.txt": GLOVE, "100d.txt": GLOVE}), "holds '50d.txt', '100d.txt'"),
        (b"BZh91AY&SY" + bytes(40), "damaged"),
        (pa.compress(GLOVE, "zstd", asbytes=True), "Zstandard; unpack it"),
        (pa.compress(GLOVE, "lz4", asbytes=True), "LZ4; unpack it"),
        (lzma.compress(GLOVE, lzma.FORMAT_ALONE), "LZMA format; unpack it"),
        (b"", "is empty"),
        (b"the,1,0\n", "line 1: expected a word and then numbers"),
        (b"<!DOCTYPE html>\n<p>Error 503 1", "a web page"),
        (b"\x80\x04\x95", "a pickle"),
        (b"\xba\x16\x4f\x2f\x0c", r"use the \.vec file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(AzmatError, match=f"vectors[,:] .*{message}"):
        read(tmp_path, content)


def test_lines_are_counted_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_files, "BLOCK_BYTES", 1000)
    lines = [b"w%d 0.25 %d\n" % (i, i) for i in range(900)]
    lines[776] = b"short 1\n"
    with pytest.raises(AzmatError, match="line 777: 'short'"):
        read(tmp_path, b"".join(lines))


@pytest.mark.parametrize("as_binary", [False, True])
@pytest.mark.parametrize("dimensions", [1, 7, 300])
def test_files_that_gensim_writes(tmp_path, monkeypatch, as_binary, dimensions):
    monkeypatch.setattr(vector_files, "BLOCK_BYTES", 4099)
    keyed = KeyedVectors(dimensions)
    words = [f"wörd{i}" for i in range(400)]
    keyed.add_vectors(words, np.random.default_rng(0).normal(size=(400, dimensions)))
    keyed.save_word2vec_format(str(tmp_path / "saved"), binary=as_binary)
    found = read(tmp_path, (tmp_path / "saved").read_bytes())
    assert found == {word: keyed[word].tolist() for word in words}


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(sorted(FORMS)), st.integers(0, 10**6), st.binary(max_size=3), st.booleans())
def test_damage_never_crashes_the_reader(tmp_path_factory, form, where, noise, truncate):
    content = FORMS[form]
    at = where % len(content)
    damaged = content[:at] + noise + (b"" if truncate else content[at + 1 :])
    try:
        found = read(tmp_path_factory.mktemp("damaged"), damaged)
    except AzmatError as error:
        assert "vectors" in str(error)
    else:
        assert found
        assert np.isfinite(list(found.values())).all()
