"""In a lab-mate's clone, a change reruns exactly what depends on it."""

import os
import random
import shutil

import pandas as pd

from azmat.catalog import SYSTEMS
from tests.pipeline.driver import REFIT, plugin_stages, predicting, rules, stages_run, system_stages


def test_a_fresh_clone_has_nothing_to_do_whatever_its_file_times(origin, clone):
    times = random.Random(0)
    for folder in ("azmat", "workflow", "data"):
        for path in sorted((clone / folder).rglob("*")):
            moment = times.uniform(1e9, 2.1e9)
            os.utime(path, (moment, moment))
    assert "Running stage" not in clone.run("dvc", "repro")
    clone.assert_up_to_date()
    assert clone.predictions() == origin.predictions()

    assert clone.scheduled("-R", "fit_static") == rules(
        {"fit@static", *predicting("static"), "write_report"}
    )
    params = (clone / "params.yaml").read_bytes()
    clone.set({"entailment.penalties": [0.5]})
    assert clone.scheduled() == rules({"fit@entailment", *predicting("entailment"), "write_report"})
    (clone / "params.yaml").write_bytes(params)
    clone.append("azmat/cli/responses.py")
    assert clone.build("snakemake") == set()
    template = next((clone / "azmat/experiment/report").rglob("*.css"))
    template.write_text(template.read_text() + "\n.edited { color: red }\n")
    assert clone.build("snakemake") == {"write_report"}
    assert ".edited" in (clone / "data/report/index.html").read_text()
    clone.append("azmat/experiment/stages/write_report.py")
    assert clone.build("dvc") == {"write_report"}
    clone.assert_up_to_date()


def test_a_parameter_reruns_its_stages_and_going_back_restores_them(origin, clone):
    clone.set({"svr.C": 0.001})
    assert clone.build("snakemake") == REFIT
    clone.assert_up_to_date()
    changed = clone.predictions()
    assert changed != origin.predictions()
    assert "svr.C" in clone.run("dvc", "params", "diff")
    assert "test.SUGA.weighted_mean" in clone.run("dvc", "metrics", "diff")
    clone.commit()

    # This clone never computed C = 1: the result is the lab-mate's, from a plain `dvc pull`.
    clone.set({"svr.C": 1.0})
    assert clone.build("dvc") == set()
    assert clone.predictions() == origin.predictions()

    clone.run("git", "checkout", "--force", "HEAD")
    assert clone.build("snakemake") == set()
    assert clone.predictions() == changed
    clone.run("git", "checkout", "--force", "HEAD~")
    assert clone.build("dvc") == set()
    assert clone.predictions() == origin.predictions()


def test_an_edit_of_one_system_reruns_that_system_alone(origin, clone):
    own = system_stages("encoder-cosine")
    module = clone / "azmat/systems/encoder_cosine.py"
    module.write_text(module.read_text().replace("a @ b", "(a @ b) ** 3"))
    assert clone.build("snakemake") == own | {"write_report"}
    ours, theirs = clone.predictions(), origin.predictions()
    assert {it.partition("/")[0] for it in theirs if ours[it] != theirs[it]} == {"encoder-cosine"}

    clone.append("azmat/systems/additive/static.py")
    assert clone.build("dvc") == system_stages("static") | {"write_report"}


def test_adding_or_renaming_a_test_set_trains_nothing(clone):
    def stages(name):
        own = {f"{stage}_own@{name}" for stage in ("parse", "encode", "pool")}
        own |= {
            f"{stage}_own@{system}-{name}"
            for stage in ("features", "predict")
            for system in SYSTEMS
        }
        return own | {"study_phrases_own", "write_report"}

    pairs = pd.read_parquet(clone / "data/sets/semeval/pairs.parquet").dropna()
    for name, rows in (("exam", pairs[:20]), ("quiz", pairs[20:35])):
        rows[["a", "b", "gold"]].to_csv(clone / f"{name}.csv", index=False)
    clone.set(
        {"files": {"exam": "exam.csv", "quiz": "quiz.csv"}, "data.own_test": ["exam", "quiz"]}
    )
    assert clone.build("dvc") == stages("exam") | stages("quiz")
    before = clone.predictions()

    clone.set(
        {"files": {"exam": "exam.csv", "final": "quiz.csv"}, "data.own_test": ["exam", "final"]}
    )
    assert clone.build("snakemake") == stages("final")
    assert clone.predictions() == {it.replace("quiz", "final"): v for it, v in before.items()}
    assert len(before["static/STS.output.quiz.txt"].split()) == 15
    assert not (clone / "data/sets/own-quiz").exists()


def test_a_plug_in_reruns_only_its_features_and_what_follows(clone):
    own = plugin_stages("mine")
    shutil.copy(clone / "workflow/composers/dilation.py", clone / "mine.py")
    clone.set({"composers": {"mine": "mine.py"}})
    assert clone.build("snakemake") == own
    assert "mine/phrases" in set(
        pd.read_parquet(clone / "data/results/phrases/semeval/predictions.parquet")["system"]
    )

    clone.append(
        "mine.py", "\n\ndef compose(head, dependent, *rest):\n    return head * dependent\n"
    )
    assert clone.build("dvc") == own

    clone.append("mine.py", "\n\ndef compose(head, dependent, *rest):\n    return head[:2]\n")
    output = clone.fail("snakemake", "--cores", "2", "report")
    assert "mine.py" in output
    assert "shape" in output


def test_an_edit_during_a_run_is_not_recorded_as_clean(clone):
    # The stage edits its own source, and then params.yaml, at a moment when it is surely running.
    stage = clone / "azmat/experiment/stages/grouping.py"
    source = stage.read_text()
    stage.write_text(source + "\nopen(__file__, 'a').write('# edited\\n')\n")
    assert "changed after this run was planned" in clone.fail("dvc", "repro", "study_grouping")
    assert "study_grouping" in clone.run("dvc", "status")

    edit = "p = __import__('pathlib').Path('params.yaml')\n"
    edit += "p.write_text(p.read_text().replace('C: 1.0', 'C: 0.5'))\n"
    stage.write_text(f"{source}\n{edit}")
    assert stages_run(clone.run("dvc", "repro", "study_grouping")) == {"study_grouping"}
    assert "svr" in clone.run("dvc", "status")
    assert clone.scheduled() == rules(REFIT)


def test_a_library_upgrade_is_noticed_by_both_tools(clone, scratch):
    site = scratch / "site"
    site.mkdir()
    clone.env["PYTHONPATH"] = str(site)

    def install(name, version):
        for old in site.iterdir():
            shutil.rmtree(old)
        (site / f"{name}-{version}.dist-info").mkdir()
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        (site / f"{name}-{version}.dist-info/METADATA").write_text(metadata)

    install("spacy", "3.8.998")
    scheduled = clone.scheduled()
    assert {"parse_0", "parse_1"} <= scheduled
    assert "read_pairs" not in scheduled

    install("spacy", "3.8.999")
    assert "spacy 3.8.998 is no longer installed; run `azmat repair`" in clone.fail("dvc", "repro")
    clone.run("azmat", "repair")
    assert "parse@0" in stages_run(clone.run("dvc", "repro", "parse@0"))
    assert "3.8.999" in (clone / "data/plans/parse-0.json").read_text()
