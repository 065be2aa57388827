"""Word and phrase alignment, on which the static and contextual systems rest."""
