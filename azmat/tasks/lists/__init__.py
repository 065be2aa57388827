"""Whole lists: every sentence with every other, and the best matches."""
