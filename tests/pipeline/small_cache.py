"""A user cache with a twentieth of the bytes: spaCy's model knows only the sample's words."""

import json
import re
import shutil

from safetensors.numpy import load_file, save_file

from azmat.datasets.sample import SAMPLE
from azmat.experiment.stages.inputs import minimal_pairs
from azmat.files import stamp
from azmat.resources.hub_models import fetch_encoder
from azmat.resources.word_vectors import NAME, export_spacy_table, fetch_spacy_model, fetch_vectors
from azmat.resources.wordnet import fetch_wordnet
from azmat.systems.resources import DEFAULTS, fetch


def make_small_cache(cache):
    import spacy
    from spacy.strings import StringStore
    from spacy.vectors import Vectors
    from wordfreq import top_n_list

    cache.mkdir(parents=True)
    for real in (fetch_wordnet(), fetch_encoder(), fetch_encoder("all-MiniLM-L6-v2")):
        (cache / real.name).symlink_to(real)
    texts = [path.read_text() for path in sorted(SAMPLE.glob("*/STS.input.*.txt"))]
    text = " ".join([*texts, *minimal_pairs()["b"], *top_n_list("en", 2000)])
    vocab = spacy.load(fetch_spacy_model(), exclude=["ner", "parser", "tagger"]).vocab
    forms = {form for word in re.findall(r"\w+|\S", text) for form in (word, word.lower())}
    words = sorted(filter(vocab.has_vector, forms))

    parser, vectors = (cache / it.name for it in (fetch_spacy_model(), fetch_vectors(NAME)))
    unused = shutil.ignore_patterns("vectors", "key2row", "strings.json")
    shutil.copytree(fetch_spacy_model(), parser, ignore=unused)
    strings, rows = StringStore(words), vocab.vectors.get_batch(words)
    Vectors(strings=strings, data=rows, keys=words).to_disk(parser / "vocab")
    strings.to_disk(parser / "vocab/strings.json")
    vectors.mkdir()
    export_spacy_table(parser, vectors)
    for folder in (parser, vectors):
        stamp(folder, NAME)
    entailer = fetch("entailer", DEFAULTS["entailer"])
    shrink_entailer(entailer, cache / entailer.name)


def shrink_entailer(real, small):
    """One layer, a thirty-second as wide. Its verdicts are noise, but the same on every run."""
    small.mkdir()
    shutil.copy(real / "tokenizer.json", small)
    config = json.loads((real / "config.json").read_text())
    sizes = {config[key]: config[key] // 32 for key in ("hidden_size", "intermediate_size")}
    config |= {key: sizes[config[key]] for key in ("hidden_size", "intermediate_size")}
    (small / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1}))
    tensors = {
        name: tensor[tuple(slice(sizes.get(size)) for size in tensor.shape)].copy()
        for name, tensor in load_file(real / "model.safetensors").items()
        if not re.search(r"layer\.[1-9]", name)
    }
    save_file(tensors, small / "model.safetensors")
    stamp(small, "shrunken-entailer")
