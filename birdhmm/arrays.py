"""Names for the array types. Shapes are stated where arrays are passed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

# Once it has freed one block this large, glibc reuses smaller ones instead of asking the system
# for fresh pages each time. That saves a tenth of all the time.
np.empty(30 << 20, np.uint8)
