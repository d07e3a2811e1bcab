"""Results on disk, each keyed by the content of every file and folder that it read.

The cache is plain JSON in the user's own cache folder, so a checkout can neither plant one nor run code through it.
"""

import contextlib
import functools
import json
import os
import sys
import time
from _blake2 import blake2b  # hashlib would load OpenSSL, which is a tenth of a warm run
from pathlib import Path
from typing import Any

from flake8_waitfloor import __version__
from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.floors.results import Deadline, Doubt, FollowedTest, Term, Wait
from flake8_waitfloor.rules.check import CheckedFile, analyse
from flake8_waitfloor.rules.finding import Finding
from flake8_waitfloor.source.project import Project
from flake8_waitfloor.source.trees import Tree

SWITCH = "WAITFLOOR_NO_CACHE"
_KEPT_SECONDS = 30 * 24 * 3600


class _Recording:
    """A tree that remembers a digest of everything that was asked of it."""

    def __init__(self, below: Tree) -> None:
        self.root = below.root
        self._below = below
        self.files: dict[str, str] = {}
        self.folders: dict[str, str] = {}

    def read(self, path: str) -> bytes | None:
        try:
            content = self._below.read(path)
        except WaitfloorError:
            self.files[path] = "unreadable"
            raise
        if path not in self.files:
            self.files[path] = "" if content is None else _digest(content)
        return content

    def names(self, folder: str) -> frozenset[str]:
        names = self._below.names(folder)
        if folder not in self.folders:
            self.folders[folder] = _listing_digest(names) if names else ""
        return names


@functools.lru_cache(maxsize=256)
def _listing_digest(names: frozenset[str]) -> str:
    """Running the tests leaves traces, reports and caches behind, and none of those can be imported."""
    relevant = {name for name in names if name.endswith((".py", ".ini", ".toml", ".cfg")) or name.isidentifier()}
    return _digest(ascii(sorted(relevant - {"__pycache__"})).encode())


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()


@functools.cache
def _this_release() -> str:
    """Tell one state of waitfloor's own code from another, an edited one included."""
    package = Path(__file__).parents[1]
    layers = ("source", "timeline", "models", "models/library", "floors", "rules", "rules/hazards")
    stamps = [(e.name, e.stat().st_mtime_ns) for layer in layers for e in os.scandir(package / layer) if e.is_file()]
    return _digest(repr((__version__, sys.version, sorted(stamps))).encode())


def _entry_path(project: Project, path: str, is_thorough: bool) -> Path | None:
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).resolve()
    if os.environ.get(SWITCH) or home.is_relative_to(project.tree.root.resolve()):
        return None
    key = ascii((str(project.tree.root), path, project.settings, is_thorough))
    return home / "waitfloor" / f"{_digest(key.encode())}.json"


def analyse_cached(project: Project, path: str, is_thorough: bool = True) -> CheckedFile:
    entry = _entry_path(project, path, is_thorough) if project.is_test_file(path) else None
    if entry is None:
        return analyse(project, path, is_thorough=is_thorough)
    # Whatever is wrong with an entry, the answer is to make it again.
    with contextlib.suppress(WaitfloorError, OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        if (checked := _load(entry, project.tree, path)) is not None:
            return checked
    tree = _Recording(project.tree)
    checked = analyse(Project(tree, project.settings), path, is_thorough=is_thorough)
    if checked.unreadable is None:
        with contextlib.suppress(OSError):
            _store(entry, tree, checked)
    return checked


def _load(entry: Path, current: Tree, path: str) -> CheckedFile | None:
    checksum, _, text = entry.read_bytes().partition(b"\n")
    if checksum.decode() != _digest(text):
        return None
    stored, tree = json.loads(text), _Recording(current)
    if stored["release"] != _this_release():
        return None
    for name in stored["files"]:
        tree.read(name)
    for name in stored["folders"]:
        tree.names(name)
    if (tree.files, tree.folders) != (stored["files"], stored["folders"]):
        return None
    return CheckedFile(path, tuple(map(_test, stored["tests"])), tuple(Finding(**each) for each in stored["findings"]))


def _store(entry: Path, tree: _Recording, checked: CheckedFile) -> None:
    stored = {"release": _this_release(), "files": tree.files, "folders": tree.folders, **vars(checked)}
    text = json.dumps(stored, default=vars).encode()
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = entry.with_suffix(f".{os.getpid()}.tmp")
    try:
        draft.write_bytes(_digest(text).encode() + b"\n" + text)
        draft.replace(entry)
    finally:
        draft.unlink(missing_ok=True)
    if entry.name.startswith("00"):  # one write in 256
        for old in entry.parent.iterdir():
            if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                old.unlink()


def _doubt(fields: Any) -> Doubt | None:
    return None if fields is None else Doubt(**fields)


def _wait(fields: Any) -> Wait:
    chain = tuple(Term(**term) for term in fields["chain"])
    return Wait(**fields | {"chain": chain, "unknown": _doubt(fields["unknown"]), "never": _doubt(fields["never"])})


def _test(fields: Any) -> FollowedTest:
    nested = {
        "waits": tuple(map(_wait, fields["waits"])),
        "deadlines": tuple(Deadline(**each | {"waits": tuple(each["waits"])}) for each in fields["deadlines"]),
        "lost": _doubt(fields["lost"]),
        "assumed": tuple(Doubt(**each) for each in fields["assumed"]),
    }
    return FollowedTest(**fields | nested)
