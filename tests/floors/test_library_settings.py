"""What a model does that its fixtures cannot show, because it needs settings or a plugin."""

from pathlib import Path

import pytest

from flake8_waitfloor.floors.results import Wait
from flake8_waitfloor.rules.check import check_file
from flake8_waitfloor.source.project import Project


def only_wait(folder: Path, source: str) -> Wait:
    (folder / "test_it.py").write_text(source)
    [wait] = check_file(Project.on_disk(folder), "test_it.py").waits
    return wait


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("subprocess.run", "subprocess.run(['true'])"),
        ("requests.get", "requests.get('http://shop.invalid')"),
        ("requests.sessions.Session.post", "requests.Session().post('http://shop.invalid')"),
        ("httpx.Client.get", "httpx.Client().get('http://shop.invalid')"),
    ],
)
def test_declared_cost_replaces_the_io_of_a_modelled_call(tmp_path, name, call):
    (tmp_path / "pyproject.toml").write_text(f'[tool.waitfloor.costs]\n"{name}" = "200ms"\n')
    source = f"""
import httpx, requests, subprocess
from concurrent.futures import ThreadPoolExecutor

def test_it():
    ThreadPoolExecutor().submit(lambda: {call}).result(5)
"""
    assert only_wait(tmp_path, source).floor_ms == 200


def test_page_fixture_is_playwrights(tmp_path):
    wait = only_wait(tmp_path, "def test_it(page):\n    page.wait_for_selector('p', timeout=1500)\n")
    assert (wait.ceiling_ms, wait.floor_ms) == (1500, None)
