from collections.abc import Mapping

from ...runtimes.models.network_knowledge import knowledge_conflicts
from ...runtimes.models.network_options import NetworkMetrics, NetworkOptions, QueryMetrics, QueryOptions
from ...runtimes.models.network_queries import query_conflicts
from ..diagnostics import Diagnostic
from ..ir import Block
from .findings import diagnose_findings
from .form import Form, Target

_WRITERS = "caseloom.compiler.exporters.networks"
_TARGETS = {
    "xmlbif": Target(f"{_WRITERS}:write_xmlbif", "`network.xml`, with every name as it is."),
    "bif": Target(
        f"{_WRITERS}:write_bif", "`network.bif`, with plain identifiers and the names as properties."
    ),
    "hugin": Target(f"{_WRITERS}:write_hugin", "`network.net`, in Hugin's NET language."),
    "dot": Target(f"{_WRITERS}:write_network_dot", "`network.dot`, the graph by tiers, for Graphviz."),
}


def _verify(block: Block, _: Mapping[str, Block]) -> list[Diagnostic]:
    options = block.options
    assert isinstance(options, QueryOptions)
    knowledge = knowledge_conflicts(options) if isinstance(options, NetworkOptions) else ()
    return diagnose_findings((*knowledge, *query_conflicts(options)), block)


FORMS = (
    Form(
        "dataset",
        NetworkOptions,
        NetworkMetrics,
        "caseloom.runtimes.networks:learn_network",
        targets=_TARGETS,
        verify=_verify,
    ),
    Form(
        "file",
        QueryOptions,
        QueryMetrics,
        "caseloom.runtimes.networks:import_network",
        targets=_TARGETS,
        verify=_verify,
    ),
)
