"""Switching the recorder on and off. Recordings can nest, as when a test records on its own under pytest."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from flake8_waitfloor.evidence.recorder import calls
from flake8_waitfloor.evidence.recorder.catalog import WAITS
from flake8_waitfloor.evidence.recorder.clients import CLIENTS
from flake8_waitfloor.evidence.recorder.patching import Patcher
from flake8_waitfloor.evidence.recorder.state import RECORDER
from flake8_waitfloor.evidence.recorder.trace_file import TraceFile

_patcher = Patcher((*WAITS, *CLIENTS))
_users: list[object] = []


@contextmanager
def wrappers_installed() -> Iterator[None]:
    if not _users:
        _patcher.install()
    _users.append(object())
    try:
        yield
    finally:
        _users.pop()
        if not _users:
            _patcher.uninstall()


@contextmanager
def writing_to(trace: TraceFile, folders: Iterable[Path]) -> Iterator[None]:
    if not RECORDER.traces:
        RECORDER.folders = tuple(os.path.join(folder, "") for folder in folders)
        RECORDER.faults, RECORDER.first_fault = 0, ""
    RECORDER.traces += (trace,)
    try:
        yield
    finally:
        if RECORDER.traces == (trace,):
            calls.close_all()
        else:
            calls.close_unread()
        RECORDER.traces = tuple(other for other in RECORDER.traces if other is not trace)
        trace.close()


def describe_faults() -> str | None:
    if not RECORDER.faults:
        return None
    return f"the trace is incomplete: recording failed {RECORDER.faults} times, first with {RECORDER.first_fault}"
