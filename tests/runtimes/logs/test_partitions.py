import random
from datetime import datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from caseloom.compiler.exporters import logs as writers
from caseloom.runtimes.errors import UserError
from caseloom.runtimes.logs import read_log, reread_log, tabulate_cases
from caseloom.runtimes.logs.partitions import shuffling
from caseloom.runtimes.logs.partitions.read import read_partitioned, reread_partitioned
from caseloom.runtimes.logs.vetting.identifiers import unlearnable
from caseloom.runtimes.notes import collected
from tests.runtimes.logs.support import InProcess, assert_same_log, options_of


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(shuffling, "PART_ROWS", 150)


def rows_of(cases=60):
    """In time order, so that cases span files. The last row settles the type of several columns."""
    chance, rows = random.Random(1), []
    for case in range(cases):
        time = datetime(2024, 1, 1) + timedelta(hours=chance.randrange(150))
        for activity in ["Open", *chance.choices(["Check", "Ask"], k=chance.randrange(4)), "Close"]:
            for stage in chance.choice(
                [["complete"], ["start", "COMPLETE"], ["schedule", "start", "complete"]]
            ):
                time += timedelta(hours=chance.randrange(14))
                amount = str(chance.randrange(99)) if activity == "Open" else None
                rows.append((time, f"c{case}", activity, stage, amount, f"r{case % 3}"))
    kept = [row for row in sorted(rows) if row[0] < datetime(2024, 1, 8)]
    kept.append((datetime(2023, 12, 13), "c0", "Rare", "complete", "1,5", "r0"))
    frame = pl.DataFrame(
        kept, schema=["time", "Case", "Activity", "lifecycle", "amount", "region"], orient="row"
    )

    def at_last(value, otherwise):
        return pl.when(pl.col("Activity") == "Rare").then(pl.lit(value)).otherwise(pl.lit(otherwise))

    return frame.with_columns(
        pl.col("time").dt.to_string("%m/%d/%Y %H:%M"),
        code=at_last("007", "7"),
        stray=at_last("many", "3"),
        flag=at_last("True", "FALSE"),
        due=at_last("2024-02-01T00:30:00+02:00", "2024-02-01T00:30:00Z"),
        rare=at_last("x", None),
        rare_date=at_last("2024-01-01", None),
        price=at_last("2,5", "1.250"),
    )


