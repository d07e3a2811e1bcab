import difflib
import textwrap

import pytest

from flake8_waitfloor.cli.main import main

PRODUCT = """\
import threading

GRACE = 0.8


def after(seconds, timeout=None):
    done = threading.Event()
    threading.Timer(seconds, done.set).start()
    return done
"""
HEADER = "import asyncio\nimport datetime\nimport time\n\nimport pytest\n\nfrom shop import GRACE, after\n\n"


class Shop:
    """A small project, in which `after(0.8)` gives an event with a floor of 800 ms."""

    def __init__(self, root, capsys):
        self.root = root
        self._capsys = capsys
        self.write("pyproject.toml", "")
        self.write("shop.py", PRODUCT)

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return file

    def write_test(self, body, path="test_shop.py"):
        return self.write(path, HEADER + textwrap.dedent(body))

    def files(self):
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in self.root.rglob("*.py")}

    def run(self, *words, status=0):
        assert main(["fix", *words]) == status
        return self._capsys.readouterr()

    def fix(self, *words):
        """Fix twice. Return the lines that are new, by file, and what the first run said."""
        before = self.files()
        said = self.run(*words).out
        after = self.files()
        assert "Nothing changed" in self.run(*words).out
        assert self.files() == after
        return {path: _new_lines(before[path], after[path]) for path in after if after[path] != before[path]}, said


def _new_lines(old, new):
    changes = difflib.ndiff(*(text.decode("latin-1").splitlines() for text in (old, new)))
    return [line[2:].strip() for line in changes if line.startswith("+ ")]


@pytest.fixture
def shop(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Shop(tmp_path, capsys)
