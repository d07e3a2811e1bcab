"""Text files as the readers need them."""

import re

from flake8_waitfloor.gate.budgets.runs import Text
from flake8_waitfloor.source.files import UnreadableSource
from flake8_waitfloor.source.trees import Tree

MAX_BYTES = 1_000_000


def read_text(tree: Tree, path: str) -> Text:
    """Return a whole file. A missing one is empty."""
    content = tree.read(path) or b""
    if len(content) > MAX_BYTES:
        raise UnreadableSource(path, 1, f"is over the limit of {MAX_BYTES} bytes for one file")
    return Text(path, 1, content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n"))


def locate(file: Text, value: str, *landmarks: str) -> Text:
    """Place a value whose parser keeps no line numbers: at the last of the landmarks found, in their order."""
    lines, index = file.text.split("\n"), 0
    for landmark in filter(None, landmarks):
        pattern = re.compile(rf"(?<![\w-]){re.escape(landmark)}(?![\w-])")
        found = (i for i in range(index, len(lines)) if pattern.search(lines[i].split("#")[0]))
        index = next(found, index)
    return Text(file.path, file.line + index, value)
