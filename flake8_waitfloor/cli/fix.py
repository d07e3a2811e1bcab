"""`waitfloor fix`: raise ceilings that are too low, and their deadlines."""

import argparse
import sys
from collections.abc import Iterator, Sequence

from flake8_waitfloor.cli.options import add_settings_arguments, settings_overrides
from flake8_waitfloor.engine.run import find_files
from flake8_waitfloor.fix.outcome import Outcome
from flake8_waitfloor.fix.plan import plan
from flake8_waitfloor.fix.writing import unified_diff, write
from flake8_waitfloor.render.wording import counted, ms, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", default=["."], metavar="PATH", help="files or folders (default: .)")
    parser.add_argument("--diff", action="store_true", help="print the edits as a patch instead of making them")
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    outcomes = [plan(project, paths) for project, paths in find_files(arguments.paths, settings_overrides(arguments))]
    rewrites = sorted((rewrite for each in outcomes for rewrite in each.rewrites), key=lambda rewrite: rewrite.path)
    if arguments.diff:
        sys.stdout.buffer.writelines(line for rewrite in rewrites for line in unified_diff(rewrite))
        sys.stdout.buffer.flush()
    else:
        write(rewrites)
    for line in _account(outcomes, "would raise" if arguments.diff else "raised"):
        print(printable(line), file=sys.stderr if arguments.diff else sys.stdout)
    return 0


def _account(outcomes: Sequence[Outcome], verb: str) -> Iterator[str]:
    raises = [each for outcome in outcomes for each in outcome.raises]
    left_alone = [each for outcome in outcomes for each in outcome.left_alone]
    files = sorted(rewrite.path for outcome in outcomes for rewrite in outcome.rewrites)
    for each in raises:
        yield f"{each.path}:{each.line}: {verb} the {each.kind} from {ms(each.old_ms)} to {ms(each.new_ms)}"
    for left in left_alone:
        yield f"{left.path}:{left.line}: left alone: {left.why}"
    done = f"{verb.capitalize()} {counted(len(raises), 'limit')} in {', '.join(files)}" if files else "Nothing changed"
    yield f"{done}; {counted(len(left_alone), 'finding')} left alone." if left_alone else f"{done}."
