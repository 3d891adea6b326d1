"""The report on processes, their rules, and tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...runtimes.models.conditions import condition_of, spelled_value
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.tables import ROUTING_OUTPUTS, Outputs, Table, TableChain
from ...runtimes.wording import counted
from ..building.runs import BlockRun
from ..built import BuiltBlock, Row
from ..exporters.svg import net_svg
from .charts import share_chart
from .parts import (
    Badge,
    Beside,
    Cell,
    Fold,
    Grid,
    Heading,
    Part,
    Picture,
    Story,
    Words,
    amount,
    percent,
    share_of,
)

# A larger net is no longer a picture that anyone reads, and takes long to draw.
_MAX_DRAWN = 1500
_POLICIES = {
    "unique": "Just one rule applies to any input.",
    "first": "The first rule that applies decides.",
    "any": "Rules that apply together agree.",
    "priority": "Of the rules that apply, the one with the highest priority decides.",
    "sum": "The results of all rules that apply are added up.",
    "min": "The smallest result of the rules that apply counts.",
    "max": "The largest result of the rules that apply counts.",
    "count": "The result is the number of rules that apply.",
}


def process_story(run: BlockRun, built: BuiltBlock) -> Story:
    model, metrics = built.model, run.metrics
    if isinstance(model, TableChain):
        return table_story(run, built)
    assert model
    finding = (
        f"The process has {len(model.net.activities)} activities and {counted(len(model.choices), 'choice')}."
    )
    if "fitting_cases" in metrics:
        finding += f" It explains {percent(metrics['fitting_cases'])} of cases from start to end."
    if metrics.get("sound") is False:
        finding += " It is not sound, so it cannot be run as it is."
    if run.block.kind == "decisions":
        finding = _rules_finding(run, f"at {counted(len(model.choices), 'choice')}")
    parts: list[Part] = []
    if len(model.net.transitions) <= _MAX_DRAWN:
        clickable = " Click a numbered choice to see its rules." if model.decisions else ""
        parts.append(
            Words(f"Blue boxes are activities, and grey bars are steps that only route a case.{clickable}")
        )
        parts.append(Picture(net_svg(model, run.block.name, with_tables=False), is_wide=True))
    return Story(finding, [*parts, *_choices(run.block.name, model, built), *_rare_rules(model, built)])


def _rules_finding(run: BlockRun, where: str) -> str:
    metrics = run.metrics
    rules = int(metrics["rules"] or 0)
    finding = f"There {'is' if rules == 1 else 'are'} {counted(rules, 'rule')} {where}."
    if metrics.get("accuracy") is not None:
        finding += (
            f" They get {percent(metrics['accuracy'])} of decisions right, against"
            f" {percent(metrics['baseline'])} for always taking the commonest branch."
        )
    if metrics.get("automated"):
        finding += (
            f" {percent(metrics['automated'])} of decisions could be automated, and"
            f" {percent(metrics['automated_accuracy'])} of those are right."
        )
    return finding


def table_story(run: BlockRun, built: BuiltBlock) -> Story:
    chain = built.model
    assert isinstance(chain, TableChain)
    parts: list[Part] = []
    for table in chain.tables:
        parts += [Heading(table.name)] if len(chain.tables) > 1 else []
        parts += [Words(_POLICIES.get(table.hit, "All rules that apply are listed.")), _rules(table, None)]
    return Story(_rules_finding(run, f"that give {', '.join(chain.table.outputs)}"), parts)


def _rules(table: Table, model: ProcessModel | None) -> Grid:
    is_routing = table.outputs.keys() == ROUTING_OUTPUTS.keys()
    is_mined = is_routing and any(rule.samples is not None for rule in table.rules)
    rows: list[list[Cell]] = []
    for row, rule in enumerate(table.rules):
        then = rule.then
        cells: list[Cell] = [str(table.number_of(row)), condition_of(rule, table, model)]
        cells += [str(then["next"] or "")] if is_routing else _outputs(then, table)
        cells += [amount(rule.samples), share_of(then["accuracy"])] if is_mined else []
        decider = Badge("the rule", "good") if then.get("automated") else Badge("a person", "plain")
        rows.append([*cells, decider] if is_routing else cells)
    if table.otherwise:
        rows.append(["", "otherwise", *_outputs(table.otherwise, table)])
    headers = (
        ["Next", *["Decisions", "Right"] * is_mined, "Decided by"] if is_routing else list(table.outputs)
    )
    return Grid(["Rule", "When", *headers], rows, "model.json")


def _outputs(then: Outputs, table: Table) -> list[Cell]:
    return [
        value if isinstance(value, str) else spelled_value(value, table.outputs[name])
        for name, value in then.items()
    ]


def _choices(name: str, model: ProcessModel, built: BuiltBlock) -> Iterator[Part]:
    by_predecessor, drift = (_by_table(built.rows(file)) for file in ("by_predecessor.csv", "drift.csv"))
    for number, choice in enumerate(model.choices, 1) if model.decisions else ():
        decision = model.decisions.get(choice.id)
        parts: list[Part] = (
            [] if decision else [Words(f"A person chooses among {', '.join(choice.branches)}.")]
        )
        tables = decision.tables if decision else ()
        for table in tables:
            parts += [Heading(_sentence(table.name))] if len(tables) > 1 else []
            parts += [
                _rules(table, model),
                Beside([_predecessors(by_predecessor[table.name]), _drift(drift[table.name])]),
            ]
        rules = [rule for table in tables for rule in table.rules]
        aside = counted(len(rules), "rule")
        if samples := sum(rule.samples or 0 for rule in rules):
            automated = sum(rule.samples or 0 for rule in rules if rule.then["automated"])
            aside += f", from {counted(samples, 'decision')}, {percent(automated / samples)} automated"
        yield Fold(
            _sentence(choice.name), parts, aside, f"{name}-choice-{number}", number, len(model.choices) == 1
        )


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _by_table(rows: list[Row]) -> defaultdict[str, list[Row]]:
    grouped: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        grouped[row["table"]].append(row)
    return grouped


def _samples(rows: Sequence[Row], by: str) -> Counter[str]:
    totals = Counter[str]()
    for row in rows:
        totals[row[by]] += int(row["samples"])
    return totals


def _shares(rows: Sequence[Row], by: str) -> dict[str, dict[str, float]]:
    """Each group's shares by branch."""
    shares: dict[str, dict[str, float]] = {}
    for row in rows:
        shares.setdefault(row[by], {})[row["next"]] = float(row["share"])
    return shares


