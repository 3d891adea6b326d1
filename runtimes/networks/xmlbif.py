"""Reads XMLBIF."""

from lxml import etree

from ..models.xml import Element, tag_of
from ..models.xml_files import parse_xml
from .drafts import Draft


def read_xmlbif(content: bytes, draft: Draft) -> None:
    try:
        root = parse_xml(content.lstrip())
    except etree.XMLSyntaxError as failure:
        draft.line = failure.lineno
        raise draft.error("the XML is not well formed, or is cut short") from None
    if tag_of(root) != "BIF":
        raise draft.error("it is XML, but not XMLBIF")

    def texts(element: Element, *tags: str) -> list[str]:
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
