"""Time the gate on a ten-file patch, beside plain flake8 on the same ten files.

    python benchmarks/gate_speed.py PROJECT_FOLDER [--runs N] [--tests-only]

The project is copied, never changed. The patch doubles the first timeout or sleep in each of the five largest test
files and the five largest product files that have one. The target is twice flake8's time, plus one second.
"""

import argparse
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from flake8_waitfloor.source.project import Project

DURATION = re.compile(r"(?m)^([^#>\n]*(?:timeout ?= ?|sleep\())(\d*\.\d+|[1-9]\d*)")
PLAIN_FLAKE8 = """
import sys
from flake8.plugins import finder
found = finder.find_plugins
finder.find_plugins = lambda *given: [each for each in found(*given) if "waitfloor" not in each.package]
from flake8.main.cli import main
main(["--isolated", "--jobs=1", *sys.argv[1:]])
"""


def edit_ten_files(root: Path, product_files: int) -> list[str]:
    project = Project.on_disk(root)
    timed = [path for path in project.python_files() if DURATION.search((root / path).read_text(errors="replace"))]
    timed.sort(key=lambda path: -(root / path).stat().st_size)
    product = [path for path in timed if not project.is_test_code(path)][:product_files]
    chosen = [*product, *filter(project.is_test_file, timed)][:10]
    for path in chosen:
        text = DURATION.sub(lambda match: f"{match[1]}{2 * float(match[2])}", (root / path).read_text(), count=1)
        (root / path).write_text(text)
    return chosen


def seconds(command: list[str], root: Path) -> tuple[float, float]:
    """Return the wall-clock time and the processor time of a command."""
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    if done.stderr:
        sys.exit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--tests-only", action="store_true", help="edit ten test files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(arguments.project, Path(scratch, "project"))
        git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
        for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "base"]):
            subprocess.run([*git, *step], cwd=root, check=True, capture_output=True)
        paths = edit_ten_files(root, 0 if arguments.tests_only else 5)
        print(f"{len(paths)} files, {sum((root / path).read_text().count(chr(10)) for path in paths)} lines")
        commands = {
            "flake8": [sys.executable, "-c", PLAIN_FLAKE8, *paths],
            "gate": [sys.executable, "-m", "flake8_waitfloor", "gate"],
        }
        for name, command in commands.items():
            wall, processor = zip(*(seconds(command, root) for _ in range(arguments.runs)), strict=True)
            print(f"{name}: median {statistics.median(wall):.2f} s, {statistics.median(processor):.2f} s of processor")


if __name__ == "__main__":
    main()
