import pytest

import azmat


@pytest.fixture(scope="session")
def model():
    return azmat.load("entailment")
