"""Trained models applied to a user's own sentences."""
