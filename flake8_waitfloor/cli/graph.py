"""`waitfloor graph`: the call graph from tests to timeouts, grace windows and retries."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from flake8_waitfloor.cli.options import add_settings_arguments, settings_overrides
from flake8_waitfloor.errors import WaitfloorError
from flake8_waitfloor.gate.budgets.shell import pause_ms
from flake8_waitfloor.graph.call_graph import build_graph
from flake8_waitfloor.graph.calls import Knowledge
from flake8_waitfloor.models import catalog
from flake8_waitfloor.render.graph import render_graph
from flake8_waitfloor.source.project import Project, find_root


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", default=["."], metavar="PATH", help="files or folders (default .)")
    parser.add_argument("--format", choices=("json", "dot", "mermaid"), default="json")
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    paths = [Path(path) for path in arguments.paths]
    if missing := next((path for path in paths if not path.exists()), None):
        raise WaitfloorError(f"no such file or folder: {missing}")
    first = paths[0].resolve()
    project = Project.on_disk(find_root(first if first.is_dir() else first.parent), settings_overrides(arguments))
    files = dict.fromkeys(file for path in paths for file in _files(project, path))
    call_graph = build_graph(project, files, Knowledge(catalog, project.settings.waits, pause_ms))
    for problem in call_graph.problems:
        print(f"waitfloor: left out: {problem}", file=sys.stderr)
    sys.stdout.write(render_graph(call_graph, arguments.format, project.shown))
    return 0


def _files(project: Project, path: Path) -> Iterator[str]:
    relative = project.relative(path.resolve())
    if path.is_dir():
        yield from project.python_files("" if relative == "." else relative)
    else:
        yield relative
