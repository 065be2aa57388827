"""What the regressors see of a sentence pair."""
