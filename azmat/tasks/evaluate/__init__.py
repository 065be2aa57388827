"""Compare scores with people's ratings."""
