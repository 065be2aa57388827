"""One module per part of the report: its sentences, tables and figures."""
