"""Round numbers for thresholds and edges."""

from decimal import ROUND_CEILING, Decimal


def shortest_decimal(low: float, high: float) -> float:
    """The number with the fewest digits from `low` to under `high`; of several, the most central."""
    if low <= 0 < high:
        return 0.0
    first, last = Decimal(repr(low)), Decimal(repr(high))
    top = max(first.adjusted(), last.adjusted())
    for exponent in range(top, top - 18, -1):
        unit = Decimal(1).scaleb(exponent)
        least, beyond = (int((each / unit).to_integral_value(ROUND_CEILING)) for each in (first, last))
        if least < beyond:
            central = min(max(round((first + last) / 2 / unit), least), beyond - 1)
            return found if (found := float(central * unit)) < high else low
    return low
