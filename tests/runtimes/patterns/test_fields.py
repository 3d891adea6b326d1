"""How values become states, and how states are worded."""

import polars as pl
import pytest

from caseloom.runtimes.errors import DataError, LimitError
from caseloom.runtimes.logs import read_dataset
from caseloom.runtimes.models.log_options import After, DatasetOptions
from caseloom.runtimes.models.pattern_options import RowPatternOptions
from caseloom.runtimes.patterns import mine_row_patterns, read_taxonomy
from caseloom.runtimes.patterns.fields import quartile_cuts
from tests.runtimes.patterns.cases import frame_of, log_of, mine, texts


def shared_by(values, kind, taxonomies=None, **arguments):
    """What cases with one event each have in common."""
    log = log_of(frame_of("x" * len(values), v=values))
    result = mine(log, taxonomies, state={"v": {"kind": kind, **arguments}}, min_length=1, top="all")
    return result.concepts.filter(support=len(values))["pattern"].item()


def tree(*links):
    return read_taxonomy(pl.DataFrame(links, schema=["child", "parent"], orient="row"))


@pytest.mark.parametrize(
    ("values", "cuts"),
    [
        ([1, 2, 3, 4, 5, 6, 7, 8], (3, 5, 7)),
        ([0] * 9 + [5], (5,)),
        ([1] + [5] * 9, (5,)),
        ([4, 4], ()),
        ([1.0, 2.0, None, float("inf")], (2,)),
    ],
)
def test_quartiles(values, cuts):
    assert quartile_cuts(pl.Series(values)) == cuts


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([0, 9], "[v 0 to 9]"),
        ([-3, -1], "[v at most -1]"),
        ([0.5, 10.5], "[v 0 to under 100]"),
        ([-0.5, 9.9], "[v under 10]"),
        ([100, 250], "[v 100 or more]"),
        ([-1, 100], "(any case)"),
        ([5, None], "(any case)"),
    ],
)
def test_an_interval_is_the_hull_of_bins(values, words):
    assert shared_by(values, "interval", cuts=[0, 10, 100]) == words


def test_an_interval_needs_numbers():
    with pytest.raises(DataError, match="`v` is an interval, but does not hold numbers"):
        shared_by(["low", "high"], "interval")


@pytest.mark.parametrize(
    ("values", "words"),
    [([True, True], "[b is true]"), ([2.5, 2.5], "[b is 2.5]"), ([7, 7], "[b is 7]")],
)
def test_a_category_of_any_type_may_have_missing_values(values, words):
    log = log_of(frame_of("xxx", b=[values[0], None, values[1]], c=["u", None, "v"]))
    result = mine(log, state={"b": {"kind": "category"}, "c": {"kind": "category"}}, min_length=1, top=1)
    assert result.concepts.select("pattern", "support").rows() == [(words, 2)]


def test_a_set_ignores_order_spaces_and_empty_members():
    assert shared_by(["b | a|", "a|c|b|b"], "set", separator="|") == "[v with a and b]"


def test_a_set_that_was_read_as_decimals_is_refused():
    with pytest.raises(DataError, match="types"):
        shared_by(["1,2", "1,25"], "set", separator=",")


def test_a_value_that_looks_like_our_words_is_quoted():
    result = mine(log_of(frame_of([["if then else", "a; b", "Thenceforth"]])))
    assert texts(result) == ['"if then else" then "a; b" then Thenceforth']


def test_repeats_are_binned_by_the_quartiles_of_real_runs():
    result = mine(log_of(frame_of(["a" + "b" * n for n in (1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9)])), repeats=True)
    assert result.projection.repeats.cuts == (2, 4, 6, 8)
    assert result.concepts.filter(pattern="a (once) then b (4 to 7 times)")["support"].item() == 4


def test_a_value_is_missing_until_it_is_known():
    frame = frame_of(["abc", "abc"], diagnosis=["flu"] * 6)
    log = log_of(frame, known={"diagnosis": After(activities=["b"])})
    result = mine(log, state={"activity": {"kind": "category"}, "diagnosis": {"kind": "category"}})
    assert texts(result) == [
        "[activity is a] then [activity is b, diagnosis is flu] then [activity is c, diagnosis is flu]"
    ]
    assert not log.events["diagnosis"].has_nulls()


