import random

import pytest

from caseloom.runtimes.errors import LimitError
from caseloom.runtimes.models import soundness
from caseloom.runtimes.models.nets import covers
from caseloom.runtimes.models.soundness import find_flaw
from caseloom.runtimes.models.trees import Block, block, net_of
from tests.runtimes.nets.support import (
    is_sound_by_woflan,
    markings_after,
    net_from,
    play,
    random_tree,
)


def mutated_net(seed):
    """A sound net, often with an arc or two added, moved or dropped."""
    dice = random.Random(seed)
    net = net_of(Block("sequence", ("s", Block("sequence", (random_tree(dice, [*"abcde", None]), "z")))))
    inner, transitions = net.places[1:-1], list(net.transitions)
    for _ in range(dice.choice([0, 1, 1, 1, 2, 2])):
        at, side = dice.randrange(len(transitions)), dice.choice(["inputs", "outputs"])
        places = getattr(transitions[at], side)
        changed = dice.choice([(*places, dice.choice(inner)), (*places[1:], dice.choice(inner)), places[1:]])
        transitions[at] = transitions[at].model_copy(update={side: tuple(dict.fromkeys(changed)) or places})
    return type(net)(places=net.places, transitions=tuple(transitions), initial=net.initial, final=net.final)


def is_sound_by_definition(net):
    onward, pending = {}, [net.initial]
    while pending:
        if (marking := pending.pop()) in onward:
            continue
        if len(marking) > 12:
            return False
        onward[marking] = {each: each.fire(marking) for each in net.transitions if each.is_enabled(marking)}
        pending += onward[marking].values()
    finishing = {net.final}
    for _ in onward:
        finishing |= {marking for marking, steps in onward.items() if finishing & set(steps.values())}
    return (
        onward.keys() <= finishing
        and all(marking == net.final for marking in onward if covers(marking, net.final))
        and {each for steps in onward.values() for each in steps} == set(net.transitions)
    )


def test_soundness_agrees_with_its_definition():
    kinds = set()
    for seed in range(600):
        net = mutated_net(seed)
        flaw = find_flaw(net)
        assert (flaw is None) == is_sound_by_definition(net), seed
        kinds.add(flaw and flaw.kind)
        if flaw and flaw.kind != "dead":
            marking = net.initial
            for step in flaw.witness:
                marking = step.fire(marking)
            assert marking == flaw.marking
    assert kinds == {None, "deadlock", "livelock", "left_over", "unbounded", "dead"}


@pytest.mark.parametrize("seed", range(30))
def test_soundness_agrees_with_woflan(seed):
    net = mutated_net(seed)
    assert (find_flaw(net) is None) == is_sound_by_woflan(net)


def test_a_flaw_is_told_with_the_steps_that_lead_to_it():
    net = net_from(("a", "i", "p"), ("b", "p", "q"), ("c", "p", "r"), ("d", "qr", "o"))
    assert str(find_flaw(net)) == "a case can get stuck after `a`, `b`"


def test_a_step_with_no_place_before_it_is_a_flaw():
    assert "`b` can occur at any time" in str(find_flaw(net_from(("a", "i", "o"), ("b", "", ""))))


def test_a_wide_parallel_block_needs_no_states(monkeypatch):
    monkeypatch.setattr(soundness, "MAX_STATES", 10)
    branches = tuple(Block("loop", (f"a{number}", f"b{number}")) for number in range(60))
    assert find_flaw(net_of(Block("parallel", branches))) is None


def test_too_many_states_are_refused(monkeypatch):
    monkeypatch.setattr(soundness, "MAX_STATES", 2)
    net = net_from(
        ("a", "i", "pq"),
        ("b", "p", "rs"),
        ("c", "q", "t"),
        ("d", "st", "u"),
        ("e", "ru", "o"),
        ("f", "pq", "o"),
    )
    with pytest.raises(LimitError, match="states"):
        find_flaw(net)


def normal(tree):
    return block(tree.operator, *map(normal, tree.children)) if isinstance(tree, Block) else tree


@pytest.mark.parametrize("seed", range(60))
def test_a_tree_in_normal_form_has_the_same_traces_and_a_sound_net(seed):
    dice = random.Random(seed)
    tree = random_tree(dice, dice.sample([*"abcd", None, None, None], 7))
    plain, tidy = net_of(tree), net_of(normal(tree))
    assert is_sound_by_definition(tidy)
    assert all(tidy.final in markings_after(tidy, play(dice, tree)) for _ in range(10))
    for trace in (dice.choices("abcd", k=dice.randint(0, 4)) for _ in range(40)):
        assert (plain.final in markings_after(plain, trace)) == (tidy.final in markings_after(tidy, trace))
