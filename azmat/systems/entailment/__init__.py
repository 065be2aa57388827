"""`contextual`, joined to a pretrained entailment model. docs/entailment.md describes it."""
