"""How columns become variables, and how new rows are filled in."""

from datetime import date

import numpy as np
import polars as pl
import pytest

from caseloom.runtimes import load, notes
from caseloom.runtimes.errors import DataError, LimitError, ModelError
from caseloom.runtimes.logs import read_dataset
from caseloom.runtimes.models.log_options import DatasetOptions, Last
from caseloom.runtimes.models.network_options import NetworkOptions
from caseloom.runtimes.networks import learn_network
from caseloom.runtimes.networks.bins import quantile_cuts
from tests.runtimes.networks.support import learn


def states_of(result):
    return {variable.name: variable.states for variable in result.model.variables}


def test_columns_that_cannot_be_variables_are_left_out_with_a_note():
    frame = pl.DataFrame(
        {
            "kind": ["a", "b"] * 20,
            "order id": [1, 2] * 20,
            "name": [f"n{number}" for number in range(40)],
            "day": [date(2024, 1, 1 + number % 2) for number in range(40)],
            "same": ["x"] * 40,
            "nothing": pl.Series([None] * 40, dtype=pl.String),
        }
    )
    result = learn(frame)
    assert result.model.names == ["kind"]
    assert "left out `name`, `order id`: an identifier" in result.notes
    assert all(f"`{name}`" in " ".join(result.notes) for name in ("day", "same", "nothing"))
    assert learn(frame, variables=["kind", "Order ID"]).model.names == ["kind", "order id"]
    with pytest.raises(DataError, match="`same` is not in the network: it is the same in every training row"):
        learn(frame, require=[("same", "kind")])
    with pytest.raises(DataError, match="no column can be a variable"):
        learn(frame.drop("kind"))


def test_states_keep_their_spelling_and_numbers_get_readable_bins():
    frame = pl.DataFrame(
        {
            "flag": ["TRUE", "FALSE", "TRUE"] * 100,
            "code": ["007", "7", "None"] * 100,
            "doors": [10, 2, 4] * 100,
            "mass": np.arange(300) + 0.37,
            "cost": np.arange(300) - 0.5,
            "farads": [4.7e-12, 1e-9, 0] * 100,
        }
    )
    assert states_of(learn(frame, bins={"cost": {"kind": "cuts", "points": [-0.25, 1e6]}})) == {
        "flag": ("FALSE", "TRUE"),
        "code": ("007", "7", "None"),
        "doors": ("2", "4", "10"),
        "mass": ("<= 100", "(100, 200]", "> 200"),
        "cost": ("<= -0.25", "(-0.25, 1000000]", "> 1000000"),
        "farads": ("0", "4.7e-12", "1e-9"),
    }
    with pytest.raises(DataError, match="`flag` does not hold numbers"):
        learn(frame, bins={"flag": {"kind": "quantiles"}})


def test_states_that_differ_only_in_case_get_a_note():
    result = learn(pl.DataFrame({"antenna": ["Dish", "dish", "whip"] * 5}))
    assert result.notes == ('"Dish" and "dish" are different states of `antenna`',)


def test_few_rows_without_resamples_get_a_note():
    frame = pl.DataFrame({"a": ["x", "y"] * 200, "b": ["x", "y"] * 200})
    assert "with only 46 training rows" in learn(frame.head(46)).notes[0]
    assert learn(frame.head(46), bootstrap=2).notes == learn(frame).notes == ()


@pytest.mark.parametrize("seed", range(10))
def test_quantile_bins_are_about_equal_and_never_empty(seed):
    values = np.random.default_rng(seed).lognormal(0, 3, 1000)
    counts = np.bincount(np.searchsorted(quantile_cuts(values, 4), values))
    assert counts == pytest.approx([250] * 4, abs=45)
    values[:700] = 0
    counts = np.bincount(np.searchsorted(quantile_cuts(values, 4), values))
    assert counts == pytest.approx([700, 100, 100, 100], abs=25)


def test_limits_are_refused():
    with pytest.raises(LimitError, match="1,001 states"):
        learn(pl.DataFrame({"a": [f"s{number}" for number in range(1001)]}), variables=["a"])
    frame = pl.DataFrame({name: [f"s{number % 50}" for number in range(200)] for name in "abc"})
    with pytest.raises(LimitError, match="required parents of `c`"):
        learn(frame, require=["ac", "bc"])


def test_two_spellings_of_a_column_cannot_hide_a_conflict():
    with pytest.raises(ModelError, match="both required and forbidden"):
        learn(pl.DataFrame({"a": ["x", "y"], "b": ["x", "y"]}), require=["ab"], forbid=["AB"])


def test_held_out_rows_shape_nothing():
    def built(last, prior=1):
        frame = pl.DataFrame({"a": ["x", "y"] * 4 + last, "b": ["p", "q"] * 5})
        return learn_network(read_dataset(frame, DatasetOptions(holdout=Last())), NetworkOptions(prior=prior))

    usual, new = built(["x", "y"]), built(["new", "y"])
    assert usual.model.stored() == new.model.stored()
    assert '1 value that the network has no state for ("new" in `a`)' in new.notes[-1]
    assert built(["y", "x"]).metrics.log_likelihood < usual.metrics.log_likelihood
    assert built(["y", "x"], prior=0).metrics.log_likelihood is None


@pytest.fixture
def model(tmp_path):
    frame = pl.DataFrame(
        {
            "size": ["small", "large"] * 50,
            "heavy": ["FALSE", "TRUE"] * 50,
            "wheels": [2, 4] * 50,
            "mass": [number % 2 * 100 + number / 100 for number in range(100)],
            "serial": [f"S{number}" for number in range(100)],
        }
    )
    learn(frame, prior=0, bins={"mass": {"kind": "cuts", "points": [50]}}).save(tmp_path / "model")
    return load(tmp_path / "model")


def test_apply_fills_each_gap_and_changes_nothing_else(model, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("note;Size;heavy;wheels;mass\nkeep;LARGE;;;\n;;False;;\nx;;;4;\ny;;;;7\n")
    assert model.apply(path).rows(named=True) == [
        {"note": "keep", "size": "LARGE", "heavy": "TRUE", "wheels": 4, "mass": "> 50"},
        {"note": None, "size": "small", "heavy": "False", "wheels": 2, "mass": "<= 50"},
        {"note": "x", "size": "large", "heavy": "TRUE", "wheels": 4, "mass": "> 50"},
        {"note": "y", "size": "small", "heavy": "False", "wheels": 2, "mass": "7"},
    ]


def test_apply_keeps_a_frames_types_and_adds_absent_variables(model):
    frame = pl.DataFrame({"heavy": [True, None], "mass": [120.5, 1.0]})
    for given in (frame, frame.to_pandas().astype({"heavy": "boolean"})):
        with notes.collected() as remarks:
            assert model.apply(given).rows() == [(True, 120.5, "large", 4), (False, 1.0, "small", 2)]
        assert "no `size`, `wheels`" in remarks[0]


def test_apply_names_unknown_states_and_impossible_rows(model):
    frame = pl.DataFrame({"size": ["huge", "small"], "heavy": ["TRUE", "TRUE"], "wheels": None, "mass": None})
    with notes.collected() as remarks:
        assert model.apply(frame).rows() == [("huge", "TRUE", 4, "> 50"), ("small", "TRUE", None, None)]
    assert '"huge" in `size`' in remarks[0]
    assert "impossible; the first is row 2" in remarks[1]
    with pytest.raises(DataError, match="no value for any variable"):
        model.apply(pl.DataFrame({"other": [1]}))
