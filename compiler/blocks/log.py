from collections.abc import Iterator, Mapping

from ...runtimes.models.log_options import LogMetrics, LogOptions
from ...runtimes.models.processes import ProcessModel
from ...runtimes.models.simulation_options import SimulationOptions, misfits
from ..diagnostics import Code, Diagnostic
from ..ir import Block
from .columns import verify_derived
from .findings import diagnose_findings
from .form import Form, Target

_WRITERS = "caseloom.compiler.exporters.logs"


def _verify_simulated(block: Block, blocks: Mapping[str, Block]) -> Iterator[Diagnostic]:
    """What mined rules read is known only once they are mined, so the build checks those."""
    assert isinstance(block.options, SimulationOptions)
    source = blocks[block.source or ""]
    if source.form == "dataset":
        message = f"`{source.name}` is one table, mined from a dataset, and has no flow to simulate"
        yield Diagnostic(Code.WRONG_SOURCE, block.source_span, message, "name a block that has a process")
    elif source.kind == "process" and isinstance(source.model, ProcessModel):
        yield from diagnose_findings(misfits(block.options, source.model, is_written=True), block)
    elif source.form == "log" and block.options.draw:
        message = f"`{source.name}` is a mined flow, and has no variables to draw"
        yield Diagnostic(Code.WRONG_VALUE, block.span_of("draw"), message, "simulate its `decisions` instead")


_TARGETS = {
    "csv": Target(f"{_WRITERS}:write_csv", "`log.csv`, in case order, with times in UTC."),
    "xes": Target(f"{_WRITERS}:write_xes", "`log.xes`."),
    "parquet": Target(f"{_WRITERS}:write_parquet", "`log.parquet`, with the columns of `log.csv`."),
}
FORMS = (
    Form("file", LogOptions, LogMetrics, "caseloom.runtimes.logs:read_log", _TARGETS, verify=verify_derived),
    *(
        Form(
            source,
            SimulationOptions,
            LogMetrics,
            "caseloom.runtimes.nets:simulate_log",
            _TARGETS,
            verify=_verify_simulated,
        )
        for source in ("process", "decisions")
    ),
)
