"""SemEval's STS files: the data sets, the official ranking, and predictions in its format."""

import hashlib
import math
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from azmat.datasets.dataset import COLUMNS, Dataset, fetch_pinned, number_pairs
from azmat.errors import AzmatError
from azmat.files import write_text
from azmat.resources.pinning import read_pins
from azmat.tables.columns import parse_numbers
from azmat.tables.decoding import read_lines
from azmat.tables.delimited import domain_in_name, gold_partner, with_gold
from azmat.tables.records import Problems
from azmat.text import normalise, pair_problem

ASSETS = ("pins/semeval.tsv",)
GITHUB = "https://raw.githubusercontent.com"
_DATA = "alvations/stasis/1fc82d8a9bc988b7d2ddedc8fc61b71ec2e69c4d/STS-data"
_RANKING = (
    "rcln/SemEval/0524e9b9bfd6f85da2bc8f284d8c642b149753d0/english_testbed/data/2015/evaluate"
)
TEST_YEAR = 2015
RANKING = "ranking-2015.csv"

_FOLDER = re.compile(r"STS201[2-5]-.+")


def upstream_url(path: str) -> str:
    return f"{GITHUB}/{_RANKING}/ranking.csv" if path == RANKING else f"{GITHUB}/{_DATA}/{path}"


def fetch_semeval() -> Path:
    return fetch_pinned("semeval", read_pins(Path(__file__).parent / ASSETS[0]), upstream_url)


def read_semeval(folder: Path) -> pd.DataFrame:
    """The pairs table: a row for each line of each ``STS20xx-*/STS.input.DOMAIN.txt``."""
    problems = Problems()
    found = (one for one in folder.glob("*/STS.input.*.txt") if _FOLDER.fullmatch(one.parent.name))
    sets = [_read_set(path, int(path.parent.name[3:7]), problems) for path in sorted(found)]
    problems.check()
    if not sets:
        raise AzmatError(f"{folder}: holds no SemEval files (STS20xx-*/STS.input.DOMAIN.txt)")
    return number_pairs(sets)


DATASET = Dataset("SemEval 2015", fetch_semeval, read_semeval)


def _read_set(path: Path, year: int, problems: Problems) -> pd.DataFrame:
    partner = gold_partner(path)
    if partner is None:
        raise AzmatError(f"{path}: its ratings, {path.name.replace('input', 'gs', 1)}, are missing")
    rows = list(with_gold(read_lines(path), path, partner))
    gold = parse_numbers((row[2] for row in rows), (row[0] for row in rows), partner, "gold")
    split, domain = "test" if year == TEST_YEAR else "train", domain_in_name(path)
    table = []
    for (line, text, _), rating in zip(rows, gold, strict=True):
        a, b, *_ = (*map(normalise, text.split("\t")), "")
        problems.add(path, line, pair_problem(a, b))
        if split == "train" and math.isnan(rating):
            problems.add(partner, line, "a training pair has no rating")
        table.append((split, f"{path.parent.name}/{domain}", domain, line, a, b, rating))
    return pd.DataFrame(table, columns=COLUMNS).assign(year=year)


def read_ranking(path: Path) -> pd.DataFrame:
    """The official results, best first: run, one column per domain, mean (weighted) and rank."""
    rows = [[cell.strip() for cell in line.split("\t")] for line in read_lines(path) if line]
    try:
        scores = [*rows[0][1:-2], "mean"]
        ranking = pd.DataFrame(rows[1:], columns=["run", *scores, "rank"])
        ranking = ranking.astype({**dict.fromkeys(scores, float), "rank": int})
    except (IndexError, TypeError, ValueError) as error:
        raise AzmatError(f"{path}: not the official ranking ({error})") from None
    return ranking.sort_values("rank", kind="stable", ignore_index=True)


def write_predictions(folder: Path, domain: str, scores: Iterable[float]) -> Path:
    """Write ``STS.output.DOMAIN.txt``: one score for each input line."""
    # Percent-encoding keeps any two domains apart, and every file inside the folder.
    name = quote(domain, safe="")
    if len(name) > 120:
        name = f"{name[:100]}-{hashlib.sha256(domain.encode()).hexdigest()[:12]}"
    path = folder / f"STS.output.{name}.txt"
    write_text(path, "".join(f"{score:.6f}\n" for score in scores))
    return path
