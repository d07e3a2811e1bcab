"""A trace being written."""

import os
from io import FileIO
from pathlib import Path

from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.evidence.rows import Row

_ROW_START = b'{"schema"'


class TraceFile:
    """Each row is one unbuffered append, so threads and processes can share the file, and a kill loses no row."""

    def __init__(self, path: Path, *, append: bool = False, run_id: str | None = None) -> None:
        self.path = path
        self.run_id = run_id or os.urandom(6).hex()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_file():
                _prepare(path, append)
            self._file = FileIO(path, "a")
        except OSError as error:
            raise WaitfloorError(f"cannot write the trace {path}: {error.strerror}") from None

    def write(self, row: Row) -> None:
        self._file.write(row.to_line())

    def close(self) -> None:
        self._file.close()


def _prepare(path: Path, append: bool) -> None:
    with FileIO(path, "r+") as file:
        # `pytest --waitfloor-record test_jobs.py` must not erase the tests.
        if not _ROW_START.startswith(file.read(len(_ROW_START))):
            raise WaitfloorError(f"{path} is not a trace, and was left as it is; name another file")
        if not append:
            file.truncate(0)
