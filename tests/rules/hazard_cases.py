"""Cases for the rules that need one file: text blocks in which a comment marks each finding."""

import re
from pathlib import Path

import pytest

from flake8_waitfloor.source.files import parse

FIXTURES = Path(__file__).parents[2] / "fixtures"


def cases(name):
    """Split a file at its `# case:` lines. What stands before the first is shared by all."""
    preamble, *parts = re.split(r"(?m)^# case: (.*)\n", (FIXTURES / "hazards" / name).read_text())
    return [pytest.param(preamble + body, id=title) for title, body in zip(parts[::2], parts[1::2], strict=True)]


def marked_lines(text, code):
    return [number for number, line in enumerate(text.split("\n"), 1) if f"# expect: {code}" in line]


def findings_in(text, rule):
    return rule.check(parse("product.py", re.sub("# expect:.*", "", text).encode()))
