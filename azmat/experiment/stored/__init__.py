"""Costly results that several jobs need: a module for each kind, with a class ``Stored``."""
