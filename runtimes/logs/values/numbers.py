"""Reads numbers that are stored as text, with a decimal point or a decimal comma."""

import polars as pl

from .text import is_whole

_CURRENCY = r"\s*(?:\p{Sc}|\b(?:EUR|USD|GBP|CHF)\b)\s*"
_SPACES = " '\u2019\u00a0\u202f"
_FULL_WIDTH = {chr(ord(letter) + 0xFEE0): letter for letter in "0123456789.,+-%"}
_DECORATED = r"[^0-9.,+-]|-$"
# Rules out most other text in one quick pass.
MAYBE_NUMBER = r"^(?:[^\p{L}:/]|[eE]|EUR|USD|GBP|CHF)+$"
# Longer runs of digits are codes: a float would change them.
_MAX_DIGITS = 15


def read_numbers(text: pl.Series, *, decimal_comma: bool, declared: bool = False) -> pl.Series:
    """Floats, with null for a value that is not a number. Unless `declared`, a code such as `007` is not."""
    point, group = (",", ".") if decimal_comma else (".", ",")
    digits = r"[0-9]+" if declared else rf"0|[1-9][0-9]{{0,{_MAX_DIGITS - 1}}}"
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:[{group}][0-9]{{2}})*[{group}{_SPACES}][0-9]{{3}})+"
    pattern = (
        rf"^[+-]?(?:(?:{digits}|{grouped})(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][+-]?[0-9]+|\s*%)?$"
    )
    if text.str.contains(_DECORATED).any():
        text = text.str.replace_many(_FULL_WIDTH).str.replace(_CURRENCY, "").str.replace("\u2212", "-")
        text = text.str.replace(r"^\((.+)\)$", "-$1").str.replace(r"^([0-9.,]+)-$", "-$1")
    is_number = text.str.contains(pattern)
    text = text if is_number.all() else text.set(~is_number.fill_null(False), None)
    if text.str.contains(f"[,%{group}{_SPACES}]").any():
        text = (
            text.str.replace_all(rf"[{group}{_SPACES}\s]", "").str.replace(",", ".").str.replace("%", "e-2")
        )
    return _finite(text.cast(pl.Float64, strict=False))


def currencies(text: pl.Series) -> frozenset[str]:
    marked = text.filter(text.str.contains(_CURRENCY))
    return frozenset(marked.str.extract(_CURRENCY, 0).str.strip_chars().unique())


def narrowed(numbers: pl.Series) -> pl.Series:
    """Whole numbers become integers, so that `3` and `3.0` read alike."""
    numbers = _finite(numbers.cast(pl.Float64))
    return numbers.cast(pl.Int64) if is_whole(numbers).all() else numbers


def _finite(numbers: pl.Series) -> pl.Series:
    is_finite = numbers.is_finite()
    return numbers if is_finite.all() else numbers.set(~is_finite.fill_null(True), None)
