"""Entry point of the `waitfloor` command."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from flake8_waitfloor import __version__
from flake8_waitfloor.errors import WaitfloorError

# Each is a module of this package with `add_arguments(parser)` and `run(arguments) -> int`.
COMMANDS = {
    "report": "list every wait with its ceiling, floor and chain, and all findings",
    "explain": "show one wait's chain with its source lines, or a rule's page",
    "graph": "print the call graph from tests to timeouts, grace windows and retries",
    "gate": "judge a patch: SHIP, REVIEW or KILL",
    "fix": "raise ceilings that are too low, and their deadlines",
    "trace": "check or compare recorded traces",
    "probe": "run tests under a short and a long budget to tell jitter from a hang",
}
EXIT_ERROR = 1
EXIT_INTERRUPTED = 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would exit with 2, which means KILL.
        raise WaitfloorError(f"{message} (see {self.prog} --help)")


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="waitfloor", description="How long must this test wait, and why?")
    parser.add_argument("--version", action="version", version=f"waitfloor {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary)
        if words and words[0] == name:  # importing every command would slow each of them down
            command = importlib.import_module(f"{__package__}.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    return parser.parse_args(words)


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # quoted source need not fit the terminal's encoding
    try:
        arguments = _parse(sys.argv[1:] if words is None else words)
        return int(arguments.run(arguments))
    except WaitfloorError as error:
        print(f"waitfloor: {error}", file=sys.stderr)
        return EXIT_ERROR
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_ERROR
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
