"""What every engine is given, in no engine's words: a flow graph, its tables and its variables."""

from dataclasses import dataclass, field

from ....runtimes.errors import ExportError
from ....runtimes.models.bookkeeping import Bookkeeping, Update
from ....runtimes.models.choices import Choice
from ....runtimes.models.cycles import idle_cycle
from ....runtimes.models.diagrams import Diagram, Node, NodeKind
from ....runtimes.models.expressions import Column, Constant, call
from ....runtimes.models.names import identifier, unused_id
from ....runtimes.models.processes import Decision, ProcessModel, Variable
from ....runtimes.models.regions import flattened
from ....runtimes.models.tables import ROUTING_OUTPUTS, Table, TableChain
from ....runtimes.wording import listing
from ..drawing.lowering import connect, flow_graph
from ..safe_names import safe_names
from .null_safety import null_safe

# What a rule task keeps of its table's outputs. Each choice has its own, since choices may run side by side.
_KEPT = ("next", "automated", "accuracy")


@dataclass(frozen=True)
class Call:
    """A rule task's table."""

    decision_id: str
    table: Table
    # The outputs' names in the DMN file, and the engine variables in which some of them are kept.
    outputs: dict[str, str]
    results: dict[str, str]
    is_routing: bool = True


@dataclass(frozen=True)
class Question:
    choice: Choice
    # The engine variables with the answer, and with the accuracy of the advice if there is any.
    answer: str
    accuracy: str | None


@dataclass
class Deployment:
    name: str
    model: ProcessModel | None
    diagram: Diagram
    variables: dict[str, Variable]
    # The engine's name for each variable. Flows' conditions use engine names already.
    names: dict[str, str]
    # By the id of the node that makes the call, asks the question, or is followed by the updates.
    calls: dict[str, Call] = field(default_factory=dict[str, Call])
    questions: dict[str, Question] = field(default_factory=dict[str, Question])
    updates: dict[str, list[Update]] = field(default_factory=dict[str, list[Update]])

    def supplied_at(self, node: Node) -> list[str]:
        """The variables that whoever starts the case, or completes the task, gives."""
        return [
            name
            for name, each in self.variables.items()
            if each.is_supplied
            and (each.at_start if is_first(node) else node.kind == "task" and node.name in each.set_by)
        ]

    def add_updates(self, node: Node, updates: list[Update]) -> None:
        never_null = [name for name, each in self.variables.items() if each.initial is not None]
        self.updates[node.id] = [(name, null_safe(value, never_null)) for name, value in updates]


def is_first(node: Node) -> bool:
    return node.kind == "start" and node.parent is None


def ask_id(choice: Choice) -> str:
    return f"ask_{choice.id}"


def decision_id(block: str, choice: Choice) -> str:
    return f"{identifier(block)}_{choice.id}"


def deployment_of(name: str, model: ProcessModel | TableChain) -> Deployment:
    return _of_table(name, flattened(model)) if isinstance(model, TableChain) else _of_process(name, model)


def _of_table(name: str, table: Table) -> Deployment:
    """A process with just the rule task, since not every engine can call a table without one."""
    diagram = Diagram()
    for node in (
        Node("start_event", "start", "Start"),
        Node("rule_task", "rule", name),
        Node("end_event", "end", "End"),
    ):
        diagram.add(node)
    connect(diagram, "start_event", "rule_task")
    connect(diagram, "rule_task", "end_event")
    variables = {key: Variable(type=found, at_start=True) for key, found in table.inputs.items()}
    names = safe_names(variables)
    outputs = safe_names(table.outputs, names.values())
    key = unused_id(safe_names([name])[name], [*names.values(), *outputs.values()])
    calls = {"rule_task": Call(key, table, outputs, outputs, is_routing=False)}
    return Deployment(name, None, diagram, variables, names, calls)


def _of_process(name: str, model: ProcessModel) -> Deployment:
    diagram, books = flow_graph(model), Bookkeeping(model)
    _require_runnable(model)
    names = safe_names(books.variables, ROUTING_OUTPUTS)
    deployment = Deployment(name, model, diagram, books.variables, names)
    for node in diagram.nodes.values():
        if node.kind == "task" or is_first(node):
            deployment.add_updates(node, books.at_start if is_first(node) else books.after[node.name])
    gateways = {flow.branch: flow.source for flow in diagram.flows}
    for choice in model.choices:
        gateway = diagram.nodes[gateways[next(iter(choice.branches.values()))]]
        _add_choice(deployment, choice, model.decisions.get(choice.id), gateway)
    return deployment


def _require_runnable(model: ProcessModel) -> None:
    if (cycle := idle_cycle(model)) is not None:
        where = f" through the choice {listing(dict.fromkeys(each.name for each in cycle))}" if cycle else ""
        raise ExportError(f"a case could loop{where} with no user task", "put a task in the loop")
    for choice in model.choices:
        if (decision := model.decisions.get(choice.id)) and not decision.can_ask:
            named = {rule.then["next"] for rule in decision.table.rules}
            if lost := [branch for branch in choice.branches if branch not in named]:
                raise ExportError(f"no rule of the choice `{choice.name}` leads to {listing(lost)}")


def _add_choice(deployment: Deployment, choice: Choice, decision: Decision | None, gateway: Node) -> None:
    """Before the gateway come the table, a person, or both with a way around the person."""
    diagram = deployment.diagram
    kept = {each: unused_id(f"{each}_{choice.id}", deployment.names.values()) for each in _KEPT}
    branches = {transition: name for name, transition in choice.branches.items()}
    for flow in diagram.flows:
        if flow.branch in branches:
            flow.condition = call("==", Column(column=kept["next"]), branches[flow.branch])
    steps: list[tuple[str, NodeKind, str]] = []
    if decision:
        steps.append((f"rule_{choice.id}", "rule", f"Rules {choice.name}"))
        outputs = {each: each for each in ROUTING_OUTPUTS}
        deployment.calls[steps[0][0]] = Call(
            decision_id(deployment.name, choice), decision.table, outputs, kept
        )
    if not decision or decision.can_ask:
        steps.append((ask_id(choice), "ask", f"Choose {choice.name}"))
        is_mined = decision and decision.table.rules[0].then["accuracy"] is not None
        deployment.questions[ask_id(choice)] = Question(
            choice, kept["next"], kept["accuracy"] if is_mined else None
        )
    is_mixed = decision and decision.can_ask and decision.can_automate
    if is_mixed:
        steps.insert(1, (f"automated_{choice.id}", "exclusive", "Automated?"))
        steps.append((f"decided_{choice.id}", "exclusive", ""))
    keys = [key for key, _, _ in steps]
    for flow in diagram.flows:
        if flow.target == gateway.id:
            flow.reconnect(flow.source, keys[0])
    for (key, kind, name), following in zip(steps, [*keys[1:], gateway.id], strict=True):
        diagram.add(Node(key, kind, name, gateway.parent, beside=gateway.id))
        flow = connect(diagram, key, following)
        if is_mixed and key == keys[1]:
            for each, is_automated in ((flow, False), (connect(diagram, key, keys[-1]), True)):
                each.name = "yes" if is_automated else "no"
                each.condition = call("==", Column(column=kept["automated"]), Constant(value=is_automated))
