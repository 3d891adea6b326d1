"""A sample is the state when the token arrives."""

from itertools import combinations

from caseloom.runtimes.decisions.samples import UNDECIDED, take_samples
from caseloom.runtimes.models.expressions import Constant, call
from caseloom.runtimes.nets import replay_log
from tests.runtimes.decisions.support import log_of, mined, process_of, rules_of

# A, then B and one of X and Y beside C and D, then E.
PARALLEL = ("a A bc", "b B d", "d X e", "d Y e", "c C f", "f D g", "eg E z")


def samples_of(process, traces, min_fitness=0.0, **options):
    log, model = log_of(traces, **options), process.model
    samples = take_samples(log, model, replay_log(model.net, log.variants), min_fitness)
    return [
        (case, position, None if branch == UNDECIDED else list(model.choices[choice].branches)[branch])
        for case, position, choice, branch in zip(
            samples.case, samples.position, samples.choice, samples.branch, strict=True
        )
    ]


def test_every_interleaving_is_sampled_right_after_the_tokens_own_event():
    traces = []
    for own in combinations(range(4), 2):
        for branch in "XY":
            left, right = iter(["B", branch]), iter("CD")
            traces.append(["A", *(next(left if place in own else right) for place in range(4)), "E"])
    expected = [(case, trace.index("B") + 1, "XY"[case % 2]) for case, trace in enumerate(traces)]
    assert samples_of(process_of(*PARALLEL), traces) == expected


def test_a_value_set_while_the_token_waits_is_not_read():
    traces = [["A", "B", ("C", {"late": case % 2}), "XY"[case % 2], "D", "E"] for case in range(100)]
    assert [condition for condition, _ in rules_of(mined(log_of(traces), process_of(*PARALLEL)))] == [
        "always"
    ]


def test_a_silent_join_carries_the_later_position_and_a_silent_branch_is_named_by_what_follows():
    process = process_of("a A bc", "b B d", "c C e", "de - f", "f X g", "f - g", "g E h", "h F z", "h - z")
    assert samples_of(process, ["ABCXEF", "ACBE"]) == [(0, 3, "X"), (0, 5, "F"), (1, 3, "E"), (1, 4, "end")]


def test_the_run_with_the_fewest_silent_steps_counts():
    process = process_of("a A b", "b - c", "c - d", "d B z", "b B z")
    assert samples_of(process, ["AB"]) == [(0, 1, "B")]


def test_an_invented_token_and_one_that_is_never_taken_give_no_sample():
    process = process_of("a A b", "b B c", "c X d", "c Y d", "d E z")
    assert samples_of(process, ["AXE", "ABE", "ABYE"]) == [(2, 2, "Y")]


def test_cases_that_replay_badly_give_no_sample():
    process = process_of("a A b", "b X c", "b Y c", "c E z")
    traces = ["AXE", "AYQQQQQQE"]
    assert samples_of(process, traces) == [(0, 1, "X"), (1, 1, "Y")]
    assert samples_of(process, traces, 0.7) == [(0, 1, "X")]
    assert "1 case under `min_fitness` was not learned from" in mined(log_of(traces), process).notes


def test_an_open_case_waits_at_its_choice_and_does_not_end():
    process = process_of("a A b", "b B z", "b - z")
    finished = call("ends_with", Constant(value="B"))
    assert samples_of(process, ["AB", "A"], finished=finished) == [(0, 1, "B"), (1, 1, None)]
    assert samples_of(process, ["AB", "A"]) == [(0, 1, "B"), (1, 1, "end")]
