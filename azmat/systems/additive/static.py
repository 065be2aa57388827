"""The static system: trees, word vectors and WordNet."""

from azmat.systems.additive.system import additive_system

SYSTEM = additive_system(encoder=None)
