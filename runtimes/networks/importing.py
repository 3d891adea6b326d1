"""Imports a network from BIF or XMLBIF."""

from pathlib import Path

from ..errors import LimitError
from ..logs.files.unpacking import unpacked
from ..models.findings import refuse
from ..models.network_options import QueryMetrics, QueryOptions
from ..models.network_queries import query_conflicts
from .bif import read_bif
from .drafts import Draft
from .network import BayesianNetwork
from .results import JudgedArc, Network, answer_queries, typical_frame
from .xmlbif import read_xmlbif

MAX_BYTES = 100_000_000


def import_network(path: str | Path, options: QueryOptions | None = None) -> Network:
    options = options or QueryOptions()
    refuse(query_conflicts(options))
    network = read_network(path)
    arcs = tuple(JudgedArc(tail, head, None, directed=True) for tail, head in network.arcs)
    notes: list[str] = []
    metrics = {"arcs": len(arcs)} | answer_queries(network, arcs, options, notes)
    typical = typical_frame(network, options.typical, notes)
    return Network(
        metrics=QueryMetrics.model_validate(metrics),
        notes=tuple(notes),
        model=network,
        arcs=arcs,
        typical=typical,
    )


def read_network(path: str | Path) -> BayesianNetwork:
    """The content tells the two formats apart, since both are often named `.bif`."""
    content, draft = _content(Path(path)), Draft(str(path))
    if content.lstrip(b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n").startswith(b"<"):
        read_xmlbif(content, draft)
    else:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise draft.error("it is not a BIF or XMLBIF file in UTF-8") from None
        read_bif(text.replace("\r\n", "\n").replace("\r", "\n"), draft)
    return draft.finish()


def _content(path: Path) -> bytes:
    with unpacked(path, str(path)) as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise LimitError(f"`{path}` holds more than {MAX_BYTES // 10**6} MB")
    return content
