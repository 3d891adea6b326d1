"""Matches, and makes, names."""

import re
import unicodedata
import zlib
from collections.abc import Collection, Iterable

from ..errors import UnknownNameError

MAX_IDENTIFIER = 48
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def match_name(name: str, known: Collection[str]) -> str | None:
    """A column's name as the data spells it. Letter case and stray spaces make no difference."""
    if name in known:
        return name
    alike = [each for each in known if folded(each) == folded(name)]
    return alike[0] if len(alike) == 1 else None


def resolve_columns(names: Iterable[str], known: Collection[str]) -> list[str]:
    matches = [(name, match_name(name, known)) for name in names]
    if unknown := [name for name, match in matches if match is None]:
        raise UnknownNameError("column", list(dict.fromkeys(unknown)), list(known))
    return [match for _, match in matches if match is not None]


def require_activities(names: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in dict.fromkeys(names) if name not in known]:
        raise UnknownNameError("activity", unknown, list(known))


def unused(name: str, taken: Collection[str], pattern: str = "{} ({})") -> str:
    """The name, with a number if it is taken."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = pattern.format(name, number)
    return candidate


def unused_id(name: str, taken: Collection[str]) -> str:
    return unused(name, taken, "{}_{}")


def words_of(name: str) -> list[str]:
    """`CaseID`, `case_id` and `Case Id` all give "case" and "id"."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def identifier(name: str) -> str:
    """ASCII letters, digits and underscores. A name that loses letters gets a checksum, to stay apart."""
    letters = unicodedata.normalize("NFKD", name.replace("ß", "ss"))
    letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    plain = "_".join(re.findall(r"[A-Za-z0-9]+", letters))
    if (
        len(plain) > MAX_IDENTIFIER
        or not plain
        or any(letter.isalnum() and not letter.isascii() for letter in letters)
    ):
        plain = f"{plain[: MAX_IDENTIFIER - 9] or 'x'}_{zlib.crc32(name.encode()):08x}"
    return f"x{plain}" if plain[0].isdigit() else plain


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}\u2026"


def xml_safe(text: str) -> str:
    """With a mark in place of each character that XML cannot hold."""
    return NOT_IN_XML.sub("\ufffd", text)
