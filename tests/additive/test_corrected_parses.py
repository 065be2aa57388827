"""A user's corrected parse reaches the features, though its text is not in the tidy spelling."""

from dataclasses import replace

import pytest

from azmat.experiment.stages import layout, systems
from azmat.experiment.stages.layout import Job
from azmat.systems.additive.extractor import Extractor
from azmat.trees.own_parses import OwnParses
from azmat.trees.table import write_sentences
from tests.trees.helpers import conllu

CORRECTED = {
    "Tom & Ann sing": "Tom/NNP/4/iobj &/CC/3/cc Ann/NNP/1/conj sing/VBP/0/root",
    "Dogs forget passwrods": "Dogs/NNS/2/iobj forget/VBP/0/root passwrods/NNS/2/obj",
}
PLAIN = "Cats & dogs forget passwords"


@pytest.mark.parametrize("text", CORRECTED)
def test_a_corrected_sentence_is_not_parsed_again(text, parser, folders, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (own := tmp_path / "own.conllu").write_text(conllu(CORRECTED[text]))
    stored = list(OwnParses([own]).parse(parser, [text, PLAIN]))
    write_sentences(layout.set_folder("mine") / "trees/0.parquet", stored)
    monkeypatch.setattr(Job, "stored", lambda *_: parser)
    job = Job({}, declared={"resources": ["parser"]}, editions={"parser": "test"})
    resources = systems.resources_of(job, "mine")
    extractor = Extractor(replace(resources, folders=folders), None)

    [(ours, theirs)] = extractor.corrected([extractor.prepare([text, PLAIN])])
    assert ours.sentence == stored[0]
    assert theirs.sentence.text == "Cats and dogs forget passwords"
