"""Builds XML elements with prefixed names."""

from pathlib import Path
from typing import TypeAlias

from lxml import etree

from .names import xml_safe

Element: TypeAlias = etree._Element  # pyright: ignore[reportPrivateUsage]

NAMESPACES = {
    "bpmn": "http://www.omg.org/spec/BPMN/20100524/MODEL",
    "bpmndi": "http://www.omg.org/spec/BPMN/20100524/DI",
    "dc": "http://www.omg.org/spec/DD/20100524/DC",
    "di": "http://www.omg.org/spec/DD/20100524/DI",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "caseloom": "urn:caseloom",
}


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
        element.text = xml_safe(content)
    return element


def assign(element: Element, attributes: "dict[str, str] | dict[str, str | float | None]") -> None:
    for name, value in attributes.items():
        if value is not None:
            text = xml_safe(value) if isinstance(value, str) else f"{value:.10g}"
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
