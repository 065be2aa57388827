"""Stanza: its constituency parser gives the phrase tree, and its UD parser the GCG tree."""

import json
import pickle
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.files import remove, write_text
from azmat.resources.cache import Prepare, cache_folder
from azmat.resources.pinning import SourceFailed
from azmat.resources.sources import Source, download, fetch_first, mirror_folder
from azmat.text import text_batches
from azmat.trees.constituents import Spans
from azmat.trees.parsers.parts import Part, Word, join_parts, sentence_of
from azmat.trees.sentence import Sentence

LIBRARIES = ("stanza", "torch")
ANNOTATORS = ("pos", "lemma", "depparse", "constituency")
BATCH_WORDS = 3000
_NOT_INSTALLED = (
    "Stanza is not installed. It needs AZMAT's `stanza` extra, azmat[stanza]: "
    "in its checkout, run `pip install '.[stanza]'`"
)
_STUCK = "Stanza's constituency parser got stuck, so phrases are projected from the dependencies"

PREFIX = "stanza-en-"
PROCESSORS = "tokenize,mwt,pos,lemma,depparse,constituency"
_SUFFIX = "-default"
_INDEX = "resources.json"


class StanzaParser:
    def __init__(self, folder: Path) -> None:
        try:
            import stanza
        except ImportError:
            raise AzmatError(f"{folder} holds Stanza models, and {_NOT_INSTALLED}") from None
        self._document = stanza.Document
        # Stanza adds its multiword expander by itself, where the tokenizer needs one.
        wanted = {"lang": "en", "processors": ",".join(["tokenize", *ANNOTATORS]), "use_gpu": False}
        quiet = {"download_method": None, "logging_level": "ERROR"}
        try:
            self._pipeline = stanza.Pipeline(dir=str(folder), **wanted, **quiet)
        except (OSError, ValueError, KeyError, RuntimeError, EOFError, pickle.PickleError) as error:
            raise AzmatError(f"{folder}: Stanza cannot load these models ({error})") from None
        if missing := [name for name in ANNOTATORS if name not in self._pipeline.processors]:
            raise AzmatError(f"{folder}: has no English Stanza model for {', '.join(missing)}")

    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        for batch in text_batches(texts, BATCH_WORDS):
            documents = list(map(self._from_tokens, batch)) if tokenized else self._tokenize(batch)
            documents = self._pipeline.bulk_process(documents, processors=ANNOTATORS[:-1])
            all_have_trees = self._add_trees(documents)
            for text, document in zip(batch, documents, strict=True):
                has_trees = all_have_trees or self._add_trees([document])
                parts = (_part(sentence, has_trees) for sentence in document.sentences)
                dependencies, spans = join_parts(parts)
                trouble = "" if has_trees else _STUCK
                yield sentence_of(text, dependencies, spans if has_trees else None, trouble)

    def _add_trees(self, documents: list[Any]) -> bool:
        """Stanza drops a sentence on which it gets stuck, and then fails to count its trees."""
        try:
            self._pipeline.bulk_process(documents, processors=ANNOTATORS[-1:])
        except (AssertionError, ValueError):
            return False
        return True

    def _tokenize(self, texts: list[str]) -> list[Any]:
        # A blank line inside a text would end its document.
        plain = [" ".join(text.split()) for text in texts]
        documents = self._pipeline.bulk_process(plain, processors=["tokenize"])
        both = zip(plain, documents, strict=True)
        return [found if found.sentences else self._from_tokens(text) for text, found in both]

    def _from_tokens(self, text: str) -> Any:
        tokens = [{"id": (i,), "text": word} for i, word in enumerate(text.split(), 1)]
        return self._document([tokens], text=text)


load = StanzaParser


def _part(sentence: Any, has_tree: bool) -> Part:
    words = []
    for word in sentence.words:
        tags = word.upos or "X", word.xpos or "XX"
        words.append(Word(word.text, word.lemma or word.text, *tags, word.head - 1, word.deprel))
    return Part(words, _spans(sentence.constituency) if has_tree else {})


