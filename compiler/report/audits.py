"""The report on an audit."""

from collections import Counter

from ...runtimes.wording import counted
from ..building.runs import BlockRun
from ..built import BuiltBlock, Row
from .parts import Badge, Cell, Fold, Grid, Story, Words, amount, percent

_KINDS = {
    "rule": Badge("broke a rule", "bad"),
    "flow": Badge("left the flow", "warn"),
    "rare_rule": Badge("took a rare rule", "plain"),
}
_EXAMPLES = 3


def audit_story(run: BlockRun, built: BuiltBlock) -> Story:
    metrics = run.metrics
    finding = (
        f"{percent(metrics['compliant_cases'])} of cases kept to both the flow and the rules."
        f" {percent(metrics['fitting_cases'])} kept to the flow, and"
        f" {counted(int(metrics['violations'] or 0), 'choice')} broke a rule."
    )
    counts = Counter[tuple[str, ...]]()
    examples: dict[tuple[str, ...], list[Row]] = {}
    for row in built.each_row("findings.csv"):
        key = row["kind"], row["rule"], row["expected"], row["actual"]
        counts[key] += 1
        if counts[key] <= _EXAMPLES:
            examples.setdefault(key, []).append(row)
    parts = [Words("Findings of one sort are counted together, the commonest first.")] if counts else []
    folds: list[Fold] = []
    for kind, badge in _KINDS.items():
        own = [(key, count) for key, count in counts.most_common() if key[0] == kind]
        rows: list[list[Cell]] = [
            [
                badge,
                amount(count),
                examples[key][0]["reason"],
                ", ".join(each["case"] for each in examples[key]),
            ]
            for key, count in own
        ]
        if rows:
            grid = Grid(["Finding", "Times", "In the first case", "Example cases"], rows, "findings.csv")
            total = counted(sum(count for _, count in own), "finding")
            folds.append(
                Fold(f"Cases that {badge.text}", [grid], total, is_open=not folds and len(rows) <= 20)
            )
    return Story(finding, [*parts, *folds])
