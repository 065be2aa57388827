"""A real Stanza pipeline, trained offline in seconds on a few generated sentences.

Its parses of other text are nonsense, but the library that makes them is the real one.
"""

import contextlib
import io
import json
import logging
import random
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from filelock import FileLock

NOUNS = ["dog", "cat", "man", "woman", "bird", "horse", "child", "teacher"]
ADJECTIVES = ["red", "small", "old", "quiet"]
VERBS = ["see", "follow", "like", "find"]
PREPOSITIONS = ["in", "near", "with"]

# Each word is form/UPOS/XPOS/head/label; "+" joins the words of one token.
FRAMES = [
    (
        "The/DET/DT/2/det {n}/NOUN/NN/3/nsubj {v}s/VERB/VBZ/0/root a/DET/DT/6/det "
        "{a}/ADJ/JJ/6/amod {m}/NOUN/NN/3/obj ./PUNCT/./3/punct",
        "(S (NP (DT The) (NN {n})) (VP (VBZ {v}s) (NP (DT a) (JJ {a}) (NN {m}))) (. .))",
    ),
    (
        "A/DET/DT/2/det {n}/NOUN/NN/3/nsubj sleeps/VERB/VBZ/0/root {p}/ADP/IN/6/case "
        "the/DET/DT/6/det {m}/NOUN/NN/3/obl ./PUNCT/./3/punct",
        "(S (NP (DT A) (NN {n})) (VP (VBZ sleeps) (PP (IN {p}) (NP (DT the) (NN {m})))) (. .))",
    ),
    (
        "The/DET/DT/2/det {n}/NOUN/NN/5/nsubj does/AUX/VBZ/5/aux+n't/PART/RB/5/advmod "
        "{v}/VERB/VB/0/root {m}s/NOUN/NNS/5/obj ./PUNCT/./5/punct",
        "(S (NP (DT The) (NN {n})) (VP (VBZ does) (RB n't) (VP (VB {v}) (NP (NNS {m}s)))) (. .))",
    ),
]
MODELS = ("tokenize", "mwt", "pos", "lemma", "depparse", "constituency")


