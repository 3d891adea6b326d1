"""Dates as a spec or a model writes them, and as a table's cells hold them: in seconds since 1970."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo


def read_moment(text: str, zone: str | None = None) -> datetime:
    """Raises `ValueError` unless it is ISO 8601. With no offset it is in the zone, or else in UTC."""
    moment = datetime.fromisoformat(text)
    if not moment.tzinfo:
        return moment.replace(tzinfo=ZoneInfo(zone) if zone else UTC)
    try:
        moment.astimezone(UTC)
    except OverflowError:
        raise ValueError(f"{text} lies outside the years 1 to 9999") from None
    return moment


def iso_time(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
    return moment.date().isoformat() if seconds % 86400 == 0 else f"{moment.isoformat()}Z"
