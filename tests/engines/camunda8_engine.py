"""Plays Camunda 8 BPMN with its real DMN and FEEL engines. Only the moving of tokens is done here."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from tests.engines.bridge import Bridge


@dataclass
class Instance:
    variables: dict
    tasks: list = field(default_factory=list)
    arrived: Counter = field(default_factory=Counter)
    # The tokens inside each subprocess.
    inside: Counter = field(default_factory=Counter)


class Camunda8Engine:
    def __init__(self):
        self.java = Bridge("Camunda8")

    def deploy(self, folder):
        self.process = etree.parse(Path(folder, "process.bpmn")).find("{*}process")
        self.elements = {each.get("id"): each for each in self.process.iter("*")}
        for path in Path(folder).glob("*.dmn"):
            self.java.load(path)

    def start(self, process, variables):
        assert process == self.process.get("id")
        instance = Instance(dict(variables))
        self._enter(instance, self.process.find("{*}startEvent"))
        return instance

    def run(self, process, variables):
        return self.start(process, variables).variables

    def open(self, instance):
        return {key: self.elements[key].get("name") for key in instance.tasks}

    def over(self, instance):
        return not +instance.inside

    def complete(self, instance, key, variables):
        instance.tasks.remove(key)
        self._leave(instance, self.elements[key], variables)

    def close(self):
        self.java.close()

    def _enter(self, instance, node):
        kind, key = etree.QName(node).localname, node.get("id")
        instance.inside[node.getparent()] += 1
        if kind == "userTask":
            instance.tasks.append(key)
        elif kind == "subProcess":
            self._enter(instance, node.find("{*}startEvent"))
        elif kind == "businessRuleTask":
            called = node.find(".//{*}calledDecision")
            result = self.java.decide(called.get("decisionId"), instance.variables)
            self._leave(instance, node, {called.get("resultVariable"): result})
        elif kind == "parallelGateway":
            instance.arrived[key] += 1
            if instance.arrived[key] == len(node.findall("{*}incoming")):
                instance.inside[node.getparent()] -= instance.arrived.pop(key) - 1
                self._leave(instance, node, {})
        else:
            self._leave(instance, node, {})

    def _leave(self, instance, node, given):
        """With output mappings, what was given stays in the node. Each mapping sees those before it."""
        mappings = node.findall("{*}extensionElements/{*}ioMapping/{*}output")
        mapped = {} if mappings else given
        for each in mappings:
            mapped[each.get("target")] = self._feel(each.get("source"), instance.variables | given | mapped)
        instance.variables |= mapped
        flows = [self.elements[each.text] for each in node.findall("{*}outgoing")]
        if flows and flows[0].findtext("{*}conditionExpression"):
            flows = [f for f in flows if self._feel(f.findtext("{*}conditionExpression"), instance.variables)]
            assert len(flows) == 1
        holder = node.getparent()
        for flow in flows:
            self._enter(instance, self.elements[flow.get("targetRef")])
        instance.inside[holder] -= 1
        if holder is not self.process and not instance.inside[holder]:
            self._leave(instance, holder, {})

    def _feel(self, expression, variables):
        assert expression.startswith("=")
        return self.java.evaluate(expression[1:], variables)
