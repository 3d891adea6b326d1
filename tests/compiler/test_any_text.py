"""No text gives a traceback, and `fmt` keeps what a spec means and what its comments say."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.lark import from_lark
from lark import Lark

from caseloom.compiler.checks import check_spec
from caseloom.compiler.diagnostics import SpecError
from caseloom.compiler.editor.completion import offers
from caseloom.compiler.editor.cursor import cursor_at
from caseloom.compiler.syntax.formatter import formatted
from caseloom.grammar import GRAMMAR
from tests.compiler.test_messages import CASES
from tests.compiler.test_written_tables import CHAIN
from tests.random_processes import random_steps, spelled
from tests.support import ROOT, run_cli

TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|`[^`\n]*`|#.*|[\w.%$]+|->|[<>=!]=|\S|\n')
EXAMPLES = sorted((ROOT / "specs").glob("*.loom"))
VALID = [
    *(path.read_text(encoding="utf-8") for path in EXAMPLES),
    CHAIN,
    *(f'process p {{\ntask "A"\n{spelled(random_steps(random.Random(seed), 2))}\n}}\n' for seed in range(4)),
]
VOCABULARY = sorted(
    {token for text in (*VALID, *(spec for _, spec, _ in CASES)) for token in TOKEN.findall(text)}
)
SPEC = ROOT / "specs/unsaved.loom"


def checked(text):
    return check_spec(SPEC, unsaved={SPEC.resolve(): text})


def meaning(text):
    def without_places(value):
        if isinstance(value, dict):
            return {key: without_places(each) for key, each in value.items() if "span" not in key}
        return [without_places(each) for each in value] if isinstance(value, list) else value

    found = checked(text)
    return without_places(found.spec.model_dump(mode="json")), sorted(
        each.code.number for each in found.diagnostics
    )


def comments(text):
    return [token.rstrip() for token in TOKEN.findall(text) if token.startswith("#")]


def assert_survives(text):
    before = meaning(text)
    assert all(str(each) for each in checked(text).diagnostics)
    try:
        tidy = formatted(text, "spec.loom")
    except SpecError:
        assert before[1]
        return
    assert (meaning(tidy), comments(tidy)) == (before, comments(text))
    assert formatted(tidy, "spec.loom") == tidy


NAMES = st.sampled_from([each for each in VOCABULARY if each.isidentifier()])
FROM_GRAMMAR = from_lark(
    Lark(GRAMMAR.read_text(encoding="utf-8"), parser="lalr"),
    explicit={
        "NAME": NAMES.map(" {} ".format),
        "_NL": st.sampled_from(["\n", " # note\n", "\n\n# note\n"]),
        "COMMENT": st.just(""),
        "TEXT": st.sampled_from(['"a"', '""', '"${x}"', '"2024-01-31"']),
        "NUMBER": st.sampled_from([" 1 ", " 0.5 ", " 20% ", " 3d "]),
    },
)


@settings(max_examples=150)
@given(FROM_GRAMMAR)
def test_specs_from_the_grammar(text):
    assert_survives(text)


@pytest.mark.parametrize("seed", range(10))
def test_valid_specs_with_random_edits(seed):
    dice = random.Random(seed)
    for _ in range(60):
        tokens = TOKEN.findall(dice.choice([*VALID, dice.choice(CASES)[1]]))
        for _ in range(dice.randint(1, 2)):
            at = dice.randrange(len(tokens))
            alike = [each for each in VOCABULARY if each[0].isalpha() == tokens[at][0].isalpha()]
            tokens[at : at + dice.choice([0, 1, 1, 1])] = dice.choice(
                [[], [dice.choice(alike)], [dice.choice(tokens)]]
            )
            tokens = tokens or ["\n"]
        text = " ".join(tokens).replace("\n ", "\n")
        assert_survives(text)
        cursor = cursor_at(text, dice.randint(0, len(text)))
        assert all(each.label for each in offers(cursor, checked(cursor.checkable)))


@pytest.mark.parametrize("seed", range(len(VALID)))
def test_spaces_and_comments_anywhere_leave_one_layout(seed):
    dice, text = random.Random(seed), VALID[seed]
    spaced = "".join(dice.choice([" ", "  ", "\t"]) + token for token in TOKEN.findall(text))
    assert formatted(spaced, "spec.loom") == formatted(text, "spec.loom")
    assert_survives(re.sub(r"(?<=[\[({,])(?=[^\"\n]*\n)", lambda _: dice.choice(["", "", " # why\n"]), text))


def test_the_layout():
    messy = (
        '\n\n#top\nlog  l from"l.csv"{case :id ,private:[a ,b,],  #why\n\n\n\n'
        "  derive:{x:- a*( b+1 )}\n#last\n}\n"
        "expect l . cases>=10 and\nl.events > 1"
    )
    assert formatted(messy, "spec.loom") == (
        '#top\nlog l from "l.csv" {\n  case: id\n  private: [a, b] #why\n\n'
        "  derive: { x: -a * (b + 1) }\n  #last\n}\n"
        "expect l.cases >= 10 and\n    l.events > 1\n"
    )


def test_fmt_changes_only_what_it_can_read(spec_file):
    broken, messy = spec_file("log   l from 'x'", "broken.loom"), spec_file("", "messy.loom")
    messy.write_bytes(b'log  l from "l.csv"\r\n')
    assert run_cli("fmt", "--check", messy).returncode == 1
    assert messy.read_bytes() == b'log  l from "l.csv"\r\n'
    assert run_cli("fmt", messy, broken).returncode == 1
    assert (messy.read_bytes(), broken.read_text()) == (b'log l from "l.csv"\r\n', "log   l from 'x'")
    assert run_cli("fmt", "--check", messy, *EXAMPLES).returncode == 0


@pytest.mark.parametrize(
    "text",
    [
        "# long\n" * 400_000,
        f"param x = {'[' * 20_000}{']' * 20_000}",
        f"process p {{ {'loop { ' * 5000}{'}' * 5000} }}",
        "param a0 = [1, 1]\n" + "".join(f"param a{n + 1} = [$a{n}, $a{n}, $a{n}]\n" for n in range(19)),
        "table t { inputs: { a: number, b: number }, outputs: { c: number }\n"
        f"rule {' and '.join(f'(a != {n} or b != {n})' for n in range(40))} -> 1 }}",
    ],
    ids=["size", "lists", "steps", "parameters", "alternatives"],
)
def test_a_spec_past_a_limit_is_refused(text, spec_file):
    assert {each.code.number for each in check_spec(spec_file(text)).diagnostics} in ({"E0104"}, {"E0304"})
