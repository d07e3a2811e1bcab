"""A small project on disk, and the two programs that users run on it."""

import json
import subprocess
import sys
import textwrap

PRODUCT = """\
import threading

DELAY = 1

def start(done):
    threading.Timer(DELAY, done.set).start()
"""
TEST = """\
import threading
from app import start

def test_it():
    done = threading.Event()
    start(done)
    assert done.wait(1.2)
"""
FINDING = "LAG102 ceiling 1200 ms is below floor 1000 ms + margin 500 ms (1000 DELAY at app.py:6); allow 2000 ms"


class Workspace:
    def __init__(self, folder):
        self.root = folder / "project"
        self.cache = folder / "cache"
        self.write({"pyproject.toml": "", "app.py": PRODUCT, "tests/test_it.py": TEST})

    def write(self, files):
        """Write these files, and delete those that are None."""
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write({name: text.replace(old, new)})

    def python(self, *words, stdin=None):
        return subprocess.run([sys.executable, *words], cwd=self.root, input=stdin, capture_output=True, text=True)

    def flake8(self, *words, stdin=None):
        return self.python("-m", "flake8", "--select=LAG", *words, stdin=stdin)

    def waitfloor(self, *words):
        return self.python("-m", "flake8_waitfloor", *words)

    def lint(self, *words, stdin=None):
        """Return the lines that flake8 prints."""
        done = self.flake8(*words, stdin=stdin)
        assert (done.stderr, done.returncode) == ("", 1 if done.stdout else 0), done
        return [line.removeprefix("./") for line in done.stdout.splitlines()]

    def report(self, *words):
        done = self.waitfloor("report", "--format=json", *words)
        assert (done.stderr, done.returncode) == ("", 0), done
        return json.loads(done.stdout)

    def reported(self, *words):
        """Return the report's findings as flake8 would print them."""
        findings = self.report(*words)["findings"]
        return ["{path}:{line}:{0}: {code} {message}".format(each["column"] + 1, **each) for each in findings]


def codes(lines):
    return [line.partition(": ")[2].split()[0] for line in lines]


def error_of(done):
    """Return the one line with which a run was refused."""
    assert (done.returncode, done.stdout) == (1, ""), done
    (line,) = done.stderr.splitlines()
    assert line.startswith("waitfloor: ")
    return line
