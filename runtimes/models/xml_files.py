"""Reads users' XML files safely."""

from pathlib import Path

from lxml import etree

from ..errors import DataError, LimitError
from .xml import Element, tag_of

MAX_MODEL_BYTES = 50_000_000


def parse_xml(data: bytes) -> Element:
    """Entities and outside references are never resolved."""
    options = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(data, options)


def read_xml(path: Path, root_tags: tuple[str, ...], what: str) -> Element:
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise LimitError(f"`{path}` is larger than the {MAX_MODEL_BYTES:,} bytes that a model may have")
        root = parse_xml(path.read_bytes().lstrip(b" \t\r\n"))
    except OSError as failure:
        raise DataError(f"cannot read `{path}`: {failure.strerror}") from None
    except etree.XMLSyntaxError as failure:
        reason = "".join(failure.msg.splitlines())
        raise DataError(f"`{path}` is not {what}, or is cut short: {reason}") from None
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise DataError(f"`{path}` declares entities, which are never resolved")
    if tag_of(root) not in root_tags:
        raise DataError(f"`{path}` is not {what}: it starts with `<{tag_of(root)}>`")
    return root
