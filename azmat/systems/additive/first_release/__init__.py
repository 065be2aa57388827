"""Feature version 1, kept so that the models trained on it score as they always did."""