def tiny_stanza(tmp_path_factory) -> Path:
    """The pipeline's folder, built once per test run, even across xdist workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen-") else base) / "tiny-stanza"
    with FileLock(f"{folder}.lock"):
        if not (folder / "resources.json").exists():
            build_tiny_stanza(folder)
    return folder


def build_tiny_stanza(folder: Path) -> Path:
    """Fill ``folder`` as Stanza's own download would."""
    folder = Path(folder)
    for model in (*MODELS, "pretrain"):
        (folder / "en" / model).mkdir(parents=True, exist_ok=True)
    logging.disable(logging.WARNING)
    try:
        with (
            tempfile.TemporaryDirectory() as work,
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            _train(Path(work), folder / "en", _write_treebank(Path(work)))
    finally:
        logging.disable(logging.NOTSET)
        logging.getLogger("stanza").setLevel(logging.WARNING)  # The trainers leave it at DEBUG.
    pretrain = {"dependencies": [{"model": "pretrain", "package": "tiny"}]}
    english = {
        "lang_name": "English",
        "packages": {"default": dict.fromkeys(MODELS, "tiny")},
        **{model: {"tiny": {}} for model in (*MODELS, "pretrain")},
        **{model: {"tiny": pretrain} for model in ("pos", "depparse", "constituency")},
    }
    (folder / "resources.json").write_text(json.dumps({"en": english}))
    return folder


def _write_treebank(work: Path) -> list[str]:
    """Write text, tokenizer labels, CoNLL-U and Penn trees; return the vocabulary."""
    choose = random.Random(0).choice
    texts, labels, blocks, trees, vocabulary = [], [], [], [], set()
    for number in range(48):
        frame, tree = FRAMES[number % len(FRAMES)]
        slots = {"n": NOUNS, "m": NOUNS, "a": ADJECTIVES, "v": VERBS, "p": PREPOSITIONS}
        fill = {slot: choose(options) for slot, options in slots.items()}
        text, marks, rows, position = "", "", [], 0
        for token in frame.format(**fill).split():
            words = [word.split("/") for word in token.split("+")]
            form = "".join(word[0] for word in words)
            if len(words) > 1:
                rows.append([f"{position + 1}-{position + len(words)}", form, *"_" * 8])
            for word, upos, xpos, head, label in words:
                position += 1
                vocabulary.add(word.lower())
                lemma = word.lower().removesuffix("s")
                rows.append([str(position), word, lemma, upos, xpos, "_", head, label, "_", "_"])
            piece = form if form == "." or not text else f" {form}"
            text += piece
            # 1 ends a word, 2 a sentence and 3 a multiword token.
            marks += "0" * (len(piece) - 1) + ("2" if form == "." else "13"[len(words) > 1])
        texts.append(text)
        labels.append(marks)
        blocks.append(f"# text = {text}\n" + "".join("\t".join(row) + "\n" for row in rows))
        trees.append(f"(ROOT {tree.format(**fill)})\n")
    for name, parts, space in (("text", texts, " "), ("labels", labels, "0")):
        paragraphs = (space.join(parts[i : i + 3]) for i in range(0, len(parts), 3))
        (work / name).write_text("\n\n".join(paragraphs) + "\n\n")
    (work / "ud.conllu").write_text("\n".join(blocks) + "\n")
    (work / "penn.mrg").write_text("".join(trees))
    (work / "mwt.json").write_text(json.dumps([[["doesn't", ["does", "n't"]], 16]]))
    return sorted(vocabulary)


class _NoJava(contextlib.nullcontext):
    """Stands in for the Java scorer: each epoch scores higher, so the last one is kept."""

    def __init__(self, **_):
        super().__init__(self)
        self.calls = 0

    def process(self, results):
        self.calls += 1
        return SimpleNamespace(f1=self.calls / 100, treeF1=[], HasField=lambda _: False)


def _train(work: Path, english: Path, vocabulary: list[str]) -> None:
    import torch
    from stanza.models import (
        constituency_parser,
        lemmatizer,
        mwt_expander,
        parser,
        tagger,
        tokenizer,
    )
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
    from stanza.models.constituency import parser_training, retagging

    pretrain = english / "pretrain" / "tiny.pt"
    vocab = PretrainedWordVocab(vocabulary, lower=True)
    vectors = torch.randn(len(vocab), 16, generator=torch.Generator().manual_seed(0))
    Pretrain(vocab=vocab, emb=vectors).save(str(pretrain))

    def train(trainer, model, *flags, **options):
        options |= {"shorthand": "en_tiny", "save_dir": work / model, "save_name": "tiny.pt"}
        arguments = [f"--{flag}" for flag in (*flags, "cpu")]
        trainer.main(arguments + [f"--{key}={value}" for key, value in options.items()])
        (english / model / "tiny.pt").write_bytes((work / model / "tiny.pt").read_bytes())

    ud, text, labels = work / "ud.conllu", work / "text", work / "labels"
    treebank = {"train_file": ud, "eval_file": ud, "output_file": work / "output.conllu"}
    network = {
        **treebank,
        **dict.fromkeys(["hidden_dim", "deep_biaff_hidden_dim"], 24),
        **dict.fromkeys(["word_emb_dim", "tag_emb_dim", "transformed_dim"], 16),
        **dict.fromkeys(["dropout", "word_dropout"], 0),
        **dict.fromkeys(["max_steps", "eval_interval"], 60),
        "wordvec_pretrain_file": pretrain,
        "num_layers": 1,
        "optim": "adam",
        "lr": 0.02,
        "lang": "en",
    }
    train(
        tokenizer,
        "tokenize",
        **dict.fromkeys(["txt_file", "dev_txt_file"], text),
        **dict.fromkeys(["label_file", "dev_label_file"], labels),
        **dict.fromkeys(["steps", "eval_steps"], 100),
        dev_conll_gold=ud,
        conll_file=work / "output.conllu",
        mwt_json_file=work / "mwt.json",
        lang="en",
        hidden_dim=24,
        batch_size=8,
        dropout=0,
        lr0=0.02,
    )
    train(mwt_expander, "mwt", "dict_only", **treebank, gold_file=ud, lang="en")
    train(lemmatizer, "lemma", "dict_only", **treebank)
    train(tagger, "pos", "no_char", **network, composite_deep_biaff_hidden_dim=16, batch_size=16)
    train(parser, "depparse", "no_char", "no_checkpoint", **network, batch_size=120)
    with (
        mock.patch.object(parser_training, "EvaluateParser", _NoJava),
        mock.patch.object(retagging, "build_retag_pipeline", lambda _: None),
    ):
        train(
            constituency_parser,
            "constituency",
            "no_multistage",
            "no_checkpoint",
            **dict.fromkeys(["train_file", "eval_file"], work / "penn.mrg"),
            wordvec_pretrain_file=pretrain,
            hidden_size=24,
            delta_embedding_dim=16,
            num_lstm_layers=1,
            epochs=8,
            epoch_size=48,
            train_batch_size=12,
            optim="adamw",
            learning_rate=0.01,
        )
