"""Reads the text format BIF, in the dialects of bnlearn, pgmpy, pyAgrum and JavaBayes."""

import re
from urllib.parse import unquote

import numpy as np

from .drafts import Draft

_TOKEN = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|("[^"\n]*"|[{}()\[\];|]|(?:[^\s{}()\[\];|,"/]|/(?![/*]))+|")', re.DOTALL
)
_MARKS = set('{}()[];|"')
_END = ""


class _Tokens:
    """Commas only separate, so they are dropped."""

    def __init__(self, text: str, draft: Draft) -> None:
        self.draft, self.at = draft, 0
        self.tokens: list[tuple[str, int]] = []
        line, seen = 1, 0
        for match in _TOKEN.finditer(text):
            line, seen = line + text.count("\n", seen, match.start()), match.start()
            if match[1]:
                self.tokens.append((match[1], line))
        self.tokens.append((_END, line))

    def peek(self) -> str:
        return self.tokens[self.at][0]

    def take(self, *wanted: str) -> str:
        token, self.draft.line = self.tokens[self.at]
        if token == _END:
            raise self.draft.error("the file ends too early")
        if wanted and token not in wanted:
            raise self.draft.error(
                f"expected {' or '.join(f'`{each}`' for each in wanted)}, but found `{token[:40]}`"
            )
        self.at += 1
        return token

    def words(self, *ends: str) -> list[str]:
        """The names or numbers up to one of the `ends`, which is taken too."""
        words: list[str] = []
        while self.peek() not in _MARKS:
            words.append(self.take().strip('"'))
        self.take(*ends)
        return words

    def setting(self) -> tuple[str, str]:
        """The rest of a `property` line, which may hold anything."""
        parts: list[str] = []
        while (token := self.take()) != ";":
            parts.append(token.strip('"'))
        key, _, value = " ".join(parts).partition("=")
        return key.strip(), unquote(value.strip())


def read_bif(text: str, draft: Draft) -> None:
    tokens = _Tokens(text, draft)
    while tokens.peek() != _END:
        match tokens.take("network", "variable", "probability"):
            case "network":
                tokens.words("{")
                while tokens.take("property", "}") != "}":
                    tokens.setting()
            case "variable":
                _read_variable(tokens, draft)
            case _:
                _read_table(tokens, draft)


def _read_variable(tokens: _Tokens, draft: Draft) -> None:
    name = " ".join(tokens.words("{"))
    states: list[str] = []
    properties: list[tuple[str, str]] = []
    while (keyword := tokens.take("type", "property", "}")) != "}":
        if keyword == "property":
            properties.append(tokens.setting())
            continue
        tokens.take("discrete")
        tokens.take("[")
        count = tokens.words("]")
        tokens.take("{")
        states = tokens.words("}")
        tokens.take(";")
        if count != [str(len(states))]:
            raise draft.error(f"`{name}` declares {' '.join(count)} states, but lists {len(states)}")
    draft.declare(name, states, dict(properties))


def _read_table(tokens: _Tokens, draft: Draft) -> None:
    tokens.take("(")
    family = tokens.words("|", ")")
    family += tokens.words(")") if tokens.peek() != "{" else []
    name, *parents = family or [""]
    table = draft.new_table(name, parents)
    size = table.shape[-1]
    tokens.take("{")
    while (keyword := tokens.take("(", "table", "default", "property", "}")) != "}":
        if keyword == "property":
            tokens.setting()
        elif keyword == "table":
            # Here, unlike in XMLBIF, the variable's own state varies slowest.
            listed = draft.numbers(name, tokens.words(";"), table.size)
            table[...] = listed.reshape(size, -1).T.reshape(table.shape)
        elif keyword == "default":
            np.copyto(table, draft.numbers(name, tokens.words(";"), size), where=np.isnan(table))
        else:
            row = _row(tokens.words(")"), parents, draft)
            table[row] = draft.numbers(name, tokens.words(";"), size)


def _row(states: list[str], parents: list[str], draft: Draft) -> tuple[int, ...]:
    if len(states) != len(parents):
        raise draft.error(f"this row names {len(states)} states, but the table has {len(parents)} parents")
    for state, parent in zip(states, parents, strict=True):
        if state not in draft.states[parent]:
            raise draft.error(f'`{parent}` has no state "{state}"')
    return tuple(draft.states[parent].index(state) for state, parent in zip(states, parents, strict=True))
