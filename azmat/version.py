"""The release number, apart from the package so that few stages depend on it."""

__version__ = "0.3.0"
