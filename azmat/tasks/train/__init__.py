"""Fit a model to a user's ratings."""
