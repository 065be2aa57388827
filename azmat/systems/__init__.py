"""The systems that score pairs, and the file in which a trained one is saved."""
