"""Each figure is drawn for a page, and again for a phone."""
