"""Imports and fixtures are found wherever projects keep them, with no settings."""

import pytest

from flake8_waitfloor.engine.run import build_report
from tests.workspaces import PRODUCT, TEST, codes


def importing(statement):
    return TEST.replace("from app import start", statement)


FIXTURE = "import pytest\n\n@pytest.fixture\ndef delay({}):\n    return {}\n"
WITH_FIXTURE = TEST.replace("test_it()", "test_it(delay)").replace(
    "start(done)", "threading.Timer(delay, done.set).start()"
)
LAYOUTS = {
    "src": {"src/app/__init__.py": PRODUCT, "tests/unit/test_it.py": TEST},
    "namespace package": {"src/acme/app.py": PRODUCT, "tests/test_it.py": importing("from acme.app import start")},
    "pythonpath": {"pytest.ini": "[pytest]\npythonpath = code", "code/app.py": PRODUCT, "tests/test_it.py": TEST},
    "python_files": {"pytest.ini": "[pytest]\npython_files = check_*.py", "app.py": PRODUCT, "check_it.py": TEST},
    "tests inside the package": {
        "src/app/__init__.py": "",
        "src/app/jobs.py": PRODUCT,
        "src/app/tests/__init__.py": "",
        "src/app/tests/test_it.py": importing("from ..jobs import start"),
    },
    "star imports": {
        "app/__init__.py": "from .jobs import *\nfrom .other import *",
        "app/jobs.py": PRODUCT,
        "app/other.py": "__all__ = ['stop']\nstart = stop = None",
        "tests/test_it.py": importing("from app import *"),
    },
    "import cycle": {"app.py": f"import other\n{PRODUCT}", "other.py": "import app", "tests/test_it.py": TEST},
    "conftest chain": {
        "conftest.py": FIXTURE.format("", "0.25"),
        "tests/conftest.py": FIXTURE.format("delay", "delay * 4"),
        "tests/other/conftest.py": FIXTURE.format("", "9"),
        "tests/unit/test_it.py": WITH_FIXTURE,
    },
    "pytest_plugins": {
        "conftest.py": "pytest_plugins = ['support.timing']",
        "support/timing.py": FIXTURE.format("", "1"),
        "tests/test_it.py": WITH_FIXTURE,
    },
    "config beside the tests": {"app.py": PRODUCT, "tests/pytest.ini": "[pytest]", "tests/test_it.py": TEST},
    "no config at all": {"pyproject.toml": None, "app.py": PRODUCT, "tests/unit/test_it.py": TEST},
    "monorepo": {"api/pyproject.toml": "", "api/src/app.py": PRODUCT, "api/tests/test_it.py": TEST},
    "a project named test": {"test/pyproject.toml": "", "test/app.py": PRODUCT, "test/test_it.py": TEST},
    "odd folder": {"app.py": PRODUCT, "tests/é -x/test_it.py": TEST},
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_the_floor_is_found(workspace, files):
    workspace.write({"app.py": None, "tests/test_it.py": None})
    workspace.write(files)
    for path in (".", list(files)[-1]):
        assert [wait.floor_ms for wait in build_report([path]).waits] == [1000]
    assert codes(workspace.lint()) == ["LAG102"]
