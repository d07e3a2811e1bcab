"""The entry point that pytest loads on every run. It imports nothing else until `--waitfloor-record` is given."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("waitfloor").addoption(
        "--waitfloor-record", metavar="FILE", help="write every wait, pause and outgoing call to FILE, as JSON Lines"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # Before any conftest.py, whose imports may run `from time import sleep`.
    _switch_on(early_config, early_config.known_args_namespace.waitfloor_record)


def pytest_configure(config: pytest.Config) -> None:
    # For a project that loads this plugin from a conftest.py, too late for the hook above.
    _switch_on(config, config.option.waitfloor_record)


def _switch_on(config: pytest.Config, path: str | None) -> None:
    if path is not None and not config.pluginmanager.has_plugin("waitfloor-recorder"):
        from flake8_waitfloor.evidence.recorder.pytest_hooks import RecordingPlugin

        config.pluginmanager.register(RecordingPlugin(config, path), "waitfloor-recorder")
