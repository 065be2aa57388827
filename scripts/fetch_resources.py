"""Put the default parser, vectors, WordNet and encoder in the user cache."""

from azmat.systems.resources import DEFAULTS, fetch

for role, name in DEFAULTS.items():
    fetch(role, name)
