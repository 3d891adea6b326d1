"""Writes a log as CSV, XES or Parquet. Each reads back as the same log."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from ...runtimes.logs import Cases, Log
from ...runtimes.logs.columns import CORE
from ...runtimes.logs.files.frames import write_row_groups
from ...runtimes.logs.reading.roles import XES_KEYS
from ...runtimes.logs.reports import ISO_TIME
from ...runtimes.models.log_options import LogMetrics
from ...runtimes.models.names import unused

_EXTENSIONS = {"Concept": "concept", "Time": "time", "Organizational": "org"}
_XES_HEAD = "".join(
    [
        '<?xml version="1.0" encoding="UTF-8"?>\n',
        '<log xes.version="1849-2016" xes.features="" xmlns="http://www.xes-standard.org/">\n',
        *(
            f'\t<extension name="{name}" prefix="{prefix}" uri="http://www.xes-standard.org/{prefix}.xesext"/>\n'
            for name, prefix in _EXTENSIONS.items()
        ),
    ]
)
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_BATCH_EVENTS = 200_000
# As XES, an event takes ten times the room.
_XES_EVENTS = 50_000


def write_csv(log: Cases, _: str, folder: Path) -> None:
    """This is data for programs, so text that a spreadsheet would take for a formula stays as it is."""
    with _file(folder, "log.csv").open("wb") as file:
        for batch in _batches(log):
            file.write(
                _table(batch).write_csv(include_header=not file.tell(), datetime_format=ISO_TIME).encode()
            )


def write_parquet(log: Cases, _: str, folder: Path) -> None:
    write_row_groups(map(_table, _batches(log)), _file(folder, "log.parquet"))


def write_xes(log: Cases, _: str, folder: Path) -> None:
    with _file(folder, "log.xes").open("wb") as file:
        file.write(_XES_HEAD.encode())
        for batch in _batches(log):
            file.writelines(_traces(batch))
        file.write(b"</log>\n")


def _batches(log: Cases) -> Iterator[Log]:
    assert isinstance(log.metrics, LogMetrics)
    return log.batches(max(_BATCH_EVENTS * log.metrics.cases // log.metrics.events, 1))


def _traces(log: Log) -> Iterator[bytes]:
    keys = _xes_keys(log)
    of_trace = ["case", *log.case_attributes]
    is_first = log.events["case"].ne_missing(log.events["case"].shift())
    is_last = is_first.shift(-1, fill_value=True)
    clocks = {name: log.clock(name) for name in keys if log.events[name].dtype == pl.Datetime}
    for offset in range(0, log.events.height, _XES_EVENTS):
        rows = slice(offset, offset + _XES_EVENTS)
        tags = {
            name: _tags(key, log.events[name][rows], clocks[name][rows] if name in clocks else None)
            for name, key in keys.items()
        }
        trace = ["\t\t" + pl.lit(tags[name]) for name in of_trace]
        event = ["\t\t\t" + pl.lit(tags[name]) for name in keys if name not in of_trace]
        text = pl.concat_str(
            pl.when(is_first[rows]).then(pl.concat_str(pl.lit("\t<trace>\n"), *trace, ignore_nulls=True)),
            pl.lit("\t\t<event>\n"),
            *event,
            pl.lit("\t\t</event>\n"),
            pl.when(is_last[rows]).then(pl.lit("\t</trace>\n")),
            ignore_nulls=True,
        )
        yield pl.select(text.str.join()).item().encode()


def _table(log: Log) -> pl.DataFrame:
    return pl.DataFrame([log.events[name] for name in (*CORE, *log.attributes) if name in log.events.columns])


def _file(folder: Path, name: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def _xes_keys(log: Log) -> dict[str, str]:
    """The standard keys for the roles. An attribute that has one of them for its name gets a number."""
    keys = {name: XES_KEYS[name].removeprefix("case:") for name in CORE if name in log.events.columns}
    if log.resource and XES_KEYS["resource"] not in log.attributes:
        keys[log.resource] = XES_KEYS["resource"]
    reserved = {XES_KEYS[name] for name in CORE}
    for name in log.attributes:
        keys.setdefault(name, unused(name, {*reserved, *log.attributes}) if name in reserved else name)
    return keys


def _tags(key: str, values: pl.Series, clock: pl.Series | None) -> pl.Series:
    """An element for each value that is not missing. Times keep their offsets."""
    if clock is not None:
        minutes = (clock - values.dt.replace_time_zone(None)).dt.total_minutes()
        shown = values + minutes * pl.Series([60_000_000], dtype=pl.Duration("us"))
        hours, rest = (
            part.cast(pl.String).str.zfill(2) for part in (minutes.abs() // 60, minutes.abs() % 60)
        )
        sign = (minutes < 0).replace_strict({True: "-", False: "+"}, default=None)
        tag, text = "date", shown.dt.to_string("%Y-%m-%dT%H:%M:%S%.f") + sign + hours + ":" + rest
    elif values.dtype == pl.String:
        tag, text = "string", _escaped(values)
    else:
        tag = "boolean" if values.dtype == pl.Boolean else "int" if values.dtype.is_integer() else "float"
        text = values.cast(pl.String)
    return f'<{tag} key="{_escaped(pl.Series([key]))[0]}" value="' + text + '"/>\n'


def _escaped(text: pl.Series) -> pl.Series:
    return text.str.replace_all(_NOT_IN_XML, "\ufffd").str.replace_many(_ESCAPES)
