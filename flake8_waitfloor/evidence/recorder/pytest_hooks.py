"""The recorder's part in a pytest run: which test is running, and which functions are tests and fixtures."""

import inspect
from collections.abc import Generator
from contextlib import ExitStack
from types import FunctionType, MethodType
from typing import Any

import pytest

from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.evidence.privacy import public_text
from flake8_waitfloor.evidence.recorder import blocking, calls, polls, switch
from flake8_waitfloor.evidence.recorder.frames import Origin, mark_as_test, origin
from flake8_waitfloor.evidence.recorder.state import RECORDER, quietly
from flake8_waitfloor.evidence.recorder.trace_file import TraceFile

_CLASS_FIXTURES = (
    "setUp tearDown asyncSetUp asyncTearDown setUpClass tearDownClass "
    "setup_method teardown_method setup_class teardown_class"
).split()
_MODULE_FIXTURES = "setUpModule tearDownModule setup_module teardown_module setup_function teardown_function".split()
_MAX_DECORATORS = 8


class RecordingPlugin:
    def __init__(self, config: pytest.Config, path: str) -> None:
        self._path = config.invocation_params.dir / path
        self._trace: TraceFile | None = None
        self._marked: set[object] = set()
        self._worker_faults: list[str] = []
        self._cleanup = ExitStack()
        config.add_cleanup(self._cleanup.close)
        self._cleanup.enter_context(switch.wrappers_installed())

    def pytest_configure(self, config: pytest.Config) -> None:
        if config.option.collectonly or config.option.help:  # nothing will run, so the last trace stays
            return
        run_id = getattr(config, "workerinput", {}).get("waitfloor_run_id")
        try:
            self._trace = TraceFile(self._path, append=run_id is not None, run_id=run_id)
        except WaitfloorError as error:
            raise pytest.UsageError(f"--waitfloor-record: {error}") from None
        self._cleanup.enter_context(switch.writing_to(self._trace, (config.invocation_params.dir, config.rootpath)))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        if self._trace:
            node.workerinput["waitfloor_run_id"] = self._trace.run_id

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if faults := getattr(node, "workeroutput", {}).get("waitfloor_faults"):
            self._worker_faults.append(faults)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        outer_test = RECORDER.test
        self._mark_functions(item)
        RECORDER.test = public_text(item.nodeid)
        try:
            return (yield)
        finally:
            polls.close_finished(raised=False)
            calls.close_unread()
            blocking.test_arguments.clear()
            RECORDER.test = outer_test

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        blocking.test_arguments.update(getattr(item, "funcargs", None) or {})
        try:
            yield
        except BaseException:
            polls.close_finished(raised=True)
            raise
        polls.close_finished(raised=False)

    @quietly
    def _mark_functions(self, item: pytest.Item) -> None:
        if not isinstance(item, pytest.Function):
            return
        self._mark(item.function)
        if item.parent not in self._marked:
            self._marked.add(item.parent)
            for cls in item.cls.__mro__ if item.cls else ():
                for name in _CLASS_FIXTURES:
                    self._mark(vars(cls).get(name), only_project=True)
            for name in _MODULE_FIXTURES:
                self._mark(getattr(item.module, name, None))
        for definitions in item._fixtureinfo.name2fixturedefs.values():
            for definition in definitions:
                self._mark_fixture(definition)

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: "pytest.FixtureDef[Any]") -> None:
        self._mark_fixture(fixturedef)  # one that `getfixturevalue` asks for

    @quietly
    def _mark_fixture(self, definition: "pytest.FixtureDef[Any]") -> None:
        if definition not in self._marked:
            self._marked.add(definition)
            self._mark(definition.func, only_project=True)

    def _mark(self, function: object, only_project: bool = False) -> None:
        found = _innermost_function(function)
        if found and (not only_project or origin(found.__code__.co_filename) is Origin.PROJECT):
            mark_as_test(found.__code__)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["waitfloor_faults"] = switch.describe_faults()

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for faults in filter(None, [switch.describe_faults(), *self._worker_faults]):
            terminalreporter.write_line(f"waitfloor: {faults}", yellow=True)


def _innermost_function(function: object) -> FunctionType | None:
    """Look through methods and decorators, also a decorator that only keeps the function in its closure."""
    for _ in range(_MAX_DECORATORS):
        if isinstance(function, MethodType | classmethod | staticmethod):
            function = function.__func__
        elif inner := getattr(getattr(function, "hypothesis", None), "inner_test", None):
            function = inner
        elif not isinstance(function, FunctionType):
            return None
        elif hasattr(function, "__wrapped__"):
            function = function.__wrapped__
        else:
            held = inspect.getclosurevars(function).nonlocals.values() if function.__closure__ else ()
            tests = [value for value in held if isinstance(value, FunctionType) and value.__name__.startswith("test")]
            if not tests:
                return function
            function = tests[0]
    return None
