"""Users' tables, read and written."""