def _predecessors(rows: list[Row]) -> list[Part]:
    shares = _shares(rows, "predecessor")
    if len(shares) < 2:
        return []
    lines: list[list[Cell]] = []
    for name, total in _samples(rows, "predecessor").most_common():
        for rank, (branch, share) in enumerate(sorted(shares[name].items(), key=lambda each: -each[1])[:3]):
            lines.append([*(("", "") if rank else (name, amount(total))), branch, share_of(share)])
    return [
        Heading("By the step before"),
        Grid(["After", "Decisions", "Next", "Share"], lines, "by_predecessor.csv"),
    ]


def _drift(rows: list[Row]) -> list[Part]:
    for first in ("-01-01", "-01"):
        if all(row["period"].endswith(first) and len(row["period"]) == len("YYYY-MM-DD") for row in rows):
            rows = [row | {"period": row["period"].removesuffix(first)} for row in rows]
    shares, totals = _shares(rows, "period"), _samples(rows, "period")
    branches = [branch for branch, _ in _samples(rows, "next").most_common()]
    if len(shares) < 2:
        return []
    parts: list[Part] = [
        Heading("Over time"),
        share_chart(shares, branches, ("Period", "Share of decisions")),
    ]
    # A period with a handful of decisions would always be the best or the worst.
    usual = {
        row["period"]: float(row["accuracy"])
        for row in rows
        if row["accuracy"] and totals[row["period"]] >= 30
    }
    if usual:
        worst, best = (pick(usual, key=usual.__getitem__) for pick in (min, max))
        span = f"between {percent(usual[worst])} ({worst}) and {percent(usual[best])} ({best})"
        span = span if usual[worst] < usual[best] else percent(usual[best])
        parts.append(Words(f"The rules were right {span} of the time."))
    return parts


def _rare_rules(model: ProcessModel, built: BuiltBlock) -> Iterator[Part]:
    examples: defaultdict[tuple[str, int], dict[str, None]] = defaultdict(dict)
    for row in built.rows("rare_rules.csv"):
        examples[row["table"], int(row["rule"])][row["case"]] = None
    rows = [
        [
            table.name,
            condition_of(rule, table, model),
            str(rule.then["next"]),
            amount(rule.samples),
            ", ".join(cases),
        ]
        for decision in model.decisions.values()
        for table in decision.tables
        for row, rule in enumerate(table.rules)
        if (cases := examples.get((table.name, table.number_of(row))))
    ]
    if rows:
        grid = Grid(["Choice", "When", "Next", "Decisions", "Example cases"], rows, "rare_rules.csv")
        words = Words(
            "These rules cover few decisions. They may be real exceptions, or mistakes that are worth a look."
        )
        yield Fold("Rare rules", [words, grid], counted(len(rows), "rule"), is_open=len(rows) <= 8)
