"""An explanation as text, as JSON and as a page."""
