import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]


class Checkout:
    """A git repository with the example whose 9000 ms wait is too tight for its 6600 ms floor."""

    def __init__(self, folder):
        self.folder = folder
        self.test = folder / "test_wake.py"
        shutil.copytree(ROOT / "fixtures/scenarios/core-origin-threads-before", folder)
        self.git("init", "--initial-branch=main")
        self.git("add", ".")
        self.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Start")

    def git(self, *words):
        subprocess.run(["git", *words], cwd=self.folder, check=True, capture_output=True)

    def run(self, *command, **variables):
        return subprocess.run(command, cwd=self.folder, env=os.environ | variables, capture_output=True, text=True)

    def edit(self, old, new):
        self.test.write_text(self.test.read_text().replace(old, new))


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return Checkout(tmp_path / "checkout")


@pytest.fixture
def published():
    """Read one of the YAML files at the top of this repository."""
    return lambda name: yaml.safe_load((ROOT / name).read_bytes())
