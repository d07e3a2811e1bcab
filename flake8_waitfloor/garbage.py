"""Keeps Python's collector from walking over the same syntax trees again and again, which took a fifth of a run."""

import contextlib
import gc
import sys
from collections.abc import Iterator

_WORTH_A_COLLECTION = 5_000  # new objects
_MOST_UNCOLLECTED = 500_000
_SPARE_BLOCKS = 2_000_000  # about 140 MB


class _Heap:
    def __init__(self) -> None:
        self._full_at = _SPARE_BLOCKS

    @contextlib.contextmanager
    def collected_on_request(self) -> Iterator[None]:
        """What is left at the end is set aside, and looked at again only once the heap has grown a good deal."""
        thresholds = gc.get_threshold()
        gc.set_threshold(_MOST_UNCOLLECTED)
        try:
            yield
        finally:
            if sys.getallocatedblocks() > self._full_at:
                gc.unfreeze()
                gc.collect()
                self._full_at = sys.getallocatedblocks() + _SPARE_BLOCKS
            set_aside()
            gc.set_threshold(*thresholds)


collected_on_request = _Heap().collected_on_request
set_aside = gc.freeze


def collect_new() -> None:
    if gc.get_count()[0] > _WORTH_A_COLLECTION:
        gc.collect(0)
