"""Small parts of messages."""

from collections.abc import Iterable, Sequence


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one is probably a slip for."""
    from rapidfuzz import distance, process

    found = process.extractOne(
        name, list(known), scorer=distance.OSA.normalized_similarity, processor=str.casefold, score_cutoff=0.6
    )
    return found and found[0]


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    found = nearest(name, known)
    return found and f"did you mean `{found}`?"


def suggest(name: str, known: Iterable[str]) -> str | None:
    """A hint for a name that is not among `known`: the nearest one, or else all of them."""
    choices = list(known)
    return did_you_mean(name, choices) or (f"choose from {listing(choices)}" if choices else None)


def in_series(names: Sequence[str], word: str) -> str:
    """As in "a, b or c"."""
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else "".join(names)


def listing(names: Iterable[str], most: int = 20) -> str:
    quoted = [f"`{name}`" for name in names]
    rest = len(quoted) - most
    return ", ".join(quoted[:most]) + (f" and {rest} more" if rest > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
