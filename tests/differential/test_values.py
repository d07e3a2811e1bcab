"""The timeline computes what CPython computes, or says that it does not know."""

import itertools
import re

import pytest
from hypothesis import given

from tests.differential import plain_programs
from tests.differential.seeded import seeded
from tests.differential.values import Raised, allows, errors_raised, on_cpython, on_timeline
from tests.expectations import FIXTURES

CASES = [
    pytest.param(file, name, id=f"{file.stem}-{name}")
    for file in sorted((FIXTURES / "language").glob("*.py"))
    for name in re.findall(r"(?m)^def (case_\w+)", file.read_text("utf-8"))
]


@pytest.mark.parametrize(("file", "name"), CASES)
def test_a_feature_of_the_language(file, name):
    source = file.read_text("utf-8")
    real = on_cpython(source, name)
    assert not isinstance(real, Raised)
    assert repr(on_timeline(source, name)) == repr([real])


@seeded(300)
@given(plain_programs.expressions())
def test_an_expression(source):
    assert repr(on_timeline(source)) == repr([on_cpython(source)])


@seeded(150)
@given(plain_programs.sequential_programs(has_unseen=False))
def test_a_program(source):
    assert repr(on_timeline(source)) == repr([on_cpython(source)])


@seeded(150)
@given(plain_programs.sequential_programs(has_unseen=True))
def test_what_is_claimed_holds_whatever_the_unseen_values_are(source):
    claims = on_timeline(source)
    for x, y in itertools.product([False, True], repeat=2):
        with errors_raised() as errors:
            real = on_cpython(source, X=x, Y=y, NUMBER=2 * x + y, ITEMS=[1, 0][: x + y])
        # An assertion or an operation on an unknown value is assumed to succeed. A `raise` has no arguments here.
        if not isinstance(real, Raised) and not any(error.args or type(error) is AssertionError for error in errors):
            assert any(allows(claim, real) for claim in claims), (x, y, real, claims)
