"""Unified diffs: reading one, and fitting it to a tree."""

import codecs
import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

import unidiff

from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.source.patches import Patch, Snapshot
from flake8_waitfloor.source.trees import Tree

# Latin-1 maps bytes to characters one to one, so files in any encoding pass through unharmed.
_BYTES = "latin-1"
_REMEDY = "make it again with `git diff`"
_NOT_AN_EDIT = re.compile(r"--- |\+\+\+ |-- ?$|---$")
_NEEDS_NO_HUNK = re.compile(r"(old|new|new file|deleted file) mode |(rename|copy) from ")
_MAIL_START = re.compile(r"From [0-9a-f]{40,64} |commit [0-9a-f]{40,64}")


@dataclass(frozen=True)
class Side:
    """What a hunk shows of one version of a file."""

    start: int  # the number of lines before it
    lines: tuple[bytes, ...]


@dataclass(frozen=True)
class Hunk:
    old: Side
    new: Side
    heading: bytes  # the enclosing definition, as git names it after the second @@
    ends_file: bool


@dataclass(frozen=True)
class FileDiff:
    old_path: str | None
    new_path: str | None
    hunks: tuple[Hunk, ...]
    binary: bool = False

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    def reversed(self) -> "FileDiff":
        hunks = tuple(Hunk(hunk.new, hunk.old, hunk.heading, hunk.ends_file) for hunk in self.hunks)
        return FileDiff(self.new_path, self.old_path, hunks, self.binary)


def parse_diff(content: bytes) -> list[FileDiff]:
    text = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").decode(_BYTES)
    if not text.strip():
        return []
    try:
        files = unidiff.PatchSet(text)
    except unidiff.UnidiffParseError as error:
        raise WaitfloorError(f"the diff does not parse ({str(error).strip()[:80]}); {_REMEDY}") from error
    if not files:
        raise WaitfloorError(f"the input is not a unified diff; {_REMEDY}")
    _refuse_stray_edits(text, files)
    for file in files:
        if not (len(file) or file.is_binary_file or any(map(_NEEDS_NO_HUNK.match, file.patch_info or ()))):
            raise WaitfloorError(f"the diff names a file but shows no change to it, so it may be cut short; {_REMEDY}")
    return [_file_diff(file) for file in files]


def _refuse_stray_edits(text: str, files: unidiff.PatchSet) -> None:
    """The parser skips what follows a hunk whose counts are too low, and so would hide those edits."""
    read = {line.diff_line_no for file in files for hunk in file for line in hunk}
    in_message = bool(_MAIL_START.match(text))
    for number, line in enumerate(text.split("\n"), 1):
        in_message = bool(_MAIL_START.match(line)) or (in_message and not line.startswith("diff "))
        if line.startswith(("+", "-")) and not (number in read or in_message or _NOT_AN_EDIT.match(line)):
            raise WaitfloorError(f"line {number} of the diff is outside any hunk, so a count is wrong; {_REMEDY}")


def _file_diff(file: unidiff.PatchedFile) -> FileDiff:
    paths = [_unquoted(name.rstrip()) for name in (file.source_file, file.target_file)]
    named = [path for path in paths if path is not None]
    if all(re.match(r"[abciow12]/", path) for path in named) and (len(named) == 1 or named[0][0] != named[1][0]):
        paths = [path and path[2:] for path in paths]
    old_path, new_path = (path and posixpath.normpath(path).lstrip("/") for path in paths)
    if any(path and path.split("/")[0] == ".." for path in (old_path, new_path)):
        raise WaitfloorError(f"the diff names {new_path or old_path}, which is outside the project; {_REMEDY}")
    return FileDiff(old_path, new_path, tuple(_hunk(hunk) for hunk in file), file.is_binary_file)


def _unquoted(name: str) -> str | None:
    if name == "/dev/null":
        return None
    if name.startswith('"'):
        name = name.strip('"').encode(_BYTES).decode("unicode_escape", errors="replace")
    return os.fsdecode(name.encode(_BYTES, errors="replace"))


def _hunk(hunk: unidiff.Hunk) -> Hunk:
    def side(start: int, lines: Sequence[unidiff.patch.Line]) -> Side:
        return Side(max(0, start - bool(lines)), tuple(line.value.rstrip("\n").encode(_BYTES) for line in lines))

    old, new = list(hunk.source_lines()), list(hunk.target_lines())
    shown = [line for line in hunk if line.is_context or line.is_added or line.is_removed]
    ends_file = bool(shown) and shown[0].is_context and not shown[-1].is_context
    heading = hunk.section_header.encode(_BYTES)
    return Hunk(side(hunk.source_start, old), side(hunk.target_start, new), heading, ends_file)


def applied_to(before: Tree, diffs: Sequence[FileDiff]) -> Patch | None:
    """Return the patch that the diff makes of a tree, or None if it does not fit."""
    files = _apply(before, diffs)
    return None if files is None else Patch.between(before, Snapshot(before, files), files)


def already_in(after: Tree, diffs: Sequence[FileDiff]) -> Patch | None:
    """Return the patch that led to a tree, or None if the tree does not hold the diff's result."""
    files = _apply(after, [diff.reversed() for diff in reversed(diffs)])
    return None if files is None else Patch.between(Snapshot(after, files), after, files)


def _apply(tree: Tree, diffs: Sequence[FileDiff]) -> dict[str, bytes | None] | None:
    files: dict[str, bytes | None] = {}
    for diff in diffs:
        current = files.get(diff.old_path or diff.path, tree.read(diff.old_path or diff.path))
        if (current is None) != (diff.old_path is None):
            return None
        content = (current or b"") + b"\0" if diff.binary else _edited(current or b"", diff.hunks)
        if content is None:
            return None
        if diff.old_path:
            files[diff.old_path] = None
        if diff.new_path:
            files[diff.new_path] = content
    return files


def _edited(content: bytes, hunks: Sequence[Hunk]) -> bytes | None:
    lines = tuple(content.replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n")) if content else ()
    result: list[bytes] = []
    done = 0
    for hunk in hunks:
        size = len(hunk.old.lines)
        last = len(lines) - size
        starts = range(max(done, last) if hunk.ends_file else done, last + 1)
        fits = [start for start in starts if lines[start : start + size] == hunk.old.lines]
        if not fits:
            return None
        start = min((abs(fit - hunk.old.start), fit) for fit in fits)[1]
        result += [*lines[done:start], *hunk.new.lines]
        done = start + size
    return b"".join(line + b"\n" for line in (*result, *lines[done:]))
