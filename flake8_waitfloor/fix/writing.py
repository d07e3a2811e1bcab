"""Puts the fixed files on disk, or shows how they would change."""

import difflib
import io
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from flake8_waitfloor.errors import WaitfloorError


@dataclass(frozen=True)
class Rewrite:
    path: str  # relative to the working directory
    old: bytes
    new: bytes


def write(rewrites: Sequence[Rewrite]) -> None:
    """Write every file beside its original before renaming any, so that a full disk changes nothing."""
    staged: dict[Path, Path] = {}
    try:
        for rewrite in rewrites:
            target = Path(rewrite.path).resolve()  # a symbolic link stays one
            if target.read_bytes() != rewrite.old:
                raise WaitfloorError(f"{rewrite.path} changed while it was being fixed; nothing was written")
            descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".waitfloor-")
            staged[target] = Path(name)
            with open(descriptor, "wb") as file:
                file.write(rewrite.new)
                file.flush()
                os.fsync(descriptor)
            shutil.copymode(target, name)
        for target, temporary in staged.items():
            temporary.replace(target)
    except OSError as error:
        raise WaitfloorError(f"cannot write {os.path.relpath(target)}: {error.strerror}") from error
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def unified_diff(rewrite: Rewrite) -> Iterator[bytes]:
    """Yield a patch in the file's own encoding and line endings, which `git apply` and `patch -p1` accept."""
    name = os.fsencode(rewrite.path) + (b"\t" if " " in rewrite.path else b"")
    old, new = (io.BytesIO(content).readlines() for content in (rewrite.old, rewrite.new))
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
