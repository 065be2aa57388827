"""The report's sentences must be true whichever way the results fall."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from azmat.experiment.report.bibliography import bibliography
from azmat.experiment.report.departures import departures
from azmat.experiment.report.evidence import Evidence
from azmat.experiment.report.figures.ranking import spread
from azmat.experiment.report.metrics import metrics
from azmat.experiment.report.page import build_sections, to_page
from azmat.experiment.report.published import DOMAINS, TABLE_2, TRAINING_DOMAINS
from azmat.experiment.report.sections.answer import alerts, answer_table, findings
from azmat.experiment.report.sections.provenance import coverage
from azmat.experiment.report.sections.systems import _training
from azmat.experiment.report.signature import signature
from azmat.experiment.report.wording import change, ordinal, r3
from azmat.experiment.studies.conclusions import verdict
from azmat.experiment.studies.scores import Estimate
from azmat.identity import Identity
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

U = "autoencoder (U)"
ABOVE, BELOW = Estimate(0.2, 0.1, 0.3), Estimate(-0.2, -0.3, -0.1)
AROUND, UNDEFINED = Estimate(0.1, -0.1, 0.3), Estimate(None)


def page_text(results):
    evidence = Evidence(results)
    sections = build_sections(evidence)
    blank = {it.name: ("", "") for s in sections for it in s.blocks if hasattr(it, "draw")}
    return Page(to_page(evidence, sections, blank)).text


@pytest.mark.parametrize(
    ("effects", "lead", "row"),
    [
        ([(0.005, 0.004), (0, 0)], "no detectable gain", ("Not detectably", U, 0.004)),
        ([(0.03, -0.02), (0, 0)], "only an unconfirmed gain", ("On one split only", U, -0.02)),
        ([(0.03, 0), (0, 0.03)], "only an unconfirmed gain", ("On one split only", U, 0)),
        ([(0.05, 0), (0.03, 0.02)], "helps on SemEval", ("Yes: 1 of 2", "mine (plug-in)", 0.02)),
        ([(0.02, 0.09), (0.03, 0.02)], "helps on", ("Yes: 2 of 2", "mine (plug-in)", 0.02)),
        ([(0.03, np.nan), (0, np.nan)], "cannot be judged", ("Cannot tell", U, None)),
    ],
)
def test_the_answer_on_phrases_follows_the_intervals(effects, lead, row):
    study = phrase_study(dict(zip(("U", "mine"), effects, strict=True)))
    evidence = Evidence(make_results(phrases=study))
    assert lead in findings(evidence)[0].lead
    [(_, verdict, composer, gain, _)] = answer_table(evidence).rows
    assert (verdict, composer, gain.value) == row


def test_the_lead_names_a_part_that_alone_gains():
    benchmark = make_benchmark()
    effects = benchmark.phrases["effects"]
    effects.loc[effects["part"] != "hard", "low"] = -1.0
    results = make_results(phrases=phrase_study({"U": (0, 0)}), benchmarks={"roles": benchmark})
    assert findings(Evidence(results))[0].lead == (
        "Comparing phrases helps on Roles’s hard pairs; "
        "it brings no detectable gain on SemEval 2015 and Roles as a whole."
    )


def test_each_benchmark_is_answered_or_said_to_be_missing():
    absent = make_benchmark(title="Gone", missing="It is offline.", citation="@misc{gone}")
    results = make_results(
        phrases=phrase_study({"U": (0, 0)}), benchmarks={"roles": make_benchmark(), "gone": absent}
    )
    evidence, text = Evidence(results), page_text(results)
    assert findings(evidence)[0].lead == (
        "Comparing phrases helps on Roles; it brings no detectable gain on SemEval 2015."
    )
    assert [row[:3] for row in answer_table(evidence).rows[1:]] == [
        *(
            [f"Roles{it}\u00a0(ρ)", "Yes: 1 of 2", "role binding"]
            for it in ("", ", hard", ", plain")
        ),
        ["Gone", "Not included. It is offline.", None],
    ]
    assert metrics(evidence)["benchmarks"]["gone"] == {"missing": "It is offline."}
    assert "role binding is best on development. On test it is better than head word (G)." in text
    assert "real brackets help role binding; real labels help none" in text
    assert "Theirs [1] all .123" in text
    assert "word order −1.50" in text and "negation +" not in text and "offset +" not in text
    entries = bibliography(evidence)
    assert all(it in entries for it in ("{roles,", "agirre2015", "spacy", "sbert"))
    assert not [it for it in ("{gone", "paws", "stanza", "glove") if it in entries]


def test_a_new_system_is_reported_with_what_it_was_trained_on():
    results = make_results(benchmarks={"roles": make_benchmark([*SYSTEMS, "novel"])})
    novel = predict(results.pairs, ["novel"], "test")
    results = replace(results, predictions=pd.concat([results.predictions, novel]))
    results.trained["novel"] = {"data": {"roles": 120, "paws": 8000}, "auc": 0.789}
    results.trained["encoder-cosine"] = {"data": {}}
    text, evidence = page_text(results), Evidence(results)
    assert "novel Roles’s training split (120 pairs) and PAWS-Wiki (8,000 pairs) .789" in text
    assert "encoder-cosine no ratings" in text
    assert "static SemEval 2012–2014 (120 pairs)" in text
    assert (
        "novel"
        in metrics(evidence)["test"].keys() & metrics(evidence)["benchmarks"]["roles"]["test"]
    )
    assert "zhang2019paws" in bibliography(evidence)


@pytest.mark.parametrize(
    ("offset", "relation", "rank"),
    [(-0.1, "lies above", "1st"), (0.001, "includes", "2nd"), (0.07, "lies below", "3rd")],
)
def test_the_winner_is_beaten_only_by_the_whole_interval(offset, relation, rank):
    ours, ranking = Evidence(make_results()).test.r("static").value, make_ranking()
    ranking["mean"] += ours + offset - ranking["mean"].max()
    static = findings(Evidence(make_results(ranking=ranking)))[1]
    assert f"would rank {rank} among the 8 runs" in static.lead
    assert f"{relation} the 2015 winner" in static.text


def test_a_tie_to_four_decimals_shares_the_rank():
    ranking = make_ranking()
    ranking.loc[0, "mean"] = round(Evidence(make_results()).test.r("static").value, 4)
    assert Evidence(make_results(ranking=ranking)).rank("static") == 1


@pytest.mark.parametrize(
    ("noise", "relation"),
    [(0.2, "better than"), (0.7, "not detectably different from"), (2, "worse than")],
)
def test_contextual_is_compared_with_its_encoder(noise, relation):
    evidence = Evidence(make_results(noise=NOISE | {"contextual": noise}))
    assert f"is {relation} that encoder alone" in findings(evidence)[2].text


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
    as_published = Evidence(make_results())
    assert [it.verdict for it in as_published.conclusions.values()] == ["holds"] * 4
    assert "All of their four conclusions are confirmed" in findings(as_published)[3].text
    opposite = NOISE | {"leaf": 4, "SUGA": 0.5, "UGA": 0.1, "SUG": 3}
    reversed_ = Evidence(make_results(noise=opposite))
    assert [it.verdict for it in reversed_.conclusions.values()] == ["contradicted"] * 4
    assert "None of their four conclusions is confirmed" in findings(reversed_)[3].text


def test_the_baseline_is_said_to_match_only_if_every_figure_does():
    test, ranking = Evidence(make_results()).test, make_ranking()
    ours = [test.in_domain("token-cosine", it) for it in DOMAINS] + [test.r("token-cosine")]
    ranking.loc[6, [*DOMAINS, "mean"]] = [round(it.value, 4) for it in ours]
    assert "token cosine matches the official" in page_text(make_results(ranking=ranking))
    ranking.loc[6, "images"] += 0.0001
    assert "token cosine does not match" in page_text(make_results(ranking=ranking))


@pytest.mark.parametrize(
    ("domains", "tests", "marked"),
    [([], ["exam"], False), (["all"], ["exam"], True), ([], [], True)],
)
def test_the_sample_is_marked_only_while_some_of_it_is_used(domains, tests, marked):
    settings = {"data.source": "sample", "data.train_domains": domains, "data.own_test": tests}
    evidence = Evidence(make_results(settings=settings | {"data.own_train": ["mine"]}))
    assert any("sample" in alert.lead for alert in alerts(evidence)) == marked


def test_the_sample_is_marked_and_claims_nothing():
    claims = ("would rank", "winner", ".4512", ".5370", "confirmed")
    assert all(claim in page_text(make_results()) for claim in claims)
    text = page_text(make_results(settings={"data.source": "sample"}))
    assert text.startswith("Model-labelled sample, figures mean nothing")
    assert not [claim for claim in claims if claim in text]


def test_own_test_data_get_no_rank():
    results = make_results(make_pairs(test=["mine"]), settings={"data.own_test": ["mine"]})
    text = page_text(results)
    assert "your test data" in text
    assert not [claim for claim in ("would rank", "winner", ".4512") if claim in text]
    assert "rank" not in metrics(Evidence(results))["test"]["static"]


def test_each_experiment_is_answered_or_called_not_run():
    text = page_text(make_results())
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
    text = page_text(make_results(saturation={}, regressor=only_widths))
    assert text.count("Not run.") == 2
    assert "experiments.saturation is switched off" in text
    assert "experiments.regulariser is switched off" in text


def test_a_failed_contrast_is_counted():
    results = make_results()
    results.contrasts.loc[2, "score"] = 4.5  # ties with its passive
    assert "2 role swaps and 3 negations with static; 3 role swaps" in page_text(results)


def test_unconverged_fits_are_announced_first():
    results = make_results()
    assert not list(alerts(Evidence(results)))
    results.solver.loc[3, ["gap", "converged"]] = 0.4, False
    text = page_text(results)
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


def test_departures_follow_the_parameters():
    def topics(pairs=None, **settings):
        dotted = {key.replace("_", ".", 1): value for key, value in settings.items()}
        found = departures(Evidence(make_results(pairs, settings=dotted)))
        return defaultdict(str, {topic: ours for topic, _, ours in found})

    paper = topics(
        make_pairs(TRAINING_DOMAINS), vectors_G="glove.42B.300d", matrices_embeddings="svd"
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
    base, pairs = signature(make_results()), make_pairs()
    pairs.loc[0, "gold"] += 0.1
    changed = {
        "data": make_results(pairs),
        "parameters": make_results(settings={"svr.C": 2.0}),
        "resources": make_results(resources={"parser": Identity("tiny", "cd" * 32)}),
        "libraries": make_results(libraries={"numpy": "3.0"}),
    }
    for part, results in changed.items():
        assert {k for k, it in signature(results).items() if it != base[k]} == {part, "text"}


def test_the_published_means_agree_with_the_published_domains():
    sizes = [375 if it in ("belief", "answers-forums") else 750 for it in DOMAINS]
    for *domains, mean, weighted in TABLE_2.values():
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


@pytest.mark.parametrize(
    ("effect", "falls"), [((-0.02, 0), True), ((0, -0.02), True), ((0, 0), False)]
)
def test_a_negative_phrase_effect_is_read_as_no_help(effect, falls):
    results = make_results(phrases=phrase_study({"U": effect, "G": (0, 0)}))
    answer, text = findings(Evidence(results))[0], page_text(results)
    assert answer.lead == "Comparing phrases brings no detectable gain on SemEval 2015."
    assert ("no help, not that phrases mislead" in answer.text) == falls
    assert ("phrases do not help, and r falls, for autoencoder (U)" in text) == falls
    assert (text.count("no help, not that phrases mislead") >= 2) == falls


def test_fallback_trees_and_inherited_conflicts_are_reported():
    results = make_results(settings={"parser.backend": "corenlp"})
    sources = results.parse_sources | {"fallback": 2}
    evidence = Evidence(
        replace(results, parse_sources=sources, fallbacks={"training": 2, "sick": 1})
    )
    ours = {topic: text for topic, _, text in departures(evidence)}
    assert ours["Failed parses"].endswith("a fallback for 3 sentences")
    assert "Corrected parses" not in ours
    assert "2 in training and 1 in sick" in coverage(evidence).blocks[0].text
    assert "start from the conflict weights of the shipped" in _training(evidence).caption
    assert metrics(evidence)["fallbacks"] == {"training": 2, "sick": 1}
    results.trained["static"] = {"data": {"paws": 8000}}
    assert "shipped" not in _training(Evidence(results)).caption
