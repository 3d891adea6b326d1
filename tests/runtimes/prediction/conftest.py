from datetime import timedelta

import pytest

from caseloom.runtimes.models.predictor_options import Boosted, Greedy, Lstm, NGram, PrefixTreeGuide
from tests.runtimes.prediction.support import learn, orders

MODELS = {
    "auto": {},
    "boosted": {"model": Boosted(rounds=30), "until": "ship"},
    "ngram": {"model": NGram(), "guide": PrefixTreeGuide()},
    "lstm": {"model": Lstm(units=16, epochs=8), "guide": PrefixTreeGuide(), "decode": Greedy()},
}


@pytest.fixture(scope="session", params=MODELS)
def options(request):
    if request.param == "lstm":
        pytest.importorskip("torch")
    return MODELS[request.param] | {"deadline": timedelta(days=8)}


@pytest.fixture(scope="session")
def frame():
    return orders()


@pytest.fixture(scope="session")
def predictor(frame, options):
    """One of each kind of model."""
    return learn(frame, **options)


@pytest.fixture(scope="session")
def default():
    return learn(orders(1600), deadline=timedelta(days=8))
