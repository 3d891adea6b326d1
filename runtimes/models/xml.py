"""Builds XML elements with prefixed names, and reads users' XML files safely."""

import re
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from ..errors import DataError, LimitError

Element: TypeAlias = etree._Element  # pyright: ignore[reportPrivateUsage]

MAX_MODEL_BYTES = 50_000_000
NAMESPACES = {
    "bpmn": "http://www.omg.org/spec/BPMN/20100524/MODEL",
    "bpmndi": "http://www.omg.org/spec/BPMN/20100524/DI",
    "dc": "http://www.omg.org/spec/DD/20100524/DC",
    "di": "http://www.omg.org/spec/DD/20100524/DI",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "caseloom": "urn:caseloom",
}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def document(tag: str, namespaces: dict[str, str], attributes: dict[str, str] | None = None) -> Element:
    """The namespace under the prefix "" is the default one."""
    prefix, _, name = tag.rpartition(":")
    declared = {key or None: uri for key, uri in namespaces.items()}
    root = etree.Element(f"{{{namespaces[prefix]}}}{name}" if namespaces else name, nsmap=declared)
    assign(root, attributes or {})
    return root


def child(
    parent: Element, tag: str, content: str | None = None, /, **attributes: str | float | None
) -> Element:
    """Prefixes are those that the document declares. Attributes that are None are left out."""
    element = etree.SubElement(parent, _expanded(parent, tag, is_tag=True))
    assign(element, attributes)
    if content is not None:
        element.text = NOT_IN_XML.sub("\ufffd", content)
    return element


def assign(element: Element, attributes: "dict[str, str] | dict[str, str | float | None]") -> None:
    for name, value in attributes.items():
        if value is not None:
            text = NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else f"{value:.10g}"
            element.set(_expanded(element, name, is_tag=False), text)


def _expanded(context: Element, name: str, *, is_tag: bool) -> str:
    prefix, _, local = name.rpartition(":")
    if not prefix and not is_tag:
        return local
    uri = NAMESPACES[prefix] if prefix.startswith("bpmn") else context.nsmap.get(prefix or None)
    return f"{{{uri}}}{local}" if uri else local


def write_xml(path: Path, root: Element) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    etree.indent(root)
    path.write_bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8") + b"\n")


def tag_of(element: Element) -> str:
    return etree.QName(element).localname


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
