"""Decision tables as a block's result, to store and to apply to datasets."""

from .results import Tables, import_table, tables_result, write_table

__all__ = ["Tables", "import_table", "tables_result", "write_table"]
