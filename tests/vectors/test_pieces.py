"""Where the pieces of real tokenizers lie in a text."""

from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from azmat.vectors.pieces import Pieces


@pytest.fixture(scope="module")
def roberta():
    return Pieces(Path(hf_hub_download("FacebookAI/roberta-base", "tokenizer.json")))


@pytest.mark.parametrize(
    "text",
    [
        "Zoë’s café costs £5 — “naïve” ½ price",
        "東京 is big, Москва too 😀😀 and हिन्दी",
        "cafe\u0301 İstanbul ΟΔΟΣ ﬁne Ġ",
        "## one\ncat\tc <s> c",
    ],
)
def test_each_word_gets_the_pieces_that_it_has_alone(roberta, text):
    """RoBERTa's pieces never cross a blank, so a word's own pieces are an independent answer."""
    ids, spans = roberta.split(text)
    end = 0
    for word in text.split():
        start = text.index(word, end)
        end = start + len(word)
        found = [it for it, (a, b) in zip(ids, spans, strict=True) if a < end and b > start]
        alone, _ = roberta.split(" " * (text[start - 1 : start] == " ") + word)
        [blank], _ = roberta.split(" ")
        assert found == [it for it in alone if it != blank], word


def test_a_character_belongs_to_every_piece_with_one_of_its_bytes(roberta):
    text = "it’s 😀"
    _, spans = roberta.split(text)
    assert [text[start:end] for start, end in spans] == ["it", "’", "’", "s", "😀", "😀"]
