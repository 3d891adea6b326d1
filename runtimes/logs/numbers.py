"""Reads numbers that are stored as text, with a decimal point or a decimal comma."""

import polars as pl

_CURRENCY = r"\s*(?:\p{Sc}|\b(?:EUR|USD|GBP|CHF)\b)\s*"
_SPACES = " '\u2019\u00a0\u202f"
# Longer runs of digits are codes: a float would change them.
_MAX_DIGITS = 15


def read_numbers(text: pl.Series, *, decimal_comma: bool, declared: bool = False) -> pl.Series:
    """Floats, with null for a value that is not a number. Unless `declared`, a code such as `007` is not."""
    point, group = (",", ".") if decimal_comma else (".", ",")
    digits = r"[0-9]+" if declared else rf"0|[1-9][0-9]{{0,{_MAX_DIGITS - 1}}}"
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:[{group}][0-9]{{2}})*[{group}{_SPACES}][0-9]{{3}})+"
    pattern = (
        rf"^[+-]?(?:(?:{digits}|{grouped})(?:[{point}][0-9]*)?|[{point}][0-9]+)(?:[eE][+-]?[0-9]+)?\s*%?$"
    )
    bare = text
    if text.str.contains(r"[^0-9.,+-]").any():
        # Amounts in several currencies are not one quantity.
        if text.str.extract(f"({_CURRENCY})").str.strip_chars().drop_nulls().n_unique() == 1:
            bare = bare.str.replace(_CURRENCY, "")
        bare = bare.str.replace("\u2212", "-").str.replace(r"^\((.+)\)$", "-$1")
    bare = bare.str.replace(r"^([0-9.,]+)-$", "-$1")
    plain = (
        pl.first().str.replace_all(f"[{group}{_SPACES}]", "").str.replace(",", ".").str.replace("%$", "e-2")
    )
    number = pl.when(pl.first().str.contains(pattern)).then(plain.cast(pl.Float64, strict=False))
    return bare.to_frame().select(pl.when(number.is_finite()).then(number)).to_series()


def narrowed(numbers: pl.Series) -> pl.Series:
    """Whole numbers become integers, so that `3` and `3.0` read alike."""
    numbers = numbers.cast(pl.Float64)
    numbers = numbers.set(~numbers.is_finite().fill_null(True), None)
    is_whole = ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all()
    return numbers.cast(pl.Int64) if is_whole else numbers
