"""The report on predictors and duration models."""

from ..building.runs import BlockRun
from ..built import BuiltBlock
from .charts import Point, interval_chart, line_chart
from .parts import Beside, Fold, Grid, Heading, Part, Story, Words, amount, percent, share_of

# Fewer running cases than this give a figure that is mostly chance.
_ENOUGH_PREFIXES = 10
_MAX_DOTS = 600


def predictor_story(run: BlockRun, built: BuiltBlock) -> Story:
    metrics, rows = run.metrics, built.rows("by_prefix_length.csv")
    finding = (
        f"The next step of a running case is predicted right {percent(metrics['accuracy'])} of the time,"
        f" against {percent(metrics['baseline'])} for the commonest successor."
    )
    if (days := metrics.get("remaining_mae_days")) is not None:
        finding += f" The remaining time is off by {amount(days).text} days on average."
    if metrics.get("breach_recall") is not None and metrics.get("breach_precision") is not None:
        finding += (
            f" It warns of {percent(metrics['breach_recall'])} of missed deadlines, and"
            f" {percent(metrics['breach_precision'])} of its warnings are right."
        )
    solid = [row for row in rows if int(row["prefixes"]) >= _ENOUGH_PREFIXES] or rows

    def points(column: str) -> list[Point]:
        return [(float(row["length"]), float(row[column])) for row in solid if row[column]]

    columns: list[list[Part]] = []
    if points("accuracy"):
        series = {"the predictor": points("accuracy"), "the commonest successor": points("baseline")}
        chart = line_chart(series, ("Steps done so far", "Next step right"), as_shares=True)
        columns.append([Heading("The next step"), chart])
    if errors := points("remaining_mae_days"):
        chart = line_chart({"error": errors}, ("Steps done so far", "Average error in days"), as_shares=False)
        columns.append([Heading("The remaining time"), chart])
    grid = Grid(
        [
            "Steps done",
            "Cases",
            "Next step right",
            "Commonest successor",
            "Rest of the case alike",
            "Error in days",
        ],
        [
            [
                *(amount(row[name]) for name in ("length", "prefixes")),
                *(share_of(row[name]) for name in ("accuracy", "baseline", "suffix_similarity")),
                amount(row["remaining_mae_days"]),
            ]
            for row in rows
        ],
        "by_prefix_length.csv",
    )
    return Story(finding, [Beside(columns), Fold("The figures by steps done", [grid])])


def durations_story(run: BlockRun, built: BuiltBlock) -> Story:
    metrics = run.metrics
    target = getattr(run.block.options, "target", None)
    subject = target if isinstance(target, str) else "the duration in hours"
    finding = (
        f"Estimates of {subject} are off by {amount(metrics['mae']).text} on average."
        f" The 80% interval holds the actual value {percent(metrics['coverage'])} of the time."
    )
    rows = [
        (float(row["actual"]), float(row["estimate"]), float(row["low"]), float(row["high"]))
        for row in built.each_row("errors.csv")
    ]
    shown = rows[:: len(rows) // _MAX_DOTS + 1]
    chart: list[Part] = []
    if shown:
        words = f"Each dot is one of {len(shown):,} scored rows, on a line for its interval."
        words += " The diagonal is a perfect estimate."
        chart = [
            Heading("Estimates against what happened"),
            interval_chart(shown, ("Estimate", "Actual")),
            Words(words),
        ]
    models = [[row["model"], amount(row["mae"]), amount(row["rmse"])] for row in built.rows("models.csv")]
    grid = Grid(["Model", "Average error", "Root mean square error"], models)
    return Story(finding, [Beside([chart, [Heading("Models compared"), grid] if models[1:] else []])])
