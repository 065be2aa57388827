"""A spaCy model's vector table as a store. Words that share a row there share it here."""

import json
import shutil
from pathlib import Path

import numpy as np

from azmat.resources.vector_import.store_writer import write_index


def export_spacy_table(model: Path, folder: Path) -> None:
    import srsly
    from spacy.strings import get_string_id
    from spacy.symbols import IDS

    vocabulary = model / "vocab"
    row_of_key = srsly.read_msgpack(vocabulary / "key2row")
    # Words that are also spaCy's symbols, such as "number" and "agent", are not in strings.json.
    strings = {*json.loads((vocabulary / "strings.json").read_bytes()), *IDS}
    entries = sorted(
        (row_of_key[key], word.encode())
        for word in strings
        if (key := get_string_id(word)) in row_of_key
    )
    shutil.copyfile(vocabulary / "vectors", folder / "matrix.npy")
    write_index(folder, [word for _, word in entries], np.array([row for row, _ in entries]))
