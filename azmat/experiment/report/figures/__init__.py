"""One module per figure, each drawn for a page and again for a phone."""
