"""Imports a network from BIF or XMLBIF."""

import gzip
import zlib
from pathlib import Path

from lxml import etree

from ..errors import DataError, LimitError
from ..models.findings import refuse
from ..models.network_options import QueryMetrics, QueryOptions
from ..models.network_queries import query_conflicts
from .bif import read_bif
from .drafts import Draft
from .network import BayesianNetwork
from .results import JudgedArc, Network, answer_queries, typical_frame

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
        _read_xmlbif(content, draft)
    else:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise draft.error("it is not a BIF or XMLBIF file in UTF-8") from None
        read_bif(text.replace("\r\n", "\n").replace("\r", "\n"), draft)
    return draft.finish()


def _content(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise DataError(f"`{path}` is not a gzip file, or is cut short") from None
    except OSError as failure:
        raise DataError(f"cannot read `{path}`: {failure.strerror or failure}") from None
    if len(content) > MAX_BYTES:
        raise LimitError(f"`{path}` holds more than {MAX_BYTES // 10**6} MB")
    return content


def _read_xmlbif(content: bytes, draft: Draft) -> None:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as failure:
        draft.line = failure.lineno
        raise draft.error("the XML is not well formed, or is cut short") from None
    if etree.QName(root).localname != "BIF":
        raise draft.error("it is XML, but not XMLBIF")

    def texts(element: etree.Element, *tags: str) -> list[str]:
        draft.line = element.sourceline
        return [(each.text or "").strip() for each in element.iterchildren(*(f"{{*}}{tag}" for tag in tags))]

    for element in root.iter("{*}VARIABLE"):
        name = " ".join(texts(element, "NAME"))
        if element.get("TYPE", "nature") not in ("nature", "chance", "discrete"):
            raise draft.error(
                f"`{name}` is a decision or a utility, and a network holds only chance variables"
            )
        settings = (each.partition("=") for each in texts(element, "PROPERTY"))
        draft.declare(
            name, texts(element, "OUTCOME", "VALUE"), {k.strip(): v.strip() for k, _, v in settings}
        )
    for element in root.iter("{*}DEFINITION", "{*}PROBABILITY"):
        name = " ".join(texts(element, "FOR"))
        table = draft.new_table(name, texts(element, "GIVEN"))
        table[...] = draft.numbers(name, " ".join(texts(element, "TABLE")).split(), table.size).reshape(
            table.shape
        )
