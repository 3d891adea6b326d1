"""Event logs and flat tables, read as people really save them."""

from .case_table import tabulate_cases
from .dataset import Dataset, read_dataset, reread_dataset
from .log import Log
from .read import read_log, reread_log

__all__ = ["Dataset", "Log", "read_dataset", "read_log", "reread_dataset", "reread_log", "tabulate_cases"]
