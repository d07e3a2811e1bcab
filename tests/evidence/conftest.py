import json
import os
import subprocess
import sys
import textwrap
import threading

import pytest

from flake8_waitfloor.cli.main import main
from tests.evidence.server import Server


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty project as the working directory."""
    (tmp_path / "pytest.ini").write_text("[pytest]\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(here):
    def write(name, text):
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(textwrap.dedent(text).lstrip("\n"))

    return write


@pytest.fixture
def few_plugins(monkeypatch):
    """Have child runs of pytest load only the recorder and the plugins that they name, to start sooner."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "flake8_waitfloor.evidence.pytest_plugin")


@pytest.fixture
def run_pytest(here, few_plugins):
    def run(*arguments):
        return subprocess.run([sys.executable, "-m", "pytest", "-q", *arguments], capture_output=True, text=True)

    return run


@pytest.fixture
def waitfloor(here, capsys):
    """Run the command, and return its exit status, its output and its errors."""

    def run(*words):
        status = main([os.fspath(word) for word in words])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def findings(waitfloor):
    def run(*words):
        status, out, _ = waitfloor("trace", *words, "--format", "json")
        found = json.loads(out)["findings"]
        assert status == (2 if found else 0)
        return found

    return run


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
