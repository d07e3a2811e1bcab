"""Keeps Python's collector from walking over the same syntax trees again and again, which took a fifth of a run."""

import contextlib
import gc
import sys
from collections.abc import Iterator

_OBJECTS_BETWEEN_COLLECTIONS = 30_000
_NEVER = 2**30
_SPARE_BLOCKS = 1_000_000  # about 70 MB


class _Collector:
    def __init__(self) -> None:
        self._full_at = _SPARE_BLOCKS

    @contextlib.contextmanager
    def young_only(self) -> Iterator[None]:
        """Look at each new object once. What survives is set aside, until the heap has doubled."""
        thresholds = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, _NEVER)
        try:
            yield
        finally:
            if sys.getallocatedblocks() > self._full_at:
                gc.unfreeze()
                gc.collect()
                self._full_at = sys.getallocatedblocks() * 3 // 2 + _SPARE_BLOCKS
            gc.freeze()
            gc.set_threshold(*thresholds)


young_only = _Collector().young_only
