import numpy as np
import pytest

from azmat.compose.encoder import EncoderComposer
from azmat.compose.pooled import random_tree
from azmat.errors import AzmatError
from azmat.resources.hub_models import fetch_encoder
from azmat.vectors import encoder as module
from azmat.vectors.encoder import Encoder
from azmat.vectors.graph import onnxruntime
from azmat.vectors.pieces import Pieces, locate


@pytest.fixture(scope="module")
def encoder(folders):
    return Encoder(folders["encoder"])


def test_sentence_vectors_are_the_masked_means_of_a_padded_batch(encoder, folders):
    texts = ["A dog runs.", "Hello world", "the cat"]
    # BERT's ids: [CLS] is 101, [SEP] 102 and [PAD] 0.
    ids = np.array(
        [
            [101, 1037, 3899, 3216, 1012, 102],
            [101, 7592, 2088, 102, 0, 0],
            [101, 1996, 4937, 102, 0, 0],
        ]
    )
    mask = np.sign(ids)
    session = onnxruntime.InferenceSession(folders["encoder"] / "model.onnx")
    [states] = session.run(
        None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
    )
    sums = (states * mask[..., None]).sum(axis=1)
    expected = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    exact = Encoder(fetch_encoder("all-MiniLM-L6-v2"))
    np.testing.assert_allclose(exact.sentence_vectors(texts), expected, atol=1e-5)
    in_eight_bits = Encoder(fetch_encoder()).sentence_vectors(texts)
    assert (in_eight_bits * expected).sum(axis=1).min() > 0.99


def test_the_input_layer_knows_no_context(encoder):
    river, money = encoder.encode(["the bank of a river", "the bank lent us money"])
    np.testing.assert_allclose(river.embeddings[2], money.embeddings[2], atol=1e-5)
    assert np.abs(river.states[2] - money.states[2]).max() > 0.1


def test_every_word_of_a_long_text_is_encoded(encoder):
    words = [f"unheardof{n}" for n in range(500)]
    [encoded] = encoder.encode([" ".join(words)])
    assert len(encoded.states) > 1500
    np.testing.assert_allclose(encoded.pooling(words).sum(axis=1), 1, atol=1e-5)


def test_pieces_are_found_in_the_text(folders):
    text = f"Café's  UNAFFABLE 😀 cat\u200b {'9' * 200} end"
    _, spans = Pieces(folders["encoder"] / "tokenizer.json").split(text)
    expected = ["Café", "'", "s", "UNA", "FFA", "BLE", "😀", "cat", "9" * 200, "end"]
    assert [text[start:end] for start, end in spans] == expected


def test_a_respelled_word_does_not_shift_the_others():
    spans = locate(["a", "-LRB-", "cat", "a"], "a (cat a")
    assert spans.tolist() == [[0, 1], [1, 3], [3, 6], [7, 8]]


def test_phrases_are_means_and_a_chunk_is_encoded_once(encoder, parser, monkeypatch):
    monkeypatch.setattr(module, "CACHE_TOKENS", 1)
    sentences, composer = (
        list(parser.parse(["Owls hoot", "Bats fly at night"])),
        EncoderComposer(encoder),
    )
    _, real = composer.compose(sentences, [sentence.gcg for sentence in sentences])
    np.testing.assert_allclose(real[-1], real[:4].mean(axis=0), atol=1e-6)
    monkeypatch.setattr(encoder, "_session", None)
    _, control = composer.compose(sentences, [random_tree(s, "gcg", 0) for s in sentences])
    np.testing.assert_allclose(control[:4], real[:4], atol=1e-6)


def test_a_folder_without_an_encoder_is_named(tmp_path):
    with pytest.raises(AzmatError, match="not an encoder"):
        Encoder(tmp_path)
