"""The kinds of array that the rules pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
# Positions in another array.
Rows = NDArray[np.intp]
# Dates, or times.
Days = NDArray[np.datetime64]
