"""Run the examples in the README and the docs, as the pages have them, on made-up files."""

import io
import re
import shlex
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

from azmat.cli.main import build_parser, main
from azmat.datasets.sample import SAMPLE
from azmat.resources.word_vectors import fetch_vectors
from azmat.settings import Params
from azmat.systems.system import Resources
from azmat.trees.parsers import Backend
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a built workspace, Java or a download, and have tests of their own. Their flags are
# checked here.
NOT_RUN = re.compile(r"^(compare|share|repair) |corenlp|stanza|owner/name|--composer")
NUMBER = re.compile(r"[-+−]?\d+(?:\.\d+)?")
SENTENCES = ["A dog runs.", "Plants make sugar.", "The dog is running.", "Prices fell."]


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"))


@cache
def rated():
    folder = SAMPLE / "STS2014-gold"
    lines = (folder / "STS.input.images.txt").read_text().splitlines()[:24]
    ratings = pd.read_csv(folder / "STS.gs.images.txt", header=None)[0][:24]
    pairs = pd.DataFrame([line.split("\t") for line in lines], columns=["sentence1", "sentence2"])
    return pairs.assign(rating=ratings, mine=ratings.round(), participant=pairs.index % 6)


def made_up(name, words):
    """The table that a file of this name would hold, with any columns that the command names."""
    texts = pd.DataFrame({"text": SENTENCES})
    if name in ("rated", "ratings"):
        table = rated()
        if "--scale" in words:
            table = table.assign(rating=1 + table["rating"] * 6 / 5)
        if "ann" in words:
            table = table.assign(ann=table["rating"], bob=table["mine"]).drop(columns="rating")
        return table
    if name == "pairs":
        return rated()[["sentence1", "sentence2"]][:3]
    if name == "answers" and "key1" in words:
        return pd.DataFrame({"answer": SENTENCES, "key1": SENTENCES[1], "key2": SENTENCES[0]})
    if name == "items" and "--group" in words:
        return texts.assign(questionnaire=["first", "first", "second", "second"])
    if name == "key":
        return pd.DataFrame({"item": [1, 2], "reference": SENTENCES[:2]})
    if name == "answers" and "--key" in words:
        return pd.DataFrame({"item": [1, 2, 1, 2], "answer": SENTENCES})
    if name in ("answers", "corpus", "item_bank", "items", "recalls", "responses", "stimuli"):
        return texts
    if name == "story":
        return texts[:2]
    pytest.fail(f"an example reads {name!r}; make up such a file in {__file__}")


def make_inputs(words):
    """Each file that an example names, unless it writes that file."""
    for before, word in zip(["", *words], words, strict=False):
        path = Path(word)
        if before in ("-o", "--output") or " " in word:
            continue
        if path.suffixes[-2:] == [".vec", ".gz"]:
            pd.DataFrame([["the", 1, 0]]).to_csv(path, sep=" ", header=False, index=False)
        elif path.suffix == ".txt":
            path.write_text("\n".join(made_up(path.stem, words)["text"]) + "\n")
        elif path.suffix in (".csv", ".xlsx"):
            table = made_up(path.stem, words)
            (table.to_csv if path.suffix == ".csv" else table.to_excel)(path, index=False)


def run_command(line, monkeypatch, capsys):
    """What a line of the shell prints, if it calls `azmat`."""
    words = shlex.split(line, comments=True)
    if "azmat" not in words:
        return None
    if words[0] == "echo":
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(words[1].encode())))
    words = words[words.index("azmat") + 1 :]
    arguments = build_parser().parse_args(words)
    if NOT_RUN.search(" ".join(words)):
        return None
    make_inputs(words)
    capsys.readouterr()
    assert main(words) == 0, line
    printed = capsys.readouterr()
    if output := getattr(arguments, "output", None):
        assert Path(output).stat().st_size, line
    else:
        assert printed.out, line
    return printed.out + printed.err


def assert_shown(shown, printed):
    """Each line that a page shows was printed. Its numbers may differ a little between machines."""

    def split(line):
        numbers = [float(number.replace("−", "-")) for number in NUMBER.findall(line)]
        return NUMBER.sub("0", line).split(), numbers

    lines = list(map(split, printed.splitlines()))
    for line in shown.splitlines():
        if line.strip() and "…" not in line:
            words, numbers = split(line)
            assert (words, pytest.approx(numbers, abs=0.06)) in lines, f"{line}\n\n{printed}"


def run_python(code, names):
    if "import torch" in code and not find_spec("torch"):
        return
    make_inputs(re.findall(r"""read_\w+\(["'](\S+?)["']""", code))
    exec(code, names)


@pytest.fixture(scope="module", autouse=True)
def open_once():
    """Opening a network takes longer than any of these examples, so they all share each one."""
    opened = cache(lambda kind, folder: kind(folder, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Resources, "open", lambda self, role, kind: opened(kind, self.folders[role]))
        yield
    opened.cache_clear()


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    Path("workflow").symlink_to(ROOT / "workflow")
    Path("data/raw/vectors").mkdir(parents=True)
    Path("data/raw/vectors/en_core_web_lg").symlink_to(fetch_vectors("en_core_web_lg"))
    # What the pages' prose supplies.
    table = made_up("items", ["--group"])
    names = {"sentences": SENTENCES, "items": table, "bank": table}
    names |= {"BACKENDS": {}, "Backend": Backend}

    for language, text in blocks(page):
        text = text.replace("\\\n", " ")
        if language == "python":
            run_python(text, names)
        elif language == "sh":
            for line in text.splitlines():
                run_command(line, monkeypatch, capsys)
        elif language == "console":
            for step in re.split(r"(?m)^\$ ", text)[1:]:
                line, _, shown = step.partition("\n")
                if (printed := run_command(line, monkeypatch, capsys)) is not None:
                    assert_shown(shown, printed)
        elif language == "yaml" and "module:" not in text:  # which is catalog.yaml's
            Params.model_validate(YAML(typ="safe").load(text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", file.read_text().lower())
            anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
            assert anchor in anchors, f"{target}#{anchor}"
