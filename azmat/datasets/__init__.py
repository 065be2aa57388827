"""Sets of rated pairs, one module each."""
