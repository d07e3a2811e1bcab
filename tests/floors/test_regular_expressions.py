"""The host only runs a project's regular expression if it cannot take long."""

import pytest

from tests.expectations import check_sources

TEST = """\
import re, threading

def test_it():
    done = threading.Event()
    threading.Timer(len(re.findall({!r}, "a" * 60 + "!")) / 1000, done.set).start()
    assert done.wait(5)
"""


def floor_with(pattern):
    [wait] = check_sources({"test_it.py": TEST.format(pattern)}).waits
    return wait.floor_ms


def test_a_simple_pattern_is_run():
    assert floor_with("a{2}") == 30


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|aa)*$", "a*" * 12 + "$", "a?" * 40 + "a" * 40, "(?x)(a+) +$", "("])
def test_any_other_has_an_unknown_result(pattern):
    assert floor_with(pattern) is None
