from collections.abc import Iterator, Mapping

from ...runtimes.models.expressions import columns_of
from ...runtimes.models.log_options import CaseTableOptions, DatasetOptions, LogMetrics, LogOptions
from ..diagnostics import Code, Diagnostic
from ..ir import Block
from .form import Form, Target

_WRITERS = "caseloom.compiler.exporters.logs"


def verify_derived(block: Block, _: Mapping[str, Block]) -> Iterator[Diagnostic]:
    assert isinstance(block.options, LogOptions | DatasetOptions | CaseTableOptions)
    names = list(block.options.derive)
    for position, (name, expression) in enumerate(block.options.derive.items()):
        for used in columns_of(expression):
            if used in names[position:]:
                message = f"`{name}` uses `{used}` before it is derived"
                hint = "give the new column a name of its own" if used == name else f"move `{used}` up"
                yield Diagnostic(Code.CYCLE, block.span_of(f"derive.{name}"), message, hint)


FORMS = (
    Form(
        "file",
        LogOptions,
        LogMetrics,
        "caseloom.runtimes.logs:read_log",
        targets={
            "csv": Target(f"{_WRITERS}:write_csv", "`log.csv`, in case order, with times in UTC."),
            "xes": Target(f"{_WRITERS}:write_xes", "`log.xes`."),
            "parquet": Target(f"{_WRITERS}:write_parquet", "`log.parquet`, with the columns of `log.csv`."),
        },
        verify=verify_derived,
    ),
)
