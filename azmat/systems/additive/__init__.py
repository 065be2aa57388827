"""The static and contextual systems: the top score, less each named difference."""
