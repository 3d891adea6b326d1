"""Names a file's elements in messages, and picks the one that an option asks for."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager

from ...errors import DataError, LimitError
from ...wording import listing, suggest
from ..names import match_name, shortened, words_of
from ..xml import Element, tag_of

IGNORE_HINT = "with `conditions: ignore`, a person takes every choice"


class UnreadableError(Exception):
    """Why a piece of text cannot be imported. `blaming` adds the element that holds it."""


def tidy(text: str | None) -> str:
    """Modelling tools keep the line breaks with which a name fits its shape."""
    return " ".join((text or "").split())


def name_of(element: Element) -> str:
    return tidy(element.get("name") or element.get("label") or element.findtext("{*}name/{*}text"))


def described(element: Element) -> str:
    kind, name, key = " ".join(words_of(tag_of(element))), name_of(element), element.get("id")
    if name and name != key:
        return f"the {kind} `{shortened(name, 60)}`" + (f" (id `{key}`)" if key else "")
    return f"the {kind} `{key}`" if key else f"the {kind}"


def refusal(element: Element, reason: str, hint: str | None = None) -> DataError:
    return DataError(f"line {element.sourceline}: cannot import {described(element)}: {reason}", hint)


@contextmanager
def blaming(element: Element, subject: str, hint: str | None = None) -> Generator[None]:
    try:
        yield
    except UnreadableError as failure:
        raise refusal(element, f"{subject} {failure}", hint) from None
    except LimitError as failure:
        raise LimitError(refusal(element, failure.message).message, hint or failure.hint) from None


def quoted(text: str) -> str:
    return f"`{shortened(tidy(text), 80)}`"


def by_id(elements: Iterable[Element]) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in elements:
        if not (key := element.get("id")):
            raise refusal(element, "it has no id")
        if key in found:
            raise refusal(element, f"{described(found[key])} has the same id")
        found[key] = element
    return found


def pick(names: Sequence[tuple[Element, Sequence[str]]], wanted: str | None, option: str) -> Element:
    """Each element comes with the names that it goes by, the best first. Ids come before any name."""
    if not names:
        raise DataError(f"the file has no {option}")
    titles = [next(filter(None, own), each.get("id", "")) for each, own in names]
    offered = [
        title if titles.count(title) == 1 else each.get("id", "")
        for title, (each, _) in zip(titles, names, strict=True)
    ]
    if wanted is None:
        if len(names) > 1:
            hint = f'choose one, as in `{option}: "{offered[0]}"`'
            raise DataError(f"the file has more than one {option}: {listing(offered)}", hint, option=option)
        return names[0][0]
    found = [each for each, _ in names if each.get("id") == wanted] or [
        each for each, own in names if any(match_name(wanted, [name]) for name in own)
    ]
    if len(found) > 1:
        hint = f"choose by id, from {listing(each.get('id', '') for each in found)}"
        raise DataError(f"more than one {option} is named `{wanted}`", hint, option=option)
    if not found:
        raise DataError(f"the file has no {option} `{wanted}`", suggest(wanted, offered), option=option)
    return found[0]
