"""The Stanford parser: its PCFG gives the phrase tree, whose dependencies give the GCG tree."""

import json
import os
import shutil
import subprocess
import tempfile
import weakref
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from azmat.errors import AzmatError
from azmat.resources import pinning, sources
from azmat.resources.pinning import copy_pinned, read_pins, unzipped
from azmat.trees.parsers.parts import Part, Word, join_parts, sentence_of
from azmat.trees.sentence import Sentence
from azmat.trees.treebanks import UPOS, read_bracketed

# The PCFG's time is cubic in a sentence's tokens, and its memory quadratic.
MAX_TOKENS = 80
INSTALL_JAVA = (
    "CoreNLP needs Java 8 or later, as `java` on PATH. Install it with `apt-get install "
    "default-jre-headless`, `brew install --cask temurin` or `conda install -c conda-forge openjdk`"
)
_JAVA_OPTIONS = (
    *("-Xmx1g", "-XX:+UseSerialGC"),
    "-XX:-UsePerfData",  # A kill would leave its file behind.
    *("-Duser.language=en", "-Dfile.encoding=UTF-8"),
)
_PIPELINE = (
    "edu.stanford.nlp.pipeline.StanfordCoreNLP",
    *("-annotators", "tokenize,pos,lemma,parse"),
    *("-parse.model", "edu/stanford/nlp/models/lexparser/englishPCFG.ser.gz"),
    *("-parse.maxlen", str(MAX_TOKENS)),
    *("-outputFormat", "json", "-output.prettyPrint", "false"),
)
_RAW = ("-tokenize.options", "untokenizable=allKeep")
_TOKENIZED = ("-tokenize.whitespace", "true", "-ssplit.eolonly", "true")

Annotated = dict[str, Any]  # a sentence of CoreNLP's JSON
# Where a sentence that cannot be parsed whole is best cut.
_PAUSES = frozenset([".", "!", "?", ";", ":", ",", "--", "—"])

ASSETS = ("../../resources/pins/corenlp-4.5.10.tsv",)

VERSION = "4.5.10"
NAME = f"stanford-corenlp-{VERSION}"
MODELS = f"{NAME}-models.jar"
ARTIFACT = f"edu.stanford.nlp:stanford-corenlp:{VERSION}"
DOWNLOAD = f"https://nlp.stanford.edu/software/{NAME}.zip"


def find_java() -> str:
    java = shutil.which("java")
    # macOS has a stub of that name even without Java.
    if not java or subprocess.run([java, "-version"], capture_output=True, check=False).returncode:
        raise AzmatError(f"Java is not installed. {INSTALL_JAVA}.")
    return str(Path(java).absolute())


class Shell:
    """CoreNLP as a child process: a line of text in, a JSON document out.

    It ends when its input does, so it outlives no parent, however that one was killed.
    """

    def __init__(self, folder: Path, tokenized: bool) -> None:
        command = [find_java(), *_JAVA_OPTIONS, "-cp", checked_jar(folder), *_PIPELINE]
        command += _TOKENIZED if tokenized else _RAW
        held = ExitStack()
        self.close = weakref.finalize(self, held.close)
        log, pipe = held.enter_context(tempfile.TemporaryFile()), subprocess.PIPE  # noqa: SIM115
        java = subprocess.Popen(command, bufsize=0, cwd=folder, stdin=pipe, stdout=pipe, stderr=log)
        self._java = held.enter_context(java)
        held.callback(self._java.kill)
        if self.annotate("Start.") is None:
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()
            said = " ".join([line for line in lines if not line[:1].isspace()][-2:])
            self.close()
            advice = f"{INSTALL_JAVA}. If Java works, this folder is incomplete or damaged."
            raise AzmatError(f"{folder}: CoreNLP did not start ({said or 'no message'}). {advice}")

    def annotate(self, line: str) -> list[Annotated] | None:
        """The line's sentences, or None if Java has ended."""
        assert self._java.stdin and self._java.stdout
        # The space keeps the line "q" from ending the shell.
        unsent = f"{line} \n".encode(errors="replace")
        try:
            while unsent:
                unsent = unsent[self._java.stdin.write(unsent) :]
        except OSError:
            return None
        answer = b""
        while more := self._java.stdout.read(1 << 20):
            answer += more
            # Nothing marks a document's end, and the JVM may have printed warnings before it.
            if answer.rstrip().endswith(b"]}"):
                with suppress(ValueError):
                    document = answer[answer.index(b'{"') :].decode()
                    return json.loads(document, strict=False)["sentences"]
        return None


