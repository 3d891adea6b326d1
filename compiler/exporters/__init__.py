"""The export targets of processes and tables. A target is a function and one line here."""

from ..blocks.form import Target


def _engine(name: str, engine: str) -> Target:
    return Target(
        f"{__name__}.engines.{name}:write_{name}",
        f"`process.bpmn`, its DMN tables and `variables.json`, to deploy in {engine}.",
        beside=f"{__name__}.engines.scripts:write_cases",
    )


ENGINE_TARGETS = {
    "camunda7": _engine("camunda7", "Camunda 7, Operaton or CIB seven"),
    "camunda8": _engine("camunda8", "Camunda 8"),
    "flowable": _engine("flowable", "Flowable"),
    "spiff": _engine("spiff", "SpiffWorkflow"),
}
TABLE_TARGETS = {
    "dmn": Target(f"{__name__}.standard:write_dmn", "`decisions.dmn`, standard DMN 1.3."),
    "loom": Target(f"{__name__}.spec_text:write_loom", "`model.loom`, as spec text to edit and build."),
}
DIAGRAM_TARGETS = {
    "bpmn": Target(f"{__name__}.standard:write_bpmn", "`process.bpmn`, standard, for modelling tools."),
    "pnml": Target(f"{__name__}.pnml:write_pnml", "`net.pnml`, strictly to the ISO grammar."),
    "prom": Target(f"{__name__}.pnml:write_prom", "`net.pnml`, as ProM's data Petri net with guards."),
    "svg": Target(f"{__name__}.svg:write_svg", "`net.svg`, the net with its tables."),
}
PROCESS_TARGETS = ENGINE_TARGETS | TABLE_TARGETS | DIAGRAM_TARGETS