def test_what_takes_no_part_is_counted():
    log = log_of(frame_of(["aa", "aa"], ward=["x", None, "x", "y"]))
    assert mine(log, state={"ward": {"kind": "category"}}, required=["ward"]).notes == (
        "1 training state can be in no pattern: a required field is missing",
        "1 training case had too few states for `min_length`",
        "the search found only 1 concept",
    )


def test_the_default_field_can_be_required_but_no_other():
    log = log_of(frame_of(["ab"], ward=["x", "y"]))
    assert texts(mine(log, required=["activity"])) == ["a then b"]
    with pytest.raises(DataError, match="`ward` is required, but is not a field"):
        mine(log, required=["ward"])


def test_a_single_root_says_nothing_and_has_no_level():
    places = {"t": tree(("N", "all"), ("S", "all"), ("n1", "N"), ("n2", "N"))}
    assert places["t"].metrics.values() == {"nodes": 5, "depth": 2}
    assert shared_by(["n1", "S"], "taxonomy", places, name="t") == "(any case)"
    assert shared_by(["n1", "n1"], "taxonomy", places, name="t", level=1) == "[v in N]"


def test_codes_in_a_taxonomy_match_a_column_of_numbers():
    assert (
        shared_by([101, 102], "taxonomy", {"t": tree((101, 1), (102, 1), (201, 2))}, name="t") == "[v in 1]"
    )


def test_codes_that_are_equal_as_numbers_are_not_confused():
    codes = {"t": tree(("250.10", "A"), ("250.1", "B"), ("250.2", "B"), ("250.3", "B"))}
    assert shared_by(["250.2", "250.3"], "taxonomy", codes, name="t") == "[v in B]"
    with pytest.raises(DataError, match=r"cannot tell apart `250.1`, `250.10` .*types"):
        shared_by(["250.10", "250.2"], "taxonomy", codes, name="t")


def test_a_group_in_two_spellings_is_pointed_out():
    (note,) = tree(("a", "North"), ("b", "north.")).notes
    assert '"North" and "north."' in note


def test_a_value_outside_the_taxonomy_is_named():
    with pytest.raises(
        DataError, match=r"`v` holds `Nort`, which the taxonomy `t` lacks \(did you mean `North`"
    ):
        shared_by(["North", "Nort"], "taxonomy", {"t": tree(("North", "A"))}, name="t")


@pytest.mark.parametrize(
    ("links", "error", "words"),
    [
        ([("a", "b"), ("b", "c"), ("c", "a")], DataError, "cycle: `a` is in `b` is in `c` is in `a`"),
        ([("a", "a")], DataError, "cycle: `a` is in `a`"),
        ([("a", "b"), ("a", "c")], DataError, "`a` is in both `b` and `c`"),
        ([("a", "b"), (None, "c")], DataError, ":2: the row has no `child`"),
        ([(f"n{at}", f"n{at + 1}") for at in range(200)], LimitError, "more than 100 levels"),
    ],
)
def test_a_taxonomy_must_be_a_tree(links, error, words):
    with pytest.raises(error, match=words):
        tree(*links)


def test_a_datasets_row_is_one_state():
    rows = pl.DataFrame(
        {
            "id": [1, 2, 3, 4],
            "cap": ["red", "red", "red", "tan"],
            "cm": [2, 2, 9, 9],
            "bad": [True, True] + [False] * 2,
        }
    )
    dataset = read_dataset(rows, DatasetOptions(holdout=None))
    result = mine_row_patterns(dataset, RowPatternOptions(contrast={"column": "bad"}, min_support=2))
    assert result.concepts.select("pattern", "support", "delta", "contrast").rows() == [
        ("[cap is red, cm at most 8]", 2, 2, 1),
        ("[cap is red]", 3, 1, 2 / 3),
        ("[cm 9 or more]", 2, 1, 0),
    ]
    assert "`id`, `bad`" in result.notes[0]
    fresh = pl.DataFrame({"cap": ["blue", "red"], "cm": [30, 1]})
    assert result.model.apply(fresh).rows() == [("1", 3), ("2", 1), ("2", 2)]
