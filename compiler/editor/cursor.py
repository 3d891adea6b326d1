"""Works out where in a spec the cursor is, from text that is usually half written."""

import re
from dataclasses import dataclass, field

from ..syntax.parser import statement_starts

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"?|`[^`\n]*`?|#.*|\$?\w+|\S|\n')


@dataclass
class Bracket:
    sign: str
    # The word before it, which for round brackets is the call's name.
    after: str
    # The tokens of the item that is being written in it.
    item: list[str] = field(default_factory=list[str])

    @property
    def key(self) -> str | None:
        return self.item[0] if self.item[1:2] == [":"] else None


@dataclass(frozen=True)
class Cursor:
    # The statement's tokens outside all brackets, and the brackets that are open, outermost first.
    head: list[str]
    brackets: list[Bracket]
    # The word or name that the cursor touches, with where it starts.
    word: str
    word_start: int
    is_in_text: bool
    # The spec with this statement cut down to what can be checked.
    checkable: str


def cursor_at(text: str, offset: int) -> Cursor:
    line_start = text.rfind("\n", 0, offset) + 1
    starts = statement_starts(text)
    start = max(each for each in (0, *starts) if each <= offset)
    top, brackets = Bracket("", ""), list[Bracket]()
    word, word_start, is_in_text = "", offset, False
    for found in _TOKEN.finditer(text, start):
        token, inner = found[0], brackets[-1] if brackets else top
        is_open_ended = token[0] == "#" or (token[0] == '"' and (len(token) == 1 or token[-1] != '"'))
        if found.start() < offset < found.end() + is_open_ended and token[0] in '"#':
            word, is_in_text = token, True
            break
        if found.start() <= offset <= found.end() and re.match(r"[\w$`]", token):
            word, word_start = token, found.start()
            break
        if found.start() >= offset:
            break
        if token in ("(", "[", "{"):
            brackets.append(Bracket(token, inner.item[-1] if inner.item else ""))
        elif token in (")", "]", "}"):
            del brackets[-1:]
        elif (token == "," and brackets) or (
            token == "\n" and inner.sign != "(" and inner.item[-1:] != [","]
        ):
            inner.item.clear()
            start = start if brackets else found.end()
        elif token[0] not in "#\n":
            inner.item.append(token)
    end = min(each for each in (*starts, len(text)) if each > max(start, line_start) or each == len(text))
    header = " ".join(top.item) if brackets and top.item[:1] not in (["expect"], ["param"]) else ""
    blank = header + "\n" * text.count("\n", start, end)
    return Cursor(top.item, brackets, word, word_start, is_in_text, text[:start] + blank + text[end:])
