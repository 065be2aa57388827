"""Small tables, and ways to save and read them."""

import math
import zipfile

import openpyxl

from azmat.tables.columns import Columns
from azmat.tables.reader import open_pairs


def save(folder, content, name="pairs.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def rewrite_workbook(path, replacements):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            for old, new in replacements.items():
                content = content.replace(old, new)
            archive.writestr(name, content)
    return path


def read_rows(path, need_gold=False, **options):
    with open_pairs(path, Columns(**options), need_gold) as source:
        return list(source)


def triples(path, **options):
    """Each pair and its rating, None if it has none. No row may have a problem."""
    rows = read_rows(path, **options)
    assert [row.problem for row in rows if row.problem] == []
    return [(row.a, row.b, None if math.isnan(row.gold) else row.gold) for row in rows]
