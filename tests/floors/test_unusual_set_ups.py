"""Ways to shorten a product's delay that are not the test's own fixtures. None of these tests fails."""

import pytest

from tests.expectations import check_sources

PRODUCT = """\
import threading
DELAY = 2

def start(longest=2):
    done = threading.Event()
    threading.Timer(min(DELAY, longest), done.set).start()
    return done
"""
IMPORTS = "import product, pytest, unittest\nfrom unittest import mock\n"
TEST = "def test_it():\n    assert product.start().wait(1)\n"
FIXTURE = "@pytest.fixture(autouse={})\ndef fast(monkeypatch):\n    monkeypatch.setattr(product, 'DELAY', 0.01)\n"
OWN_RUN = """\
class Case(unittest.TestCase):
    def run(self, result=None):
        with mock.patch("product.DELAY", 0.01):
            return super().run(result)

    def test_it(self):
        assert product.start().wait(1)
"""

FOLLOWED = {
    "usefixtures": {"conftest.py": FIXTURE.format(False), "pytest.ini": "[pytest]\nusefixtures = fast\n"},
    "-p": {"speed.py": FIXTURE.format(True), "pytest.ini": "[pytest]\naddopts = -p speed -p no:cacheprovider\n"},
    "pytest11": {"speed.py": FIXTURE.format(True), "pyproject.toml": "[project.entry-points.pytest11]\nx = 'speed'\n"},
    "__defaults__": {"conftest.py": "product.start.__defaults__ = (0.01,)\n"},
}
NOT_ACCUSED = {
    "a hook": {"conftest.py": "def pytest_runtest_setup(item):\n    product.DELAY = 0.01\n"},
    "an own run": {"test_it.py": OWN_RUN},
    "a function that is no test": {"test_it.py": f"{TEST}test_it.__test__ = False\n"},
    "a module that is no test": {"test_it.py": f"__test__ = False\n{TEST}"},
}


def check(files):
    files = {"test_it.py": TEST, **files}
    sources = {name: IMPORTS * name.endswith(".py") + text for name, text in files.items()}
    return check_sources({**sources, "product.py": PRODUCT})


@pytest.mark.parametrize("files", FOLLOWED.values(), ids=FOLLOWED)
def test_the_shorter_delay_is_the_floor(files):
    assert [wait.floor_ms for wait in check(files).waits] == [10]


@pytest.mark.parametrize("files", NOT_ACCUSED.values(), ids=NOT_ACCUSED)
def test_there_is_no_finding(files):
    assert not check(files).findings


def test_a_hook_that_only_marks_tests_excuses_nothing():
    hook = "def pytest_collection_modifyitems(items):\n    for item in items:\n        item.add_marker('slow')\n"
    assert [finding.code for finding in check({"conftest.py": hook}).findings] == ["LAG101"]
