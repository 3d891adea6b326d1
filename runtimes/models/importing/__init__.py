"""Reads tables and processes that other tools wrote. The readers, and lxml, are loaded on first use."""

from pathlib import Path
from typing import TYPE_CHECKING

from .options import ProcessFileOptions, TableFileOptions, TableMetrics

if TYPE_CHECKING:
    from ..processes import ProcessModel
    from ..tables import TableChain

__all__ = ["ProcessFileOptions", "TableFileOptions", "TableMetrics", "read_process", "read_tables"]


def read_tables(path: str | Path, options: TableFileOptions | None = None) -> "TableChain":
    """A decision of a DMN file, after the decisions whose results it reads."""
    from .dmn import read_dmn

    return read_dmn(Path(path), options or TableFileOptions())


def read_process(path: str | Path, options: ProcessFileOptions | None = None) -> "ProcessModel":
    """A BPMN or PNML file. Its content says which, whatever its name."""
    from ..xml import tag_of
    from ..xml_files import read_xml
    from .bpmn import read_bpmn
    from .pnml import read_pnml

    root = read_xml(Path(path), ("definitions", "pnml"), "a BPMN or PNML file")
    read = read_pnml if tag_of(root) == "pnml" else read_bpmn
    return read(root, options or ProcessFileOptions())
