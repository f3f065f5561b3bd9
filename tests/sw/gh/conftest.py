import pytest

from megamul import Coprocessor, gh


@pytest.fixture(scope="session")
def keys():
    return gh.keygen("test", seed=1)


@pytest.fixture
def chip():
    with Coprocessor("mini", backend="model") as chip:
        yield chip


@pytest.fixture
def evaluator(chip, keys):
    return gh.Evaluator(chip, keys[0], seed=2)


@pytest.fixture
def decryptor(chip, keys):
    return gh.Decryptor(chip, keys[1])
