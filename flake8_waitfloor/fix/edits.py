"""Changes to a file's bytes that leave its encoding, its line endings and everything else as they were."""

import codecs
import io
import tokenize
from dataclasses import dataclass

from flake8_waitfloor.source.files import decode


@dataclass(frozen=True)
class Edit:
    """Replaces part of one line. Columns count UTF-8 bytes, as the parser's do."""

    path: str
    line: int
    start: int
    end: int
    text: str


def apply(edit: Edit, content: bytes) -> bytes:
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0].removesuffix("-sig")
    lines = content.removeprefix(mark).splitlines(keepends=True)
    line = lines[edit.line - 1]
    parsed = decode(edit.path, content).split("\n")[edit.line - 1].encode()
    start, end = (len(parsed[:column].decode().encode(encoding)) for column in (edit.start, edit.end))
    # The last line of a file may have no ending of its own.
    ending = _ending(line) or _ending(lines[0])
    lines[edit.line - 1] = line[:start] + edit.text.encode(encoding).replace(b"\n", ending) + line[end:]
    return mark + b"".join(lines)


def _ending(line: bytes) -> bytes:
    return line[len(line.rstrip(b"\r\n")) :]
