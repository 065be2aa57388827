"""Word vectors and sentence encoders."""
