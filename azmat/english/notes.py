"""What a user should know about how a sentence was read."""

from collections.abc import Mapping

from azmat.english.language import is_foreign
from azmat.english.normalisation import has_markup, normalise_english
from azmat.english.variants import variants


def text_notes(text: str, corrections: Mapping[str, str], name: str) -> list[str]:
    """Notes on a text as it was given. ``name`` is what to call it: "the first sentence"."""
    spelled_well = variants(normalise_english(text)) if corrections else []
    typos = {old: new for old, new in corrections.items() if old not in spelled_well}
    notes = [f"read {typo!r} as {word!r} in {name}" for typo, word in typos.items()]
    if has_markup(text):
        notes.append(f"removed markup from {name}")
        text = normalise_english(text)
    if is_foreign(text):
        notes.append(f"{name} does not look like English, so the score means little")
    return notes
