"""The files of a whole report, for ordinary results and for awkward ones."""

import base64
import csv
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, spearmanr

from azmat.experiment.report.evidence import PUBLISHED
from azmat.experiment.report.folder import write_report
from azmat.files import sha256
from tests.report.pages import Page, width_on_a_phone
from tests.report.synthetic import make_benchmark, make_pairs, make_results, phrase_study

SYSTEMS = "token-cosine SUGA UGA SUA SGA SUG leaf comp cross static contextual encoder-cosine"
DOMAIN = "=1+1 ../$5 & 100%_<b>$ \x1b[2J" + "long" * 30
SENTENCE = '=HYPERLINK("x") <script>alert(1)</script> \\input{a} #1 ^~\n[b]'


def ordinary():
    return make_results(benchmarks={"roles": make_benchmark()})


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "report"
    write_report(ordinary(), folder)
    return folder


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Own data: one training domain, constant ratings, odd text, a plug-in, no experiments."""
    pairs = make_pairs(train=["mine"], test=[DOMAIN, "flat"], size=12)
    pairs.loc[pairs["domain"] == "flat", "gold"] = 3.0
    pairs.loc[pairs["split"] == "test", "a"] = SENTENCE
    results = make_results(
        pairs,
        settings={"data.own_test": ["mine"]},
        phrases=phrase_study({"U": (0.0, np.nan), "dilation": (0.1, 0.1)}, pairs),
        loss=pd.DataFrame({"epoch": [1], "train": [2.0], "held_out": [np.nan]}),
        saturation={},
        grouping={},
        regressor={},
    )
    folder = tmp_path_factory.mktemp("awkward") / "report"
    write_report(results, folder)
    return folder


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def read_page(folder, name="*.html"):
    return Page("".join(path.read_text(encoding="utf-8") for path in folder.glob(name)))


def test_the_prediction_files_give_the_reported_scores(report):
    found, pairs = json.loads((report / "metrics.json").read_bytes())["test"], make_pairs()
    assert {it.name for it in (report / "predictions").iterdir()} == set(SYSTEMS.split())
    for system in SYSTEMS.split():
        by_domain = []
        for domain in PUBLISHED.DOMAINS:
            scores = np.loadtxt(report / "predictions" / system / f"STS.output.{domain}.txt")
            gold = pairs["gold"][pairs["domain"] == domain].to_numpy()
            assert len(scores) == len(gold) == 60  # the unrated line too
            by_domain.append(pearsonr(gold[:-1], scores[:-1]).statistic)
            assert found[system]["domains"][domain]["r"] == pytest.approx(by_domain[-1], abs=1e-5)
        interval = found[system]["intervals"]["weighted_mean"]
        assert found[system]["weighted_mean"] == pytest.approx(np.mean(by_domain), abs=1e-5)
        assert interval["low"] < found[system]["weighted_mean"] < interval["high"]


def test_a_benchmarks_predictions_give_its_reported_scores(report):
    rows = pd.read_csv(report / "benchmarks/roles/predictions.csv")
    found = json.loads((report / "metrics.json").read_bytes())["benchmarks"]["roles"]
    assert list(rows)[:4] == ["sentence1", "sentence2", "rating", "part"]
    assert set(list(rows)[4:16]) == set(SYSTEMS.split())
    assert rows["sentence1"][[0, 118]].tolist() == ["test 0 a 0", "'=1+1"]
    assert rows["rating"].to_numpy() == pytest.approx(make_benchmark().pairs["gold"], abs=1e-6)
    assert found["pairs"] == {"all": 120, "plain": 60, "hard": 59}
    for part, its in (("all", rows), ("hard", rows[rows["part"] == "hard"])):
        rho = {name: spearmanr(its["rating"], its[name]).statistic for name in list(rows)[4:]}
        assert found["test"]["static"][part]["r"] == pytest.approx(rho["static"], abs=1e-5)
        tested = found["phrases"][part]["test"]
        gain = rho["role-binding/phrases"] - rho["role-binding/leaves"]
        assert tested["phrases"]["role-binding"]["difference"] == pytest.approx(gain, abs=1e-5)
        lead = rho["G/phrases"] - rho["role-binding/phrases"]
        assert tested["composers"]["G - role-binding"]["difference"] == pytest.approx(
            lead, abs=1e-5
        )
    assert [it["row"] for it in read_csv(report / "benchmarks/roles/repeated.csv")] == ["120"]


def test_each_figure_is_also_a_pdf_without_type_3_fonts(report):
    for svg in (report / "figures").glob("*.svg"):
        pdf = svg.with_suffix(".pdf").read_bytes()
        assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf


def test_page_tables_plots_and_summary_agree(report):
    found = json.loads((report / "metrics.json").read_bytes())
    suga = found["test"]["SUGA"]["weighted_mean"]
    row = read_csv(report / "tables" / "table_1.csv")[0]
    assert (float(row["Test ours"]), row["Test paper"]) == (pytest.approx(suga), "0.4512")
    known = found["development"]["known"]["SUGA"]["intervals"]["weighted_mean"]
    assert float(row["Known domain ours low"]) == pytest.approx(known["low"])
    assert read_csv(report / "tables" / "table_2.csv")[3]["Leaf paper"] == "0.6276"  # images
    plotted = {it["system"]: float(it["r"]) for it in read_csv(report / "plots/test_scores.csv")}
    assert plotted["SUGA"] == pytest.approx(suga)
    low, high = read_csv(report / "plots" / "c_curve.csv")
    assert [float(it["log10_C"]) for it in (low, high)] == [-2, 0]
    assert float(high["train"]) > float(low["train"]) > float(high["held_out"])
    assert json.loads((report / "summary.json").read_bytes())["test_SUGA"] == round(suga, 4)
    assert f"{suga:.4f}"[1:] in read_page(report).text


def test_the_page_needs_nothing_from_outside_and_its_links_work(report):
    page = read_page(report)
    assert all(it.startswith("data:image/svg+xml") for it in page.values("src", "srcset"))
    assert len(page.values("src")) == len(list((report / "figures").glob("*.svg"))) == 19
    assert all(len(it["alt"]) > 40 for tag, it in page.elements if tag == "img")
    pages = {path.name: read_page(report, path.name) for path in report.glob("*.html")}
    for name, page in pages.items():
        assert set(pages) < set(page.values("href"))
        for link in set(page.values("href")) - {"data:,"}:
            file, _, anchor = link.partition("#")
            assert (
                anchor in pages[file or name].values("id") if anchor else (report / file).is_file()
            )


def test_no_sentences_run_together(report):
    assert not re.findall(r"[a-z)\]]\.[A-Z][a-z]+ ", read_page(report).text)


def test_the_first_page_names_the_papers_tables_and_one_run_is_first(report):
    assert "Table 1 and Table 2" in read_page(report, "index.html").text
    assert (report / "figures/systems.svg").read_text("utf-8").count("1st<") == 1


def test_a_rerun_gives_the_same_bytes_whatever_the_users_style(report, tmp_path):
    (tmp_path / "again").mkdir()
    (tmp_path / "again" / "leftover.txt").touch()
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "black"}):
        write_report(ordinary(), tmp_path / "again")
    assert sha256(tmp_path / "again") == sha256(report)


def test_users_text_stays_text(awkward):
    page = read_page(awkward)
    assert "script" not in page.tags
    assert "<script>alert(1)</script>" in page.text.replace(" ", "")  # marks cut it up
    assert "\x1b" not in page.text
    for picture in page.values("src", "srcset"):
        ElementTree.fromstring(base64.b64decode(picture.partition(",")[2]))
    assert ">=1+1 ../$5 &amp; 100%_&lt;b&gt;$" in (awkward / "figures/domains.svg").read_text(
        "utf-8"
    )
    cells = [it for row in read_csv(awkward / "tables/worst_errors.csv") for it in row.values()]
    assert "'" + SENTENCE.replace("\n", "\\n") in cells
    assert not [it for it in cells if it.startswith("=")]
    latex = (awkward / "tables" / "worst_errors.tex").read_text("utf-8")
    assert r"\textbackslash{}input\{a\} \#1" in latex
    assert len(list((awkward / "predictions" / "static").iterdir())) == 2


def test_awkward_results_are_told_as_they_are(awkward):
    text = read_page(awkward).text
    assert "Undefined: in flat, every rating is 3." in text
    assert "ratings do not vary: flat" in text
    assert "as there is one training domain" in text
    assert text.count("Not run.") == 4
    assert not re.search(r"\bnan\b", text, re.IGNORECASE)
    assert "dilation" in (awkward / "figures" / "phrase_effects.svg").read_text("utf-8")
    assert (awkward / "plots" / "c_curve.csv").read_text() == "C,log10_C,train,held_out\n"


def test_a_test_set_without_ratings_still_gets_predictions(tmp_path):
    pairs = make_pairs(test=["new"], size=12)
    pairs.loc[pairs["split"] == "test", "gold"] = np.nan
    off = {"saturation": {}, "grouping": {}, "regressor": {}}
    write_report(make_results(pairs, settings={"data.own_test": ["new"]}, **off), tmp_path / "r")
    assert "It has no test figure" in read_page(tmp_path / "r").text
    assert len(np.loadtxt(tmp_path / "r/predictions/static/STS.output.new.txt")) == 12


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles(report, awkward, tmp_path):
    tables = [*(report / "tables").glob("*.tex"), *(awkward / "tables").glob("*.tex")]
    body = "".join(it.read_text("utf-8") + "\\clearpage\n" for it in tables)
    assert all(f"\\label{{tab:{it.stem}}}" in it.read_text("utf-8") for it in tables)
    packages = body.partition("\n")[0].removeprefix("% Needs ")
    start = rf"\documentclass{{article}}{packages}\begin{{document}} ‚a‘ „b“ «þ»"
    (tmp_path / "all.tex").write_text(f"{start}\n{body}\\end{{document}}", "utf-8")
    command = ["pdflatex", "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, (tmp_path / "all.log").read_text(errors="replace")[-1500:]


def test_nothing_widens_the_page_on_a_phone(awkward, tmp_path):
    pages = "".join(path.read_text("utf-8") for path in awkward.glob("*.html"))
    (tmp_path / "all.html").write_text(pages.replace("<details>", "<details open>"), "utf-8")
    assert width_on_a_phone(tmp_path / "all.html", tmp_path) == 390
