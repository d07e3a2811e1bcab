"""Draws small concurrent programs: a product with a few workers, and one test that starts them and waits."""

import re
import textwrap
from dataclasses import dataclass

from hypothesis import strategies as st

from tests.differential import grammar
from tests.differential.grammar import Wait

_FIELD = re.compile(r"(?m)(^ +)?\{([a-z]+)(\d?)\}")
_WORKERS = 3
_CHOICES = {
    "delay": ["0.05", "0.01", "0.02", "0.03", "0.07", "0.11", "0.13", "0.2"],
    "pause": ["0.5", "0.02", "0.05", "0.1", "0.25", "1"],
    "ceiling": ["2", "1", "0.04", "0.1", "0.3"],
    "times": ["2", "1", "3"],
    "flag": ["X", "Y"],
    "event": grammar.EVENTS,
    "callback": grammar.CALLBACKS,
    "condition": grammar.CONDITIONS,
}


@dataclass(frozen=True)
class Program:
    product: str
    preamble: str  # the test file, down to the first step of its test
    steps: tuple[Wait, ...]

    def test_file(self, *steps: str) -> str:
        return self.preamble + "".join(_indented(step) + "\n" for step in steps)

    @property
    def test(self) -> str:
        return self.test_file(*(step.written for step in self.steps))

    def line_of(self, index: int) -> int:
        return self.test_file(*(step.written for step in self.steps[:index])).count("\n") + 1

    def __repr__(self) -> str:
        return f"\n# product.py\n{self.product}\n# test_product.py\n{self.test}".replace(grammar.HEADER, "")


def _indented(text: str, margin: str = "    ") -> str:
    return textwrap.indent(text, margin)


class _Writer:
    def __init__(self, draw, dialect, has_unseen):
        self._draw = draw
        self._dialect = dialect
        self._effects = dialect.effects + dialect.unseen_effects * has_unseen
        self._blocking = dialect.blocking + grammar.UNSEEN_BLOCKING * has_unseen
        self._compound = dialect.compound + dialect.unseen_compound * has_unseen
        self._has_unseen = has_unseen
        self._depth = 0
        self.callable_from = 0  # a worker only starts those after it, so that every program is finite

    def pick(self, options):
        return self._draw(st.sampled_from(options))

    def fill(self, *templates):
        drawn = dict(self._dialect.words)

        def replace(match):
            key = match[2] + match[3]
            if key not in drawn:
                drawn[key] = self._field(match[2])
            return _indented(drawn[key], match[1] or "") or match[1] or ""

        return [_FIELD.sub(replace, template) for template in templates]

    def _field(self, name):
        if name == "worker":
            return f"work{self.pick(range(self.callable_from, _WORKERS + 1))}"
        if name == "block":
            return self.block(most=2)
        return self.fill(self.pick(self._effects))[0] if name == "effect" else self.pick(_CHOICES[name])

    def block(self, most):
        self._depth += 1
        kinds = [self._blocking[:2], self._blocking, self._effects] + [self._compound] * (self._depth < 3)
        statements = [self.fill(self.pick(self.pick(kinds)))[0] for _ in range(self.pick(range(most)) + 1)]
        self._depth -= 1
        return "\n".join(statements)

    def worker(self, number):
        self.callable_from = number + 1
        body = self.block(most=4) if number < _WORKERS else self.fill(self._blocking[0])[0]
        self.callable_from = 1
        return f"{self._dialect.words['async']}def work{number}(s):\n{_indented(body)}\n"

    def step(self):
        kind = self.pick(["wait"] * 5 + ["start", "effect"] + ["unseen"] * self._has_unseen)
        if kind == "wait":
            return Wait(*self.fill(*self.pick(self._dialect.waits)))
        if kind == "unseen":
            return Wait(*self.fill(self.pick(grammar.UNSEEN_BLOCKING)))
        if kind == "start":
            return Wait(self._dialect.first_job.replace("work0", self._field("worker")))
        return Wait(self._field("effect"))


@st.composite
def programs(draw):
    dialect = draw(st.sampled_from([grammar.THREADS, grammar.TASKS]))
    writer = _Writer(draw, dialect, has_unseen=draw(st.booleans()))
    shared = grammar.SHARED.format(state=_indented(dialect.state, " " * 8))
    workers = "\n".join(writer.worker(number) for number in range(_WORKERS + 1))
    in_product, in_test = (workers, "") if writer.pick([True, True, False]) else ("", workers)
    start = f"started = time.monotonic()\ns = Shared()\n{dialect.first_job}"
    test = f"{dialect.words['async']}def test_product():\n{_indented(start)}\n"
    return Program(
        product="\n".join((grammar.HEADER, shared, in_product)),
        preamble="\n".join((grammar.HEADER + "from product import *\n", in_test, *writer.fill(grammar.HELPER), test)),
        steps=tuple(writer.step() for _ in range(writer.pick([6, 1, 3, 4, 8, 10, 12, 14]))),
    )
