from azmat.systems.baselines import weighted_overlap


def test_a_contraction_weighs_as_its_words_do():
    assert weighted_overlap("We can't stay, and don't.", "we can not stay and do not") == 1
