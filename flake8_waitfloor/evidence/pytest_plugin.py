"""The entry point that pytest loads on every run. It imports nothing else until `--waitfloor-record` is given."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("waitfloor").addoption(
        "--waitfloor-record", metavar="FILE", help="write every wait, pause and outgoing call to FILE, as JSON Lines"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # Before any conftest.py, whose imports may run `from time import sleep`.
    path = early_config.known_args_namespace.waitfloor_record
    if path is not None:
        from flake8_waitfloor.evidence.recorder.pytest_hooks import RecordingPlugin

        early_config.pluginmanager.register(RecordingPlugin(early_config, path), "waitfloor-recorder")