def write_files(frame, folder, form="csv", count=3):
    for number, piece in enumerate(frame.iter_slices(frame.height // count + 1)):
        piece = piece.rename({"region": "REGION"}) if number == 1 else piece
        getattr(piece, f"write_{form}")(folder / f"part{number}.{form}")
    return folder / f"part*.{form}"


def assert_same(partitioned, whole):
    assert_same_log(partitioned.whole(), whole)
    assert partitioned.names() == whole.names()
    for split, plain in (
        (partitioned, whole),
        (partitioned.training, whole.training),
        (partitioned.scoring, whole.scoring),
    ):
        assert_same_log(split.whole(), plain)
        for name in ("reading", "activities", "has_holdout", "case_count", "attributes", "has_times"):
            assert getattr(split, name) == getattr(plain, name), name
        for name in ("activities", "traces", "finished", "counts", "of_case"):
            assert list(getattr(split.variants, name)) == list(getattr(plain.variants, name)), name
        assert sorted(row for rows in split.map(numbered_traces) for row in rows) == numbered_traces(plain)


def numbered_traces(part):
    traces = [part.variants.traces[variant] for variant in part.variants.of_case]
    return list(zip(part.cases["number"], traces, strict=True))


@pytest.mark.parametrize(
    ("form", "entries"),
    [
        ("csv", ""),
        ("parquet", 'holdout: random(30%, seed: 4), zone: "Europe/Rome", private: [Case, stray]'),
        (
            "csv",
            'events: activity != "Ask", cases: region != "r1", holdout: fold(2, of: 3)\n'
            "finished: idle() > 2d",
        ),
        ("csv", 'cases: has("Rare"), rename: { "Ask": "Check" }, holdout: none'),
        ("parquet", "time: none, lifecycle: none, holdout: last(25%)"),
        (
            "csv",
            """known: { amount: after("Close") }
            derive: { a: latest(amount) * 2, b: amount / 4, c: concat(rare, "!"), d: rare_date + 1d }""",
        ),
    ],
)
def test_parts_make_up_the_whole_log(tmp_path, form, entries):
    pattern, options = write_files(rows_of(), tmp_path, form), options_of(entries)
    assert_same(
        read_partitioned(pattern, options, InProcess(), tmp_path / "scratch"), read_log(pattern, options)
    )


def test_the_last_file_settles_types_and_tasks_may_run_twice(tmp_path):
    pattern, workers = write_files(rows_of(), tmp_path), InProcess(runs=2)
    log = read_partitioned(pattern, options_of(""), workers, tmp_path / "scratch")
    assert workers.largest_answer < 5000
    assert_same(log, read_log(pattern))
    assert len(log.parts) > 1
    assert log.metrics.open_cases > 0
    assert log.reading.day_first is False
    assert [log.reading.types[name] for name in ("amount", "code", "stray", "price")] == [
        "decimal_comma",
        "text",
        "text",
        "decimal_comma",
    ]


def test_files_of_different_types_and_columns(tmp_path):
    pl.DataFrame({"case": [1, 2], "activity": "A", "time": datetime(2024, 1, 1), "x": [1, 2]}).write_parquet(
        tmp_path / "a.parquet"
    )
    (tmp_path / "b.csv").write_text("case,activity,time,x,y\n")
    (tmp_path / "c.csv").write_text("Case,Activity,Time,x,y\n2,B,2024-01-02,2.5,k\n")
    whole = read_log(tmp_path / "*.*")
    assert whole.events.select("case", "x", "y").rows() == [("1", 1, None), ("2", 2, None), ("2", 2.5, "k")]
    assert_same(read_partitioned(tmp_path / "*.*", options_of(""), InProcess(), tmp_path / "scratch"), whole)


def test_rereading(tmp_path):
    options = options_of('cases: region == "r0", derive: { b: amount / 4 }, private: [stray]')
    reading = read_log(write_files(rows_of(), tmp_path, "parquet"), options).reading
    pattern = write_files(rows_of(70).head(-1).drop("amount"), tmp_path)
    with collected() as remarks:
        partitioned = reread_partitioned(pattern, reading, InProcess(), tmp_path / "scratch", ["b"])
    with collected() as expected:
        assert_same(partitioned, reread_log(pattern, reading, ["b"]))
    assert remarks == expected
    assert "has no `amount`" in remarks[-1]


@pytest.mark.parametrize(
    ("entries", "blank"),
    [
        ("", "time"),
        ("", "Case"),
        ("types: { region: number }", None),
        ('cases: has("Nope")', None),
        ("events: nope > 1", None),
        ("events: amount > 500", None),
    ],
)
def test_errors_are_the_same_and_leave_nothing_behind(tmp_path, entries, blank):
    frame = rows_of()
    if blank:
        frame = frame.with_columns(pl.when(pl.int_range(pl.len()) % 50 != 49).then(blank))
    pattern, options = write_files(frame, tmp_path), options_of(entries)
    with pytest.raises(UserError) as whole:
        read_log(pattern, options)
    with pytest.raises(type(whole.value)) as partitioned:
        read_partitioned(pattern, options, InProcess(), tmp_path / "scratch")
    assert vars(partitioned.value) == vars(whole.value)
    assert not list((tmp_path / "scratch").iterdir())


def test_a_large_parquet_file_is_read_in_stretches(tmp_path, monkeypatch):
    monkeypatch.setattr(shuffling, "PART_ROWS", 90)
    frame, path = rows_of().with_columns(nested=[1]), tmp_path / "log.parquet"
    frame.write_parquet(path, row_group_size=50)
    assert len(shuffling._stretches(path)) > 1
    log = read_partitioned(path, options_of(""), InProcess(), tmp_path / "scratch")
    assert_same_log(log.whole(), read_log(path))
    frame.with_columns(pl.when(pl.int_range(pl.len()) != 299).then("Case")).write_parquet(path)
    with pytest.raises(UserError, match=r"log\.parquet:300: this row has no case"):
        read_partitioned(path, options_of(""), InProcess(), tmp_path / "scratch")


@pytest.fixture
def both(tmp_path):
    """One log in parts and whole."""
    frame = rows_of().with_columns(
        ticket="t" + pl.col("Case"),
        serial=pl.col("Case").str.slice(1),
        step=pl.col("Activity"),
    )
    pattern, options = write_files(frame, tmp_path), options_of("holdout: random(30%)")
    return read_partitioned(pattern, options, InProcess(), tmp_path / "scratch"), read_log(pattern, options)


def test_exports_have_the_same_bytes(both, tmp_path, monkeypatch):
    for form in ("csv", "xes", "parquet"):
        write = getattr(writers, f"write_{form}")
        write(both[1], "log", tmp_path / "one batch")
        with monkeypatch.context() as patch:
            patch.setattr(writers, "_BATCH_EVENTS", 70)
            for log, folder in zip(both, ("parts", "whole"), strict=True):
                write(log, "log", tmp_path / folder)
        parts, whole, one = (tmp_path / each / f"log.{form}" for each in ("parts", "whole", "one batch"))
        assert parts.read_bytes() == whole.read_bytes()
        if form == "parquet":
            assert_frame_equal(pl.read_parquet(parts), pl.read_parquet(one))
        else:
            assert parts.read_bytes() == one.read_bytes()


def test_batches_of_the_held_out_cases(both):
    for split, plain in zip(*(log.scoring.batches(2) for log in both), strict=True):
        assert_same_log(split, plain)
    assert sum(batch.case_count for batch in both[0].scoring.batches(2)) == both[1].scoring.case_count


def test_case_tables_are_the_same(both):
    derive = """derive: { a: has("Ask") and amount > 5, b: concat(latest(rare), "!"), c: hour(first(due)),
        d: latest(if(amount > 5, 1, 0)), e: latest(if(amount > 5, true, false)) }"""
    for entries in (
        f"at: end, {derive}",
        f'at: before("Check"), {derive}',
        'at: start, where: region != "r1"',
    ):
        split, plain = (tabulate_cases(log, options_of(entries, "dataset", "cases")) for log in both)
        assert_frame_equal(split.rows, plain.rows)
        assert (split.notes, list(split.held_out)) == (plain.notes, list(plain.held_out))
        assert "d" not in split.columns or split.rows.select("d", "e").dtypes == [pl.Int64, pl.Boolean]


def test_the_same_attributes_are_unlearnable(both):
    split, plain = map(unlearnable, both)
    assert split == plain
    assert [split.get(name) for name in ("ticket", "serial", "step", "due", "region")] == [
        "an identifier",
        "an identifier",
        "the activity",
        "a timestamp",
        None,
    ]
