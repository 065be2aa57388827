"""The contextual system: the static one, and a sentence encoder's states."""

from azmat.systems.additive.system import additive_system
from azmat.vectors.encoder import Encoder

SYSTEM = additive_system(Encoder)
