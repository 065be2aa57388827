"""Keep a spreadsheet from running text in a CSV or TSV file as a formula."""

from azmat.tables.numbers import is_number


def _looks_like_formula(text: str) -> bool:
    text = text.strip()
    return len(text) > 1 and text[0] in "=+-@" and not is_number(text)


def protect(text: str) -> str:
    """Put the spreadsheets' mark for text, an apostrophe, before =1+1 but not before -0.5."""
    return f"'{text}" if _looks_like_formula(text) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and _looks_like_formula(text[1:]) else text
