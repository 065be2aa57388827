"""Minimal pairs that a bag of words cannot tell apart. Model-written, and never trained on."""

import pandas as pd

# Agent, verb (base form, past, participle), a synonym's past, patient.
FRAMES = (
    ("the dog", ("chase", "chased", "chased"), "pursued", "the cat"),
    ("the doctor", ("help", "helped", "helped"), "assisted", "the lawyer"),
    ("the police", ("attack", "attacked", "attacked"), "assaulted", "the protesters"),
    ("the mayor", ("praise", "praised", "praised"), "commended", "the architect"),
    ("a large bank", ("buy", "bought", "bought"), "purchased", "a small insurer"),
    ("Brazil", ("defeat", "defeated", "defeated"), "beat", "Germany"),
    ("the old woman", ("see", "saw", "seen"), "noticed", "the young driver"),
    ("the senator", ("criticize", "criticized", "criticized"), "condemned", "the judge"),
    ("the boy", ("frighten", "frightened", "frightened"), "scared", "the horse"),
    ("Maria", ("phone", "phoned", "phoned"), "called", "David"),
    ("the truck", ("hit", "hit", "hit"), "struck", "the bus"),
    ("the editor", ("choose", "chose", "chosen"), "selected", "the author"),
)
PLURAL_PATIENTS = ("the protesters",)


def contrast_pairs() -> pd.DataFrame:
    """Columns frame, kind, a and b. A passive or paraphrase keeps the meaning; the rest do not."""
    rows = []
    for frame, (agent, (base, past, participle), synonym, patient) in enumerate(FRAMES):
        was = "were" if patient in PLURAL_PATIENTS else "was"
        original = f"{agent} {past} {patient}"
        variants = {
            "passive": f"{patient} {was} {participle} by {agent}",
            "paraphrase": f"{agent} {synonym} {patient}",
            "role swap": f"{patient} {past} {agent}",
            "negation": f"{agent} did not {base} {patient}",
        }
        rows += [(frame, kind, _written(original), _written(b)) for kind, b in variants.items()]
    return pd.DataFrame(rows, columns=["frame", "kind", "a", "b"])


def _written(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