def fetch(name: str | None = None) -> Path:
    if name not in (None, NAME):
        raise AzmatError(f"this release of AZMAT knows no parser called {name!r}")
    find_java()  # Before a long download.
    return fetch_corenlp()


class CoreNlpParser:
    """Java starts with the first text. Given tokens need a process of their own."""

    def __init__(self, folder: Path) -> None:
        find_java()
        self._folder = folder.resolve()
        self._shells: dict[tuple[int, bool], Shell] = {}

    def parse(self, texts: Iterable[str], tokenized: bool = False) -> Iterator[Sentence]:
        for text in filter(str.strip, texts):
            parts: list[Part] = []
            trouble = ""
            for found in self._sentences(text.split(), tokenized):
                if isinstance(found, Part):
                    parts.append(found)
                    continue
                parts += self._in_pieces(found, tokenized)
                why = f"has over {MAX_TOKENS} tokens" if len(found) > MAX_TOKENS else "failed"
                trouble = f"a sentence {why} in CoreNLP, and was parsed in pieces"
            yield sentence_of(text, *join_parts(parts), trouble)

    def _sentences(self, words: list[str], tokenized: bool) -> list[Part | list[str]]:
        """Each sentence's parse, or else its tokens."""
        sentences = self._annotate(" ".join(words), tokenized)
        tokens = [list(filter(None, spellings(sentence))) for sentence in sentences]
        if not (tokens and all(tokens)) or (tokenized and tokens != [words]):
            return [words]
        both = zip(sentences, tokens, strict=True)
        return [read_part(sentence) if is_parsed(sentence) else own for sentence, own in both]

    def _in_pieces(self, tokens: list[str], tokenized: bool) -> Iterator[Part]:
        """Halve a sentence until its pieces parse. A last single token stays unanalysed."""
        if len(tokens) == 1:
            yield Part([Word(tokens[0], tokens[0], "X", "XX", -1, "root")], {})
            return
        n = len(tokens)
        middle = range(max(1, n // 4), n - n // 4)
        cut = min(middle, key=lambda at: (tokens[at - 1] not in _PAUSES, abs(2 * at - n)))
        for half in (tokens[:cut], tokens[cut:]):
            found = self._sentences(half, tokenized) if len(half) <= MAX_TOKENS else [half]
            parts = [part for part in found if isinstance(part, Part)]
            yield from parts if len(parts) == len(found) else self._in_pieces(half, tokenized)

    def _annotate(self, line: str, tokenized: bool) -> list[Annotated]:
        """No sentences if the line ends Java twice; once may have been another's doing."""
        key = os.getpid(), tokenized  # A forked worker must not share its parent's pipes.
        for _ in range(2):
            # Put back only once it has answered, so that an interrupt leaves no answer unread.
            shell = self._shells.pop(key, None) or Shell(self._folder, tokenized)
            if (sentences := shell.annotate(line)) is not None:
                self._shells[key] = shell
                return sentences
            shell.close()
        return []


load = CoreNlpParser


def is_parsed(sentence: Annotated) -> bool:
    """Where it fails, or the sentence is too long, CoreNLP gives a flat tree with no ROOT."""
    arcs = sentence.get("basicDependencies", ())
    return sentence.get("parse", "").startswith("(ROOT") and len(arcs) == len(sentence["tokens"])


def spellings(sentence: Annotated) -> list[str]:
    """The tokens as the text has them. Of a final "U.S. .", the second is not there, and is ""."""
    texts = [token["originalText"] for token in sentence["tokens"]]
    for at, token in enumerate(sentence["tokens"][:-1]):
        if token["word"] == f"{texts[at]}." and texts[at + 1] == ".":
            texts[at : at + 2] = token["word"], ""
    return texts


def read_part(sentence: Annotated) -> Part:
    """In the tags and labels that UD's English treebanks use."""
    texts = spellings(sentence)
    place = list(accumulate(map(bool, texts), initial=0))
    arcs = {arc["dependent"] - 1: arc for arc in sentence["basicDependencies"]}
    words = []
    for at, (text, token) in enumerate(zip(texts, sentence["tokens"], strict=True)):
        if text:
            above, label = arcs[at]["governor"] - 1, arcs[at]["dep"].lower()
            head = place[above] if above >= 0 and texts[above] else -1
            lemma, tag = token["lemma"].replace("\xa0", " ") or text, token["pos"]
            words.append(Word(text, lemma, _universal_tag(lemma, tag, label), tag, head, label))
    [tree] = read_bracketed([sentence["parse"]], "CoreNLP's output")
    found = tree.constituents().spans.items()
    spans = {(place[a], place[b]): label for (a, b), label in found if place[b] - place[a] > 1}
    return Part(_mark_agents(words), spans)


def _universal_tag(lemma: str, tag: str, label: str) -> str:
    if label in ("aux", "aux:pass", "cop") and tag.startswith("VB"):
        return "AUX"
    if tag == "IN" and label == "mark":
        return "SCONJ"
    if tag == "TO" and label == "case":
        return "ADP"
    if tag == "RB" and lemma.lower() == "not":
        return "PART"
    if tag in ("DT", "WDT") and label.startswith(("nsubj", "obj", "obl", "nmod")):
        return "PRON"
    return UPOS.get(tag, "X")


def _mark_agents(words: list[Word]) -> list[Word]:
    """CoreNLP has obl:agent only among its enhanced dependencies."""
    passives = {word.head for word in words if word.label == "aux:pass"}
    after_by = {word.head for word in words if (word.label, word.text.lower()) == ("case", "by")}
    agents = {i for i in after_by - {-1} if words[i].label == "obl" and words[i].head in passives}
    return [w._replace(label="obl:agent") if at in agents else w for at, w in enumerate(words)]


def fetch_corenlp() -> Path:
    pins, mirror = read_pins(f"pins/corenlp-{VERSION}.tsv"), sources.mirror_folder() / "corenlp"
    copy = _copy_from_jars if (mirror / MODELS).is_file() else partial(copy_pinned, pins=pins)
    places = [
        sources.mirrored(mirror / f"{NAME}.zip", _unpack, mirror, copy),
        ("Maven", _from_maven),
        sources.archive_at(DOWNLOAD, _unpack),
    ]
    what = f"CoreNLP {VERSION} (500 MB, of which 26 are kept)"
    by_hand = f"save {DOWNLOAD} in {mirror}, or put mvn on PATH"
    return sources.fetch_first(NAME, pinning.edition(pins), places, what, by_hand)


def checked_jar(folder: Path) -> str:
    """The jar's name. It is run, so a folder that came with a model may not bring another."""
    jar = read_pins(f"pins/corenlp-{VERSION}.tsv")[0]
    try:
        pinning.check_pins(folder, [jar])
    except pinning.SourceFailed as failure:
        raise AzmatError(f"{folder}: {failure}") from None
    return jar.path


def _from_maven(folder: Path) -> None:
    with sources.scratch_for("mvn", ARTIFACT, folder) as scratch:
        for artifact in (ARTIFACT, f"{ARTIFACT}:jar:models"):
            options = f"-Dartifact={artifact}", f"-DoutputDirectory={scratch}"
            sources.run_in(scratch, "mvn", "--batch-mode", "--quiet", "dependency:copy", *options)
        _copy_from_jars(scratch, folder)


def _unpack(archive: Path, folder: Path) -> None:
    with unzipped(archive) as root:
        _copy_from_jars(root / NAME, folder)


def _copy_from_jars(source: Path | zipfile.Path, folder: Path) -> None:
    jar, *models = read_pins(f"pins/corenlp-{VERSION}.tsv")
    copy_pinned(source, folder, [jar])
    with unzipped(source / MODELS) as root:
        copy_pinned(root, folder, models)
