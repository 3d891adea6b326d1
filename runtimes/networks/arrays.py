"""Names for the kinds of array that the network code passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# States as numbers, with a row for each variable and a column for each record.
Codes = NDArray[np.int16]
GAP = -1
# A graph is a square matrix of these, indexed `[tail, head]`.
Flags = NDArray[np.bool_]
Ints = NDArray[np.int64]
# Of another width, or unsigned: bit sets and compact indices.
Words = NDArray[np.integer[Any]]