def _spans(root: Any) -> Spans:
    """The phrases below ROOT. Of a unary chain, the top one stays."""
    spans: Spans = {}
    position = 0
    # A node comes off the stack twice: without its start, and later with it.
    stack = [(child, -1) for child in reversed(root.children)]
    while stack:
        node, start = stack.pop()
        if not node.children:
            position += 1
        elif start < 0:
            stack.append((node, position))
            stack += [(child, -1) for child in reversed(node.children)]
        elif position - start > 1:
            spans[start, position] = node.label
    return spans


def fetch(name: str | None = None) -> Path:
    """A model folder for the installed Stanza. ``name``, if given, must be that folder's."""
    try:
        version = metadata.version("stanza")
    except metadata.PackageNotFoundError:
        raise AzmatError(_NOT_INSTALLED) from None
    # Stanza publishes one set of models for each minor version.
    release = PREFIX + ".".join(version.split(".")[:2])
    if name not in (None, release + _SUFFIX, release):
        raise AzmatError(f"the parser {name} needs that version of Stanza, and {version} is here")
    # Models from AZMAT's first release name a folder with all of Stanza's English index.
    copy = partial(_copy_models, whole_index=name == release)
    mirror = mirror_folder() / "stanza"
    sources: list[Source] = [(str(mirror), partial(copy, mirror))]
    sources.append(("Stanza's downloader", partial(_download, copy)))
    by_hand = (
        f"run stanza.download('en', model_dir=DIR, processors='{PROCESSORS}') with this version "
        f"of Stanza on a machine with a network, and copy DIR to {mirror}"
    )
    name = name or release + _SUFFIX
    return fetch_first(name, version, sources, "Stanza's English models", by_hand)


def _trimmed_index(folder: Path, english: dict[str, Any]) -> dict[str, Any]:
    """Keep only what describes the folder's models, so that the same weights are one resource."""
    from stanza.resources.common import get_md5

    kept: dict[str, dict[str, object]] = {}
    for file in folder.glob("en/*/*.pt"):
        kind, model = file.parent.name, file.stem
        needs = english[kind][model].get("dependencies", [])
        kept.setdefault(kind, {})[model] = {"md5": get_md5(file), "dependencies": needs}
    defaults = english["packages"]["default"]
    kept["packages"] = {"default": {kind: defaults[kind] for kind in defaults.keys() & kept.keys()}}
    return {"en": kept}


def _download(copy: Prepare, folder: Path) -> None:
    import stanza
    from stanza.resources import common

    version = common.DEFAULT_RESOURCES_VERSION
    # Kept between runs: Stanza skips the files that it has finished.
    staging = cache_folder() / "downloads" / f"stanza-{version}"
    # Stanza would fetch its index with no time limit and no retry.
    index = download(f"{common.DEFAULT_RESOURCES_URL}/resources_{version}.json", resume=False)
    staging.mkdir(exist_ok=True)
    index.replace(staging / _INDEX)
    try:
        stanza.download("en", str(staging), processors=PROCESSORS, download_json=False)
    except Exception as error:  # From requests, huggingface_hub or Stanza; no common base.
        raise SourceFailed(f"{type(error).__name__}: {error}") from None
    copy(staging, folder)
    remove(staging)


def _copy_models(source: Path, folder: Path, whole_index: bool) -> None:
    """Copy what the processors need, and check each file against Stanza's index."""
    from stanza.resources import common

    if not (source / _INDEX).is_file():
        raise SourceFailed("not there")
    try:
        index = {"en": json.loads((source / _INDEX).read_bytes())["en"]}
        asked = common.process_pipeline_parameters("en", str(source), "default", PROCESSORS)
        wanted = common.maintain_processor_list(index, "en", *asked[2:], True)
        models = common.flatten_processor_list(common.add_dependencies(index, "en", wanted))
        entries = {f"en/{kind}/{model}.pt": index["en"][kind][model] for kind, model in models}
    except (ValueError, KeyError, TypeError) as error:
        raise SourceFailed(f"{_INDEX} does not list the English models ({error!r})") from None
    for path, entry in entries.items():
        if not (source / path).is_file():
            raise SourceFailed(f"{path} is missing")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / path, folder / path)
        if common.get_md5(folder / path) not in (entry.get("md5"), entry.get("alternate_md5")):
            raise SourceFailed(f"{path} does not have the checksum that {_INDEX} gives")
    index = index if whole_index else _trimmed_index(folder, index["en"])
    write_text(folder / _INDEX, json.dumps(index, indent=1, sort_keys=True) + "\n")
