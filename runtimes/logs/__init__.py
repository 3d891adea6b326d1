"""Event logs and flat tables, read as people really save them."""

from .case_table import tabulate_cases
from .cases import Cases
from .dataset import Dataset, read_dataset, reread_dataset
from .log import Log
from .partitions.partitioned import PartitionedLog
from .partitions.read import read_partitioned, reread_partitioned
from .reading.read import read_log, reread_log

__all__ = [
    "Cases",
    "Dataset",
    "Log",
    "PartitionedLog",
    "read_dataset",
    "read_log",
    "read_partitioned",
    "reread_dataset",
    "reread_log",
    "reread_partitioned",
    "tabulate_cases",
]
