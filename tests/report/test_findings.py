"""The report's sentences must be true whichever way the results fall."""

import csv
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from azmat.experiment.report import folder
from azmat.experiment.report.evidence import PUBLISHED, Evidence
from azmat.experiment.report.folder import bibliography
from azmat.experiment.report.metrics import metrics, summary
from azmat.experiment.report.score_figures import spread
from azmat.experiment.report.tables import change, ordinal, r3
from azmat.experiment.stages.conclusions import verdict
from azmat.files import Identity
from azmat.stats.bootstrap import Estimate
from tests.report.pages import Page
from tests.report.synthetic import (
    NOISE,
    SYSTEMS,
    make_benchmark,
    make_pairs,
    make_ranking,
    make_results,
    phrase_study,
    predict,
)

ABOVE, BELOW = Estimate(0.2, 0.1, 0.3), Estimate(-0.2, -0.3, -0.1)
AROUND, UNDEFINED = Estimate(0.1, -0.1, 0.3), Estimate(None)


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr(folder, "render_figure", lambda *_: ("", "", b""))


def files_of(results, *names):
    """The named pages, or all, with their tables."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folder, "PAGES", names or folder.PAGES)
        return folder.render_pages(Evidence(results))


def page_text(results, *names):
    files = files_of(results, *names)
    sources = (text for name, text in files.items() if name.endswith(".html"))
    return " ".join(Page(re.sub("</?(a|b|mark)( [^>]*)?>", "", source)).text for source in sources)


@pytest.mark.parametrize(
    ("effects", "outcome", "composer", "alone"),
    [
        ([(0.005, 0.004), (0, 0)], "does not detectably help", "U", ""),
        ([(0.03, 0.0001), (0, 0)], "does not detectably help", "U", "development"),
        ([(0.03, -0.02), (0, 0)], "does not detectably help", "U", "development"),
        ([(0.005, 0), (0, 0.03)], "does not detectably help", "U", "test"),
        ([(-0.02, -0.02), (-0.005, 0)], "does not detectably help", "mine", ""),
        ([(-0.02, -0.02), (-0.03, -0.02)], "hurts", "U", ""),
        ([(0.05, 0), (0.03, 0.02)], "helps", "mine", "development"),
        ([(0.02, 0.09), (0.03, 0.02)], "helps", "mine", ""),
        ([(0, np.nan), (-0.001, np.nan)], "cannot be judged", "U", ""),
    ],
)
def test_the_answer_on_phrases_follows_the_intervals(effects, outcome, composer, alone):
    results = make_results(phrases=phrase_study(dict(zip(("U", "mine"), effects, strict=True))))
    [finding] = Evidence(results).findings
    assert (finding.verdict, finding.composer) == (outcome, composer)
    text = page_text(results, "index", "phrases")
    assert text.count(f"Comparing phrases {outcome} on SemEval 2015.") == 2
    assert re.findall(r"On (\w+) there is a gain", text) == [alone] * bool(alone)
    assert ("It hurts with" in text) == (effects[0] == (-0.02, -0.02))
    assert "no help, not that phrases mislead" in text


def test_a_part_that_alone_gains_is_named_explained_and_linked_to_its_own_figure():
    benchmark = make_benchmark()
    for table in (benchmark.pairs, *(benchmark.phrases[key] for key in ("effects", "arms"))):
        table.loc[table["part"] == "hard", "part"] = "adversarial"
    effects = benchmark.phrases["effects"]
    effects.loc[effects["part"] != "adversarial", "low"] = -1.0
    results = make_results(phrases=phrase_study({"U": (0, 0)}), benchmarks={"roles": benchmark})
    files, text = files_of(results, "index", "phrases"), page_text(results, "index")
    assert "Comparing phrases helps on Roles’s adversarial pairs. With role binding" in text
    assert "not detectably help on SemEval 2015, Roles as a whole and Roles’s plain pairs." in text
    anchor = "figure-roles_phrase_effects_adversarial"
    assert f'<a href="phrases.html#{anchor}">Roles’s adversarial pairs' in files["index.html"]
    assert anchor in Page(files["phrases.html"]).values("id")
    first_claim = text[: text.index("does not detectably help")]
    assert "“The dog chased the cat” against “The cat chased the dog”" in first_claim
    assert "Role binding. Each word is marked with its role" in first_claim
    assert files["index.html"].count("<dfn>Role binding.") == 1


def test_a_gain_is_told_with_its_baseline_and_whether_syntax_is_the_cause():
    text = page_text(make_results(benchmarks={"roles": make_benchmark()}), "index")
    semeval, roles = text.split("Comparing phrases helps on")[1:3]
    assert "is .600 from words alone, and phrases add +.020 [+.010, +.030]" in semeval
    assert "syntax may not be the cause" in semeval
    assert "so syntax matters to it" in roles
    assert "60 plain; 1 more count only in the total" in text


def test_each_benchmark_is_answered_or_said_to_be_missing():
    absent = make_benchmark(title="Gone", missing="It is offline.", citation="@misc{gone}")
    results = make_results(
        phrases=phrase_study({"U": (0, 0)}), benchmarks={"roles": make_benchmark(), "gone": absent}
    )
    text = page_text(results, "index", "phrases")
    for title in ("Roles as a whole", "Roles’s hard pairs", "Roles’s plain pairs"):
        assert f"Comparing phrases helps on {title}. With role binding" in text
    assert "clear for 1 of 2 composers" in text
    assert "Gone is not included. It is offline." in text
    assert metrics(Evidence(results))["benchmarks"]["gone"] == {"missing": "It is offline."}
    assert "real brackets matter to role binding" in text and "real labels matter" not in text
    assert "Theirs [1] all .123" in text and "[1] A paper." in text
    entries = bibliography(results)
    assert all(entry in entries for entry in ("{roles,", "agirre2015", "spacy", "sbert"))
    assert not [entry for entry in ("{gone", "paws", "stanza", "snli") if entry in entries]


def with_novel(noise, **benchmarks):
    results = make_results(benchmarks=benchmarks)
    novel = [predict(results.pairs, ["novel"], *run) for run in noise.items()]
    results.trained["novel"] = {"data": {"roles": 120, "paws": 8000}, "auc": 0.789}
    return replace(results, predictions=pd.concat([results.predictions, *novel]))


def test_a_new_system_is_reported_with_what_it_was_trained_on():
    results = with_novel({"test": {}}, roles=make_benchmark([*SYSTEMS, "novel"]))
    results.trained["novel"] |= {"about": "something new", "resources": ["entailer"]}
    results.resources["entailer"] = Identity("nli-deberta-v3-xsmall", "12" * 32)
    results.trained["encoder-cosine"] = {"data": {}}
    text, evidence = page_text(results, "index", "systems"), Evidence(results)
    assert "novel Roles’s training split (120 pairs) and PAWS-Wiki (8,000 pairs) .789" in text
    assert "novel something new" in text
    assert "This set’s training pairs went into novel, but not into the others." in text
    assert text.count("learned from SNLI and MultiNLI. SNLI’s premises are photo captions") == 3
    assert "encoder-cosine no ratings" in text
    assert "static SemEval 2012–2014 (120 pairs)" in text
    found = metrics(evidence)
    assert "novel" in found["test"].keys() & found["benchmarks"]["roles"]["test"]
    assert {"test_novel", "test_roles_novel"} < summary(evidence).keys()
    assert "zhang2019paws" in bibliography(results) and "snli" in bibliography(results)


def test_the_first_page_says_if_the_best_system_trained_on_a_benchmark():
    roles = make_benchmark([*SYSTEMS, "novel"])
    results = with_novel({"unknown": {"novel": 0.01}, "test": {}}, roles=roles)
    assert "on Roles (having trained on other pairs of it)." in page_text(results, "index")
    del results.trained["novel"]["data"]["roles"]
    assert "having trained" not in page_text(results, "index")


def test_the_errors_are_those_of_the_best_system_on_development_marked_up():
    results = with_novel({"unknown": {"novel": 0.01}, "test": {"novel": 3}})
    files = files_of(results, "errors")
    rows = list(csv.DictReader(files["tables/worst_errors.csv"].splitlines()))
    test = Evidence(results).test
    errors = np.sort(test.predictions["novel"] - test.gold)
    shown = [float(row["novel"]) - float(row["Rating"]) for row in rows]
    assert shown == pytest.approx([*errors[:-4:-1], *errors[:3]], abs=1e-3)
    assert files["errors.html"].count("</mark></dd>") == 12
    assert files["errors.html"].count("3.75</td>") == 6
    silent = replace(results, explain=lambda _, pairs: [None] * len(pairs))
    assert rows[0]["A"] in page_text(silent, "errors")


@pytest.mark.parametrize(
    ("offset", "relation", "rank"),
    [(-0.1, "lies above", 1), (0.001, "includes", 2), (0.07, "lies below", 3)],
)
def test_the_winner_is_beaten_only_by_the_whole_interval(offset, relation, rank):
    ours, ranking = Evidence(make_results()).test.r("contextual").value, make_ranking()
    ranking["mean"] += ours + offset - ranking["mean"].max()
    results = make_results(ranking=ranking)
    assert Evidence(results).rank("contextual") == rank
    assert f"{relation} the 2015 winner" in page_text(results, "index")


def test_a_tie_to_four_decimals_shares_the_rank():
    ranking = make_ranking()
    ranking.loc[0, "mean"] = round(Evidence(make_results()).test.r("static").value, 4)
    assert Evidence(make_results(ranking=ranking)).rank("static") == 1


@pytest.mark.parametrize(
    ("noise", "relation"),
    [(0.1, "better than"), (0.3, "not detectably different from"), (2, "worse than")],
)
def test_the_best_system_is_compared_with_the_next(noise, relation):
    text = page_text(with_novel({"unknown": {"novel": 0.01}, "test": {"novel": noise}}), "index")
    assert "best system on development is novel." in text
    assert f"it is {relation} contextual" in text


@pytest.mark.parametrize(
    ("differences", "plain", "denial"),
    [
        ([ABOVE, ABOVE], "holds", "holds"),
        ([ABOVE, AROUND], "not confirmed", "holds"),
        ([AROUND, AROUND], "not confirmed", "not confirmed"),
        ([BELOW, AROUND], "contradicted", "contradicted"),
        ([ABOVE, BELOW], "contradicted", "contradicted"),
        ([UNDEFINED, UNDEFINED], "not confirmed", "not confirmed"),
    ],
)
def test_verdicts(differences, plain, denial):
    assert (verdict(differences), verdict(differences, denies=True)) == (plain, denial)


def test_conclusions_hold_or_fail_with_the_results():
    text = page_text(make_results(), "index")
    assert text.count("): holds.") == 4
    assert "These verdicts rest on one random seed ( seed: 2015 )" in text
    opposite = NOISE | {"leaf": 4, "SUGA": 0.5, "UGA": 0.1, "SUG": 3}
    assert page_text(make_results(noise=opposite), "index").count("): contradicted.") == 4


def test_the_baseline_is_said_to_match_only_if_every_figure_does():
    test, ranking = Evidence(make_results()).test, make_ranking()
    ours = [test.in_domain("token-cosine", it) for it in PUBLISHED.DOMAINS] + [
        test.r("token-cosine")
    ]
    ranking.loc[6, [*PUBLISHED.DOMAINS, "mean"]] = [round(it.value, 4) for it in ours]
    assert "token cosine matches the official" in page_text(
        make_results(ranking=ranking), "replication"
    )
    ranking.loc[6, "images"] += 0.0001
    assert "token cosine does not match" in page_text(make_results(ranking=ranking), "replication")


@pytest.mark.parametrize(
    ("domains", "tests", "marked"),
    [([], ["exam"], False), (["all"], ["exam"], True), ([], [], True)],
)
def test_the_sample_is_marked_only_while_some_of_it_is_used(domains, tests, marked):
    settings = {"data.source": "sample", "data.train_domains": domains, "data.own_test": tests}
    results = make_results(settings=settings | {"data.own_train": ["mine"]})
    assert ("these figures mean nothing" in page_text(results, "index")) == marked


def test_the_sample_is_marked_on_every_page_and_claims_nothing():
    claims = ("would rank", "winner", ".4512", ".5370", ": holds")
    assert all(claim in page_text(make_results()) for claim in claims)
    text = page_text(make_results(settings={"data.source": "sample"}))
    assert text.count("Model-labelled sample, figures mean nothing") == len(folder.PAGES)
    assert not [claim for claim in claims if claim in text]


def test_own_test_data_get_no_rank():
    results = make_results(make_pairs(test=["mine"]), settings={"data.own_test": ["mine"]})
    text = page_text(results)
    assert "your test data" in text
    assert not [claim for claim in ("would rank", "winner", ".4512") if claim in text]
    assert "rank" not in metrics(Evidence(results))["test"]["static"]


def test_each_experiment_is_answered_or_called_not_run():
    text = page_text(make_results(), "open-points")
    assert "Not run" not in text
    # Shares of 1.0 and 0.8 on 30 and 10 triples; centred, 0.6 and 0.2.
    assert "the first holds 95% of the squared norm, which is saturated" in text
    assert "50% with “centred”" in text
    assert "rises with “centred”" in text
    assert "falls with “category”" in text
    assert "highest at C = 0.01" in text
    assert "depth 0 against depth 1 adds most" in text
    assert "lowest, at 2, after epoch 2" in text
    only_widths = {k: it for k, it in make_results().regressor.items() if k != "c_curve"}
    text = page_text(make_results(saturation={}, regressor=only_widths), "open-points")
    assert text.count("Not run.") == 2
    assert "experiments.saturation is switched off" in text
    assert "experiments.regulariser is switched off" in text


def test_a_failed_contrast_is_counted():
    results = make_results()
    results.contrasts.loc[2, "score"] = 4.5  # ties with its passive
    assert "2 role swaps and 3 negations with static; 3 role swaps" in page_text(results, "systems")


def test_unconverged_fits_are_announced_first():
    results = make_results()
    assert "did not converge" not in page_text(results, "index")
    results.solver.loc[3, ["gap", "converged"]] = 0.4, False
    text = page_text(results, "index")
    assert text.index("1 of 10 regressor fits did not converge") < text.index("Comparing phrases")
    assert metrics(Evidence(results))["solver"]["unconverged"] == 1


def test_a_swapped_training_pair_is_flagged_and_left_out():
    pairs = make_pairs()
    first, second = pairs.index[pairs["split"] == "test"][:2]
    pairs.loc[0, ["a", "b"]] = "A dog runs", "It rains"
    pairs.loc[first, ["a", "b"]] = "It rains", "A dog runs"
    pairs.loc[second, "a"] = "It rains"
    found = metrics(Evidence(make_results(pairs)))["overlap"]
    assert (found["pairs"]["test_pairs"], found["sentences"]["test_pairs"]) == (1, 2)
    results = make_results(pairs)
    results.pairs.loc[first, "gold"] = np.nan
    expected = Evidence(results).test.r("static").value
    assert found["pairs"]["without"]["static"]["r"] == pytest.approx(expected, abs=1e-6)


def test_constant_predictions_are_undefined_with_the_reason():
    results = make_results()
    results.predictions.loc[results.predictions["system"] == "SUGA", "prediction"] = 3.0
    assert "undefined (every prediction is 3)" in page_text(results)
    found = metrics(Evidence(results))["test"]["SUGA"]
    assert (found["weighted_mean"], found["rank"]) == (None, None)
    assert found["undefined"] == "every prediction is 3"


def departures(results):
    rows = csv.reader(files_of(results, "replication")["tables/departures.csv"].splitlines())
    return {topic: ours for topic, _, ours in rows}


def test_departures_follow_the_parameters():
    def topics(pairs=None, **settings):
        dotted = {key.replace("_", ".", 1): value for key, value in settings.items()}
        return departures(make_results(pairs, settings=dotted))

    paper = topics(
        make_pairs(PUBLISHED.TRAINING_DOMAINS),
        vectors_G="glove.42B.300d",
        matrices_embeddings="svd",
    )
    assert set(topics()) - set(paper) == {
        "Training data",
        "G, the word vectors",
        "A, the embeddings",
    }
    assert topics(svr_C=0.01)["Regulariser"] == "C = 0.01, epsilon = 0.1"
    assert (
        "constituency parser of Stanza" in topics(parser_backend="stanza")["Phrase-structure trees"]
    )


def test_the_signature_changes_only_in_the_part_that_changed():
    base, pairs = make_results().signature(), make_pairs()
    pairs.loc[0, "gold"] += 0.1
    changed = {
        "data": make_results(pairs),
        "parameters": make_results(settings={"svr.C": 2.0}),
        "resources": make_results(resources={"parser": Identity("tiny", "cd" * 32)}),
        "libraries": make_results(libraries={"numpy": "3.0"}),
    }
    for part, results in changed.items():
        assert {k for k, it in results.signature().items() if it != base[k]} == {part, "text"}


def test_the_published_means_agree_with_the_published_domains():
    sizes = [375 if it in ("belief", "answers-forums") else 750 for it in PUBLISHED.DOMAINS]
    for *domains, mean, weighted in PUBLISHED.TABLE_2.values():
        assert np.mean(domains) == pytest.approx(mean, abs=1e-4)
        assert np.average(domains, weights=sizes) == pytest.approx(weighted, abs=1e-4)


def test_numbers_are_written_as_the_field_writes_them():
    assert [r3(it) for it in (0.8015001, -0.25, 1, -0.0001)] == [".802", "−.250", "1.000", ".000"]
    assert [change(it) for it in (0.012, -0.0002, 0)] == ["+.012", "−.0002", "+.000"]
    assert [ordinal(it) for it in (1, 2, 11, 12, 23, 74)] == [
        "1st",
        "2nd",
        "11th",
        "12th",
        "23rd",
        "74th",
    ]


def test_labels_are_spread_apart_and_kept_inside():
    assert spread([1, 8, 8.5, 9], gap=1, top=9.5) == [1, 7.5, 8.5, 9.5]


def test_fallback_trees_and_inherited_conflicts_are_reported():
    results = make_results(settings={"parser.backend": "corenlp"})
    sources = results.parse_sources | {"fallback": 2}
    results = replace(results, parse_sources=sources, fallbacks={"training": 2, "sick": 1})
    ours, text = departures(results), page_text(results, "systems", "provenance")
    assert ours["Failed parses"].endswith("a fallback for 3 sentences")
    assert "Corrected parses" not in ours
    assert "2 in training and 1 in sick" in text
    assert "start from the conflict weights of the shipped" in text
    assert metrics(Evidence(results))["fallbacks"] == {"training": 2, "sick": 1}
    results.trained["static"] = {"data": {"paws": 8000}}
    assert "shipped" not in page_text(results, "systems")
